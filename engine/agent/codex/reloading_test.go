package codex

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestTheSkillsThatCodexWouldReadAgainAreFound(t *testing.T) {
	home := testkit.Dir(t)
	skill := func(folder, name string) {
		testkit.Write(t, home+"/"+folder+"/SKILL.md", "---\nname: \""+name+"\"\n---\nbody")
	}
	for _, folder := range []string{".codex/skills/old", "elsewhere/moved", "elsewhere/linked"} {
		skill(folder, "early")
	}
	var check checked
	testkit.Eventually(t, func() error {
		if check.At = time.Now(); check.predates(home + "/elsewhere/linked/SKILL.md") {
			return os.ErrInvalid
		}
		return nil
	})
	check.Off = []string{home + "/.codex/skills/off/SKILL.md"}
	for folder, name := range map[string]string{
		".codex/skills/off": "off", ".codex/skills/.system/own": "own", ".agents/skills/a/b": "nested", ".codex/plugins/cache/m/shop/2/skills/x": "sell",
	} {
		skill(folder, name)
	}
	testkit.Must(t, os.Rename(home+"/elsewhere/moved", home+"/.codex/skills/moved"))
	testkit.Must(t, os.Symlink(home+"/elsewhere/linked", home+"/.agents/skills/linked"))
	testkit.Must(t, os.Symlink(home+"/.agents/skills/none", home+"/.agents/skills/none"))

	getenv := func(name string) string { return map[string]string{envChecked: string(store.Marshal(check))}[name] }
	names := func(texts map[string]string) string {
		return strings.NewReplacer(home+"/", "", "/SKILL.md", "").Replace(strings.Join(slices.Sorted(maps.Keys(texts)), " "))
	}
	for prompt, want := range map[string]string{
		"it costs $5: nested in $HOME": "", "use $nested, $off": ".agents/skills/a/b", "$shop:sell it": ".codex/plugins/cache/m/shop/2/skills/x",
	} {
		loaded := Agent{}.Loads(agent.Report{Prompt: prompt}, home, getenv)
		testkit.Equal(t, "the skills that "+prompt+" names", names(loaded.Named), want)
		testkit.Equal(t, "the summaries", names(loaded.Files),
			".agents/skills/a/b .agents/skills/linked .codex/AGENTS.md .codex/plugins/cache/m/shop/2/skills/x .codex/skills/moved")
	}
}
