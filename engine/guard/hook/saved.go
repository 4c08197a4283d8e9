package hook

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"unicode/utf8"

	"jig/engine/agent"
	"jig/engine/guard/admission"
	"jig/engine/sys/store"
)

const unmaskable = "jig removed this part of a result, since it could not mask the personal data in it.\n"

// clean is Clean for the event's result, with the files in which the agent has
// saved parts of it. A later read of one is redacted, but is not known to need masking.
func (e event) clean(personal bool) (agent.Reply, error) {
	if saving, ok := e.Agent.(agent.Saving); ok && personal {
		pattern := saving.Saved(e.Dirs.Home, e.Getenv)
		var files []string
		for _, text := range e.Result.Texts {
			files = append(files, pattern.FindAllString(text, -1)...)
		}
		slices.Sort(files)
		var failed error
		for _, file := range slices.Compact(files) {
			failed = errors.Join(failed, e.maskFile(file))
		}
		if failed != nil {
			return admission.Withheld(failed), failed
		}
	}
	return e.Clean(*e.Result, personal)
}

// maskFile masks a file of text in place, and puts a note in place of any other.
func (e event) maskFile(file string) error {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // the agent saved nothing there
	}
	data, masked := store.ReadSmall(file, MaxPayload), []byte(unmaskable)
	if json.Valid(data) {
		if cleaned, err := e.NewCleaner(true).JSON(data); err == nil {
			masked = cleaned
		}
	} else if len(data) > 0 && utf8.Valid(data) {
		if cleaned, err := e.NewCleaner(true).Text(string(data)); err == nil {
			masked = []byte(cleaned)
		}
	}
	return store.WriteFile(file, masked)
}
