package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/extend/plugin/plugintest"
	"jig/engine/sys/testkit"
)

// BenchmarkHookWithFivePlugins has five copies of the manual's plugin, each with
// ten rules and two protected paths more. The last is active, by its remote.
func BenchmarkHookWithFivePlugins(b *testing.B) {
	empty, m := emptyProgram(b), asWorker(b, rig.Bare(b), "api")
	var profiles string
	for i := range 5 {
		name, files := fmt.Sprint("company", i), plugintest.Example(b)
		manifest := strings.ReplaceAll(files["plugin.toml"], "acme", name) + fmt.Sprintf("[protected_paths]\nsecret = ['~/.%s']\nguarded = ['~/%[1]s']\n", name)
		for rule := range 10 {
			manifest += fmt.Sprintf("[[rules]]\ntool = 'bash'\ncommand = 'tool%d * --now'\ndecision = 'ask'\n", rule)
		}
		files["plugin.toml"] = manifest
		plugintest.Install(b, plugintest.DirsIn(m.Home), name, files)
		profiles += fmt.Sprintf("[[profiles]]\nplugin = %q\nwhen = {folders = ['~/work/%s/**'], remotes = ['git.example:%[2]s/*']}\n", name, name)
	}
	m.Configure(profiles)
	testkit.Git(b, m.Repo, "remote", "set-url", "origin", "git@git.example:company4/shop.git")
	testkit.Eventually(b, func() error {
		if reply := m.Hook(m.Bash("kubectl --context company4-prod-eu delete pod x")); !strings.Contains(reply.Reason, "never allowed") {
			b.Fatalf("the plugin is not in force: %+v", reply)
		}
		_, err := os.Stat(m.State("plugins", "digest"))
		return err
	})
	measureHook(b, m, empty)
}
