package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/app"
	"jig/app/e2e/rig"
	"jig/engine"
	"jig/engine/agent/registry"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work"
	"jig/models"
	"jig/views/ui"
)

const (
	reviewOpenBudget = 150 * time.Millisecond
	reviewKeyBudget  = 33 * time.Millisecond
)

// largeChange gives a worker a commit that changes 50,400 lines in 300 files, in 6,300 hunks.
func largeChange(b *testing.B) (*rig.Machine, rig.Row) {
	m := rig.New(b)
	commit := func(dir, name string) {
		for file := range 300 {
			var code strings.Builder
			code.WriteString("package orders\n")
			for n := range 21 {
				fmt.Fprintf(&code, "\n// Get%d returns an order of shop %d.\nfunc (s *Server) Get%[1]d(%[3]s context.Context, id string) (*Order, error) {\n"+
					"\trow, err := s.db.Query(%[3]s, \"select * from orders%[2]d where id = ?\", id)\n\tif err != nil {\n"+
					"\t\ts.log.Warn(%[3]s, \"no order\", %[1]d)\n\t\treturn nil, wrap(%[3]s, err)\n\t}\n\torder := scan(row)\n\ts.seen[id]++\n\treturn order, nil\n}\n", n, file, name)
			}
			testkit.Write(b, filepath.Join(dir, fmt.Sprintf("p%02d/orders%03d.go", file/20, file)), code.String())
		}
		testkit.Git(b, dir, "add", "-A")
		testkit.Git(b, dir, "-c", "gc.auto=0", "commit", "-qm", "Call it "+name)
	}
	commit(m.Repo, "c")
	testkit.Git(b, m.Repo, "push", "-q", "origin", "main")
	w := m.Sleeper("api")
	commit(w.Worktree, "ctx")
	testkit.Contains(b, testkit.Git(b, w.Worktree, "diff", "--shortstat", "HEAD^"), "300 files", "25200 insertions", "25200 deletions")
	// Git rereads a file for as long as it is no older than the index.
	<-time.After(1100 * time.Millisecond)
	testkit.Git(b, w.Worktree, "status")
	return m, w
}

// timedReviews notes what the last load took.
type timedReviews struct {
	*work.Reviews
	loading, loadingCPU time.Duration
}

// usedCPU is that of this process and of the programs that it has run. Other work on the machine hardly changes it.
func usedCPU() (used time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage)
		used += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return used
}

func (r *timedReviews) Load(ctx context.Context, id string, scope models.ReviewScope) (models.ReviewDiff, error) {
	began, used := time.Now(), usedCPU()
	defer func() { r.loading, r.loadingCPU = time.Since(began), usedCPU()-used }()
	return r.Reviews.Load(ctx, id, scope)
}

// screen drives the root model as bubbletea does, with a frame after each message.
type screen struct {
	model *app.Model
	frame string
}

func (s *screen) send(msg tea.Msg) tea.Cmd {
	_, cmd := s.model.Update(msg)
	s.frame = s.model.View().Content
	return cmd
}

func (s *screen) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	msg := cmd()
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			s.run(cmd)
		}
	} else {
		s.run(s.send(msg))
	}
}

// BenchmarkReview opens a review of 300 files and 50,000 changed lines with the
// real engine, and presses keys in it. Each time runs until the frame is made.
func BenchmarkReview(b *testing.B) {
	m, w := largeChange(b)
	for _, pair := range m.Env {
		name, value, _ := strings.Cut(pair, "=")
		b.Setenv(name, value)
	}
	dirs, err := store.Locate(os.Getenv)
	testkit.Must(b, err)
	reviews := &timedReviews{Reviews: engine.New(dirs, m.Repo, registry.Supported()).Reviews}
	open := func(b *testing.B, width int) *screen {
		s := &screen{model: app.New(b.Context(), app.Engine{Reviews: reviews}, app.Options{Theme: "dark", Clock: ui.WallClock{}})}
		s.send(tea.WindowSizeMsg{Width: width, Height: 50})
		s.run(s.send(ui.ShowChange{Worker: filepath.Base(w.Worktree)}))
		testkit.Contains(b, s.frame, "1 of 300 files", "orders000.go")
		return s
	}
	b.Run("open", func(b *testing.B) {
		times := map[string][]time.Duration{}
		for b.Loop() {
			began, before := time.Now(), usedCPU()
			open(b, 200)
			took, used := time.Since(began), usedCPU()-before
			for unit, d := range map[string]time.Duration{
				"median-ms": took, "engine-ms": reviews.loading, "screen-ms": took - reviews.loading,
				"engine-cpu-ms": reviews.loadingCPU, "screen-cpu-ms": used - reviews.loadingCPU,
			} {
				times[unit] = append(times[unit], d)
			}
		}
		b.ReportMetric(0, "ns/op")
		medians := map[string]time.Duration{}
		for unit, all := range times {
			medians[unit] = median(all)
			b.ReportMetric(ms(medians[unit]), unit)
		}
		if medians["median-ms"] > reviewOpenBudget {
			b.Errorf("the budget for opening a review is %s, and it took %v", reviewOpenBudget, medians)
		}
	})
	for _, c := range [][2]string{{"line", "j"}, {"page", "ctrl+d"}, {"file", "]"}, {"fold", "z"}, {"split", "|"}, {"search", "/ s c a n enter n"}, {"mark", "space"}} {
		b.Run(c[0], func(b *testing.B) { pressInReview(b, open(b, 200), strings.Fields(c[1])) })
	}
}

// pressInReview times the slowest of some keys, and apart from that, the storing that they start.
func pressInReview(b *testing.B, s *screen, keys []string) {
	named := map[string]tea.KeyPressMsg{"ctrl+d": {Code: 'd', Mod: tea.ModCtrl}, "enter": {Code: tea.KeyEnter}, "space": {Code: tea.KeySpace}}
	var answers, stores []time.Duration
	for b.Loop() {
		<-time.After(50 * time.Millisecond) // a line can be marked once it has been in sight for a frame
		var answer, stored time.Duration
		for _, key := range keys {
			msg, found := named[key]
			if !found {
				msg = tea.KeyPressMsg{Code: rune(key[0]), Text: key}
			}
			before, began := s.frame, time.Now()
			cmd := s.send(msg)
			answer, began = max(answer, time.Since(began)), time.Now()
			if s.run(cmd); s.frame == before {
				b.Fatalf("%s changed nothing on\n%s", key, s.frame)
			}
			stored += time.Since(began)
		}
		answers, stores = append(answers, answer), append(stores, stored)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(median(answers)), "median-ms")
	b.ReportMetric(ms(slices.Max(answers)), "worst-ms")
	b.ReportMetric(ms(median(stores)), "background-ms")
	if median(answers) > reviewKeyBudget {
		b.Errorf("a key takes %s; the budget is %s", median(answers), reviewKeyBudget)
	}
}

// BenchmarkDiffPreview draws the largest patches that a preview holds.
func BenchmarkDiffPreview(b *testing.B) {
	theme := ui.NewTheme("dark")
	for name, hunks := range map[string]string{
		"many lines": strings.Repeat("@@ -1,2 +1,2 @@\n \tif err != nil {\n-\t\treturn nil, wrap(c, err)\n+\t\treturn nil, wrap(ctx, err)\n", 11_000),
		"one line":   "@@ -0,0 +1 @@\n+" + strings.Repeat("f(a, b); ", 116_000),
	} {
		b.Run(name, func(b *testing.B) {
			before := usedCPU()
			for b.Loop() {
				theme.Diff("--- a/x.go\n+++ b/x.go\n"+hunks, 100)
			}
			b.ReportMetric(ms(usedCPU()-before)/float64(b.N), "cpu-ms")
		})
	}
}
