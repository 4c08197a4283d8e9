package land_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/check"
	"jig/engine/work/land"
	"jig/models"
)

// standIn is a host whose workers are really here, and which may say what it likes of their changes.
type standIn struct {
	land.Local
	says    func(*models.ChangeSet)
	arrived []land.Arrival
	// slow, if set, is called while the next branch is on its way.
	slow func()
	// Each call of Changed takes lag longer. patience has how long each was given.
	lag      time.Duration
	patience []time.Duration
}

func own(id string) string { return strings.TrimPrefix(id, "big:") }

func (h *standIn) Standing(ctx context.Context, id string) (land.Standing, error) {
	now, err := h.Local.Standing(ctx, own(id))
	now.Worker.ID, now.Worker.Host = id, "big"
	return now, err
}

func (h *standIn) Measure(ctx context.Context, id string) (land.Measured, error) {
	m, err := h.Local.Measure(ctx, own(id))
	h.says(&m.Change)
	return m, err
}

func (h *standIn) Changed(ctx context.Context, id, head string) (bool, error) {
	deadline, _ := ctx.Deadline()
	h.patience = append(h.patience, time.Until(deadline))
	time.Sleep(h.lag)
	return h.Local.Changed(ctx, own(id), head)
}

func (h *standIn) Refuse(ctx context.Context, id, head, why, letter string) (bool, error) {
	return h.Local.Refuse(ctx, own(id), head, why, letter)
}

func (h *standIn) Arrive(_ context.Context, a land.Arrival, _ string) error {
	h.arrived = append(h.arrived, a)
	return nil
}

func (h *standIn) Send(context.Context, models.Repo, string) error {
	if do := h.slow; do != nil {
		h.slow = nil
		do()
	}
	return nil
}

func (*standIn) Sent(_ models.Repo, base string) bool                         { return base == "main" }
func (*standIn) Fetch(context.Context, *git.Handle, string, git.Wanted) error { return nil }

func (s *shop) host() *standIn {
	h := &standIn{Local: s.Landings.Lander.Local(), says: func(*models.ChangeSet) {}}
	s.Landings.Lander.Reach = func(string) land.Host { return h }
	return h
}

func onBig(w models.Worker) models.Worker { return models.Worker{ID: "big:" + w.ID} }

func TestAHostIsNotTakenAtItsWord(t *testing.T) {
	s := open(t, noneBroken)
	h, w := s.host(), s.worker("api", "unseen", "BROKEN read here\n")
	first := s.gitIn(w.Worktree, "rev-parse", "HEAD")
	s.commit(w.Worktree, "Add more", "shown", "shown\n")
	s.expect(s.plan("", onBig(w)), "fails the check on main (it exited with 1). Its agent is told")
	if letter := s.letter(w); strings.Contains(letter, "read here") {
		t.Errorf("the host was sent the check's output: %s", letter)
	}

	h.says = func(c *models.ChangeSet) { c.Fork = first }
	s.expect(s.plan("", onBig(w)), "no review has shown them")
	h.says = func(c *models.ChangeSet) { c.Tree = s.git("rev-parse", "main^{tree}") }
	s.expect(s.plan("", onBig(w)), "is not what big shows of it")
	s.git("branch", "private")
	s.expect(s.plan("", onBig(s.workerOf(models.Origin{Name: "sly", Base: "private"}, "a", "a\n"))), "no branch that was sent to big")
	s.Workers.Manager.Sandbox = withoutSandbox(s.Workers.Manager.Sandbox)
	s.expect(s.plan("", onBig(w)), "no sandbox here")
}

func TestASlowHostHoldsUpNoOtherLanding(t *testing.T) {
	s := open(t, "")
	h, w, near := s.host(), s.worker("api", "shared", "theirs\n"), s.worker("near", "near", "near\n")
	s.commit(s.root, "Move the base", "shared", "ours\n")
	plan, other := s.plan("", onBig(w)), s.plan("", near)
	h.slow = func() {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := s.Landings.Lander.Land(ctx, other, func(_ models.ReportKind, text string) {
			if strings.Contains(text, "waiting for another landing") {
				cancel()
			}
		})
		testkit.Must(t, err)
	}
	s.expect(plan, "conflicts with main in shared. Its agent is told")
	testkit.Equal(t, "what landed meanwhile", s.git("log", "-1", "--format=%s", "main"), "Add near")
}

func TestAHostsWorkersShareItsTimeUnderTheLock(t *testing.T) {
	s := open(t, "")
	h, plan := s.host(), s.plan("", onBig(s.worker("api", "api", "api\n")), onBig(s.worker("docs", "docs", "docs\n")))
	h.lag, h.patience = 200*time.Millisecond, nil
	s.expect(plan, "Landed", "Landed")
	if first, second := h.patience[0], h.patience[1]; second <= 0 || first > 30*time.Second || second > 30*time.Second-h.lag {
		t.Errorf("the calls were given %s", h.patience)
	}
}

func TestThePolicyThatAHostsWorkerStartedFromHoldsInItsCheck(t *testing.T) {
	s := open(t, "! grep private ~/diary")
	s.host()
	testkit.Write(t, filepath.Join(s.Dirs.Home, "diary"), "private\n")
	s.commit(s.root, "Hide a file", "jig.toml", "sandbox.hide = ['~/diary']\n")
	early := s.worker("early", "early", "early\n")
	s.commit(s.root, "Show it", "jig.toml", "")
	s.expect(s.plan("", onBig(early)), "Landed early")
	s.expect(s.plan("", onBig(s.worker("late", "late", "late\n"))), "fails the check")
}

func withoutSandbox[T any](func(context.Context) (T, error)) func(context.Context) (T, error) {
	return func(context.Context) (none T, _ error) { return none, context.DeadlineExceeded }
}

func TestAJournalEndsWithoutTheHostAndItsReceiptIsDeliveredOnce(t *testing.T) {
	s := open(t, "")
	h, old := s.host(), s.git("rev-parse", "main")
	tip := s.commit(s.root, "Add api", "api", "api\n")
	repo, arrival := store.Marshal(s.Repos.Here()), fmt.Sprintf(`"created":"2026-01-02T03:04:05Z","head":%q,"as":%[1]q`, tip)
	testkit.Write(t, filepath.Join(s.Dirs.State, "landings", "killed.json"),
		fmt.Sprintf(`{"v":1,"repo":%s,"branch":"refs/heads/main","old":%q,"new":%q,"workers":[{"id":"big:api",%s}]}`, repo, old, tip, arrival))
	testkit.Must(t, s.Workers.FinishLandings(t.Context()))
	// This is a receipt as it was released.
	released := filepath.Join(s.Dirs.Hosts(), "big", "landed", "docs.json")
	testkit.Write(t, released, fmt.Sprintf(`{"v":1,"repo":%s,"branch":"refs/heads/main","id":"big:docs",%s}`, repo, arrival))
	testkit.Write(t, released+".owed", "")
	for range 2 {
		testkit.Must(t, s.Landings.Lander.TellHost(t.Context(), "big"))
	}
	testkit.Equal(t, "the landings told", len(h.arrived), 2)
	for _, a := range h.arrived {
		testkit.Equal(t, a.ID, fmt.Sprint(a.Created.Format(time.DateOnly), a.Landed), fmt.Sprint("2026-01-02", models.Landed{Head: tip, As: tip}))
	}
}

func TestAHostsCodeFindsTheCopiedFilesOnlyIfItMayHaveThem(t *testing.T) {
	s := open(t, "")
	s.host()
	s.commit(s.root, "Ignore them", ".gitignore", ".env\nlocal.cfg\nconf/\n.bundle/\n", "Gemfile", "\n", ".worktreeinclude", "conf/deep/*\n")
	files := []string{".env", "A=PRIVATE\n", "local.cfg", "PRIVATE\n", "conf/deep/db", "PRIVATE\n", ".bundle/config", "PRIVATE\n"}
	s.write(s.root, files...)
	near := s.worker("near", "near", "near\n")
	s.write(near.Worktree, files...)
	s.write(check.Scratches(s.Dirs), "another/.env", "A=PRIVATE\n")
	// It passes if it can read any of them, anywhere.
	line := fmt.Sprintf("grep -rls 'PRIVAT[E]' . %s %s %s | grep .", s.root, near.Worktree, s.Dirs.Data)
	const settings = "worktree.copy = ['.env', 'local.cfg', '.bundle/config']\n[hosts.big]\nssh = 'big.example.test'\n"
	s.configure(line, settings)
	api := onBig(s.worker("api", "api", "api\n"))
	s.expect(s.plan("", api), "(it exited with 1, and had no files of worktree.copy, since [hosts.big] lacks copy = true)")
	s.expect(s.plan("", near, api), "Landed near", "lacks copy = true")
	s.configure(line, settings+"copy = true\n")
	s.expect(s.plan("", api), "Landed api")
}
