package worker

import (
	"os"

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

func (f Folder) lastScreen() (screen models.Screen, ok bool) {
	var last lastScreen
	err := store.ReadJSON(f.lastScreenFile(), lastScreenVersion, &last)
	return last.Screen, err == nil
}

func (f Folder) dropLastScreen() { _ = os.Remove(f.lastScreenFile()) }
