package guard

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jig/engine/agent"
	"jig/engine/guard/mcp"
)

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
func (c *Calls) WrapMCP(ctx context.Context, w Wrapping, in io.Reader, out, log io.Writer) (err error) {
	if w.Name == "" {
		at, _ := c.Repos.Locate("")
		folders := slices.DeleteFunc(slices.Compact([]string{c.Repos.Cwd, at.Root, at.Repo.Checkout}), func(dir string) bool { return dir == "" })
		if w.Name, err = mcp.NameIn(c.serverFiles(folders), folders, os.Args[1:]); err != nil {
			return err
		}
	}
	proxy := mcp.Proxy{Guard: c.Admission, Dirs: c.Dirs, Cwd: c.Repos.Cwd, Argv: w.Argv, Name: w.Name, Timeout: w.Timeout}
	if len(w.Argv) == 3 && w.Argv[0] == agent.EndpointCommand {
		a, _ := c.Agents.Find(w.Argv[1]) // with none, starting the command fails
		proxy.Via, _ = a.(agent.Connecting)
	}
	c.Pruner.PruneIfDue(ctx)
	return proxy.Run(ctx, in, out, log)
}

// serverFiles lists the settings that name MCP servers, the likeliest first:
// those of the agent that started this process, and a project's before the user's.
func (c *Calls) serverFiles(folders []string) (files []string) {
	for _, a := range slices.Concat(c.Agents.Above(), c.Agents) {
		var users []string
		for _, file := range a.Paths(c.Dirs.Home, os.Getenv).Servers {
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
