// Package tools is jig's own MCP server, with a tool each for tickets, watches and panels.
package tools

import (
	"context"
	"encoding/json"
	"io"

	"jig/engine/extend"
	"jig/engine/guard/admission"
	"jig/engine/guard/mcp"
	"jig/engine/memory/conversation"
	"jig/engine/sys/self"
	"jig/engine/work"
)

// Server serves jig's own tools, and those of the active plugin.
type Server struct {
	Repos     *work.Repos
	Watches   *extend.Watches
	Panels    *extend.Panels
	Plugins   *extend.Plugins
	Admission admission.Controller
}

// Serve serves jig's own tools to an agent.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	defer s.Plugins.Runner().Tunnels.Close()
	guard := s.Admission
	cfg, instructions := guard.Config(), ""
	if !guard.InWorker() { // a worker's hook has said them
		instructions = cfg.Instructions.General
	}
	server := mcp.Server{Guard: guard, Cwd: s.Repos.Cwd, Version: self.Version(), Tools: cfg.Tools}
	added := s.Plugins.Tools(ctx, cfg)
	if jig, err := self.Path(guard.Dirs); err == nil && len(added) == 0 { // a plugin's tools may hold tunnels open
		server.Again = []string{jig, "mcp"}
	}
	return server.Serve(ctx, in, out, instructions, append(s.Own(), added...))
}

// Own lists jig's own tools for agents.
func (s *Server) Own() []mcp.Tool { return []mcp.Tool{ticketTool(), s.watchTool(), s.panelTool()} }

func ticketTool() mcp.Tool {
	return mcp.Tool{
		Name: conversation.ToolName, Description: conversation.ToolDescription, Schema: json.RawMessage(conversation.ToolSchema),
		Call: func(ctx context.Context, admitted *admission.Admitted, input json.RawMessage) (string, error) {
			return admitted.Ticket(ctx, input)
		},
	}
}
