package sandbox

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"

	"mvdan.cc/sh/v3/syntax"
)

// People export tokens in their shell's start-up files, from which a command
// would get back the variables that the sandbox drops.

// Unset returns the statement that drops the same variables again, after a shell's start-up files have run.
func (s Spec) Unset(env []string) string {
	var names []string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); len(s.Lent) == 0 && syntax.ValidName(name) && dropped(name, value, s.Config.Env) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "unset " + strings.Join(names, " ") + "; "
}

const startupVersion = 1

// startup is what a reading of all the start-up files found. A shell framework has
// too many to read for each command, so a command only checks that none has changed.
type startup struct {
	Version int `json:"v"`
	// Stamps is keyed by each pattern that was followed, and stands for the files that it matched.
	Stamps map[string]uint64 `json:"stamps"`
	// StandIns is keyed by the files that hold secrets. It is "" for one whose stand-in could not be written.
	StandIns map[string]string `json:"standIns"`
}

func (known startup) holds() bool {
	for pattern, stamp := range known.Stamps {
		if _, now, _ := filesMatching(pattern, time.Time{}); now != stamp {
			return false
		}
	}
	for _, standIn := range known.StandIns {
		if !fspath.Exists(standIn) {
			return false
		}
	}
	return true
}

// startupStandIns returns the stand-in for each start-up file that holds a secret.
func (s Spec) startupStandIns(env environment) map[string]string {
	reader := newStartupReader(s, env)
	file := filepath.Join(s.Scratch, foundDir, digest(fmt.Sprint("startup", reader.variables, s.Config.Env))+".json")
	var known startup
	if store.ReadJSON(file, startupVersion, &known) == nil && known.Stamps != nil && known.holds() {
		return known.StandIns
	}
	known = startup{startupVersion, reader.stamps, map[string]string{}}
	reader.readAll()
	for path, text := range reader.texts {
		if shown := s.withoutSecrets(filepath.Base(path), text); shown != text {
			standIn, err := s.standIn(shown)
			if err != nil {
				standIn = ""
			}
			known.StandIns[path] = standIn
		}
	}
	if data, err := json.Marshal(known); err == nil && reader.settled && filepath.IsAbs(s.Scratch) {
		_ = writeUnsynced(file, data) // else the next command reads them again
	}
	return known.StandIns
}

// startupFiles lists the start-up files that hold secrets.
func (s Spec) startupFiles(_ disk, env environment) []string {
	return slices.Collect(maps.Keys(s.startupStandIns(env)))
}

// addStartupFiles shows each of those without its secrets.
func (l *layout) addStartupFiles(env environment) {
	for path, standIn := range l.startupStandIns(env) {
		switch p := l.disk.find(path); {
		case within(p.path, l.Root) && !within(l.Home, l.Root): // git would commit the stand-in
		case standIn == "":
			l.add(secret, path)
		default:
			l.rules = append(l.rules, rule{place: p, kind: filtered, standIn: standIn})
		}
	}
}
