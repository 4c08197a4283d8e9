package work

import (
	"jig/engine/work/worker"
)

// Message returns a worker's last message, redacted.
func (ws *Workers) Message(id string) (string, error) { return worker.FolderOf(ws.Dirs, id).Message() }

// MarkRead notes that a person has read the end of a turn.
func (ws *Workers) MarkRead(id string, turn int) error {
	return worker.FolderOf(ws.Dirs, id).MarkRead(turn)
}
