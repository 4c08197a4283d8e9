package worker

import (
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jig/engine/sys/store"
	"jig/models"
)

const lastScreenVersion = 1

// lastScreen is what an agent showed when it was put to sleep.
type lastScreen struct {
	V      int           `json:"v"`
	Screen models.Screen `json:"screen"`
}

func (f Folder) lastScreenFile() string { return f.path("screen.json") }

// saveLastScreen leaves out secrets, since other agents can read a worker's folder. A screen that had one loses its colours.
func (m *Manager) saveLastScreen(l *Log, screen models.Screen) error {
	shown := ansi.Strip(strings.Join(screen.Lines, "\n"))
	clean, _ := m.Redact(l.Origin.Repo.Checkout, shown) // what cannot be redacted is left out
	if screen.Title = ""; clean != shown {
		screen.Lines = strings.Split(clean, "\n")
	}
	return store.WriteJSON(l.Folder.lastScreenFile(), lastScreen{lastScreenVersion, screen})
}

func (f Folder) lastScreen() (screen models.Screen, ok bool) {
	var last lastScreen
	err := store.ReadJSON(f.lastScreenFile(), lastScreenVersion, &last)
	return last.Screen, err == nil
}

func (f Folder) dropLastScreen() { _ = os.Remove(f.lastScreenFile()) }
