package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/extend/watch"
	"jig/engine/guard/hook"
	"jig/engine/guard/mcp"
	"jig/engine/guard/sandbox/proxy"
	"jig/models"
)

const (
	startWatch = "start"
	// maxAgentWatches keeps an agent in a loop from filling the machine with polls.
	maxAgentWatches = 50
)

// watchRequest is the watch tool's input, and what a sandbox hands out.
type watchRequest struct {
	Action string `json:"action"`
	ID     string `json:"id,omitempty"`
	Dir    string `json:"dir,omitempty"`
	models.NewWatch
}

func readWatchRequest(input json.RawMessage) (r watchRequest, err error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return r, fmt.Errorf("the input does not fit the tool's schema (%w); what is watched goes in spec", err)
	}
	return r, nil
}

func (e *Engine) watchErrand(ctx context.Context, by *hook.Admitted, input json.RawMessage) (string, error) {
	r, err := readWatchRequest(input)
	if err != nil {
		return "", err
	}
	return e.changeWatch(ctx, by, r)
}

// startAgents drafts an agent's watch, and judges what it would do at each poll.
func (e *Engine) startAgents(ctx context.Context, by *hook.Admitted, r watchRequest) (models.Watch, error) {
	site, dir := by.Site(), r.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(by.Call.Cwd, dir)
	}
	w, reach, err := e.kinds(nil).Draft(ctx, r.NewWatch, dir, by.Cleaner().Text)
	if w.Repo = site.Repo; site.Worker != "" {
		if origin := site.Worker.Origin(); origin != nil {
			w.WorkerID, w.Worker = site.Worker.ID(), origin.Name
		}
	}
	own, _ := e.watchesOf(by)
	switch at, _ := e.locate(dir); {
	case err != nil:
		return w, err
	case site.Worker != "" && w.WorkerID == "":
		return w, errors.New("this worker has been removed")
	case r.Worker != "" && r.Worker != w.Worker:
		return w, errors.New("the result of an agent's watch goes to that agent; name no worker")
	case len(slices.DeleteFunc(own, func(w models.Watch) bool { return w.Status == models.WatchFinished })) >= maxAgentWatches:
		return w, fmt.Errorf("you have %d watches, which is the limit; stop one first", maxAgentWatches)
	case reach.Online && at.Repo != site.Repo:
		return w, errors.New("an agent can watch only its own repository on GitHub; start the watch from there")
	}
	span := w.Deadline.Sub(w.Created)
	warning := "This is for a watch: jig repeats it without asking again, as often as every 5 seconds, for up to " + watch.Span(span) + "."
	reach.Call.Cwd = dir
	leave, err := by.Repeat(ctx, reach.Call, warning)
	if err != nil {
		return w, err
	}
	gateway, err := confinement(ctx, site, reach, func(ctx context.Context, need models.Need) bool {
		_, err := by.Repeat(ctx, models.Call{Tool: models.ToolSandbox, Cwd: dir, Need: &need}, warning)
		leave.Hosts = append(leave.Hosts, need.Target)
		return err == nil
	})
	if gateway != nil {
		err = gateway.Check(reach.Address)
	}
	// The time that a person took to answer is not the watch's.
	waited := time.Since(w.Created)
	w.Consent, w.Created, w.Changed, w.Next, w.Deadline = &leave, w.Created.Add(waited), w.Changed.Add(waited), w.Next.Add(waited), w.Deadline.Add(waited)
	return w, err
}

// confinement returns what a poll's connections must go through, if anything.
func confinement(ctx context.Context, site hook.Site, reach watch.Reach, ask func(context.Context, models.Need) bool) (*proxy.Proxy, error) {
	switch network := site.Config.Sandbox.Network; {
	case !site.Worker.Confined() || network.Mode == "" || network.Mode == config.NetworkOpen:
	case reach.Online && network.Mode == config.NetworkOff:
		return nil, errors.New("the sandbox's network is off (sandbox.network.mode)")
	case reach.Address != "":
		return proxy.New(ctx, network, ask), nil
	}
	return nil, nil
}

func (e *Engine) watchTool() mcp.Tool {
	about := "Have jig wait for something, in place of sleeping or polling yourself. Start a watch, then do other work or end your turn: " +
		"the result comes once, as a message. Kinds, with the keys of their spec (? is optional):"
	var names []string
	for _, kind := range e.WatchKinds() {
		var keys []string
		for _, p := range kind.Params {
			if p.Optional {
				p.Name += "?"
			}
			keys = append(keys, p.Name+": "+p.Help)
		}
		names, about = append(names, kind.Name), fmt.Sprintf("%s\n- %s, until %s {%s}", about, kind.Name, kind.Until, strings.Join(keys, "; "))
	}
	kinds, _ := json.Marshal(names)
	return mcp.Tool{Name: "watch", Description: about, Call: e.useWatchTool, Schema: fmt.Appendf(nil, `{"type":"object","required":["action"],"properties":{
"action":{"type":"string","enum":["start","list","stop","resume"]},
"kind":{"type":"string","enum":%s},"spec":{"type":"object","additionalProperties":true},"title":{"type":"string","maxLength":200},
"timeoutMinutes":{"type":"number","description":"When to give up; %d by default"},
"stallMinutes":{"type":"number","description":"When to tell the user that nothing changes; %d by default"},
"id":{"type":"string","description":"The watch to stop or resume"}}}`, kinds, watch.DefaultTimeout, watch.DefaultStall)}
}

func (e *Engine) useWatchTool(ctx context.Context, by *hook.Admitted, input json.RawMessage) (string, error) {
	r, err := readWatchRequest(input)
	if err != nil {
		return "", err
	}
	r.Dir = "" // an agent that jig did not start could choose whose policy judges it
	if r.Action == "list" {
		own, _ := e.watchesOf(by) // a damaged file is the person's to mend
		lines := []string{fmt.Sprintf("Your watches: %d", len(own))}
		for _, w := range own {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %q %s %s", w.ID, w.Label(), w.Title, w.Summary, w.Problem)))
		}
		return strings.Join(lines, "\n"), nil
	}
	id, err := e.changeWatch(ctx, by, r)
	text := "Watch " + id + " is open. Its result will come as a message when your turn has ended, so do not poll."
	switch {
	case err != nil:
		return "", err
	case r.Action == string(watch.Stop):
		return "Watch " + id + " is stopped.", nil
	case by.Site().Worker == "":
		text = "Watch " + id + " is open. jig did not start you, so it tells the user of the result; list shows it too."
	}
	if !e.Polling() {
		text += " But jig is not running, so nothing is polled until the user opens it or starts its daemon."
	}
	return text, nil
}
