package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/assets"
)

const label = "jig.daemon"

type launchd struct{ in Installer }

func (l launchd) path() string {
	return filepath.Join(l.in.Getenv("HOME"), "Library", "LaunchAgents", label+".plist")
}

func (l launchd) render(jig, home string, env map[string]string) (Unit, error) {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	// launchd's own agent gets a new socket at each login, and launchd passes it on.
	if strings.Contains(env["SSH_AUTH_SOCK"], "/com.apple.launchd.") {
		delete(env, "SSH_AUTH_SOCK")
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintf(&lines, "\t\t<key>%s</key>\n\t\t<string>%s</string>\n", name, escape(env[name]))
	}
	text := strings.NewReplacer(
		"{{mark}}", mark, "{{label}}", label, "{{jig}}", escape(jig), "{{home}}", escape(home), "{{environment}}", lines.String(),
	).Replace(assets.LaunchdAgent)
	return Unit{Path: l.path(), Text: text, Notes: []string{
		"The daemon runs while you are logged in. For secrets such as LINEAR_API_KEY, run " +
			"`launchctl setenv NAME VALUE` after each login, then: launchctl kickstart -k " + job(),
	}}, nil
}

func domain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func job() string { return domain() + "/" + label }

func (l launchd) ctl(ctx context.Context, args ...string) error {
	_, err := l.in.run(ctx, append([]string{"launchctl"}, args...)...)
	return err
}

func (l launchd) reach(ctx context.Context) error {
	if err := l.ctl(ctx, "print", domain()); err != nil {
		return fmt.Errorf("cannot reach launchd (%w); log in at the Mac's own screen first", err)
	}
	return nil
}

// start unloads the job first, since launchd reads its file only on loading.
func (l launchd) start(ctx context.Context) error {
	if err := l.stop(ctx); err != nil {
		return err
	}
	if err := l.ctl(ctx, "enable", job()); err != nil {
		return err
	}
	return l.ctl(ctx, "bootstrap", domain(), l.path())
}

// stop judges by whether the job is gone: bootout fails for one that is not
// loaded, and may return while the daemon is still ending.
func (l launchd) stop(ctx context.Context) error {
	refusal := l.ctl(ctx, "bootout", job())
	// launchd kills a job that takes more than 20 seconds.
	deadline := time.After(30 * time.Second)
	for l.ctl(ctx, "print", job()) == nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return errors.Join(fmt.Errorf("%s is still loaded", job()), refusal)
		case <-time.After(100 * time.Millisecond):
		}
	}
	return ctx.Err()
}

func (launchd) forget(context.Context) error { return nil }
