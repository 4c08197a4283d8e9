package kinds

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"jig/engine/extend/watch"
	"jig/models"
)

// judgedAs is the name under which the gate, and so a rule, sees a panel's tool.
const judgedAs = "panel"

// Tool calls a panel's tool until it says that it is done.
type Tool struct {
	Home string
	// Declares fails unless the folder holds a panel with the tool.
	Declares func(folder, tool string) error
	// Call returns the tool's JSON object, if it gave one, and its text.
	Call func(ctx context.Context, folder, tool string, args json.RawMessage) (json.RawMessage, string, error)
}

// Describe implements watch.Kind.
func (Tool) Describe() models.WatchKind {
	return models.WatchKind{Name: "tool", Until: "a panel's tool says it is done", Params: []models.WatchParam{
		{Name: "panel", Word: "DIR", Label: "Panel", Help: "the folder of an approved panel"},
		{Name: "tool", Word: "TOOL", Label: "Tool", Help: `a tool that answers {"done": ...} at the end`},
		{Name: "args", Word: "JSON", Label: "Arguments", Help: "its arguments, a JSON object", Optional: true},
	}}
}

// Settle implements watch.Kind.
func (t Tool) Settle(_ context.Context, spec watch.Spec, dir string) (string, error) {
	spec["panel"], spec["args"] = absolute(t.Home, dir, spec["panel"]), cmp.Or(spec["args"], "{}")
	var args map[string]json.RawMessage
	if json.Unmarshal([]byte(spec["args"]), &args) != nil || args == nil {
		return "", errors.New(`the tool's arguments must be a JSON object, such as {"id": 7}`)
	}
	return filepath.Base(spec["panel"]) + " " + spec["tool"], t.Declares(spec["panel"], spec["tool"])
}

// Reach implements watch.Kind. A panel's tool runs in no sandbox, and the gate
// does not know it, so it asks.
func (Tool) Reach(spec watch.Spec) watch.Reach {
	input, _ := json.Marshal(map[string]string{"action": spec["tool"], "panel": spec["panel"], "args": spec["args"]})
	return watch.Reach{Call: models.Call{Tool: judgedAs, Input: input}}
}

// reply is what a tool says to a watch. Done is true, or an ending.
type reply struct {
	State, Done json.RawMessage
	Summary     string
	NextPollMs  float64
}

type ending struct {
	Outcome models.WatchOutcome
	Summary string
	Details json.RawMessage // a text, or a list of them
	Links   []string
	Facts   json.RawMessage
}

// Poll implements watch.Kind.
func (t Tool) Poll(ctx context.Context, p watch.Probe) (watch.Report, error) {
	data, text, err := t.Call(ctx, p.Spec["panel"], p.Spec["tool"], json.RawMessage(p.Spec["args"]))
	var r reply
	if err == nil && data != nil {
		err = misread(json.Unmarshal(data, &r))
	}
	if err != nil {
		return watch.Report{}, err
	}
	switch string(r.Done) {
	case "", "null", "false":
		report := waiting(p, time.Minute, "%s", cmp.Or(r.Summary, `The tool has not answered with "done".`))
		report.State, report.Details = r.State, []string{text}
		report.Next = cmp.Or(time.Duration(min(r.NextPollMs, 1e9))*time.Millisecond, report.Next)
		return report, nil
	case "true":
		r.Done = data
	}
	var end ending
	if err := json.Unmarshal(r.Done, &end); err != nil {
		return watch.Report{}, misread(err)
	}
	report := done(models.WatchSucceeded, "%s", cmp.Or(end.Summary, "The tool is done."))
	if !slices.Contains([]models.WatchOutcome{"", models.WatchSucceeded, "success", "ok", "passed", "done"}, end.Outcome) {
		report.Outcome = models.WatchFailed
	}
	if json.Unmarshal(end.Details, &report.Details) != nil {
		_ = json.Unmarshal(end.Details, &text)
		report.Details = []string{text}
	}
	facts, _ := watch.ReadSpec(end.Facts)
	for _, label := range slices.Sorted(maps.Keys(facts)) {
		report.Facts = append(report.Facts, models.Fact{Label: label, Value: facts[label]})
	}
	report.Links = end.Links
	return report, nil
}

func misread(err error) error {
	if err != nil {
		return fmt.Errorf("the tool's answer is not what a watch reads (%w); see `jig docs watches`", err)
	}
	return nil
}
