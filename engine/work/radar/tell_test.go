package radar_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/agent/claude"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

const (
	prompt    = `"hook_event_name":"UserPromptSubmit","prompt":"go on"`
	result    = `"hook_event_name":"PostToolUse","tool_name":"Bash","tool_use_id":"1","tool_input":{"command":"ls"},"tool_response":{"stdout":""}`
	endOfTurn = `"hook_event_name":"Stop"`
)

// hears runs a worker's hook, and returns what that adds to the conversation.
func (w *world) hears(name, event string) string {
	w.Helper()
	h := w.Calls.HookFor(claude.Agent{})
	h.Getenv = func(key string) string { return map[string]string{worker.EnvID: w.folder(name).ID()}[key] }
	var out strings.Builder
	testkit.Must(w.T, h.Run(w.Context(), strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":%q,%s}`, w.main+"-"+name, event)), &out))
	var reply struct {
		Reason             string
		HookSpecificOutput struct{ AdditionalContext string }
	}
	_ = json.Unmarshal([]byte(out.String()), &reply) // it may be silent
	return reply.Reason + reply.HookSpecificOutput.AdditionalContext
}

func (w *world) hearsNothing(names ...string) {
	w.Helper()
	for _, name := range names {
		testkit.Equal(w.T, "what "+name+" hears", w.hears(name, prompt), "")
	}
}

// clash has b, and then a, change one line.
func clash(t *testing.T) (w *world, a, b string) {
	w = newWorld(t)
	a, b = w.add("a"), w.add("b")
	w.set(b, "list.txt", 3, "first")
	w.set(a, "list.txt", 3, "second")
	return w, a, b
}

func TestTheLaterAgentIsToldOnce(t *testing.T) {
	w, a, b := clash(t)
	w.track()
	w.hearsNothing("b")
	testkit.Equal(t, "what the end of a turn says", w.hears("a", endOfTurn), "")
	testkit.Equal(t, "what a subagent hears", w.hears("a", result+`,"agent_id":"helper"`), "")
	testkit.Contains(t, w.hears("a", result), "[from jig]", `The worker "b"`, "In \"list.txt\", \"b\" has:\n    3 | first\nwhere you have:\n    3 | second")

	w.set(b, "list.txt", 3, "third")
	w.track()
	w.hearsNothing("a", "b")

	// A daemon that has just started has not measured every worker.
	w.tracker = w.Radar.Tracker()
	for i := range 2 {
		workers := w.measured()
		workers[i].Change = models.ChangeSet{}
		w.tracker.Update(t.Context(), workers)
	}
	w.track()
	w.hearsNothing("a", "b")
	events, _ := w.folder("a").Timeline(100)
	events = slices.DeleteFunc(events, func(e models.Event) bool { return e.Type != models.EventForeseen })
	testkit.Equal(t, "the events", fmt.Sprint(len(events), " ", events[0].Text), "1 would conflict with b in list.txt")

	w.set(a, "docs/a.txt", 3, "a")
	w.set(b, "docs/a.txt", 3, "b")
	w.track()
	if told := w.hears("b", prompt); !strings.Contains(told, "docs/a.txt") || strings.Contains(told, "list.txt") {
		t.Errorf("want only the new file in %q", told)
	}
}

func TestAConflictThatHasGoneIsNotToldUntilItReturns(t *testing.T) {
	w, _, b := clash(t)
	w.track()
	w.git(b, "checkout", "list.txt")
	w.hearsNothing("a") // though the daemon has yet to look
	w.track()
	w.set(b, "list.txt", 3, "again")
	w.track()
	testkit.Equal(t, "the notes", len(w.folder("b").Notes()), 1)
	w.set(b, "list.txt", 3, "second")
	w.track()
	testkit.Equal(t, "the notes left", len(w.folder("b").Notes()), 0)
}

func TestAnAgentIsToldOfItsBase(t *testing.T) {
	w := newWorld(t)
	w.set(w.add("a"), "list.txt", 3, "mine")
	w.set(w.main, "list.txt", 3, "landed")
	w.commit(w.main)
	w.track()
	testkit.Contains(t, w.hears("a", prompt), `Your base "main"`, "3 | landed")
	w.hearsNothing("a")
}

func TestWhatIsToldIsBoundedAndHoldsNoSecret(t *testing.T) {
	const token = "ghp_" + "p1Ant3dT0k3nF0rTh3T3stsXq7Zk9Lm2Wv5B"
	key := func(middle string) string {
		return "-----BEGIN RSA PRIVATE KEY-----\n" + strings.Repeat("MIIEowIBAAKCAQEA", 4) + "\n" + strings.Repeat(middle, 8) + "\n-----END RSA PRIVATE KEY-----\n"
	}
	w := newWorld(t)
	testkit.Commit(t, w.main, "fixture.txt", key("b2xkb2xk"), "Add a key")
	for _, name := range []string{"b", "a"} {
		dir := w.add(name)
		w.write(dir, ".env", "WORD=hunter"+name)
		w.write(dir, "config.txt", name+" \x1b[2J "+token+"\n")
		w.write(dir, "fixture.txt", key("c2VjcmV"+name))
		for i := range 40 {
			w.write(dir, fmt.Sprint("long/", i), strings.Repeat(strings.Repeat(name+"é ", 200)+"\n", 30))
		}
	}
	w.track()
	told := w.hears("a", prompt)
	testkit.Contains(t, told, `".env": it may hold secrets`, "[redacted:", `In "fixture.txt"`, "[More is left out.]")
	for _, secret := range []string{"hunterb", token[4:], "c2VjcmVb", "\x1b"} {
		if strings.Contains(told, secret) || len(told) > 6100 {
			t.Errorf("%q is in, or there is too much of, %s", secret, told)
		}
	}
}

func TestTheFirstFormatsStayReadable(t *testing.T) {
	w, _, _ := clash(t)
	b, err := w.Workers.Get(w.folder("b").ID())
	testkit.Must(t, err)
	key := fmt.Sprint("conflict-", b.ID, "-", b.Created.UnixMilli())
	testkit.Write(t, filepath.Join(string(w.folder("a")), "foreseen.json"), `{"v":1,"noted":{"`+key+`":["list.txt"]}}`)
	w.track()
	w.hearsNothing("a")
	testkit.Write(t, filepath.Join(string(w.folder("a")), "notes", key), `{"v":1,"with":"`+b.ID+`","files":["list.txt"]}`)
	testkit.Contains(t, w.hears("a", prompt), "3 | first")
}
