package extend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/extend/plugin"
	"jig/engine/extend/plugin/tunnel"
	"jig/engine/extend/plugin/web"
	"jig/engine/guard/admission"
	"jig/engine/guard/gate"
	"jig/engine/guard/mask"
	"jig/engine/guard/mcp"
	"jig/engine/work"
	"jig/engine/work/worker"
	"jig/models"
)

func (ps *Plugins) newRunner() *plugin.Runner {
	return &plugin.Runner{
		Store: ps.Store, Secrets: func(cfg config.Config) web.Secrets { return ps.Secrets.Resolver(cfg) },
		Tunnels: tunnel.Pool{Distrust: []string{ps.Dirs.Worktrees()}},
	}
}

// Runner returns the runner that keeps this process's tokens and tunnels.
func (ps *Plugins) Runner() *plugin.Runner {
	ps.once.Do(func() { ps.runner = ps.newRunner() })
	return ps.runner
}

// Gates returns the active company's gates, whether or not they can run.
func (ps *Plugins) Gates(cfg config.Config) (gates []gate.Gate) {
	for _, declared := range cfg.Policy.Gates {
		gates = append(gates, plugin.Gate{
			Declared: declared, Plugin: cfg.Profile.Plugin,
			Open: func(ctx context.Context) (plugin.Company, func(), error) {
				runner := ps.newRunner() // a hook has no later time to end its tunnels
				company, err := runner.Active(ctx, cfg)
				return company, runner.Tunnels.Close, err
			},
			Clean: func(text string) string { return cleaned(ps.Admission.Cleaner(), text) },
		})
	}
	return gates
}

func cleaned(by *mask.Cleaner, text string) string {
	text, err := by.Text(text)
	if err != nil {
		return "[jig withheld this, since it could not clean it]"
	}
	return text
}

// pluginTool returns the name of the active plugin's tool that a call is for, or "".
func pluginTool(cfg config.Config, call models.Call) string {
	name, served := strings.CutPrefix(call.Tool, models.OwnToolPrefix)
	if !served || cfg.Profile.Plugin == "" || slices.Contains(models.OwnTools(), call.Tool) || strings.HasPrefix(name, config.WatchPrefix) {
		return ""
	}
	return name
}

// CheckInput keeps a person from being asked about a call that could not run.
func (ps *Plugins) CheckInput(cfg config.Config, call models.Call) error {
	name := pluginTool(cfg, call)
	if name == "" {
		return nil
	}
	return ps.Store.Vet(context.Background(), cfg.Profile.Plugin, name, call.Input)
}

// Tools returns the active company's tools, if it is ready.
func (ps *Plugins) Tools(ctx context.Context, cfg config.Config) (tools []mcp.Tool) {
	p, err := ps.Store.Ready(ctx, cfg.Profile.Plugin)
	if err != nil {
		return nil
	}
	for _, t := range p.Manifest.Tools {
		tools = append(tools, mcp.Tool{
			Name: t.Name, Description: t.Description, Schema: t.Input,
			Call: func(ctx context.Context, admitted *admission.Admitted, input json.RawMessage) (string, error) {
				// The profile may have changed since, and the call was then judged as another tool.
				if admitted.Verdict.Plugin != p.Name {
					admitted.Note(nil, true)
					return "", fmt.Errorf("the plugin %s is no longer active and ready here; ask the user to look at `jig profile` and `jig plugin list`", p.Name)
				}
				return ps.call(ctx, admitted, plugin.Call{Tool: t.Name, Input: input, Cwd: ps.Repos.Cwd, Previewed: admitted.Preview})
			},
		})
	}
	return tools
}

func (ps *Plugins) call(ctx context.Context, admitted *admission.Admitted, call plugin.Call) (string, error) {
	company, err := ps.Runner().Active(ctx, admitted.Site().Config)
	var result plugin.Result
	if err == nil {
		result, err = company.Call(ctx, call)
	}
	// A tool that masks its own result has not masked its stderr, or its facts.
	cleaner := ps.Admission.CleanerFor(admitted.Verdict.Mask || admitted.Verdict.SelfMasked)
	facts := models.Facts{}
	for name, value := range result.Facts {
		if text, isText := value.(string); isText {
			value = cleaned(cleaner, text)
		}
		facts[cleaned(cleaner, name)] = value
	}
	admitted.Note(facts, errors.Is(err, plugin.ErrRefused))
	if err != nil {
		return "", errors.New(cleaned(cleaner, err.Error()))
	}
	return result.Text, nil
}

// Preview previews a call of a plugin's tool. It is empty for any other
// call, and for a tool with no preview.
func (ps *Plugins) Preview(ctx context.Context, request models.Request, call models.Call) (models.Preview, error) {
	cfg := ps.Settings.At(work.Place{Checkout: request.Repo.Checkout, Root: request.Root, Worker: worker.FolderOf(ps.Dirs, request.WorkerID)})
	name := pluginTool(cfg, call)
	if name == "" {
		return models.Preview{}, nil
	}
	company, err := ps.Runner().Active(ctx, cfg)
	var p models.Preview
	if err == nil {
		p, err = company.Preview(ctx, plugin.Call{Tool: name, Input: call.Input, Cwd: call.Cwd})
	}
	cleaner := ps.Admission.Cleaner()
	if err != nil {
		return p, errors.New(cleaned(cleaner, err.Error()))
	}
	p.Summary, p.Diff = cleaned(cleaner, p.Summary), cleaned(cleaner, p.Diff)
	for i, fact := range p.Facts {
		p.Facts[i].Label, p.Facts[i].Value = cleaned(cleaner, fact.Label), cleaned(cleaner, fact.Value)
	}
	for i := range p.Warnings {
		p.Warnings[i] = cleaned(cleaner, p.Warnings[i])
	}
	return p, nil
}
