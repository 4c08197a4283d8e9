package config

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// keyNotes is what an editor and the manual say of each key. A * stands for a
// list's item, or for one name.
var keyNotes = map[string]string{
	"answers.*.*": "By plugin and question; `jig setup` writes them",

	"approvals.open_in_browser": "`always` opens each preview unasked",
	"approvals.wait_seconds":    "How long a request waits before it is denied",

	"classify.*.action":      "Only calls with this action",
	"classify.*.effect":      "The effect that a matching call has",
	"classify.*.environment": "The environment that it acts on",
	"classify.*.param":       "The parameter to look at",
	"classify.*.pattern":     "A regular expression for the parameter; give this or `value`",
	"classify.*.tool":        "The tool's name",
	"classify.*.value":       "The parameter's exact value",

	"commits.max_subject_length": "Unset, there is no limit",
	"commits.scopes":             "The scopes that a subject may have; unset, any",
	"commits.types":              "The types that a subject may have; unset, the conventional ones",

	"daemon.interval_seconds": "The time between ticks",

	"environments.*.kind":    "Needed, except for local, external and production",
	"environments.*.mask":    "Whether personal data is masked in its results",
	"environments.*.targets": "Globs for its hosts, clusters and other names",

	"github.api_url":             "Another endpoint; unset, it follows from the remote's host",
	"github.auto_cleanup_closed": "Remove a worker whose pull request was closed",
	"github.auto_cleanup_merged": "Remove a worker whose pull request was merged. A mistake in this section turns both off",

	"health.cooldown_seconds":          "The time between two nudges of a type; unset, the silence threshold",
	"health.max":                       "The most nudges of each type; unset, 3",
	"health.nudge.*.cooldown_seconds":  "For this type alone",
	"health.nudge.*.max":               "For this type alone",
	"health.silence_threshold_seconds": "Silence after which a worker is stalled",

	"hosts.*.command": "A program and its arguments that run a command there, such as `kubectl exec -i POD --`; give this or `ssh`",
	"hosts.*.copy":    "Whether the files of `worktree.copy` may go there",
	"hosts.*.ssh":     "Its destination, as `ssh` takes it",

	"issues.auto_spawn_labels": "Start a worker for each issue that has all these labels; `[]` is any issue, and unset is off",
	"issues.folder":            "Where file issues are, inside the checkout",
	"issues.linear_key":        "A reference to your Linear API key",
	"issues.linear_url":        "Another endpoint, which receives that key: https, or http on loopback",
	"issues.provider":          "Where issues come from",
	"issues.team":              "The Linear team's key, such as `ENG`",

	"memory.folder":           "Where tickets go, starting with `/` or `~/`; unset, `~/.local/share/jig/tickets`",
	"memory.recall.enabled":   "Whether earlier tickets are recalled",
	"memory.recall.max":       "The most tickets recalled at once",
	"memory.recall.max_notes": "How many of a search's hits may have no card; at most `max`",
	"memory.recall.min_score": "The score from which a ticket is recalled",
	"memory.recall.notes":     "Whether automatic recall uses tickets with no card",
	"memory.ticket_pattern":   "A regular expression for ticket keys",

	"notify.desktop": "Whether to show desktop notifications",
	"notify.events":  "The events to deliver; unset, all",
	"notify.exec":    "A shell line, or a program and its arguments, that gets each event on stdin",
	"notify.webhook": "An address that gets each event in a POST, or a reference to one",

	"profiles.*.plugin":       "The plugin to make active",
	"profiles.*.when.folders": "Globs for the main checkout",
	"profiles.*.when.remotes": "Globs for `origin`, as `host:owner/repo`",

	"protected_paths.guarded": "Paths that agents cannot change",
	"protected_paths.secret":  "Paths that agents cannot read",

	"records.retention_days": "Older records are deleted",

	"rules.*.action":      "A command's program and subcommand, or another tool's `action` parameter",
	"rules.*.approval":    "The screen for an ask",
	"rules.*.command":     "A glob over one simple command",
	"rules.*.decision":    "What is done with a matching call",
	"rules.*.effect":      "Only calls with this effect",
	"rules.*.environment": "Only calls on this environment",
	"rules.*.tool":        "The tool's name; `*` is a wildcard",

	"sandbox.background.keep_finished":       "How many ended background commands stay listed",
	"sandbox.background.max_runtime_minutes": "How long a background command may run",
	"sandbox.background.max_tasks":           "How many may run at once",
	"sandbox.env.keep":                       "Variables that commands get, though they look secret",
	"sandbox.env.remove":                     "More variables to take away",
	"sandbox.hide":                           "More paths that commands cannot read",
	"sandbox.lock":                           "More paths that commands cannot change",
	"sandbox.network.allow":                  "Hosts that need no asking",
	"sandbox.network.deny":                   "Hosts that are refused",
	"sandbox.network.localhost":              "Ports of this machine that commands can reach",
	"sandbox.network.mode":                   "How much of the network commands reach",
	"sandbox.share":                          "Project files to show, and read-only folders to open",

	"secrets.backends":             "The stores that references may name; unset, `pass`",
	"secrets.commands.*":           "The program and arguments behind `cmd:NAME`; yours override a plugin's",
	"secrets.disabled_backends":    "Switched off, whoever enabled them",
	"secrets.pass.gnupg_home":      "Replaces `GNUPGHOME`, and is hidden from agents",
	"secrets.pass.store_dir":       "Replaces `PASSWORD_STORE_DIR`, and is hidden from agents",
	"secrets.pass.unlock_at_start": "Decrypt one entry when the app opens, so that gpg asks early. With `GPG_TTY` set, the app waits for it",

	"shell.unknown": "The decision for a program that is in no command table",

	"spawn.agent":                  "The agent for new workers; unset, the first that is installed",
	"spawn.agents.*.args":          "More flags for that agent",
	"spawn.agents.*.model":         "The model that it starts with",
	"spawn.agents.*.plan":          "Whether it starts in plan mode",
	"spawn.max_concurrent_workers": "The limit for automatic spawning, in each repository",
	"spawn.mux":                    "`tmux`, `pty` or `herdr`; unset, tmux if it is installed",

	"checkpoints.max_mb":   "The largest file or ignored folder that a checkpoint holds",
	"checkpoints.total_mb": "The room for the checkpoints of all repositories",

	"rescue.total_mb":     "The room for what removals have saved; past it, jig suggests `jig prune`",
	"quarantine.total_mb": "The room for the sandbox's quarantine; past it, files older than 30 days are deleted",

	"spill.retention_days": "Older texts are deleted",

	"start_checks.*.hint": "What to do if it does not answer",
	"start_checks.*.name": "What to call it",
	"start_checks.*.tcp":  "`HOST:PORT`",

	"tools.deferred": "The names of those tools",

	"land.check":                 "A shell line that tests the project. It runs in the sandbox, on a copy of a worker's files",
	"land.check_on_idle":         "Check each change when its turn ends, and tell the agent of a failure",
	"land.check_timeout_minutes": "A check that takes longer is stopped, and has failed",
	"land.strategy":              "How a worker's commits are put on its base",

	"workers.max_running":         "Automatic and queued spawns wait while this many workers are at work; 0 sets no limit",
	"workers.sleep_after_minutes": "An agent that is idle this long is put to sleep; with 0, only when memory is short",

	"ui.theme": "`system` asks the terminal",

	"worktree.base":      "What a new worker starts from; unset, the remote's default branch",
	"worktree.copy":      "Ignored files to bring along, relative to the checkout and inside it. In a committed file, a secret one needs trust",
	"worktree.dir":       "Where worktrees go, starting with `/` or `~/`; unset, `~/.local/share/jig/worktrees`",
	"worktree.env.*":     "A variable for the worker and its set-up, such as `$JIG_PORT` or `${JIG_PORT+1}`",
	"worktree.on_create": "A shell line to run in each new worktree",
}

// annotate gives each value below path its note, and as a comment whether a repository can set it.
func (p prober) annotate(path []string, s *jsonschema.Schema) {
	switch {
	case s.Ref != "" || len(path) > 0 && (path[0] == "keys" || path[0] == "$schema"):
	case s.Properties != nil:
		for key, value := range s.Properties {
			p.annotate(append(slices.Clone(path), key), value)
		}
	case s.Type == "object":
		p.annotate(append(slices.Clone(path), aName), s.AdditionalProperties)
	case s.Items != nil && s.Items.Type == "object":
		p.annotate(append(slices.Clone(path), anItem), s.Items)
	default:
		key := strings.NewReplacer(anItem, "*", aName, "*").Replace(strings.Join(path, "."))
		if strings.HasPrefix(key, "health.nudge.") {
			key = "health.nudge.*." + path[3]
		}
		if s.Comment = inARepository(path, key); len(path) == 1 {
			return
		}
		if s.Description = keyNotes[key]; s.Description == "" {
			p.t.Errorf("add %s to keyNotes", key)
		}
	}
}

func inARepository(path []string, key string) string {
	cfg := defaults()
	d := decoder{cfg: &cfg, file: RepoFile, layer: &cfg.Policy.Repo, repo: true}
	d.sections(new(parse(UserJSON, []byte(nest(path, "null")))), map[string]Origin{})
	switch {
	case slices.ContainsFunc(cfg.Problems, func(p Problem) bool { return strings.Contains(p.Message, "move it to your own") }):
		return "no"
	case slices.Contains(policySections, path[0]):
		return "only to tighten"
	case key == OnCreateKey || key == CheckKey || key == AutoSpawnKey || key == EnvKey+"*" || key == AgentArgsKey("*"):
		return "after `jig trust`"
	}
	return "yes"
}
