package sandbox

import (
	"context"
	"errors"

	"jig/config"
	"jig/models"
)

var errUnbuilt = errors.New("this build has no sandbox")

// Probe starts an empty sandbox, and returns the name of what provides it.
func Probe(context.Context) (name string, err error) { return "", errUnbuilt }

// Run runs c confined, and returns when it exits.
func Run(context.Context, Spec, Command) (Outcome, error) { return Outcome{}, errUnbuilt }

// Explain says why the sandbox may have caused what a command printed.
func (s Spec) Explain(string) (note string, needs []models.Need) { return "", nil }

// SecretValues returns the values that Run drops from env.
func SecretValues([]string, config.Sandbox) []string { return nil }

// Inside is the stage that runs within the sandbox.
func Inside([]string) int { return 1 }
