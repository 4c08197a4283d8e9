package hook

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/models"
)

// Each of these files, in a session's folder, holds why its prompts are refused.
const (
	// loadedSecret lasts until the agent starts again, since it keeps what it has loaded.
	loadedSecret = "loaded-secret"
	// heardSecret lasts as long as the conversation.
	heardSecret = "heard-secret"
)

// refusal says why a session may not go on, if that would send its model a
// secret which jig has no way to take out.
func (e event) refusal() string {
	loading, ok := e.Agent.(agent.Loading)
	standing := func(file string) string { return string(store.ReadSmall(filepath.Join(e.Records.Dir(), file), 16<<10)) }
	switch {
	case !ok:
	case e.Kind == agent.SessionBegan:
		_ = os.Remove(filepath.Join(e.Records.Dir(), loadedSecret))
	case !loading.Bare(e.Getenv):
	case e.Kind == agent.AfterCall && e.Shown != "" && strings.HasPrefix(e.Call.Tool, "mcp__"):
		if cleaned, err := e.NewCleaner(e.Verdict().Mask).Text(e.Shown); err != nil || cleaned != e.Shown {
			// No reply to a failed call stops the agent, so its next event does.
			e.refuseFromNow(heardSecret, fmt.Sprintf("the error of %q holds a secret or personal data, so jig has stopped this conversation. "+
				"Start another with /clear, and put that server behind `jig mcp wrap`.", e.Tool))
		}
	case e.Kind == agent.Other:
		return standing(heardSecret)
	case e.Kind == agent.Prompted:
		if why := cmp.Or(standing(heardSecret), standing(loadedSecret)); why != "" {
			return why
		}
		return e.findSecret(loading.Loads(e.Report, e.Dirs.Home, e.Getenv))
	}
	return ""
}

func (e event) refuseFromNow(file, why string) string {
	_ = store.WriteFile(filepath.Join(e.Records.Dir(), file), []byte(why)) // if that fails, this refusal still stands
	return why
}

// findSecret words the first secret that it finds.
func (e event) findSecret(loaded agent.Loaded) string {
	paths := slices.Sorted(maps.Keys(loaded.Files))
	var texts []string
	for _, path := range paths {
		texts = append(texts, loaded.Files[path])
	}
	cleaned, err := e.NewCleaner(false).Result(models.Result{Texts: append(texts, loaded.Named)})
	if err != nil {
		return fmt.Sprintf("jig could not check this prompt for secrets (%s). Run `jig doctor`.", err)
	}
	var otherwise string
	if loaded.Restart != "" {
		otherwise = " Or have jig clean it, by starting with: " + loaded.Restart
	}
	for i, path := range paths {
		if cleaned.Texts[i] != texts[i] {
			why := fmt.Sprintf("%q holds a secret, so jig sent nothing. Take it out, and start %s again.", path, e.Agent.Traits().Title)
			return e.refuseFromNow(loadedSecret, why+otherwise)
		}
	}
	if cleaned.Texts[len(paths)] != loaded.Named {
		return "this prompt, or a file that it names, holds a secret, so jig sent nothing. Ask the model to read the file, and it gets a cleaned copy." + otherwise
	}
	return ""
}
