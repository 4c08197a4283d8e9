package notify

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"jig/engine/sys/chars"
	"jig/engine/sys/proc"
	"jig/models"
)

const maxTitle, maxBody = 80, 300

// sessionNames lists the variables by which a program finds the desktop.
func sessionNames() []string {
	return []string{"DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"}
}

func (s Sender) desktop(ctx context.Context, n models.Notification) error {
	// Since the title starts with "jig", it is never taken for an option.
	title, body := "jig", plain(n.Text, maxBody)
	if n.Worker != "" {
		title = plain("jig: "+filepath.Join(filepath.Base(n.Repo), n.Worker), maxTitle)
	}
	// notify-send expands backslashes in the body, and the desktop reads it as markup.
	escaped := strings.NewReplacer(`\`, `\\`, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	argv := []string{"notify-send", "--app-name=jig", "--", title, escaped}
	if s.goos == "darwin" {
		argv = []string{
			"osascript", "-e", "on run argv",
			"-e", "display notification (item 2 of argv) with title (item 1 of argv)",
			"-e", "end run", title, body,
		}
	}
	_, err := s.Run(ctx, proc.Cmd{Argv: argv, Env: proc.BaseEnv(sessionNames()...), Timeout: s.timeout, Limit: 64 << 10})
	// Desktop notifications are on by default, so having no desktop is no fault.
	headless := s.goos != "darwin" && !slices.ContainsFunc(sessionNames(), func(name string) bool { return os.Getenv(name) != "" })
	if headless || errors.Is(err, proc.ErrNotFound) {
		return nil
	}
	return err
}

// plain returns text as one line of at most limit characters, without control
// or direction characters.
func plain(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return -1
		}
		return r
	}, text)
	return chars.Clip(text, limit)
}
