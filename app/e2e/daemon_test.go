package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
	"jig/engine/work/mux/herdr/herdrtest"
)

const everySecond = "daemon.interval_seconds = 1\n"

// ticks waits until the daemon has done n more.
func ticks(t *testing.T, m *rig.Machine, n int) {
	t.Helper()
	count := func() int { return strings.Count(m.Jig("daemon", "logs", "-n", "9999"), " tick ") }
	want := count() + n
	testkit.Eventually(t, func() error {
		if got := count(); got < want {
			return fmt.Errorf("%d ticks of %d", got, want)
		}
		return nil
	})
}

func TestTheDaemonStartsOnceReportsAndStopsCleanly(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	status := func() string { res := m.Run("", "daemon", "status"); return fmt.Sprint(res.Code, " ", res.Text()) }
	testkit.Equal(t, "the status at first", status(), "1 not running")
	m.Refuses(1, "no log yet", "daemon", "logs")
	m.Refuses(2, "goes with --once", "daemon", "start", "--timeout", "5")
	follower := m.Open(200, 50, "jig", "daemon", "logs", "-f")

	rig.Daemon(m)
	first := rig.DaemonPid(t, m)
	m.Refuses(1, fmt.Sprintf("daemon already running (pid %d)", first), "daemon", "start")
	testkit.Contains(t, status(), "0 running", fmt.Sprint(first), "uptime", "version", "last tick", m.Jig("daemon", "logs", "--path"),
		"monitor", "sync", "github", "issues", "spawn", "prune", "nudge")
	rig.SignalDaemon(t, m, syscall.SIGSTOP)
	testkit.Contains(t, status(), "1 stalled")
	rig.KillDaemon(t, m)

	window := rig.Daemon(m) // over the socket and pid file that the first has left
	follower.Await(fmt.Sprint("started pid=", first), fmt.Sprint("started pid=", rig.DaemonPid(t, m)))
	m.Jig("daemon", "stop")
	window.Await("[exit 0]")
	left, _ := filepath.Glob(m.State("daemon.[sp]*"))
	testkit.Equal(t, "socket and pid files left", len(left), 0)
	m.Jig("daemon", "stop")
}

// The test plays a host that was killed, and that the kernel has yet to clear away.
func TestADaemonWaitsForADyingHostToLeave(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	socket := filepath.Join(m.Root, "dying.sock")
	listener, err := net.Listen("unix", socket)
	testkit.Must(t, err)
	defer listener.Close()
	testkit.Write(t, m.State("daemon.lock"), fmt.Sprintf(`{"v":1,"pid":%d,"socket":%q}`, os.Getpid(), socket))
	lock := flock.New(m.State("daemon.lock"))
	testkit.Must(t, lock.Lock())
	go func() {
		if asking, err := listener.Accept(); err == nil {
			_ = asking.Close()
		}
		if asking, err := listener.Accept(); err == nil {
			defer asking.Close()
		}
		_ = lock.Close()
	}()
	rig.Daemon(m)
}

func TestARequestWaitsWithNoScreenAndAnAppTakesOver(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	posted := make(chan string, 9)
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- string(body)
	}))
	defer webhook.Close()
	heard := filepath.Join(m.Root, "heard")
	m.Configure(fmt.Sprintf("[notify]\nexec = 'cat >> %s'\nwebhook = '%s'\n", heard, webhook.URL))
	rig.Daemon(m)
	reply := m.Ask(t.Context(), m.Bash("gh pr merge 1 --body secret-words"))
	m.AwaitFile(heard, `"event":"request"`)
	testkit.Contains(t, <-posted, "wants to run gh pr merge")

	app := m.App(120, 30)
	app.Await(fmt.Sprint("daemon pid ", rig.DaemonPid(t, m)), "Approvals 1")
	app.Press("l")
	app.Await("Daemon log", "tick workers=0")
	app.Press("t")
	m.Jig("daemon", "stop")
	app.Await("hosting the daemon", "Approvals 1")
	m.Refuses(1, "quit the app", "daemon", "stop")
	m.Refuses(1, "already running", "daemon", "start")
	app.Press("2")
	app.Await("y allow")
	app.Answer("y")
	testkit.Equal(t, "the decision", reply().Decision, "allow")
	log := testkit.Read(t, m.State("notifications.jsonl"))
	if strings.Count(log, "\n") != 1 || strings.Contains(log, "secret-words") {
		t.Errorf("want one notification with no arguments, got %s", log)
	}
}

func TestAHungFetchIsNamedAndADeletedRepositoryHarmsNoOther(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	server := m.OnGitHub("")
	hosted := m.Publish(server, m.Repo, m.Remote)
	hosted.OpenDraft("api", testkit.Git(t, m.Sleeper("api").Worktree, "rev-parse", "HEAD"))

	gone, slow := m.In(testkit.Repo(t, filepath.Join(m.Root, "gone"))), m.In(testkit.Repo(t, filepath.Join(m.Root, "slow")))
	gone.Sleeper("lost")
	testkit.Must(t, os.RemoveAll(gone.Dir))
	slow.Sleeper("waiting")
	silent, err := net.Listen("tcp", "127.0.0.1:0") // it never answers
	testkit.Must(t, err)
	defer silent.Close()
	testkit.Git(t, slow.Dir, "remote", "add", "origin", "git://"+silent.Addr().String()+"/slow.git")

	m.Refuses(1, "(still busy: sync slow)", "daemon", "start", "--once", "--timeout", "5")
	testkit.Equal(t, "the health of the worker in the sound repository", m.Await("api", "draft").Health, "ok")
	testkit.Contains(t, m.Await("lost", "running").Note, "is gone")
}

func TestNoLoginOrAFaultShowsAsUnknownAndCleansNothingUp(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	server := m.OnGitHub("")
	tree := m.Sleeper("api").Worktree
	pull := m.Publish(server, m.Repo, m.Remote).OpenDraft("api", testkit.Git(t, tree, "rev-parse", "HEAD")).Conflict()
	m.Jig("daemon", "start", "--once")
	testkit.Equal(t, "the health", m.Await("api", "draft").Health, "conflicts")

	pull.Merge()
	loggedOut := m.In(m.Repo)
	loggedOut.Setenv("GH_TOKEN", "")
	for name, tick := range map[string]func(){
		"no login":     func() { loggedOut.Jig("daemon", "start", "--once") },
		"a rate limit": func() { server.SecondaryRateLimit(0); m.Jig("daemon", "start", "--once") },
		"half a reply": func() { server.Partial(); m.Jig("daemon", "start", "--once") },
		"a gateway":    func() { server.BadGateway(); m.Jig("daemon", "start", "--once") },
	} {
		tick()
		if row := m.Await("api", "draft"); row.Health != "?" || row.PR != pull.Number {
			t.Errorf("%s: got %+v", name, row)
		}
		server.Heal()
	}
	m.Jig("daemon", "start", "--once") // it ended while no daemon could see it
	testkit.Contains(t, m.Await("api", "merged").Note, "busy")

	// Another pull request from the same branch is followed in its turn.
	second := m.Publish(server, m.Repo, m.Remote).OpenDraft("api", m.Pushed("main"))
	m.Jig("kill", "api")
	m.Jig("daemon", "start", "--once")
	testkit.Equal(t, "the pull request", m.Await("api", "exited").PR, second.Number)
	second.Merge()
	m.Jig("daemon", "start", "--once")
	nothingWasMade(t, m)
}

func TestAKilledDaemonSpawnsNoIssueTwice(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	// A stand-in for an agent: what matters here is only how often it is started.
	testkit.Program(t, m.Bin("claude"), "#!/bin/sh\nexec cat\n")
	setUps, hold := filepath.Join(m.Root, "set-ups"), filepath.Join(m.Root, "hold")
	testkit.Write(t, hold, "")
	m.Configure(everySecond + "issues.auto_spawn_labels = ['auto']\n" +
		"worktree.on_create = 'echo $JIG_WORKER >> " + setUps + "; while [ -e " + hold + " ]; do sleep 0.1; done'\n")
	for name, fields := range map[string]string{
		"first":      "**Status:** Planned\n**Priority:** Urgent\n**Labels:** auto",
		"second":     "**Status:** Planned\n**Labels:** Auto, bug",
		"later":      "**Status:** Planned\n**Labels:** auto\n**Depends-On:** first",
		"unlabelled": "**Status:** Planned",
		"no-status":  "**Labels:** auto",
	} {
		testkit.Write(t, filepath.Join(m.Repo, "issues", name+".md"), "# "+name+"\n\n"+fields+"\n")
	}
	m.Open(200, 50, "jig", "daemon", "start")
	m.AwaitFile(setUps, "first")
	rig.KillDaemon(t, m)
	testkit.Must(t, os.Remove(hold))

	rig.Daemon(m)
	testkit.Equal(t, "the issue of the worker that was cut short", m.Await("first", "failed").Issue, "first")
	m.AwaitFile(m.State("notifications.jsonl"), "worker_failed")
	m.Await("second", "starting")
	m.Jig("rm", "first")
	m.Jig("rm", "second")
	ticks(t, m, 2)
	testkit.Equal(t, "set-ups", testkit.Read(t, setUps), "first\nsecond\n")

	m.Refuses(1, "nowhere", "spawn", "--issue", "nowhere")
	testkit.Contains(t, m.Jig("spawn", "--issue", "unlabelled"), "Started unlabelled")
}

func TestAWorkerRunsInHerdr(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	herdr := herdrtest.Start(t, m.Env)
	m.Env = herdr.Env()
	m.Configure("spawn.mux = 'herdr'\n")
	m.Jig("spawn", "api", "--", "sh", "-c", `echo "in ${HERDR_PANE_ID:+a pane}"; cat > got`)
	m.Jig("send", "api", "hello")
	m.AwaitFile(filepath.Join(m.Await("api", "running").Worktree, "got"), "hello\n")
	m.App(120, 30).Await("in a pane")
	herdr.Restart()
	m.Await("api", "exited")
	m.Jig("resume", "api")
	m.Jig("rm", "--force", "api")
}

func TestTheUnitThatInstallPrintsRunsThisJig(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	unit := m.Jig("daemon", "install", "--user", "--print", "--env", "GH_HOST=git.example.com")
	testkit.Contains(t, unit, m.Bin("jig"), "daemon", "start", "git.example.com")
	m.Refuses(1, "GH_TOKEN", "daemon", "install", "--user", "--print", "--env", "GH_TOKEN=x")
	testkit.Contains(t, string(m.Run("", "daemon", "uninstall", "--user").Stderr), "There is no")
}
