package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/proc"
)

// Options implements agent.Configurable.
func (Agent) Options() agent.Options {
	return agent.Options{RefuseArgs: refuseOverrides, Reserved: map[agent.Reason][]string{
		agent.Ungoverns: {
			"-s", "--sandbox", "-a", "--ask-for-approval", "--approve-for-me", "--full-auto", "--yolo",
			"--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust",
		},
		agent.Leaves:      {"--remote", "--cloud", "--env", "-C", "--cd", "--worktree", "-h", "--help", "-V", "--version"},
		agent.SetsSession: {"--last", "--all"},
	}}
}

// Models implements agent.Configurable.
func (Agent) Models(ctx context.Context, environ []string) (names []string) {
	res, _ := proc.Run(ctx, proc.Cmd{Argv: []string{name, "debug", "models"}, Dir: "/", Env: environ, Timeout: 10 * time.Second, Limit: 16 << 20})
	var catalog struct {
		Models []struct{ Slug, Visibility string }
	}
	_ = json.Unmarshal(res.Stdout, &catalog) // with no list, any name passes
	for _, model := range catalog.Models {
		if model.Visibility == "list" {
			names = append(names, model.Slug)
		}
	}
	return names
}

// overrides returns the settings that a person's flags change, each as KEY=VALUE.
func overrides(args []string) (settings []string) {
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		if rest, short := strings.CutPrefix(arg, "-c"); short && rest != "" {
			flag, value = "-c", strings.TrimPrefix(rest, "=")
		} else if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch flag {
		case "-c", "--config":
			settings = append(settings, value)
		case "--enable", "--disable":
			settings = append(settings, fmt.Sprintf("features.%s=%t", value, flag == "--enable"))
		}
	}
	return settings
}

// refuseOverrides keeps the settings that Launch makes, and the tables that hold them.
func refuseOverrides(args []string) error {
	for _, setting := range overrides(args) {
		key, _, _ := strings.Cut(strings.NewReplacer(`"`, "", "'", "", " ", "").Replace(setting), "=")
		for _, own := range []string{
			"hooks", "features.hooks", "features.codex_hooks", "features.unified_exec_tty", "allow_login_shell",
			"shell_environment_policy", "mcp_servers", "sandbox_mode", "approval_policy",
		} {
			if strings.HasPrefix(key+".", own+".") || strings.HasPrefix(own, key+".") {
				return fmt.Errorf("changing %s's %s %s", name, key, agent.Ungoverns)
			}
		}
	}
	return nil
}
