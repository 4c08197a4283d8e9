package conversation

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"jig/engine/sys/store"
)

const (
	stateFile    = "conversation.json"
	stateVersion = 1
)

// state is what a conversation has been told. If it is lost, the notes are only
// sent again.
type state struct {
	V int `json:"v"`
	// Key and Chosen are those of the choice that the rest is about.
	Key    string    `json:"key"`
	Chosen time.Time `json:"chosen"`
	// Told is set while the conversation holds the notes.
	Told bool `json:"told"`
	// Now is a hash of that block, and Results counts those since it changed.
	Now     string `json:"now"`
	Results int    `json:"results"`
	// These record what is said only once in a session. Warned holds kinds of
	// failure, and the others hold ticket keys.
	Warned   []string `json:"warned,omitempty"`
	Hinted   []string `json:"hinted,omitempty"`
	Recalled []string `json:"recalled,omitempty"`
	Offered  []string `json:"offered,omitempty"`
}

// change edits a session's state, which parallel calls' hooks share. The file is
// not synced, since it is written after every call.
func change(ctx context.Context, dir string, edit func(*state)) error {
	if err := store.MakeDir(dir); err != nil {
		return err
	}
	unlock, err := store.Lock(ctx, filepath.Join(dir, "conversation.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	var s state
	if store.ReadJSON(filepath.Join(dir, stateFile), stateVersion, &s) != nil {
		s = state{}
	}
	s.V = stateVersion
	edit(&s)
	data, _ := json.Marshal(s)
	return os.WriteFile(filepath.Join(dir, stateFile), data, 0o600)
}
