package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"jig/config"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestAddressClasses(t *testing.T) {
	own := []netip.Addr{netip.MustParseAddr("203.0.113.9")}
	for wanted, addrs := range map[class]string{
		public:   "203.0.113.7 2001:db8::1 172.32.0.1 64:ff9b::203.0.113.7",
		private:  "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 ::ffff:10.0.0.1 2002:a00:1::",
		loopback: "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 203.0.113.9",
		forbidden: "169.254.169.254 ::ffff:169.254.169.254 64:ff9b::169.254.169.254 fd00:ec2::254 100.100.100.200 168.63.129.16 " +
			"fe80::1%eth0 0.0.0.0 :: 224.0.0.1 255.255.255.255 ff02::1",
	} {
		for text := range strings.FieldsSeq(addrs) {
			if got := classify(netip.MustParseAddr(text), own); got != wanted {
				t.Errorf("%s is of class %d, want %d", text, got, wanted)
			}
		}
	}
}

func TestAllowingNeverOpensWhatIsForbidden(t *testing.T) {
	rules := config.Network{Mode: config.NetworkAsk, Allow: []string{"0.0.0.0/0", "a.test"}, Localhost: []int{80}}
	if objection(rules, "a.test", netip.IPv4Unspecified(), forbidden, 80) == "" {
		t.Error("it is allowed")
	}
}

// rig is a proxy whose names are made up, and whose every dial reaches one server of the test's.
type rig struct {
	*Proxy
	address string

	mu                     sync.Mutex
	asked, looked, dialled []string
}

func (r *rig) note(list *[]string, item string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, item)
}

func newRig(t *testing.T, rules config.Network) *rig {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprint(w, r.Host, r.RequestURI, " ", len(body), r.Header.Get("Proxy-Authorization"))
	}))
	t.Cleanup(server.Close)
	r := &rig{}
	r.Proxy = New(t.Context(), rules, func(_ context.Context, need models.Need) bool {
		r.note(&r.asked, need.Target)
		return strings.HasPrefix(need.Target, "yes.")
	})
	r.lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		r.note(&r.looked, host)
		outer, inner := netip.MustParseAddr("203.0.113.7"), netip.MustParseAddr("10.0.0.1")
		for suffix, addrs := range map[string][]netip.Addr{
			"pub.test": {outer}, "lan.test": {inner}, "both.test": {inner, outer}, "self.test": {netip.IPv6Loopback()},
		} {
			if strings.HasSuffix(host, suffix) {
				return addrs, nil
			}
		}
		return nil, errors.New("no such host")
	}
	r.dial = func(_ context.Context, _, address string) (net.Conn, error) {
		r.note(&r.dialled, address)
		return net.Dial("tcp", server.Listener.Addr().String())
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	go r.Serve(l)
	r.address = l.Addr().String()
	return r
}

func TestWhatEachModeLetsThrough(t *testing.T) {
	for _, c := range []struct {
		mode            config.NetworkMode
		target, outcome string
	}{
		{"filtered", "PUB.test.:443", "203.0.113.7:443"},
		{"filtered", "both.test:443", "203.0.113.7:443"},
		{"filtered", "localhost:5432", "127.0.0.1:5432"},
		{"filtered", "self.test:5433", "sandbox.network.localhost"},
		{"filtered", "wiki.lan.test:80", "private"},
		{"filtered", "a.bad.pub.test:443", "sandbox.network.deny"},
		{"filtered", "bad.pub.test:443", "203.0.113.7:443"},
		{"filtered", "[::ffff:198.51.100.1]:443", "sandbox.network.deny"},
		{"filtered", "unknown.test:443", "no such host"},
		{"filtered", "a\x1b[2J.test:443", "not a host"},
		{"filtered", "pub.test:65616", "not a host"},
		{"ask", "listed.pub.test:443", "203.0.113.7:443"},
		{"ask", "yes.pub.test:443", "203.0.113.7:443"},
		{"ask", "no.pub.test:443", "did not allow"},
		{"ask", "203.0.113.7:443", "did not allow"},
		{"ask", "wiki.lan.test:80", "10.0.0.1:80"},
		{"ask", "yes.lan.test:80", "private"},
		{"off", "listed.pub.test:443", "network is off"},
	} {
		r := newRig(t, config.Network{
			Mode: c.mode, Allow: []string{"listed.pub.test", "wiki.lan.test"}, Deny: []string{"*.bad.pub.test", "198.51.100.0/24"}, Localhost: []int{5432},
		})
		conn, err := r.Dial(c.target)
		if err == nil {
			_ = conn.Close()
		}
		if got := fmt.Sprint(r.dialled, err); !strings.Contains(got, c.outcome) || err != nil && len(r.dialled) > 0 || strings.Contains(got, "\x1b") {
			t.Errorf("%s %q: %q, want %s", c.mode, c.target, got, c.outcome)
		}
		if c.outcome == "did not allow" && len(r.looked) > 0 {
			t.Errorf("%s was looked up without leave", c.target)
		}
	}
}

func TestEachProtocolCarriesARequestOrARefusal(t *testing.T) {
	r := newRig(t, config.Network{Mode: config.NetworkAsk})
	post := func(via, address string) string {
		proxy, _ := url.Parse(via + r.address)
		client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}
		response, err := client.Post(address, "text/plain", strings.NewReader(strings.Repeat("x", 1<<20)))
		if err != nil {
			return "failed"
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	for _, via := range []string{"http://user:pw@", "socks5h://"} {
		if got := post(via, "http://yes.pub.test/a?b"); got != "yes.pub.test/a?b 1048576" {
			t.Errorf("%s: %q", via, got)
		}
		if got := post(via, "http://no.pub.test/"); strings.Contains(got, "1048576") {
			t.Errorf("%s reached a declined host", via)
		}
	}
	var out strings.Builder
	testkit.Must(t, Tunnel(r.address, "yes.pub.test:22", strings.NewReader("GET /t HTTP/1.0\r\n\r\n"), &out))
	err := Tunnel(r.address, "no.pub.test:80", nil, nil)
	if !strings.HasSuffix(out.String(), "/t 0") || err == nil || !slices.Equal(r.Refusals(), []string{err.Error()}) {
		t.Errorf("tunnel gave %q, then %v, with the notes %q", out.String(), err, r.Refusals())
	}
	if wanted := []string{"yes.pub.test", "no.pub.test", "yes.pub.test", "yes.pub.test"}; !slices.Equal(r.asked, wanted) {
		t.Errorf("asked about %q, want %q", r.asked, wanted)
	}
}

func TestGarbageDialsNothing(t *testing.T) {
	r := newRig(t, config.Network{Mode: config.NetworkFiltered})
	for _, text := range []string{
		"", "\x05", "\x05\xff", "\x05\x01\x00\x05\x01\x00\x03\xffa", "\x05\x01\x00\x05\x01\x00\x09\x00\x50", "\x05\x01\x00\x05\x02\x00\x03\x08pub.test\x00\x50",
		"GET / HTTP/1.1\r\nHost: pub.test\r\n\r\n", "GET http://pub.test/ HTTP/1.1\r\nA: " + strings.Repeat("a", 2*maxGreeting) + "\r\n\r\n",
	} {
		conn, err := net.Dial("tcp", r.address)
		testkit.Must(t, err)
		copyAndClose(conn, strings.NewReader(text))
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
	}
	if len(r.dialled) > 0 {
		t.Errorf("dialled %q", r.dialled)
	}
}

func TestWaitingConnectionsShareOneQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers, results := make(chan bool), make(chan bool)
		p := New(t.Context(), config.Network{}, func(context.Context, models.Need) bool { return <-answers })
		for range 5 {
			go func() { results <- p.granted("a.test") }()
		}
		synctest.Wait()
		answers <- true
		for range 5 {
			if !<-results {
				t.Error("a connection missed the answer")
			}
		}
	})
}
