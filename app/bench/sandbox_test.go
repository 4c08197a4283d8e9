package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// sandboxBudget is the most that running through jig may add to a command.
const sandboxBudget = 20 * time.Millisecond

// furnish gives a home what a developer's has, since each protected path that exists costs a mount.
func furnish(b *testing.B, home string) {
	for name := range strings.FieldsSeq(`.gnupg/a .aws/credentials .kube/config .config/gh/hosts.yml .docker/config.json .npmrc
		.bashrc .profile .zshrc .local/bin/a .nvm/a .cargo/bin/a go/bin/a .claude/settings.json .claude/.credentials.json .config/systemd/user/a`) {
		testkit.Write(b, filepath.Join(home, name), "{}\n")
	}
	for name := range strings.FieldsSeq("Desktop Documents Downloads Music Pictures Public Templates Videos code notes") {
		testkit.Write(b, filepath.Join(home, name, "a"), "")
	}
}

// grow fills a tree with 100 packages of 10 folders and 500 files.
func grow(b *testing.B, tree string) {
	for i := range 50_000 {
		path := filepath.Join(tree, fmt.Sprintf("packages/p%d/d%d/f%d.go", i/500, i/50%10, i))
		if i%50 == 0 {
			testkit.Must(b, os.MkdirAll(filepath.Dir(path), 0o755))
		}
		testkit.Must(b, os.WriteFile(path, nil, 0o644))
	}
	testkit.Write(b, filepath.Join(tree, "packages/p99/d9/.env"), "KEY=1\n")
}

type timings struct{ clock, cpu []time.Duration }

func (t *timings) add(b *testing.B, m *rig.Machine, want string, argv ...string) {
	began := time.Now()
	out, used := cpu(b, m, "", argv...)
	if t.clock, t.cpu = append(t.clock, time.Since(began)), append(t.cpu, used); out != want {
		b.Fatalf("%q printed %q, want %q", argv, out, want)
	}
}

// BenchmarkSandbox runs one command in turn by itself and as an agent's is run,
// from jig's start to its exit, and compares the medians.
func BenchmarkSandbox(b *testing.B) {
	testkit.Need(b, "bwrap", "install bubblewrap")
	for _, c := range []struct {
		name, mode       string
		furnished, large bool
	}{{"bare home", "open", false, false}, {"full home", "open", true, false}, {"50000 files", "open", true, true}, {"filtered", "filtered", true, false}} {
		b.Run(c.name, func(b *testing.B) {
			m := asWorker(b, rig.Bare(b), "api")
			m.Configure("sandbox.network.mode = '" + c.mode + "'\n")
			if testkit.Write(b, filepath.Join(m.Home, ".ssh/id_ed25519"), "key"); c.furnished {
				furnish(b, m.Home)
			}
			testkit.Write(b, filepath.Join(m.Repo, ".git/info/exclude"), ".env\n")
			for _, tree := range []string{m.Repo, m.Dir} {
				if testkit.Write(b, filepath.Join(tree, ".env"), "KEY=1\n"); c.large {
					grow(b, tree)
				}
			}
			through := []string{m.Bin("jig"), "_run", "claude", "true && eval 'sh ./probe'"}
			testkit.Write(b, filepath.Join(m.Dir, "probe"), "test -e ~/.ssh/id_ed25519 && echo open || echo confined")
			var first, plain, confined timings
			m.Hook(m.Bash("sh ./probe")) // as an agent's does, which takes the checkpoint and leaves a permit
			first.add(b, m, "confined\n", through...)
			for b.Loop() {
				plain.add(b, m, "open\n", m.Bin("bash"), "-c", through[3])
				m.Hook(m.Bash("sh ./probe"))
				confined.add(b, m, "confined\n", through...)
			}
			added := median(confined.clock) - median(plain.clock)
			addedCPU := median(confined.cpu) - median(plain.cpu)
			b.ReportMetric(ms(added), "added-ms")
			b.ReportMetric(ms(addedCPU), "added-cpu-ms")
			b.ReportMetric(ms(first.cpu[0]), "first-cpu-ms")
			if added > sandboxBudget {
				b.Errorf("it adds %s, and %s of CPU (the first took %s of CPU); the budget is %s", added, addedCPU, first.cpu[0], sandboxBudget)
			}
		})
	}
}
