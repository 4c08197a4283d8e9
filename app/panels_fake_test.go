package app

import (
	"context"
	"encoding/json"

	"jig/models"
)

type fakePanelPart struct{ *fakeEngine }

// fakePanels is one panel, whose tools print what they are told to.
type fakePanels struct {
	panel   models.Panel
	results map[string]models.ToolResult
	events  []models.JobEvent
	// calls has each call and job, as its tool and arguments.
	calls     []string
	approvals []models.PanelApproval
}

func somePanels() fakePanels {
	passed := 0
	return fakePanels{
		panel: models.Panel{
			PanelPlace: models.PanelPlace{Folder: "/src/shop/.jig/panels/prs", Dir: "/src/shop"}, Title: "Pull requests", Fingerprint: "seen",
			Tools: []models.PanelTool{
				{Name: "prs", Command: "./tools/prs", Program: "/src/shop/.jig/panels/prs/tools/prs"},
				{Name: "prepare", Command: "python3 tools/prepare.py", Program: "/usr/bin/python3", Files: []string{"/src/shop/tools/prepare.py"}},
			},
			Views: []models.PanelView{{
				Kind: models.TableView, Tool: "prs", Rows: "prs", Columns: []string{"number", "state", "title", "author.login"}, Refresh: 30e9,
				Keys: []models.PanelKey{
					{Key: "p", Label: "prepare", Run: "prepare", Args: json.RawMessage(`{"pr":"{{number}}"}`)},
					{Key: "w", Label: "watch", Run: "prepare", Job: true},
				},
			}, {Kind: models.TextView, Title: "Rules", Text: "Merge **after** two reviews."}},
		},
		results: map[string]models.ToolResult{
			"prs": {JSON: json.RawMessage(`{"prs":[{"number":377,"state":"open","title":"Retry the payment webhook","author":{"login":"ada"}},` +
				`{"number":380,"state":"draft","title":"マニュアルを翻訳する","author":{"login":"kenji"}}]}`)},
			"prepare": {Text: "Rebased on main\n"},
		},
		events: []models.JobEvent{
			{Seq: 1, Type: models.JobStdout, Data: "fetching 10%\rfetching 100%\nreba"}, {Seq: 2, Type: models.JobStdout, Data: "sing\n"},
			{Seq: 3, Type: models.JobStderr, Data: "1 conflict resolved\n"}, {Seq: 4, Type: models.JobExit, Code: &passed},
		},
	}
}

func (f fakePanelPart) Find() []models.PanelListing {
	return []models.PanelListing{{PanelPlace: f.panels.panel.PanelPlace, Title: f.panels.panel.Title, State: models.PanelClosed, From: "repository"}}
}

func (f fakePanelPart) Open(context.Context, models.PanelPlace) (models.Panel, error) {
	return f.panels.panel, nil
}

func (f fakePanelPart) Approve(_ context.Context, a models.PanelApproval) error {
	f.panels.approvals, f.panels.panel.Approved = append(f.panels.approvals, a), f.fail == nil
	return f.fail
}

func (f fakePanelPart) Call(_ context.Context, call models.ToolCall) (models.ToolResult, error) {
	f.panels.calls = append(f.panels.calls, call.Tool+string(call.Args))
	return f.panels.results[call.Tool], f.fail
}

func (f fakePanelPart) StartJob(_ context.Context, call models.ToolCall) (string, error) {
	f.panels.calls = append(f.panels.calls, "job "+call.Tool+string(call.Args))
	return "k3x9a7qe", f.fail
}

func (f fakePanelPart) TailJob(_ context.Context, _ string, after int) ([]models.JobEvent, error) {
	return f.panels.events[min(after, len(f.panels.events)):], nil
}

func (f fakePanelPart) Decline(context.Context, models.PanelPlace) error { return f.did("decline") }
func (f fakePanelPart) Close(context.Context, models.PanelPlace) error   { return f.did("close") }
func (f fakePanelPart) CancelJob(_ context.Context, id string) error     { return f.did("cancel " + id) }

func (f *fakePanels) corrupt(evil string) {
	p := &f.panel
	p.Title, p.Folder, p.Dir, p.Changes = evil, evil, evil, []string{evil}
	p.Tools[0] = models.PanelTool{Name: evil, Description: evil, Command: evil, Program: evil, Files: []string{evil}, Problem: evil}
	p.Views[0].Columns, p.Views[0].Keys[0].Label, p.Views[0].Keys[1].Label, p.Views[1].Title, p.Views[1].Text = nil, evil, evil, evil, evil
	rows, _ := json.Marshal(map[string][]map[string]string{"prs": {{evil: evil, "number": evil}}})
	f.results = map[string]models.ToolResult{"prs": {JSON: rows}, "prepare": {Text: evil}}
	f.events[0].Data, f.events[2].Data, f.events[3].Error = evil, evil, evil
}
