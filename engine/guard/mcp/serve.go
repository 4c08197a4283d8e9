package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/guard/admission"
	"jig/engine/guard/mcp/hints"
	"jig/models"
)

// Tool is one of jig's own tools. Rules call it mcp__jig__NAME.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of its input, an object. Call checks the input.
	Schema json.RawMessage
	// Call runs once the call is admitted. Its text or error is then cleaned.
	Call func(ctx context.Context, admitted *admission.Admitted, input json.RawMessage) (string, error)
}

// Server serves jig's own tools.
type Server struct {
	Guard        admission.Controller
	Cwd, Version string
	// Tools says which are hidden until they are searched for.
	config.Tools
	// Again, if set, is the command that starts this server, which may then park while it is idle.
	Again []string
}

// Serve answers one client until it leaves or ctx ends.
func (s Server) Serve(ctx context.Context, in io.Reader, out io.Writer, instructions string, tools []Tool) error {
	server := sdk.NewServer(&sdk.Implementation{Name: agent.ServerName, Version: s.Version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: len(s.Deferred) > 0}},
	})
	var hidden []Tool
	for _, tool := range tools {
		switch {
		case s.Guard.Hides(s.call(tool, nil)):
		case s.Defers(tool.Name):
			hidden = append(hidden, tool)
		default:
			s.add(server, tool)
		}
	}
	if hidden != nil {
		s.addFinder(server, hidden)
	}
	state, unread := unparked()
	var session atomic.Pointer[sdk.ServerSession]
	t := newTransport()
	// Which of the hidden tools have been found is kept only in memory.
	if stdin, ok := in.(*os.File); ok && s.Again != nil && hidden == nil {
		in = &parking{stdin: stdin, argv: s.Again, midLine: unread != "", state: func() *sdk.ServerSessionState {
			if session.Load() == nil || !t.idle() {
				return nil
			}
			return stateOf(session.Load())
		}}
	}
	t.wire = newWire(io.MultiReader(strings.NewReader(unread), in), out)
	connected, err := server.Connect(ctx, t, &sdk.ServerSessionOptions{State: state})
	if err != nil {
		return err
	}
	session.Store(connected)
	defer context.AfterFunc(ctx, func() { _ = connected.Close() })()
	if err = connected.Wait(); ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (s Server) call(tool Tool, input json.RawMessage) models.Call {
	return models.Call{Tool: hints.Name(agent.ServerName, tool.Name), Input: input, Cwd: s.Cwd}
}

func (s Server) add(server *sdk.Server, tool Tool) {
	listed := &sdk.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema}
	server.AddTool(listed, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return textResult(s.run(ctx, tool, request.Params.Arguments)), nil
	})
}

func textResult(text string, failed bool) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: failed}
}

func (s Server) run(ctx context.Context, tool Tool, arguments json.RawMessage) (text string, failed bool) {
	input, err := inputOf(raw(arguments))
	if err != nil {
		return err.Error(), true
	}
	admitted, err := s.Guard.Admit(ctx, s.call(tool, input))
	if err != nil {
		return err.Error(), true
	}
	if text, err = tool.run(ctx, admitted, input); err != nil {
		text = err.Error()
	}
	defer admitted.Done(err != nil)
	defer saveMemory(len(text))()
	switch reply := admitted.Clean(models.Result{Texts: []string{text}}); {
	case reply.Instead != "":
		text = reply.Instead
	case reply.Result != nil:
		text = strings.Join(reply.Result.Texts, "\n")
	}
	return text, err != nil
}

// run keeps one tool's bug from taking the others away from the agent.
func (t Tool) run(ctx context.Context, admitted *admission.Admitted, input json.RawMessage) (text string, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal failure in jig's tool %s: %v", t.Name, p)
		}
	}()
	return t.Call(ctx, admitted, input)
}
