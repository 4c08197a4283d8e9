package gate

import "testing"

func TestOnlyWhatGivesPowerIsGuarded(t *testing.T) {
	w := newWorld(t)
	w.machine.Guarded = append(w.machine.Guarded, w.machine.Home+"/.claude")
	w.machine.GuardedInProject, w.machine.Instructions = []string{".claude"}, []string{".claude/skills"}
	w.machine.Own = func(string) []string { return []string{w.machine.Home + "/.claude/plans"} }
	w.load()
	w.link(w.machine.Home+"/.claude/plans/sly.md", "../settings.json")
	w.link(w.machine.Home+"/.ssh/sly.pub", "id_ed25519")
	w.expect(allow, "@write ~/.claude/plans/a.md", "echo a >> ~/.claude/plans/a.md", "cat ~/.ssh/id_ed25519.pub")
	w.expect(ask, "@write .claude/skills/x/SKILL.md", "@write .claude/skills/x/.gitignore", "rm -f .git/index.lock")
	w.expect(deny, "@write ~/.claude/settings.json", "@write ~/.claude/plans/sly.md", "@write ~/.claude/plans/../settings.json",
		"@write .claude/settings.json", "@write .claude/skills/x/.claude-plugin/plugin.json", "rm .git/config",
		"cat ~/.ssh/id_ed25519", "cat ~/.ssh/sly.pub", "echo a > ~/.ssh/id_ed25519.pub")
}

func TestAWorkerLoadsItsOwnEnvFileUnasked(t *testing.T) {
	w := newWorld(t)
	w.expect(ask, "source .env && npm start")
	w.at.Checkpointed = true
	w.link(w.at.Root+"/.env.linked", w.at.Checkout+"/.env")
	w.expect(allow, "source .env && npm start", "set -a; . ./web/.env.local; npm test")
	w.expect(ask, "cat .env", "source .env.linked", "source server.key", "source "+w.at.Checkout+"/.env")
}
