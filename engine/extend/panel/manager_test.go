package panel

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

// stage is a Manager, and a panel whose tool "sh" runs the file "script" in the working directory.
type stage struct {
	*Manager
	t     *testing.T
	place models.PanelPlace
	env   []string
}

func newStage(t *testing.T, script string) *stage {
	root := testkit.Dir(t)
	s := &stage{&Manager{Approvals: store.Approvals(root + "/state")}, t, models.PanelPlace{Folder: root + "/panel", Dir: root}, proc.BaseEnv()}
	testkit.Write(t, filepath.Join(s.place.Folder, ManifestName), `{"tools": {"sh": {"command": ["sh", "script"]}}}`)
	testkit.Write(t, root+"/script", script)
	t.Cleanup(func() { s.Shut("the test is over") })
	return s
}

func (s *stage) approve(untilQuit bool, app int, env ...string) *stage {
	p, err := s.Open(s.t.Context(), s.place, append(env, s.env...), true)
	testkit.Must(s.t, err)
	testkit.Must(s.t, s.Approve(s.t.Context(), models.PanelApproval{PanelPlace: s.place, Seen: p.Fingerprint, UntilQuit: untilQuit}, app))
	return s
}

func (s *stage) start(args string) *Reader {
	r, err := s.Start(s.t.Context(), models.ToolCall{PanelPlace: s.place, Tool: "sh", Args: []byte(args)}, s.env)
	testkit.Must(s.t, err)
	return r
}

func (s *stage) says(want string, env ...string) {
	s.t.Helper()
	result, err := s.Call(s.t.Context(), models.ToolCall{PanelPlace: s.place, Tool: "sh"}, append(env, s.env...), nil)
	if got := fmt.Sprint(result.Text, err); !strings.Contains(got, want) {
		s.t.Errorf("got %q, want %q", got, want)
	}
}

// drain reads to the exit, and fails on a gap or a repeat.
func drain(t *testing.T, r *Reader) (all []models.JobEvent, text string) {
	t.Helper()
	defer r.Close()
	var out strings.Builder
	for {
		events, err := r.Next(t.Context())
		if errors.Is(err, io.EOF) {
			return all, out.String()
		}
		for _, e := range events {
			if len(all) > 0 && e.Seq != all[len(all)-1].Seq+1 || !utf8.ValidString(e.Data) {
				t.Fatalf("event %d, %.40q, follows %d others", e.Seq, e.Data, len(all))
			}
			all = append(all, e)
			out.WriteString(e.Data)
		}
	}
}

func TestAnOpenPanelKeepsItsEnvironmentAndOnlyInMemory(t *testing.T) {
	s := newStage(t, `echo "$WHO in $PWD for $JIG_PANEL_DIR and $OFFSIDER_PANEL_DIR"`)
	s.says("is not approved")
	s.approve(false, os.Getpid(), "WHO=opener").says(fmt.Sprintf("opener in %s for %s and %[2]s", s.place.Dir, s.place.Folder), "WHO=caller")
	files, _ := filepath.Glob(string(s.Approvals) + "/*/*")
	if len(files) != 1 || strings.Contains(testkit.Read(t, files[0]), "opener") {
		t.Errorf("stored %q", files)
	}
	s.Close(s.place)
	s.says("caller in", "WHO=caller")
	result, err := s.Call(t.Context(), models.ToolCall{PanelPlace: models.PanelPlace{Folder: s.place.Folder}, Tool: "sh"}, nil, []string{"WHO=host"})
	if !strings.HasPrefix(result.Text, "host in "+s.place.Dir) {
		t.Errorf("with no directory and no PATH: %q, %v", result.Text, err)
	}
}

func TestAnApprovalIsOnlyOfWhatWasSeen(t *testing.T) {
	s := newStage(t, "echo one")
	seen, err := s.Open(t.Context(), s.place, s.env, false)
	testkit.Must(t, err)
	testkit.Write(t, s.place.Dir+"/script", "echo two")
	if s.Approve(t.Context(), models.PanelApproval{PanelPlace: s.place, Seen: seen.Fingerprint}, os.Getpid()) == nil {
		t.Error("approved a script that nobody saw")
	}
	s.says("is not approved")
	s.approve(false, os.Getpid()).says("two")
	testkit.Write(t, s.place.Folder+"/"+ManifestName, `{"tools": {"sh": {"command": ["sh", "-e", "script"]}}}`)
	s.says("tool sh: its command")
	if p, err := s.Open(t.Context(), s.place, s.env, false); p.Approved || len(p.Changes) != 1 {
		t.Errorf("reopened as %+v, %v", p, err)
	}
}

func TestAnApprovalUntilQuitEndsWithItsAppAndSoDoItsJobs(t *testing.T) {
	app, err := proc.Pipe(proc.Cmd{Argv: []string{"sh", "-c", "echo $$; cat"}})
	testkit.Must(t, err)
	var pid int
	_, _ = fmt.Fscan(app.Out, &pid)
	s := newStage(t, "sleep 600").approve(true, pid)
	job := s.start("")
	app.Stop(t.Context(), testkit.Patience)
	s.says("is not approved")
	if events, _ := drain(t, job); !strings.Contains(events[0].Error, "has quit") {
		t.Errorf("the job ended with %+v", events)
	}
}

func TestReadersGetEveryEventOnceWhileTheJobKeepsOnlyTheLast(t *testing.T) {
	const lines = 400_000 // several times what a job keeps
	s := newStage(t, fmt.Sprintf(`awk 'BEGIN { for (i = 1; i <= %d; i++) print "日本語", i }'; exit 3`, lines)).approve(false, os.Getpid())
	var want strings.Builder
	for i := 1; i <= lines; i++ {
		fmt.Fprintln(&want, "日本語", i)
	}
	slow := s.start("")
	// The job is as far ahead as it can be, and a screen can still look.
	_, err := s.Tail(t.Context(), slow.Job(), eventsKept-1)
	testkit.Must(t, err)
	all, text := drain(t, slow)
	if exit := all[len(all)-1]; text != want.String() || all[0].Seq != 1 || exit.Type != models.JobExit || *exit.Code != 3 {
		t.Errorf("got %d of %d bytes, and then %+v", len(text), want.Len(), exit)
	}
	late, err := s.Attach(slow.Job())
	testkit.Must(t, err)
	if replay, end := drain(t, late); len(replay) != eventsKept || !strings.HasSuffix(text, end) {
		t.Errorf("replayed %d events", len(replay))
	}
}

func TestAStalledReaderCannotKeepAJobFromBeingCancelled(t *testing.T) {
	s := newStage(t, "yes").approve(false, os.Getpid())
	stalled := s.start("")
	_, err := s.Tail(t.Context(), stalled.Job(), eventsKept-1)
	testkit.Must(t, errors.Join(err, s.Cancel(t.Context(), stalled.Job())))
	if all, _ := drain(t, stalled); all[0].Seq != 1 || all[len(all)-1].Error != "the job was cancelled" {
		t.Errorf("got events %d to %+v", all[0].Seq, all[len(all)-1])
	}
}

func TestRoomIsMadeOnlyFromJobsThatHaveEnded(t *testing.T) {
	s := newStage(t, `read -r seconds; exec sleep "$seconds"`).approve(false, os.Getpid())
	first, ended := s.start("600"), s.start("0")
	drain(t, ended)
	for range maxJobs - 1 {
		s.start("600").Close()
	}
	if _, err := s.Attach(ended.Job()); err == nil {
		t.Error("the job that had ended was kept")
	}
	if _, err := s.Start(t.Context(), models.ToolCall{PanelPlace: s.place, Tool: "sh"}, s.env); !strings.Contains(fmt.Sprint(err), "20 jobs running") {
		t.Errorf("one too many: %v", err)
	}
	testkit.Must(t, s.Forget())
	if events, _ := drain(t, first); !strings.Contains(events[0].Error, "revoked") || s.Listings() != nil {
		t.Errorf("after Forget: %+v, %+v", events, s.Listings())
	}
	s.says("is not approved")
}

func TestTheExampleSurvivesAnyCommitSubject(t *testing.T) {
	root := testkit.Isolate(t)
	s := newStage(t, "")
	s.place, s.env = models.PanelPlace{Folder: root + "/my panel", Dir: testkit.Repo(t, root+"/shop")}, os.Environ()
	testkit.Git(t, s.place.Dir, "commit", "--allow-empty", "-m", "Say \"a\\n|b\"\t*日本\x1b")
	testkit.Must(t, WriteExample(s.place.Folder))
	if WriteExample(s.place.Folder) == nil {
		t.Error("wrote over a panel")
	}
	result, err := s.approve(false, os.Getpid()).Call(t.Context(), models.ToolCall{PanelPlace: s.place, Tool: "branches"}, nil, nil)
	if !strings.Contains(string(result.JSON), `"subject": "Say \"a\\n|b\" *日本 "`) {
		t.Errorf("got %s%s, %v", result.JSON, result.Text, err)
	}
}
