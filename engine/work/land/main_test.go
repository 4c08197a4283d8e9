package land_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jig/engine"
	"jig/engine/enginetest"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/check"
	"jig/engine/work/land"
	"jig/engine/work/worker"
	"jig/engine/work/worktree"
	"jig/models"
)

// TestMain lets the test binary play a jig that is to be killed.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == victimCommand {
		os.Exit(landAsVictim(os.Args[2], os.Args[3:]))
	}
	testkit.Main(m)
}

// shop is a repository whose main is checked out.
type shop struct {
	*engine.Engine
	t    *testing.T
	root string
	// checked lists the commits that the check was asked about, and warnings what landings said.
	checked, warnings []string
	// meanwhile, if set, is called once, during the next check.
	meanwhile func()
}

// noneBroken is a check that fails once a file says so.
const noneBroken = "! grep -r --exclude-dir=.git BROKEN ."

func open(t *testing.T, line string) *shop {
	s := &shop{Engine: enginetest.Open(t), t: t}
	s.root = s.Repos.Here().Checkout
	s.configure(line, "")
	s.Landings.Lander.Checks = spy{s.Checks, s}
	return s
}

type spy struct {
	land.Checks
	shop *shop
}

func (s spy) Tree(ctx context.Context, job check.Job) (check.Result, error) {
	if do := s.shop.meanwhile; do != nil {
		s.shop.meanwhile = nil
		do()
	}
	s.shop.checked = append(s.shop.checked, job.Commit)
	return s.Checks.Tree(ctx, job)
}

func (s *shop) configure(line, more string) {
	if line != "" {
		more = "land.check = " + strconv.Quote(line) + "\n" + more
	}
	enginetest.Configure(s.t, s.Engine, more)
}

func (s *shop) git(args ...string) string { return s.gitIn(s.root, args...) }

func (s *shop) gitIn(dir string, args ...string) string {
	s.t.Helper()
	return strings.TrimRight(testkit.Git(s.t, dir, args...), "\n")
}

// commit commits files, given as names and texts. An empty text deletes one.
func (s *shop) commit(dir, message string, files ...string) string {
	s.t.Helper()
	s.write(dir, files...)
	s.gitIn(dir, "add", "-A")
	s.gitIn(dir, "commit", "--no-verify", "--allow-empty", "-qm", message)
	return s.gitIn(dir, "rev-parse", "HEAD")
}

func (s *shop) write(dir string, files ...string) {
	for i := 0; i < len(files); i += 2 {
		if path := filepath.Join(dir, files[i]); files[i+1] == "" {
			testkit.Must(s.t, os.RemoveAll(path))
		} else {
			testkit.Write(s.t, path, files[i+1])
		}
	}
}

// worker adds one that has committed these files.
func (s *shop) worker(name string, files ...string) models.Worker {
	return s.workerOf(models.Origin{Name: name, Base: "main"}, files...)
}

func (s *shop) workerOf(o models.Origin, files ...string) models.Worker {
	s.t.Helper()
	o.Repo, o.Branch, o.Worktree, o.Agent = s.Repos.Here(), o.Name, s.root+"-"+o.Name, "claude"
	tree := worktree.Tree{Repo: o.Repo, Path: o.Worktree, Branch: o.Branch, Base: o.Base}
	testkit.Must(s.t, s.Workers.Manager.Trees.Create(s.t.Context(), worktree.Planned{Tree: tree}, worktree.Setup{}))
	w := models.Worker{ID: worker.ID(o.Repo, o.Name), Origin: o}
	testkit.Must(s.t, store.MakeDir(string(s.folder(w))))
	s.log(w, models.Event{Type: models.EventSpawned, Origin: &o}, models.Event{Type: models.EventLaunched}, models.Event{Type: models.EventExited})
	if len(files) > 0 {
		s.commit(w.Worktree, "Add "+o.Name, files...)
	}
	return w
}

func (s *shop) folder(w models.Worker) worker.Folder { return worker.FolderOf(s.Dirs, w.ID) }

func (s *shop) log(w models.Worker, events ...models.Event) {
	for _, e := range events {
		testkit.Must(s.t, s.folder(w).Append(e))
	}
}

func (s *shop) now(w models.Worker) models.Worker {
	w, err := s.Workers.Get(w.ID)
	testkit.Must(s.t, err)
	return w
}

// letter returns what waits to be typed into a worker.
func (s *shop) letter(w models.Worker) string {
	text, _ := os.ReadFile(filepath.Join(string(s.folder(w)), "landing.letter"))
	return string(text)
}

// plan makes one in which a person has agreed to unread changes.
func (s *shop) plan(strategy models.Strategy, workers ...models.Worker) models.Landing {
	s.t.Helper()
	var ids []string
	for _, w := range workers {
		ids = append(ids, w.ID)
	}
	plan, err := s.Landings.Plan(s.t.Context(), ids, strategy)
	testkit.Must(s.t, err)
	for i := range plan.Candidates {
		plan.Candidates[i].AcceptUnread = true
	}
	return plan
}

func (s *shop) try(plan models.Landing) (models.LandResult, error) {
	return s.Landings.Land(s.t.Context(), plan, func(kind models.ReportKind, text string) {
		if kind == models.StepWarning {
			s.warnings = append(s.warnings, text)
		}
	})
}

// expect lands a plan, and checks that each outcome's sentence has its text.
func (s *shop) expect(plan models.Landing, wants ...string) []models.LandOutcome {
	s.t.Helper()
	result, err := s.try(plan)
	testkit.Must(s.t, err)
	testkit.Equal(s.t, "outcomes", len(result.Outcomes), len(wants))
	for i, want := range wants {
		testkit.Contains(s.t, result.Outcomes[i].Sentence(), want)
	}
	return result.Outcomes
}

func (s *shop) lands(workers ...models.Worker) {
	s.t.Helper()
	s.expect(s.plan("", workers...), slices.Repeat([]string{"Landed"}, len(workers))...)
}

// stops checks that a landing fails as a whole, and leaves main where it was.
func (s *shop) stops(plan models.Landing, want string) {
	s.t.Helper()
	before := s.git("rev-parse", "main")
	_, err := s.try(plan)
	testkit.Refused(s.t, err, want)
	testkit.Equal(s.t, "main", s.git("rev-parse", "main"), before)
}

func (s *shop) hasSubjects(want ...string) {
	s.t.Helper()
	testkit.Equal(s.t, "main's history", strings.Split(s.git("log", "--reverse", "--first-parent", "--format=%s", "main"), "\n"), want)
}

func (s *shop) hasStatus(want string) {
	s.t.Helper()
	testkit.Equal(s.t, "git status", strings.TrimSpace(s.git("status", "--porcelain", "--untracked-files=all")), want)
}
