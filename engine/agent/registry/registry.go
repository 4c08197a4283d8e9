// Package registry lists the agents that jig supports.
package registry

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/agent/codex"
	"jig/engine/agent/demo"
	"jig/engine/agent/gemini"
	"jig/engine/agent/pi"
	"jig/engine/sys/proc"
)

// Agents is a list of agents, the default first.
type Agents []agent.Agent

// Supported lists the agents that workers can run. A new adapter is added here.
func Supported() Agents { return Agents{claude.Agent{}, codex.Agent{}, gemini.Agent{}, pi.Agent{}} }

// Demo lists only the scripted agent of `jig demo`.
func Demo() Agents { return Agents{demo.Agent{}} }

// Find returns the agent of that name. It also knows the demo's, whose hooks run in processes of their own.
func (all Agents) Find(name string) (agent.Agent, error) {
	var names []string
	for _, a := range slices.Concat(all, Demo()) {
		if a.Name() == name {
			return a, nil
		}
		names = append(names, a.Name())
	}
	return nil, fmt.Errorf("it knows no agent %q; use %s", name, strings.Join(names[:len(all)], " or "))
}

// Installed names the agents whose programs are in PATH.
func (all Agents) Installed() (names []string) {
	for _, a := range all {
		if _, err := proc.Look(a.Name()); err == nil {
			names = append(names, a.Name())
		}
	}
	return names
}

// Above returns the nearest agent above this process, if there is one.
func (all Agents) Above() Agents {
	for args := range proc.Lineage(os.Getppid()) {
		for _, a := range all {
			// A script comes after its interpreter and that one's options.
			if slices.ContainsFunc(args[:min(len(args), 3)], func(arg string) bool { return filepath.Base(arg) == a.Name() }) {
				return Agents{a}
			}
		}
	}
	return nil
}

// SharedName returns jig's name for a tool that some agent calls otherwise.
func (all Agents) SharedName(tool string) string {
	for _, a := range all {
		if renaming, ok := a.(agent.Renaming); ok {
			if shared, known := renaming.SharedName(tool); known {
				return shared
			}
		}
	}
	return tool
}
