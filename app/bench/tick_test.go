package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// BenchmarkQuietTick runs the daemon over 50 live workers in 5 repositories,
// each with a draft that does not change. It counts the requests that reach the
// stand-in for GitHub, and the programs that the daemon's debug log names.
func BenchmarkQuietTick(b *testing.B) {
	const repos, workersEach = 5, 10
	m := rig.New(b)
	server := m.OnGitHub("daemon.interval_seconds = 2\n")
	for r := range repos {
		in := m.In(testkit.Repo(b, filepath.Join(m.Root, fmt.Sprint("repo", r))))
		hosted := m.Publish(server, in.Dir, testkit.Remote(b, in.Dir))
		for w := range workersEach {
			name := fmt.Sprint("worker", w)
			testkit.Write(b, filepath.Join(m.Root, "stop"), m.Payload("Stop", "", nil))
			in.Jig("spawn", name, "--", "sh", "-c", "jig hook claude < "+m.Root+"/stop; exec cat")
			hosted.OpenDraft(name, testkit.Git(b, in.Dir, "rev-parse", name)).PassCheck("tests")
		}
	}
	m.Setenv("JIG_LOG", "debug")
	m.Open(200, 50, "jig", "daemon", "start").Await("tick workers=50")
	log := m.Jig("daemon", "logs", "--path")
	// next waits for a tick to end, and returns the totals so far.
	next := func() (requests, programs int) {
		before := strings.Count(testkit.Read(b, log), " tick ")
		testkit.Eventually(b, func() error {
			text := testkit.Read(b, log)
			if requests, programs = server.Requests(), strings.Count(text, " ran "); strings.Count(text, " tick ") == before {
				return fmt.Errorf("no tick after the %dth", before)
			}
			return nil
		})
		return requests, programs
	}
	next() // the first look at each worktree ends about here
	firstRequests, firstPrograms := next()
	requests, programs := firstRequests, firstPrograms
	for b.Loop() {
		requests, programs = next()
	}
	perTick := func(n int) float64 { return float64(n) / float64(b.N) }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(perTick(requests-firstRequests), "requests/tick")
	b.ReportMetric(perTick(programs-firstPrograms), "programs/tick")
	if perTick(requests-firstRequests) > repos || perTick(programs-firstPrograms) > repos {
		b.Errorf("a quiet tick may make one request and one fetch for each of the %d repositories", repos)
	}
	drafts := strings.Count(m.Jig("ps", "-g"), " draft ")
	if drafts != repos*workersEach {
		b.Errorf("only %d workers show their draft", drafts)
	}
}
