package extend

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"jig/config"
	"jig/engine/extend/watch"
	"jig/engine/guard/admission"
	"jig/engine/guard/sandbox/proxy"
	"jig/models"
)

const (
	// StartWatch is the action of a WatchRequest for a new watch.
	StartWatch = "start"
	// maxAgentWatches keeps an agent in a loop from filling the machine with polls.
	maxAgentWatches = 50
)

// WatchRequest is the watch tool's input, and what a sandbox hands out.
type WatchRequest struct {
	Action string `json:"action"`
	ID     string `json:"id,omitempty"`
	Dir    string `json:"dir,omitempty"`
	models.NewWatch
}

// ReadWatchRequest decodes a request, and refuses unknown fields.
func ReadWatchRequest(input json.RawMessage) (r WatchRequest, err error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return r, fmt.Errorf("the input does not fit the tool's schema (%w); what is watched goes in spec", err)
	}
	return r, nil
}

// Relay carries out a request from an admitted command's sandbox.
func (ws *Watches) Relay(ctx context.Context, by *admission.Admitted, input json.RawMessage) (string, error) {
	r, err := ReadWatchRequest(input)
	if err != nil {
		return "", err
	}
	return ws.Change(ctx, by, r)
}

// startAgents drafts an agent's watch, and judges what it would do at each poll.
func (ws *Watches) startAgents(ctx context.Context, by *admission.Admitted, r WatchRequest) (models.Watch, error) {
	site, dir := by.Site(), r.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(by.Call.Cwd, dir)
	}
	w, reach, err := ws.Kinds(Live{}).Draft(ctx, r.NewWatch, dir, by.Cleaner().Text)
	if w.Repo = site.Repo; site.Worker != "" {
		if origin := site.Worker.Origin(); origin != nil {
			w.WorkerID, w.Worker = site.Worker.ID(), origin.Name
		}
	}
	own, _ := ws.Of(by)
	switch at, _ := ws.Repos.Locate(dir); {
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
	gateway, err := Gateway(ctx, site, reach, func(ctx context.Context, need models.Need) bool {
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

// Gateway returns what a poll's connections must go through, if anything.
func Gateway(ctx context.Context, site admission.Site, reach watch.Reach, ask func(context.Context, models.Need) bool) (*proxy.Proxy, error) {
	switch network := site.Config.Sandbox.Network; {
	case !site.Worker.Confined() || network.Mode == "" || network.Mode == config.NetworkOpen:
	case reach.Online && network.Mode == config.NetworkOff:
		return nil, errors.New("the sandbox's network is off (sandbox.network.mode)")
	case reach.Address != "":
		return proxy.New(ctx, network, ask), nil
	}
	return nil, nil
}
