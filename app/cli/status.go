package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jig/config"
	"jig/engine"
	"jig/engine/admin"
	"jig/engine/guard/retention"
	"jig/models"
	"jig/views/ui"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show what jig governs here, and what is wrong", Args: takes(0, 0)}
	return withJSON(cmd, "print a JSON object", printStatus, func(ctx context.Context, e *engine.Engine, _ []string) (admin.Status, error) {
		return e.Admin.Status(ctx), nil
	})
}

// entry prints a label and its texts, each on lines of its own.
func entry(label string, texts ...string) {
	indent := len("Environments  ")
	if narrow() && len(texts) > 0 {
		fmt.Println(label)
		label, indent = "", 2
	}
	for _, text := range texts {
		printHanging(ui.Fit(label, indent), abbreviate(text))
		label = ""
	}
}

func each[T any](items []T, word func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, word(item))
	}
	return texts
}

func orNone(texts []string) []string {
	if texts == nil {
		return []string{"none"}
	}
	return texts
}

func printStatus(s admin.Status) {
	if s.Host == 0 {
		entry("Engine", "not running: calls that need you are denied until you open `jig`")
	} else {
		entry("Engine", fmt.Sprintf("running, pid %d", s.Host))
	}
	entry("Repository", cmp.Or(s.Repository, "none"))
	entry("Terminals", cmp.Or(s.Mux, "none"))
	entry("Agents", agentLines(s.Agents)...)
	if s.SandboxProblem != "" {
		entry("Sandbox", s.Sandbox+": commands are judged by their text, and a script can do what you can", s.SandboxProblem)
	} else {
		entry("Sandbox", s.Sandbox+" confines workers' commands; the network is "+s.Network)
	}
	entry("Tools", toolLines(s.Tools)...)
	if s.Broken {
		entry("Policy", "broken: everything but a local read asks")
	} else {
		entry("Policy", ui.Count(s.Rules, "rule")+" over the default table; see `jig rules`")
	}
	entry("Environments", environmentLines(s)...)
	entry("Plugins", orNone(each(s.Plugins, pluginLine))...)
	if s.Profile.Why != "" {
		entry("Profile", cmp.Or(s.Profile.Plugin, "none")+": "+s.Profile.Why)
	}
	entry("Watches", orNone(each(s.Watches, func(w admin.WatchStatus) string {
		return fmt.Sprintf("%s %s, for %s: %s", w.ID, w.Status, cmp.Or(w.Worker, "you"), w.Title)
	}))...)
	entry("State", s.StateDir)
	entry("Storage", each(s.Storage, retention.Usage.String)...)
	if len(s.ConfigFiles) == 0 {
		entry("Config", "none: the defaults hold")
	}
	entry("Config", s.ConfigFiles...)
	entry("Untrusted", each(s.Untrusted, func(p models.Program) string { return p.Key + " in " + p.File + "; see `jig trust`" })...)
	entry("Problems", each(s.Problems, config.Problem.String)...)
}

func agentLines(agents []admin.AgentStatus) (lines []string) {
	var absent []string
	partly := false
	for _, a := range agents {
		switch {
		case !a.Installed:
			absent = append(absent, a.Name)
		case a.Hooks:
			lines = append(lines, a.Name+": every session is governed")
		default:
			lines, partly = append(lines, a.Name+": workers are governed"), true
		}
	}
	if absent != nil {
		lines = append(lines, strings.Join(absent, ", ")+": not installed")
	}
	if partly {
		lines = append(lines, "`jig hooks install` adds your other sessions")
	}
	return lines
}

func toolLines(tools []admin.ToolStatus) (lines []string) {
	for i, t := range tools {
		if i == 0 || t.From != tools[i-1].From {
			lines = append(lines, t.From+":")
		}
		lines[len(lines)-1] += " " + strings.TrimPrefix(t.Name, models.OwnToolPrefix) + either(t.Deferred, " (deferred)", "")
	}
	return append(lines, "any other is governed too; see `jig rules TOOL`")
}

// environmentLines gives one line to the built-in environments that nobody has added to.
func environmentLines(s admin.Status) (lines []string) {
	var plain []string
	for _, env := range s.Environments {
		if slices.Equal(env.DefinedBy, []string{"built in"}) {
			plain = append(plain, env.Name)
			continue
		}
		by := each(env.DefinedBy, func(origin string) string {
			if i := slices.IndexFunc(s.Plugins, func(p models.Plugin) bool { return strings.HasPrefix(origin, p.Folder+"/") }); i >= 0 {
				return "plugin " + s.Plugins[i].Name
			}
			return origin
		})
		text := fmt.Sprintf("%s: %s (%s)", env.Name, env.Kind, strings.Join(slices.Compact(by), ", "))
		if env.Mask {
			text += ", masked"
		}
		if len(env.Targets) > 0 {
			text += ", targets " + strings.Join(env.Targets, " ")
		}
		lines = append(lines, text)
	}
	if plain == nil {
		return lines
	}
	return append([]string{strings.Join(plain, ", ") + " (built in)"}, lines...)
}

func pluginLine(p models.Plugin) string {
	text := p.Name + ": " + either(p.Active, "active", "dormant")
	if p.State != models.PluginReady {
		return text + ", but " + string(p.State) + "; see `jig doctor`"
	}
	return fmt.Sprintf("%s; %s, %s", text, ui.Count(len(p.Tools), "tool"), ui.Count(len(p.Gates), "gate"))
}
