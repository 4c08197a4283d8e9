package socket_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/socket"
	"jig/engine/sys/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestEachMessageArrivesWithItsOwnFiles(t *testing.T) {
	dir := testkit.Dir(t)
	listener, err := socket.Listen(filepath.Join(dir, "s"))
	testkit.Must(t, err)
	go socket.Serve(t.Context(), listener, func(c *socket.Conn) {
		for text := ""; c.Receive(&text) == nil; {
			f := c.TakeFiles(1)[0]
			content, _ := io.ReadAll(f)
			pid, _ := c.Peer()
			_, _ = f.Close(), c.Send(string(content) == text && pid == os.Getpid())
		}
	})
	conn, err := socket.Dial(t.Context(), listener.Addr().String())
	testkit.Must(t, err)
	defer conn.Close()
	texts := []string{"a", "b\n<&>", strings.Repeat("long", 1<<18), "c"}
	for _, text := range texts {
		testkit.Write(t, filepath.Join(dir, text[:1]), text)
		f, err := os.Open(filepath.Join(dir, text[:1]))
		testkit.Must(t, err)
		testkit.Must(t, conn.Send(text, f))
		testkit.Must(t, f.Close())
	}
	for _, text := range texts {
		var matched bool
		if err := conn.Receive(&matched); err != nil || !matched {
			t.Errorf("%.10q did not come with its file from this process: %v", text, err)
		}
	}
}
