package hook_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/guard/hook"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

// inWorker returns a worker's hook and wrapper, with a person who allows
// everything, and a count of the questions put to them.
func inWorker(t *testing.T) (hook.Hook, *int) {
	h, asked := newHook(t), 0
	repo := testkit.Repo(t, filepath.Join(testkit.Isolate(t), "shop"))
	origin := models.Origin{Name: "api", Branch: "api", Worktree: repo + "-api", Repo: store.RepoAt(repo+"/.git", repo)}
	testkit.Git(t, repo, "worktree", "add", "-q", "-b", "api", origin.Worktree)
	folder := worker.FolderOf(h.Dirs, "api")
	testkit.Must(t, store.MakeDir(string(folder)))
	testkit.Must(t, folder.Append(models.Event{Type: models.EventSpawned, Origin: &origin}))
	h.Getenv = func(name string) string { return map[string]string{worker.EnvID: "api"}[name] }
	h.Ask = func(context.Context, models.Request, models.Call) (models.Answer, error) {
		asked++
		return models.Answer{Choice: models.AllowOnce}, nil
	}
	h.Cwd = origin.Worktree
	return h, &asked
}

func TestAPersonIsAskedOnceForEachRunOfACommand(t *testing.T) {
	event := func(name, input string) string {
		return `{"hook_event_name":"` + name + `","session_id":"s","cwd":"/src","tool_name":"Bash","tool_use_id":"1","tool_response":{},"tool_input":` + input + `}`
	}
	const plain, background = `{"command":"git push"}`, `{"command":"git push","run_in_background":true}`
	for name, c := range map[string]struct {
		events []string
		asked  int
	}{
		"in the foreground":            {[]string{event("PreToolUse", plain)}, 1},
		"starting after its call ends": {[]string{event("PreToolUse", background), event("PostToolUse", background)}, 1},
		"after its call has failed":    {[]string{event("PreToolUse", plain), event("PostToolUseFailure", plain)}, 2},
		"in a later turn":              {[]string{event("PreToolUse", plain), event("Stop", "{}")}, 2},
	} {
		g, asked := inWorker(t)
		for _, payload := range c.events {
			reply(t, g, strings.Replace(payload, "/src", g.Cwd, 1))
		}
		if _, err := g.Admit(t.Context(), models.Call{Tool: models.ToolBash, Command: "git push"}); err != nil || *asked != c.asked {
			t.Errorf("%s: asked %d times, %v", name, *asked, err)
		}
	}
}

func TestARuleAddedAfterTheHookStillAsks(t *testing.T) {
	g, asked := inWorker(t)
	g.Cwd = t.TempDir()
	reply(t, g, `{"hook_event_name":"PreToolUse","cwd":"`+g.Cwd+`","tool_name":"Bash","tool_input":{"command":"ls"}}`)
	testkit.Write(t, filepath.Join(g.Dirs.Config, "config.toml"), "[[rules]]\ntool = 'bash'\ndecision = 'ask'\n")
	if _, err := g.Admit(t.Context(), models.Call{Tool: models.ToolBash, Command: "ls"}); err != nil || *asked != 1 {
		t.Errorf("asked %d times, %v", *asked, err)
	}
}
