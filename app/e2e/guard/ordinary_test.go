package guard

import (
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestAScriptSeesStartupFilesAndKeysWithoutTheirSecrets(t *testing.T) {
	t.Parallel()
	m := workshop(t, map[string]string{"zsh": "install zsh"})
	m.Setenv("SHELL", "/usr/bin/zsh")
	testkit.Write(t, m.Home+"/.zshenv", "for f in ${ZDOTDIR:-~}/.zsh/*.zsh(N); do source $f; done\n")
	testkit.Write(t, m.Home+"/.zsh/work.zsh", "export EDITOR=ed DB_PASSWORD='blue horse 22'\n")
	testkit.Write(t, m.Home+"/.config/fish/conf.d/work.fish", "set -gx SMTP_PASSWORD Sunshine2024\n")
	testkit.Write(t, m.Home+"/.ssh/id_ed25519.pub", "public-half\n")
	testkit.Commit(t, m.Repo, "look.zsh", "echo $EDITOR ${#DB_PASSWORD}; cat ~/.config/fish/conf.d/*; echo blue horse 22, Sunshine2024\n", "Look")
	run := shellOf(m)
	testkit.Equal(t, "what a script sees", run("zsh look.zsh").Text(), "ed 0\nset -gx JIG_HIDDEN 1\n[redacted:secret], [redacted:secret]")
	testkit.Equal(t, "the public keys", run("cat ~/.ssh/*.pub").Text(), "public-half")
	run("echo PORT=81 > .env")
	testkit.Equal(t, "a setting in .env", run("source ./.env && echo $PORT").Text(), "81")
}

func TestAnAgentsHarmlessToolsDoNotAsk(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	worker := m.As(m.Sleeper("api"))
	for _, tool := range []string{"LSP", "SendMessage", "TodoWrite", "ToolSearch"} {
		testkit.Equal(t, tool, worker.Hook(worker.Payload("PreToolUse", tool, struct{}{})).Decision, "allow")
	}
}

func TestTheDoctorSaysWhenAnAgentIsNewerThanTheTestedOne(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	testkit.Program(t, m.Bin("claude"), "#!/bin/sh\necho '99.0.1 (Claude Code)'\n")
	testkit.Contains(t, m.Run("", "doctor", "--json").Text(), "Claude Code 99.0.1 is newer than")
}
