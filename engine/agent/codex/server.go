package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/proc"
)

const serverTimeout = 30 * time.Second

const hello = `{"clientInfo":{"name":"jig","version":"1"}}`

// server is a running `codex app-server`, which is the only source of a hook's
// hash and of the configuration that all of Codex's layers add up to.
type server struct {
	dir      string
	requests *json.Encoder
	replies  *json.Decoder
	lastID   int
}

// serverCommand leaves out apps, and plugins unless they are needed, since both use the network.
func serverCommand(plugins bool) []string {
	argv := []string{name, "app-server", "--disable", "apps"}
	if plugins {
		return argv
	}
	return append(argv, "--disable", "plugins")
}

// withServer starts a server with the flags in c.Argv, and ends it after talk.
func withServer(ctx context.Context, c proc.Cmd, plugins bool, talk func(*server) error) error {
	// The server drops what it has not answered when its input ends.
	stdin, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	replies, stdout := io.Pipe()
	c.Argv = append(serverCommand(plugins), c.Argv...)
	c.Stdin, c.Stdout, c.Timeout, c.Limit = stdin, stdout, serverTimeout, 500
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err := proc.Run(ctx, c)
		_ = stdin.Close()
		stdout.CloseWithError(cmp.Or(err, io.ErrUnexpectedEOF))
	}()
	s := &server{dir: c.Dir, requests: json.NewEncoder(requests), replies: json.NewDecoder(replies)}
	err = s.call("initialize", json.RawMessage(hello), new(json.RawMessage))
	if err == nil {
		err = talk(s)
	}
	_ = requests.Close()
	_, _ = io.Copy(io.Discard, replies)
	<-ended
	return err
}

func (s *server) call(method string, params, result any) error {
	s.lastID++
	// If the server has gone, reading says why.
	_ = s.requests.Encode(map[string]any{"id": s.lastID, "method": method, "params": params})
	for {
		var reply struct {
			ID     int
			Method string
			Result json.RawMessage
			Error  *struct{ Message string }
		}
		switch err := s.replies.Decode(&reply); {
		case err != nil:
			return fmt.Errorf("`codex app-server` did not answer (%w); check that `codex` starts, and is version %s or later", err, Agent{}.Traits().Tested)
		case reply.ID != s.lastID || reply.Method != "":
		case reply.Error != nil:
			return fmt.Errorf("codex refused %s: %s; mend that and try again", method, reply.Error.Message)
		default:
			return json.Unmarshal(reply.Result, result)
		}
	}
}

// hooks lists the hooks of a session in the server's folder. With hooks
// switched off, there are none.
func (s *server) hooks() ([]listedHook, error) {
	var list struct {
		Data []struct {
			Hooks  []listedHook
			Errors []struct{ Message string }
		}
	}
	err := s.call("hooks/list", map[string][]string{"cwds": {s.dir}}, &list)
	switch {
	case err != nil:
		return nil, err
	case len(list.Data) != 1:
		return nil, errors.New("codex did not list its hooks in a form that jig knows")
	case len(list.Data[0].Errors) > 0:
		return nil, fmt.Errorf("codex cannot load its configuration: %s; mend that and try again", list.Data[0].Errors[0].Message)
	}
	return list.Data[0].Hooks, nil
}

// setStates has Codex edit the user's config.toml, so that its comments and
// layout stay. A nil state removes its key.
func (s *server) setStates(states map[string]*hookState) error {
	var edits []map[string]any
	for _, key := range slices.Sorted(maps.Keys(states)) {
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(key)
		edits = append(edits, map[string]any{"keyPath": `hooks.state."` + quoted + `"`, "value": states[key], "mergeStrategy": "replace"})
	}
	return s.call("config/batchWrite", map[string]any{"edits": edits}, new(json.RawMessage))
}
