package plugin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"jig/config"
	"jig/engine/extend/plugin/tunnel"
	"jig/engine/extend/plugin/web"
	"jig/engine/sys/store"
	"jig/models"
)

// Runner runs plugins' programs. It keeps OAuth tokens and tunnels between
// calls, and is safe for concurrent use.
type Runner struct {
	Store Store
	// Secrets reads references as a config says.
	Secrets func(config.Config) web.Secrets
	Tunnels tunnel.Pool

	clients sync.Map
}

// Company is the active plugin, just found to be as approved. Get one for each call.
type Company struct {
	*Plugin
	runner  *Runner
	cfg     config.Config
	answers map[string]string
}

// Active returns the plugin that is the profile in cfg, or why it cannot run.
func (r *Runner) Active(ctx context.Context, cfg config.Config) (Company, error) {
	p, err := r.Store.Ready(ctx, cfg.Profile.Plugin)
	return Company{p, r, cfg, cfg.Answers[cfg.Profile.Plugin]}, err
}

// unanswered is a question that the user has yet to answer.
type unanswered struct{ plugin, question string }

func (u unanswered) Error() string {
	return fmt.Sprintf("the plugin %s has a question with no answer; run `jig setup`, or set %s under [answers.%[1]s] in jig's config", u.plugin, u.question)
}

// answer puts the user's answers into the texts.
func (c Company) answer(texts ...*string) error {
	for _, text := range texts {
		var missing string
		if *text, missing = c.Manifest.Answered(*text, c.answers); missing != "" {
			return unanswered{c.Name, missing}
		}
	}
	return nil
}

// commonInput is the part of the input that every kind of program has.
type commonInput struct {
	// Answers leaves out the questions about secrets.
	Answers map[string]string `json:"answers,omitempty"`
	Secrets map[string]string `json:"secrets,omitempty"`
	// Tunnels holds the local host:port of each.
	Tunnels map[string]string `json:"tunnels,omitempty"`
}

func (l *commonInput) common() *commonInput { return l }

// message is a program's input: a struct that embeds commonInput.
type message interface{ common() *commonInput }

// run runs a program by its whole name, with its secrets, tunnels and services.
func (c Company) run(ctx context.Context, name string, in message) (models.ToolResult, error) {
	t, err := c.resolved.Check(c.approved, name)
	if err != nil {
		return models.ToolResult{}, err
	}
	all := programs(c.Manifest)
	p := all[slices.IndexFunc(all, func(p config.Program) bool { return p.Name == name })]
	l := in.common()
	*l = commonInput{Answers: c.plainAnswers(), Secrets: map[string]string{}, Tunnels: map[string]string{}}
	for key, reference := range p.Secrets {
		if err = c.answer(&reference); err == nil {
			l.Secrets[key], err = c.runner.Secrets(c.cfg).Resolve(ctx, reference)
		}
		if err != nil {
			return models.ToolResult{}, err
		}
	}
	for _, key := range p.Tunnels {
		spec, err := c.tunnel(key)
		if err != nil {
			return models.ToolResult{}, err
		}
		address, release, err := c.runner.Tunnels.Open(ctx, spec)
		if err != nil {
			return models.ToolResult{}, err
		}
		defer release()
		l.Tunnels[key] = address
	}
	var result models.ToolResult
	if p.Services == nil {
		result, err = t.Call(ctx, store.Marshal(in))
	} else {
		result, err = t.Converse(ctx, store.Marshal(in), isHTTP, func(ctx context.Context, line []byte) json.RawMessage {
			return store.Marshal(c.serve(ctx, p.Services, line))
		})
	}
	return result, l.scrub(err)
}

// scrub takes the secrets out of a failure now, since a part of one would not be
// recognised after the message has been shortened.
func (l *commonInput) scrub(err error) error {
	if err == nil {
		return nil
	}
	if text := web.Scrub(err.Error(), slices.Collect(maps.Values(l.Secrets))); text != err.Error() {
		return errors.New(text)
	}
	return err
}

func (c Company) plainAnswers() map[string]string {
	answers := map[string]string{}
	for _, q := range c.Manifest.Questions {
		if answer := cmp.Or(c.answers[q.Name], q.Default); !q.Secret && answer != "" {
			answers[q.Name] = answer
		}
	}
	return answers
}

// decode reads a program's answer, in which an unknown key is a mistake.
func decode(result models.ToolResult, into any) error {
	if result.JSON == nil {
		return errors.New("its answer is not a JSON object; see `jig docs plugin-programs`")
	}
	decoder := json.NewDecoder(bytes.NewReader(result.JSON))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("its answer is not one that jig reads (%.200s); see `jig docs plugin-programs`", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
