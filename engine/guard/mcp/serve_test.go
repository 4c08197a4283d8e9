package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"jig/engine"
	"jig/engine/guard/admission"
	"jig/engine/guard/mcp"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func guardWith(t *testing.T, rules string) admission.Controller {
	root := testkit.Dir(t)
	dirs := store.Dirs{Home: root, Config: filepath.Join(root, "config"), State: filepath.Join(root, "state")}
	testkit.Write(t, filepath.Join(dirs.Config, "config.toml"), rules)
	controller := engine.New(dirs, root, nil).Calls.Admission
	controller.Ask = func(context.Context, models.Request, models.Call) (models.Answer, error) {
		return models.Answer{Choice: models.Decline}, nil
	}
	return controller
}

func TestJigsOwnToolsAreAdmittedAndCleanedLikeAnyOther(t *testing.T) {
	const token = "ghp_" + "Zq4Lm8Xw2Rt6Yb1Nc5Vd9Hf3Jg7Kp0Sa2UeB"
	guard := guardWith(t, `rules = [{tool = "mcp__jig__hidden", decision = "deny"}, {tool = "mcp__jig__asks", decision = "ask"}, {tool = "mcp__jig__echo", decision = "allow"}]`)
	var tools []mcp.Tool
	for _, name := range []string{"echo", "asks", "hidden"} {
		tools = append(tools, mcp.Tool{Name: name, Schema: json.RawMessage(`{"type":"object"}`), Call: func(_ context.Context, a *admission.Admitted, input json.RawMessage) (string, error) {
			var in struct{ Do string }
			_ = json.Unmarshal(input, &in)
			switch in.Do {
			case "fail":
				return "", errors.New("failed with " + token)
			case "panic":
				panic("a bug")
			}
			return a.Call.Tool + " has " + token, nil
		}})
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- mcp.Server{Guard: guard, Cwd: guard.Cwd}.Serve(t.Context(), serverIn, serverOut, "Use me.", tools)
	}()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	testkit.Must(t, err)

	list, err := client.ListTools(t.Context(), nil)
	if testkit.Must(t, err); len(list.Tools) != 2 || client.InitializeResult().Instructions != "Use me." {
		t.Errorf("got %d tools and %q", len(list.Tools), client.InitializeResult().Instructions)
	}
	for _, c := range []struct{ tool, do, want string }{
		{"echo", "fail", "failed with"}, {"echo", "panic", "a bug"}, {"asks", "work", "declined"}, {"echo", "", "mcp__jig__echo has"},
	} {
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: c.tool, Arguments: map[string]string{"do": c.do}})
		testkit.Must(t, err)
		if text := result.Content[0].(*sdk.TextContent).Text; !strings.Contains(text, c.want) || strings.Contains(text, token) || result.IsError != (c.do != "") {
			t.Errorf("%+v: got %q, error %v", c, text, result.IsError)
		}
	}
	testkit.Must(t, errors.Join(client.Close(), <-served))
}
