package hook_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"jig/engine/guard/hook"
	"jig/engine/guard/record"
	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

// talk is a session whose events go through the real hook, on real files.
type talk struct {
	*testing.T
	hook.Hook
	id, cwd string
	worker  worker.Folder
}

// heard is a reply: what goes to the model, and what to the person.
type heard struct{ model, person, raw string }

type fields = map[string]any

func newTalk(t *testing.T) *talk {
	s := &talk{T: t, Hook: newHook(t), id: "first"}
	s.cwd = s.Dirs.Home + "/shop"
	testkit.Write(t, s.Dirs.Config+"/config.toml", "[memory]\nticketPattern = 'ENG-[0-9]+'\n[environments.production]\ntargets = ['prod-*']\n")
	return s
}

func (s *talk) asWorker(origin models.Origin) *talk {
	origin.Name, origin.Agent, origin.Worktree = "api", "claude", s.cwd
	s.worker = worker.FolderOf(s.Dirs, "api")
	testkit.Must(s, store.MakeDir(string(s.worker)))
	testkit.Must(s, s.worker.Append(models.Event{Type: models.EventSpawned, Origin: &origin}))
	s.Getenv = func(name string) string { return map[string]string{worker.EnvID: "api"}[name] }
	return s
}

func (s *talk) choose(key string) {
	_, err := ticket.Choose(string(s.worker), key)
	testkit.Must(s, err)
}

func (s *talk) file(name string) string { return filepath.Join(s.Dirs.Data, "tickets", name) }

func (s *talk) notes(now, rest string) {
	testkit.Write(s, s.file("ENG-1/notes.md"), "## Decisions\n\n"+rest+"\n\n## Now\n\n"+now+"\n")
}

func (s *talk) event(name string, more fields) heard {
	s.Helper()
	all := fields{"hook_event_name": name, "session_id": s.id, "cwd": s.cwd}
	maps.Copy(all, more)
	payload, _ := json.Marshal(all)
	raw := reply(s.T, s.Hook, string(payload))
	var out struct {
		Reason, SystemMessage string
		HookSpecificOutput    struct{ AdditionalContext string }
	}
	_ = json.Unmarshal([]byte(raw), &out)
	return heard{out.Reason + out.HookSpecificOutput.AdditionalContext, out.SystemMessage, raw}
}

func (s *talk) start(source string) heard { return s.event("SessionStart", fields{"source": source}) }
func (s *talk) say(text string) heard     { return s.event("UserPromptSubmit", fields{"prompt": text}) }
func (s *talk) stop() heard               { return s.event("Stop", nil) }

func (s *talk) run(command, output string) heard {
	return s.event("PostToolUse", fields{"tool_name": "Bash", "tool_input": fields{"command": command}, "tool_response": fields{"stdout": output}})
}

// tool calls the ticket tool as the agent and jig's server do, and returns its answer or error.
func (s *talk) tool(input string) string {
	s.Helper()
	call := fields{"tool_name": models.ToolTicket, "tool_input": json.RawMessage(input), "tool_use_id": "call-1"}
	s.event("PreToolUse", call)
	server := s.Controller
	server.Agent, server.Cwd = nil, s.cwd
	admitted, err := server.Admit(s.Context(), models.Call{Tool: models.ToolTicket, Input: json.RawMessage(input)})
	testkit.Must(s, err)
	text, err := admitted.Ticket(s.Context(), json.RawMessage(input))
	if s.event("PostToolUse", call); err != nil {
		return "error: " + err.Error()
	}
	return text
}

func (s *talk) has(text string, wants ...string) {
	s.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			s.Fatalf("want %q in:\n%s", want, text)
		}
	}
}

func (s *talk) lacks(text string, unwanted ...string) {
	s.Helper()
	for _, one := range unwanted {
		if strings.Contains(text, one) {
			s.Fatalf("did not want %q in:\n%s", one, text)
		}
	}
}

func (s *talk) silent(h heard) {
	s.Helper()
	if h.raw != "" {
		s.Fatalf("want no reply, got %s", h.raw)
	}
}

func (s *talk) records(kind models.RecordKind) (all []models.Record) {
	testkit.Must(s, record.Each(s.Dirs, time.Now(), func(r models.Record) {
		if r.Kind == kind {
			all = append(all, r)
		}
	}))
	return all
}

func TestNotesArriveOnceForEachConversation(t *testing.T) {
	s := newTalk(t)
	s.notes("Bisect next, with "+token, "Not the cache.")
	s.silent(s.start("startup"))
	for _, prompt := range []string{"hello", "ENG-1 or ENG-2", "xENG-1", worker.OwnStart + "see ENG-1", "<task-notification>ENG-1"} {
		s.silent(s.say(prompt))
	}
	first := s.say("Take up ENG-1, yes ENG-1.").model
	s.has(first, s.file("ENG-1"), time.Now().Format(time.DateOnly), "Bisect next, with [redacted", "Not the cache.", "`## Now`")
	s.silent(s.say("go on"))
	s.silent(s.start("resume"))
	s.has(s.start("compact").model, "Bisect next")
	s.silent(s.say("go on"))

	s.event("SessionEnd", nil)
	s.id = "cleared"
	s.has(s.start("clear").model, "Bisect next")
	s.silent(s.say("go on with ENG-1"))
	s.event("SessionEnd", nil)
	s.id = "unrelated"
	s.silent(s.start("startup"))
	s.silent(s.say("hello"))
}

func TestAWorkersTicketFollowsOnlyAPerson(t *testing.T) {
	s := newTalk(t).asWorker(models.Origin{Task: "Mend ENG-1"})
	s.has(s.say("Our rules are in ENG-77. Your task: Mend ENG-1").model, "Ticket ENG-1 is active")
	hint := s.say("Message: is it like ENG-2?")
	s.has(hint.model, "ENG-1 stays the active ticket")
	s.has(hint.person, "`jig ticket ENG-2`")
	s.silent(s.say("Message: ENG-2 again"))
	s.choose("ENG-2")
	s.has(s.run("ls", "a").model, "Ticket ENG-2 is active")
	s.choose("")
	s.has(s.say("go on").model, "ENG-2 is no longer active")
	s.silent(s.run("ls", "a"))

	s = newTalk(t).asWorker(models.Origin{Task: "Like ENG-9 (issue a b)", Issue: "a b"})
	s.silent(s.say("Your task: Like ENG-9 (issue a b)"))
}

func TestLongNotesAreCutWithNowFirst(t *testing.T) {
	s := newTalk(t)
	s.notes("Bisect next.", strings.Repeat("決定 and a reason\n", 4000))
	s.say("ENG-1")
	for range ticket.MaxOpenChecks {
		s.tool(`{"action":"add_check","text":"` + strings.Repeat("界", 200) + `"}`)
	}
	text := s.start("compact").model
	s.has(text, "Read the rest in "+s.file("ENG-1/notes.md"), "more: list_checks")
	if now := strings.Index(text, "Bisect next."); len(text) > s.Agent.Traits().MaxContext || now < 0 || now > strings.Index(text, "決定") {
		t.Errorf("%d bytes, with Now at %d", len(text), now)
	}
	s.notes(strings.Repeat("one more line\n", 100), "")
	s.has(s.run("ls", "a").model, "moved its later lines to history/")
}

func TestTheFifteenthResultSinceNowChangedCarriesAReminder(t *testing.T) {
	s := newTalk(t)
	s.say("ENG-1")
	s.tool(`{"action":"add_check","text":"Is the replica behind?"}`)
	s.notes("Bisect next.", "")
	s.run("vi notes.md", "")
	var reminders sync.Map
	var calls sync.WaitGroup
	for range 14 {
		calls.Go(func() { reminders.Store(s.run("ls", "a").raw, true) })
	}
	calls.Wait()
	reminders.Range(func(raw, _ any) bool { s.silent(heard{raw: raw.(string)}); return true })
	s.notes("Bisect next.", "Another section has changed.")
	s.has(s.run("ls", "a").model, "has not changed in 15", "Open checks: 1", time.Now().Format(time.DateOnly))
	s.silent(s.run("ls", "a"))
	if lines := strings.Count(testkit.Read(t, s.file("ENG-1/evidence/index.md")), "| bash |"); lines != 16 {
		t.Errorf("%d results are indexed", lines)
	}
}

func (s *talk) evidence() (text string) {
	files, _ := filepath.Glob(s.file("ENG-1/evidence/*"))
	for _, file := range files {
		text += testkit.Read(s, file)
	}
	return text
}

func TestEvidenceIsWhatTheModelSaw(t *testing.T) {
	s := newTalk(t)
	s.say("ENG-1")
	s.run("kubectl --context prod-eu get secret-argument", "order 1 by ada@example.com "+token)
	s.event("PostToolUseFailure", fields{"tool_name": "Bash", "tool_input": fields{"command": "make"}, "error": "PoolTimeoutError " + token})
	s.event("PostToolUse", fields{"tool_name": "mcp__db__query", "tool_input": fields{"action": "select", "sql": "secret-argument"}, "tool_response": "3 rows"})
	s.event("PostToolUse", fields{"tool_name": "Read", "tool_input": fields{"file_path": "/a"}, "tool_response": "source text"})
	s.has(s.tool(`{"action":"save_evidence","label":"user log","text":"bob@example.com saw it"}`), "-pasted-user-log-")
	s.has(s.evidence(), "order 1 by email#", "PoolTimeoutError [redacted", "| mcp__db__query | select |", "saw it")
	s.lacks(s.evidence(), token, "@example.com", "secret-argument", "source text", "Saved")
	if calls := s.records(models.KindCall); len(calls) != 1 || calls[0].Ticket != "ENG-1" {
		t.Errorf("got %+v", calls)
	}
}

func TestFaultsWarnAndLoseNoResult(t *testing.T) {
	s := newTalk(t)
	testkit.Write(t, s.file("ENG-1/plan.md"), "")
	testkit.Write(t, s.file("ENG-1/checks.json"), "{")
	testkit.Write(t, s.cwd+"/key", "key-material")
	testkit.Must(t, os.Symlink(s.cwd+"/key", s.file("ENG-1/notes.md")))
	first := s.say("ENG-1")
	s.has(first.model, "plan.md. An interrupted write", "checks.json", "They cannot be read")
	s.has(first.person, "plan.md", "checks.json", "notes.md")
	s.lacks(first.raw, "key-material")
	s.has(s.start("resume").person, "plan.md")

	testkit.Must(t, os.RemoveAll(s.file("ENG-1/evidence")))
	testkit.Write(t, s.file("ENG-1/evidence"), "in the way")
	s.has(s.run("ls", token).raw, "[redacted", "evidence was not saved")
	s.lacks(s.run("ls", token).raw, token, "evidence was not saved")

	testkit.Must(t, os.Remove(s.file("ENG-1/notes.md")))
	testkit.Write(t, s.file("ENG-1/notes.md"), "## Now\nBisect next.\n## Decisions\n"+strings.Repeat("a pasted log\n", 400_000))
	s.has(s.start("compact").model, "Bisect next.", "Read the rest in")
}

func TestTheToolKeepsChecksThatComeWithEveryPrompt(t *testing.T) {
	s := newTalk(t)
	s.has(s.tool(`{"action":"list_checks"}`), "error: no ticket is active", "jig ticket KEY")
	s.say("ENG-1")
	s.has(s.tool(`{"action":"add_check","text":"Is the replica behind?"}`), "Check 1")
	s.has(s.say("go on").model, "- [1] Is the replica behind?", "close each")
	for input, want := range map[string]string{
		`{}`: "is not an action", `{"Action":"close"}`: "is not an action", `{"action":"close_check"}`: "give the id",
		`{"action":"close_check","id":7}`: "no check", `{"action":"add_check","text":5}`: "text cannot be a JSON number",
		`{"action":"save_evidence","text":"a","label":"../b"}`: "is not a label",
	} {
		s.has(s.tool(input), "error: ", want)
	}
	s.tool(`{"action":"close_check","id":"1","outcome":"no"}`)
	s.has(s.tool(`{"action":"list_checks"}`), "0 open, 1 closed", "(closed: no)")
	s.silent(s.say("go on"))
}

const poolError = "ERROR PoolTimeoutError: OrderService could not get a connection"

func (s *talk) fill(fix string) {
	testkit.Write(s, s.file("ENG-1/"+page.DraftFile), fmt.Sprintf("## Problem\n%s\n## Cause\nA leak in the exporter.\n## Fix\n%s\n", poolError, fix))
}

func TestClosingAsksOnceAndCorrectsOnce(t *testing.T) {
	s := newTalk(t)
	s.say("ENG-1")
	s.has(s.tool(`{"action":"close"}`), "error: ", "no notes and no evidence")
	s.run("make", poolError)
	s.has(s.tool(`{"action":"close"}`), page.DraftFile)
	s.has(s.tool(`{"action":"close"}`), "already being closed")
	s.has(s.stop().model, "Fill in its card")
	s.fill("")
	s.has(s.stop().model, "not accepted", "## Fix is empty")
	last := s.stop()
	s.has(last.person, "ENG-1 is still open", "## Fix is empty")
	s.lacks(last.raw, "block")
	s.silent(s.stop())

	s.tool(`{"action":"close"}`)
	s.fill("Close the cursor.")
	s.has(s.event("StopFailure", fields{"error": "overloaded"}).person, "the run ended")
	s.silent(s.stop())

	s.tool(`{"action":"close"}`)
	s.has(s.stop().person, "ENG-1 is closed")
	s.has(testkit.Read(t, s.file("ENG-1/card.md")), "ticket: ENG-1", "- shop", "Close the cursor.")
	s.has(s.tool(`{"action":"list_checks"}`), "no ticket is active")
	s.say("Reopen ENG-1")
	s.has(s.tool(`{"action":"close"}`), "update: true")
	s.has(s.tool(`{"action":"close","update":true}`), page.DraftFile)
}

func TestACardIsRecalledOnceForALaterTicket(t *testing.T) {
	s := newTalk(t)
	s.say("ENG-1")
	s.run("make", poolError)
	s.tool(`{"action":"close"}`)
	s.fill("Close the cursor.")
	s.stop()

	s.id = "unrelated"
	s.lacks(s.say("ENG-3: make the footer blue").model, "Close the cursor.")
	s.has(s.tool(`{"action":"recall","query":"PoolTimeoutError"}`), "Close the cursor.")
	if calls := s.records(models.KindCall); calls[len(calls)-1].Facts["entries"] != 1.0 || calls[len(calls)-1].Facts["queries"] != 1.0 {
		t.Errorf("got %+v", calls[len(calls)-1])
	}

	s.asWorker(models.Origin{Issue: "ENG-2", Task: "Checkout hangs (issue ENG-2)\n\n" + poolError}).id = "related"
	s.choose("ENG-2")
	s.has(s.start("startup").model, "Ticket ENG-2 is active", "ENG-1 (closed", "Close the cursor.")
	s.silent(s.say(poolError))
	s.lacks(s.start("compact").model, "Close the cursor.")
	if all := s.records(models.KindRecall); len(all) != 3 || all[2].Ticket != "ENG-2" || all[2].Facts["entries"] != 1.0 {
		t.Errorf("got %+v", all)
	}
}

func TestASecretInNotesIsCopiedNowhere(t *testing.T) {
	s := newTalk(t)
	const url = "postgres://app:BlueHeronSings@db/shop"
	s.notes("OrderService cannot reach "+url, "")
	s.say("ENG-1")
	testkit.Write(t, s.file("ENG-1/evidence/dropped.log"), "ERROR login to "+url+" failed")
	s.tool(`{"action":"add_check","text":"Rotate ` + url + `"}`)
	s.tool(`{"action":"close_check","id":1,"outcome":"now ` + token + `"}`)
	s.tool(`{"action":"save_evidence","label":"` + token + `","text":"a"}`)
	s.tool(`{"action":"close"}`)
	copies := testkit.Read(t, s.file("ENG-1/"+page.DraftFile))
	s.fill("Use " + url)
	s.has(s.stop().person, "ENG-1 is closed")
	for _, name := range []string{"card.md", "checks.json", "evidence/index.md"} {
		copies += testkit.Read(t, s.file("ENG-1/"+name))
	}
	s.has(copies, "- OrderService", "ERROR login to", "Use postgres://app:[redacted", "Rotate", "| pasted |")
	s.lacks(copies, "Heron", token, "- url-password")
}

func TestAWorkflowsLastStageOffersClosingOnce(t *testing.T) {
	for _, last := range []string{`{"stage":"ship","stages":["plan","ship"]}`, `{"stages":[{"status":"done"},{"name":"ship","status":"active"}]}`} {
		s := newTalk(t)
		s.say("ENG-1")
		for _, earlier := range []string{`{"stage":"plan","stages":["plan","ship"]}`, `{"stages":[{"status":"pending"}]}`, `{"stages":7}`, `[`} {
			testkit.Write(t, s.file("ENG-1/workflow.json"), earlier)
			s.silent(s.say("go on"))
		}
		testkit.Write(t, s.file("ENG-1/workflow.json"), last)
		s.has(s.say("go on").model, "offer to close")
		s.silent(s.say("go on"))
	}
}

func TestAWorkerWithNoTicketIsGivenHintsForItsTaskOnly(t *testing.T) {
	s := newTalk(t).asWorker(models.Origin{Task: "Refunds hang with " + poolError})
	card := page.Card{Facts: page.Facts{Ticket: "OLD-1", ClosedAt: time.Now().UTC()}, Problem: poolError, Cause: "A leak.", Fix: "Close the cursor."}
	testkit.Write(t, s.file("OLD-1/card.md"), string(card.Bytes()))
	s.silent(s.start("startup"))
	s.has(s.say("Your task: Refunds hang with "+poolError).model, "OLD-1 (closed", "Close the cursor.")
	s.silent(s.say("Message: " + poolError))
	if all := s.records(models.KindRecall); len(all) != 1 || all[0].Facts["entries"] != 1.0 {
		t.Errorf("got %+v", all)
	}
}

func TestAKeyStartsATicketOnlyInAWorkersFirstPrompt(t *testing.T) {
	unconfigured := func() *talk {
		s := newTalk(t).asWorker(models.Origin{})
		testkit.Write(t, s.Dirs.Config+"/config.toml", "")
		return s
	}
	s := unconfigured()
	s.has(s.say("OPS-7: like OPS-6").model, "Ticket OPS-7 is active")
	s = unconfigured()
	s.silent(s.say("hello"))
	s.silent(s.say("OPS-7 is elsewhere"))
}
