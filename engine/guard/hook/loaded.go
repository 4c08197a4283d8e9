package hook

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/models"
)

// refusedFile, in a session's folder, holds why its prompts are refused. The
// agent keeps what it has loaded, even once the secret is gone from the file.
const refusedFile = "refused"

// refusal says why a prompt may not be sent, if it would take a secret to the
// model that jig cannot clean out.
func (e event) refusal() string {
	loading, ok := e.Agent.(agent.Loading)
	if !ok {
		return ""
	}
	standing := filepath.Join(e.Records.Dir(), refusedFile)
	if e.Kind == agent.SessionBegan {
		_ = os.Remove(standing) // a resumed session has loaded its files anew
	}
	if e.Kind != agent.Prompted {
		return ""
	}
	loaded := loading.Loads(e.Report, e.Dirs.Home, e.Getenv)
	if loaded == nil {
		return ""
	}
	if why := store.ReadSmall(standing, 16<<10); len(why) > 0 {
		return string(why)
	}
	why, lasts := e.findSecret(*loaded)
	if why != "" && loaded.Restart != "" {
		why += " Or have jig clean it, by starting with: " + loaded.Restart
	}
	if lasts {
		_ = store.WriteFile(standing, []byte(why)) // without it, the next prompt is checked as this one was
	}
	return why
}

// findSecret words the first secret that it finds. One in a loaded file lasts as long as the session.
func (e event) findSecret(loaded agent.Loaded) (why string, lasts bool) {
	paths := slices.Sorted(maps.Keys(loaded.Files))
	var raw models.Result
	for _, path := range paths {
		raw.Texts = append(raw.Texts, loaded.Files[path])
	}
	raw.Texts = append(raw.Texts, e.Prompt)
	cleaned, err := e.NewCleaner(false).Result(raw)
	if err != nil {
		return fmt.Sprintf("jig could not check this prompt for secrets (%s). Run `jig doctor`.", err), false
	}
	for i, path := range paths {
		if cleaned.Texts[i] != raw.Texts[i] {
			return fmt.Sprintf("%q holds a secret, so jig sent nothing. Take it out, and start %s again.", path, e.Agent.Traits().Title), true
		}
	}
	if cleaned.Texts[len(paths)] != e.Prompt {
		return "this prompt, or a file that it names, holds a secret, so jig sent nothing. Name the file without @, and the model reads it cleaned.", false
	}
	return "", false
}
