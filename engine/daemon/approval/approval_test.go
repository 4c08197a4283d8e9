package approval_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"

	"jig/engine/daemon/approval"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestOfManyAnswersAtOnceExactlyOneArrives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := &approval.Queue{Changed: func() {}}
		var all sync.WaitGroup
		var got models.Answer
		all.Go(func() { got, _ = q.Ask(t.Context(), models.Request{ID: "a"}, models.Call{}) })
		synctest.Wait()
		if _, err := q.Ask(t.Context(), models.Request{ID: "a"}, models.Call{}); err == nil {
			t.Error("a second call waits under the same id")
		}
		var winner atomic.Value
		for _, reason := range strings.Fields("one two three four") {
			all.Go(func() {
				if q.Answer(t.Context(), models.Answer{Request: "a", Choice: models.Decline, Reason: reason}) == nil && winner.Swap(reason) != nil {
					t.Error("two answers were accepted")
				}
			})
		}
		all.Wait()
		if got.Reason != winner.Load() || len(q.Requests()) != 0 {
			t.Errorf("the call got %q, but %v was accepted", got.Reason, winner.Load())
		}
	})
}

func TestAnUnusableAnswerLeavesTheRequestWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := &approval.Queue{Changed: func() {}, Remember: func(...models.Rule) error { return errors.New("read-only") }}
		go func() {
			_, _ = q.Ask(t.Context(), models.Request{ID: "a", Asks: []models.Finding{{Always: &models.Rule{}}}}, models.Call{})
		}()
		synctest.Wait()
		for want, answer := range map[string]models.Answer{
			"not an answer":     {Request: "a", Choice: "yes"},
			"500 characters":    {Request: "a", Choice: models.Decline, Reason: strings.Repeat("é", 501)},
			"allowed once":      {Request: "a", Choice: models.AllowSession},
			"was not written":   {Request: "a", Choice: models.AllowAlways},
			"no longer waiting": {Request: "b", Choice: models.AllowOnce},
		} {
			if err := q.Answer(t.Context(), answer); err == nil || !strings.Contains(err.Error(), want) || len(q.Requests()) != 1 {
				t.Errorf("want %q, got %v", want, err)
			}
		}
	})
}

func TestARuleIsWrittenExactlyWhenItsAnswerArrives(t *testing.T) {
	request := models.Request{ID: "a", Asks: []models.Finding{{Always: &models.Rule{}}}}
	always := models.Answer{Request: "a", Choice: models.AllowAlways, Seen: "shown"}
	for _, c := range []struct {
		rival, during string
		want          bool
	}{{"withdrawal", "preview", false}, {"withdrawal", "write", true}, {"decline", "preview", false}, {"decline", "write", true}} {
		t.Run(c.rival+" during the "+c.during, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				waiting, withdraw := context.WithCancel(t.Context())
				defer withdraw()
				q := &approval.Queue{Changed: func() {}}
				reach := func(step string) {
					if step == c.during && c.rival == "withdrawal" {
						withdraw()
					} else if step == c.during {
						go func() { _ = q.Answer(t.Context(), models.Answer{Request: "a", Choice: models.Decline}) }()
					}
					synctest.Wait()
				}
				written := false
				q.Describe = func(context.Context, models.Request, models.Call) (models.Preview, error) {
					reach("preview")
					return models.Preview{Fingerprint: always.Seen}, nil
				}
				q.Remember = func(...models.Rule) error {
					reach("write")
					written = true
					return nil
				}
				var got models.Answer
				go func() { got, _ = q.Ask(waiting, request, models.Call{}) }()
				synctest.Wait()
				err := q.Answer(t.Context(), always)
				synctest.Wait()
				testkit.Equal(t, "written, accepted, arrived", []bool{written, err == nil, got.Choice == always.Choice}, []bool{c.want, c.want, c.want})
				testkit.Equal(t, "requests left", len(q.Requests()), 0)
			})
		})
	}
}

func TestPreviewsShowWhatWouldChange(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "a.txt"), "one\ntwo\none\n")
	testkit.Must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	edit := func(path string, e models.Edit) models.Call {
		return models.Call{Tool: models.ToolEdit, Cwd: dir, Path: path, Edits: []models.Edit{e}}
	}
	for want, call := range map[string]models.Call{
		`-one\n+1\n two\n one`:       edit("a.txt", models.Edit{Old: "one", New: "1"}),
		`-one\n+1\n two\n-one\n+1`:   edit("a.txt", models.Edit{Old: "one", New: "1", All: true}),
		"not in the file as written": edit("a.txt", models.Edit{Old: "three", New: "3"}),
		"not an ordinary file":       edit("pipe", models.Edit{}),
		"overwrite a.txt":            {Tool: models.ToolWrite, Cwd: dir, Path: "a.txt"},
		"Only the first 1024":        {Tool: models.ToolWrite, Cwd: dir, Path: "big", Content: strings.Repeat("x", 2<<20)},
		`"value":"DROP TABLE users"`: {Tool: "mcp__db__query", Input: json.RawMessage(`{"sql":"DROP TABLE users"}`)},
	} {
		preview, err := approval.Previewer{}.Describe(t.Context(), models.Request{}, call)
		got, _ := json.Marshal(preview)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("want %s in %.300s", want, got)
		}
	}
}

func TestAPushPreviewSaysWhatItCannotKnow(t *testing.T) {
	p := approval.Previewer{Push: func(context.Context, string, []string) (models.Preview, error) {
		return models.Preview{Summary: "push nothing"}, nil
	}}
	for want, ask := range map[string]models.Finding{
		"Earlier parts":           {Action: "git push", Argv: []string{"git", "push"}, Dir: "/src", Preceded: true},
		"only known when it runs": {Action: "git push --force", Dir: "/src"},
	} {
		preview, err := p.Describe(t.Context(), models.Request{Asks: []models.Finding{ask}}, models.Call{Tool: models.ToolBash})
		if err != nil || len(preview.Warnings) != 1 || !strings.Contains(preview.Warnings[0], want) || preview.Summary == "push nothing" {
			t.Errorf("want %q, got %+v, %v", want, preview, err)
		}
	}
}
