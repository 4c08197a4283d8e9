package worktree

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/models"
)

// fillSubmodules checks out each submodule, with those inside it. Work can
// often go on without one, so a failure only warns.
func fillSubmodules(ctx context.Context, h *git.Handle, report models.Reporter) {
	if !fspath.Exists(filepath.Join(h.Root, ".gitmodules")) {
		return
	}
	out, _ := h.Text(ctx, "config", "-z", "--blob=HEAD:.gitmodules", "--get-regexp", `^submodule\..*\.(path|update)$`)
	var committed git.Settings
	for _, record := range git.Records(out) {
		key, value, _ := strings.Cut(record, "\n")
		committed = append(committed, git.Setting{Key: key, Value: value})
	}
	for _, setting := range committed {
		section, isPath := strings.CutSuffix(setting.Key, ".path")
		unwanted := cmp.Or(h.Settings.Get(section+".update"), committed.Get(section+".update")) == "none" || h.Settings.Get(section+".active") == "false"
		if !isPath || unwanted || strings.Contains(section, "..") || ctx.Err() != nil {
			continue
		}
		report.Tell(models.StepBegun, "filling the submodule %s", setting.Value)
		// A committed address could name any repository on this machine, so only one that the user has cloned may.
		// Being registered is not enough: an earlier spawn's --init does that too.
		registered := h.Settings.Get(section + ".url")
		cloned := fspath.Exists(filepath.Join(h.Repo.Checkout, setting.Value, ".git")) &&
			fspath.Exists(filepath.Join(h.Repo.GitDir, "modules", strings.TrimPrefix(section, "submodule.")))
		local := cloned && (filepath.IsAbs(registered) || strings.HasPrefix(registered, "file:")) || h.Settings.Get("protocol.file.allow") == "always"
		// --checkout overrules an update command in the config.
		args := []string{"submodule", "--quiet", "update", "--init", "--recursive", "--checkout", "--", setting.Value}
		if _, err := h.Run(ctx, git.Cmd{Args: args, Checkout: true, RemoteOnly: !local}); err != nil && ctx.Err() == nil {
			report.Tell(models.StepWarning, "the submodule %s could not be filled (%s); run `git submodule update --init --recursive` in the worktree",
				setting.Value, git.Complaint(err))
		}
	}
}
