package hosts

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/daemon/hosting"
	"jig/engine/sys/chars"
	"jig/engine/sys/link"
	"jig/engine/sys/proc"
	"jig/engine/sys/self"
)

const (
	// dialPatience covers a slow login, with its scripts.
	dialPatience = 30 * time.Second
	// mostBanner is how much a login script may print.
	mostBanner = 64 << 10
	// installedAt is where jig puts itself, and so looks first.
	installedAt = `"$HOME/.local/bin/jig"`

	platformMark = "jig-platform "
	// serveScript starts jig from a login shell, for the PATH and the keys that the person has there.
	serveScript = `echo; echo "` + platformMark + `$(uname -sm)"; JIG=` + installedAt + `; [ -x "$JIG" ] || JIG=jig; export JIG; ` +
		`case $SHELL in ""|*csh|*nologin|*false|*/nu) SHELL=/bin/sh;; esac; exec "$SHELL" -l -c "exec \"\$JIG\" ` + hosting.Command + `"`
)

// command returns what runs a script on a host. ssh has no terminal to prompt on,
// forwards nothing, and checks the host's key as the user's own config says. It uses
// a shared connection that is open, but starts none, since the person's own would end with it.
func (hs *Hosts) command(entry config.Host, script string) proc.Cmd {
	argv := slices.Concat(entry.Command, []string{"sh", "-c", script})
	if entry.SSH != "" {
		argv = []string{"ssh", "-T", "-a", "-k", "-x"}
		for _, option := range []string{"BatchMode=yes", "ClearAllForwardings=yes", "ControlMaster=no", "RemoteCommand=none", "ConnectTimeout=15"} {
			argv = append(argv, "-o", option)
		}
		argv = append(argv, "--", entry.SSH, "sh -c "+proc.Quote(script))
	}
	return proc.Cmd{Argv: argv, Dir: "/", Env: os.Environ(), NoTerminal: true, Distrust: []string{hs.Dirs.Worktrees()}}
}

// Via says how a host is reached.
func Via(entry config.Host) string { return cmp.Or(entry.SSH, proc.Line(entry.Command)) }

// connection is a link, with what was printed before it began.
type connection struct {
	*link.Link
	// platform is what `uname -sm` says there, and banner a login script's first line.
	platform, banner string
}

// dial starts a link. After an error there is none, though the platform may be known.
func (hs *Hosts) dial(ctx context.Context, name string, entry config.Host) (c connection, err error) {
	cmd := hs.command(entry, serveScript)
	p, err := proc.Pipe(cmd)
	if err != nil {
		return c, &dialError{text: fmt.Sprintf("%s cannot be reached (%v); install %s, or mend its entry under [hosts]", name, err, cmd.Argv[0]), lasting: true}
	}
	said := make(chan string, 1)
	go func() {
		defer p.Err.Close()
		start, _ := io.ReadAll(io.LimitReader(p.Err, mostBanner))
		_, _ = io.Copy(io.Discard, p.Err)
		said <- string(start)
	}()
	s := stream{bufio.NewReader(p.Out), p}
	limited, cancel := context.WithTimeout(ctx, dialPatience)
	defer cancel()
	waiting := context.AfterFunc(limited, func() { _ = s.Close() })
	version, greeted := c.readGreeting(s.Reader)
	if waiting() && greeted && version == self.Version() {
		c.Link, err = link.Open(context.WithoutCancel(ctx), s)
		return c, err
	}
	code := p.Stop(limited, time.Second)
	_ = p.Out.Close()
	switch {
	case ctx.Err() != nil:
		return c, ctx.Err()
	case limited.Err() != nil:
		return c, &dialError{text: fmt.Sprintf("%s did not answer within %s; check that it is up, and that its login scripts wait for no input", name, dialPatience)}
	case greeted:
		return c, otherJig(name, entry, fmt.Sprintf("has jig %.60q, and this is %s", version, self.Version()))
	}
	// ssh's shared master may hold the stream open.
	defer time.AfterFunc(time.Second, func() { _ = p.Err.Close() }).Stop()
	return c, diagnose(name, entry, c.platform != "", code, spelled(<-said))
}

// readGreeting reads up to where the link begins.
func (c *connection) readGreeting(in *bufio.Reader) (version string, greeted bool) {
	for left := mostBanner; left > 0; {
		data, err := in.ReadSlice('\n')
		if left -= len(data); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
		line := strings.TrimSpace(string(data))
		if version, greeted = strings.CutPrefix(line, hosting.Greeting); greeted {
			return version, true
		}
		if platform, is := strings.CutPrefix(line, platformMark); is {
			c.platform = spelled(chars.Clip(platform, 40))
		} else if c.banner == "" {
			c.banner = chars.Clip(line, 60)
		}
	}
	return "", false
}

// stream is a program's standard streams.
type stream struct {
	*bufio.Reader
	program *proc.Piped
}

func (s stream) Write(data []byte) (int, error) { return s.program.In.Write(data) }

func (s stream) Close() error {
	go s.program.Stop(context.Background(), time.Second)
	return errors.Join(s.program.In.Close(), s.program.Out.Close())
}
