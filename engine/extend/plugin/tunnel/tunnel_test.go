package tunnel

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"jig/engine/extend/plugin/web"
	"jig/engine/guard/sandbox/lend/sshtest"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// bastion starts an sshd and an API behind it, and returns a forward to the API.
func bastion(t *testing.T) (*Pool, Spec) {
	testkit.Isolate(t)
	server := sshtest.Start(t, os.Getenv("HOME"))
	t.Setenv("PATH", server.Bin+":"+os.Getenv("PATH"))
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "hello ", r.Host) }))
	t.Cleanup(api.Close)
	p := &Pool{}
	t.Cleanup(p.Close)
	return p, Spec{Kind: Forward, Via: sshtest.Host, To: api.Listener.Addr().String()}
}

func get(t *testing.T, s web.Service) (string, error) {
	c, err := web.New(s, nil)
	testkit.Must(t, err)
	res, err := c.Do(t.Context(), web.Request{})
	return res.Body, err
}

func reaches(t *testing.T, s web.Service) {
	t.Helper()
	if got, err := get(t, s); got != "hello "+strings.TrimPrefix(s.BaseURL, "http://") {
		t.Errorf("got %q, %v", got, err)
	}
}

// awaitClosed waits until the port is free again.
func awaitClosed(t *testing.T, addr string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		listener, err := net.Listen("tcp4", addr)
		if err != nil {
			return err
		}
		return listener.Close()
	})
}

func (p *Pool) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.open)
}

func awaitNone(t *testing.T, p *Pool) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if p.count() > 0 {
			return errors.New("a tunnel is still held")
		}
		return nil
	})
}

func TestAForwardIsReadySharedAndEndedWhenIdle(t *testing.T) {
	p, s := bastion(t)
	p.Idle = time.Millisecond
	var all sync.WaitGroup
	var addrs [4]string
	var releases [4]func()
	var errs [4]error
	for i := range addrs {
		all.Go(func() { addrs[i], releases[i], errs[i] = p.Open(t.Context(), s) })
	}
	all.Wait()
	testkit.Must(t, errors.Join(errs[:]...))
	for i, addr := range addrs {
		if addr != addrs[0] || !strings.HasPrefix(addr, "127.0.0.1:") {
			t.Fatalf("addresses: %v", addrs)
		}
		reaches(t, web.Service{BaseURL: "http://" + addr})
		releases[i]()
		releases[i]()
	}
	awaitClosed(t, addrs[0])
	reaches(t, web.Service{BaseURL: "http://api.invalid", Dial: p.Dialer(s)})
	awaitNone(t, p)
}

func TestSOCKSThroughAJumpLeavesTheNameToTheFarEnd(t *testing.T) {
	p, s := bastion(t)
	socks := Spec{Kind: SOCKS, Via: s.Via, Jump: s.Via}
	reaches(t, web.Service{BaseURL: "http://" + strings.Replace(s.To, "127.0.0.1", "localhost", 1), Dial: p.Dialer(socks)})
	addr, _, err := p.Open(t.Context(), socks)
	testkit.Must(t, err)
	p.Close()
	awaitClosed(t, addr)
	if _, _, err := p.Open(t.Context(), socks); !errors.Is(err, errClosed) {
		t.Errorf("after closing: %v", err)
	}
}

func TestATunnelThatDropsIsOpenedAgain(t *testing.T) {
	p, s := bastion(t)
	service := web.Service{BaseURL: "http://api.invalid", Dial: p.Dialer(s)}
	reaches(t, service)
	p.mu.Lock()
	first := p.open[s].link
	p.mu.Unlock()
	first.stop()
	awaitNone(t, p)
	reaches(t, service)
}

func TestATunnelEndsWithAProcessThatIsKilled(t *testing.T) {
	if to := os.Getenv("TUNNEL_TO"); to != "" {
		addr, _, err := new(Pool).Open(t.Context(), Spec{Kind: Forward, Via: sshtest.Host, To: to})
		testkit.Must(t, err)
		fmt.Println(addr)
		_, _ = io.ReadAll(os.Stdin)
		testkit.Must(t, proc.Signal(os.Getpid(), syscall.SIGKILL))
	}
	_, s := bastion(t)
	// This ssh is not jig's own child, so only the tether can end it, as on macOS.
	wrapper := os.Getenv("HOME") + "/.local/bin/ssh"
	testkit.Write(t, wrapper, strings.Replace(testkit.Read(t, wrapper), "exec ", "", 1)+"exit\n")
	child, err := proc.Pipe(proc.Cmd{Argv: []string{os.Args[0], "-test.run=^" + t.Name() + "$"}, Env: append(proc.BaseEnv(), "TUNNEL_TO="+s.To)})
	testkit.Must(t, err)
	defer child.Out.Close()
	defer child.Err.Close()
	line, _ := bufio.NewReader(child.Out).ReadString('\n')
	addr := strings.TrimSpace(line)
	reaches(t, web.Service{BaseURL: "http://" + addr})
	child.Stop(context.Background(), testkit.Patience)
	awaitClosed(t, addr)
}

func TestAFailureGivesItsFixAndIsNotSent(t *testing.T) {
	p, s := bastion(t)
	fails := func(want string) {
		t.Helper()
		_, err := get(t, web.Service{BaseURL: "http://api.invalid", Dial: p.Dialer(s)})
		if e, ok := errors.AsType[*web.Error](err); !ok || !e.NotSent || !strings.Contains(e.Message, want) {
			t.Errorf("got %#v, want %q", err, want)
		}
	}
	dir := os.Getenv("HOME") + "/.ssh"
	testkit.Must(t, os.Remove(dir+"/id_ed25519"))
	fails("ssh-add")
	testkit.Write(t, dir+"/known_hosts", "")
	fails("run `ssh forge` once")
	gone, err := net.Listen("tcp4", "127.0.0.1:0")
	testkit.Must(t, err)
	s.Port = gone.Addr().(*net.TCPAddr).Port
	testkit.Must(t, gone.Close())
	fails("cannot be reached")
	p.Distrust = []string{os.Getenv("HOME")}
	fails("where an agent can change it")
	t.Setenv("PATH", dir)
	fails("install the OpenSSH client")
}

func TestOnlyPlainNamesReachSSH(t *testing.T) {
	for _, s := range []Spec{
		{Kind: "remote", Via: "a"}, {Kind: SOCKS}, {Kind: SOCKS, Via: "-V"}, {Kind: SOCKS, Via: "a@-V"}, {Kind: SOCKS, Via: "a b"}, {Kind: SOCKS, Via: "a$(b)c"},
		{Kind: SOCKS, Via: "a", Jump: "b,-V"}, {Kind: SOCKS, Via: "a", Port: 1 << 16}, {Kind: SOCKS, Via: "a", To: "b:1"},
		{Kind: Forward, Via: "a"}, {Kind: Forward, Via: "a", To: "b:0"}, {Kind: Forward, Via: "a", To: "/b:1"}, {Kind: Forward, Via: "a", To: "b:1:c:2"},
	} {
		if s.Check() == nil {
			t.Errorf("%+v passed", s)
		}
	}
	testkit.Must(t, Spec{Kind: Forward, Via: "ann@a.example", Jump: "b:22,c", To: "[::1]:5432"}.Check())
}
