package work

import (
	"jig/engine/work/worker"
	"jig/models"
)

// Message returns a worker's last message, redacted.
func (ws *Workers) Message(id string) (string, error) { return worker.FolderOf(ws.Dirs, id).Message() }

// MarkRead notes that a person has read the end of a turn. A later turn stays unread.
func (ws *Workers) MarkRead(id string, turn int) error {
	return worker.FolderOf(ws.Dirs, id).Append(models.Event{Type: models.EventRead, Seen: turn})
}
