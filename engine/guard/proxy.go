package engine

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jig/engine/guard/mcp"
)

// MCPTimeout is how long a wrapped server may answer nothing, unless it is told otherwise.
const MCPTimeout = mcp.DefaultTimeout

// Wrapping describes an MCP server to govern.
type Wrapping struct {
	Argv []string
	// Name is what the agent calls it. If it is empty, jig finds out.
	Name    string
	Timeout time.Duration
}

// Check returns an error for a name that no rule could match.
func (w Wrapping) Check() error { return mcp.CheckName(w.Name) }

// WrapMCP stands between an agent, on in and out, and an MCP server.
func (e *Engine) WrapMCP(ctx context.Context, w Wrapping, in io.Reader, out, log io.Writer) (err error) {
	if w.Name == "" {
		at, _ := e.locate("")
		folders := slices.DeleteFunc(slices.Compact([]string{e.cwd, at.Root, at.Repo.Checkout}), func(dir string) bool { return dir == "" })
		if w.Name, err = mcp.NameIn(e.serverFiles(folders), folders, os.Args[1:]); err != nil {
			return err
		}
	}
	e.tidyIfDue(ctx)
	return mcp.Proxy{Guard: e.guard(), Dirs: e.dirs, Cwd: e.cwd, Argv: w.Argv, Name: w.Name, Timeout: w.Timeout}.Run(ctx, in, out, log)
}

// serverFiles lists the settings that name MCP servers, the likeliest first:
// those of the agent that started this process, and a project's before the user's.
func (e *Engine) serverFiles(folders []string) (files []string) {
	for _, a := range slices.Concat(e.startedBy(), e.workers.Agents) {
		var users []string
		for _, file := range a.Paths(e.dirs.Home, os.Getenv).Servers {
			if filepath.IsAbs(file) {
				users = append(users, file)
				continue
			}
			for _, folder := range folders {
				files = append(files, filepath.Join(folder, file))
			}
		}
		files = append(files, users...)
	}
	return files
}

// ServeMCP serves jig's own tools to an agent.
func (e *Engine) ServeMCP(ctx context.Context, in io.Reader, out io.Writer) error {
	defer e.pluginRunner().Tunnels.Close()
	guard := e.guard()
	cfg, instructions := guard.Config(), ""
	if !guard.InWorker() { // a worker's hook has said them
		instructions = cfg.Instructions.General
	}
	server := mcp.Server{Guard: guard, Cwd: e.cwd, Version: Version(), Tools: cfg.Tools}
	return server.Serve(ctx, in, out, instructions, append(e.tools(), e.pluginTools(ctx, cfg)...))
}

// tools lists jig's own tools for agents.
func (e *Engine) tools() []mcp.Tool { return []mcp.Tool{ticketTool(), e.watchTool(), e.panelTool()} }
