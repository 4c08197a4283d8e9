package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/guard/admission"
	"jig/engine/guard/gate"
	"jig/engine/guard/mask"
	"jig/engine/guard/sandbox"
	"jig/engine/guard/sandbox/lend"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

// spec also locks the worktrees of other workers.
func (r Runner) spec(admitted *admission.Admitted, site admission.Site) sandbox.Spec {
	spec := sandbox.Spec{
		Home: r.Dirs.Home, Temp: os.TempDir(), Root: site.Root, Checkout: site.Repo.Checkout, GitDir: site.Repo.GitDir,
		Secret: site.Secret, Guarded: append(site.Guarded, r.Dirs.Worktrees()), GuardedNames: site.GuardedNames, Sockets: r.Sockets,
		Repositories: r.Dirs.Checkouts(), Writable: slices.Concat(site.Opened, admitted.Verdict.Opens), Shown: admitted.Verdict.Shows,
		Approved: slices.Clone(admitted.Verdict.Writes), ReadOnly: admitted.Verdict.Inert,
		Config: site.Config.Sandbox, Self: r.Self, Scratch: r.Dirs.Sandbox(), Ask: (&needs{decide: admitted.Permits}).ask,
		Tell: func(text string) {
			// The agent's note is all that is left if this fails.
			_ = site.Worker.Append(models.Event{Type: models.EventSwept, Text: "sandbox: " + text})
		},
	}
	if info, err := os.Lstat(site.Ticket); err == nil && info.IsDir() { // a link could lead anywhere
		spec.Writable = append(spec.Writable, site.Ticket)
		spec.Guarded = append(spec.Guarded, ownTicketFiles(site.Ticket, spec.Approved)...)
	}
	for _, loan := range admitted.Verdict.Loans {
		for _, name := range sandbox.Registries(loan.Argv) {
			spec.Wanted = append(spec.Wanted, name)
			if admitted.Has(models.Need{Kind: models.NeedLogin, Target: name}) {
				spec.Lent = append(spec.Lent, name)
			}
		}
	}
	switches := func(loan models.Loan) bool { return lend.Switches(loan.Action) }
	spec.Switches = slices.ContainsFunc(admitted.Verdict.Loans, switches) && spec.GuardsInWorktree()
	return spec
}

// ownTicketFiles leaves out one that a person has let this command delete. It also
// leaves out one that is absent, since jig may make that while the command runs.
func ownTicketFiles(ticket string, approved []string) (files []string) {
	for name := range strings.FieldsSeq(gate.OwnTicketFiles) {
		file := filepath.Join(fspath.Real(ticket), name)
		if fspath.Exists(file) && !slices.ContainsFunc(approved, func(path string) bool { return fspath.Within(file, path) }) {
			files = append(files, file)
		}
	}
	return files
}

func (r Runner) confined(ctx context.Context, admitted *admission.Admitted, site admission.Site, line agent.Line, out *output) (int, []string, error) {
	spec := r.spec(admitted, site)
	acceptSettings(spec, admitted)
	// Only a folder that exists can be hidden from a command that keeps running.
	_ = store.MakeDir(filepath.Dir(mask.FingerprintFile(r.Dirs)))
	broker, err := lend.Open(ctx, lend.Options{Loans: loans(admitted), Line: line.Command, Spec: spec, Env: r.Environ, Judge: admitted.Judge})
	if err != nil {
		out.finish()
		return 0, nil, fmt.Errorf("its credentials could not be lent, so the command was not run: %w", err)
	}
	prefix := broker.Prefix()
	if filepath.Base(r.shell(line)) == "zsh" { // which reads ~/.zshenv, and what that sources
		prefix += spec.Unset(r.Environ)
	}
	relayEnv, stopRelay := r.serveRelay(ctx, admitted)
	outcome, err := sandbox.Run(ctx, spec, sandbox.Command{
		Argv: r.argv(line, prefix), Dir: r.Cwd, Env: slices.Concat(r.Environ, relayEnv), Stdin: out.In, Stdout: out.Out, Stderr: out.Err,
	})
	stopRelay()
	outcome.Notes = append(outcome.Notes, broker.Close()...)
	tail := out.finish()
	if err != nil {
		return 0, outcome.Notes, fmt.Errorf("the sandbox did not start, so the command was not run: %w", err)
	}
	note, needs := spec.Explain(tail)
	var opened []string
	for _, need := range needs {
		switch {
		case !spec.Ask(ctx, need):
		case need.Kind == models.NeedLogin:
			opened = append(opened, "installs use their "+need.Target+" login")
		default:
			opened = append(opened, "commands change "+need.Target)
		}
	}
	if len(opened) > 0 {
		note = "The user now lets " + strings.Join(opened, " and ") + ". Run the command again."
	}
	return outcome.Code, append(outcome.Notes, note), nil
}

func loans(admitted *admission.Admitted) (loans []models.Loan) {
	for _, loan := range admitted.Verdict.Loans {
		loan.Seen = admitted.Seen
		if loan.External || strings.HasPrefix(loan.Action, "git ") || lend.Switches(loan.Action) {
			loans = append(loans, loan)
		}
	}
	return loans
}

// acceptSettings keeps the sweep from undoing a `git config KEY VALUE` that a person has just allowed.
func acceptSettings(spec sandbox.Spec, admitted *admission.Admitted) {
	for _, loan := range admitted.Verdict.Loans {
		if n := len(loan.Argv); admitted.Seen && loan.Literal && n > 3 && strings.HasPrefix(loan.Action, "git config") {
			_ = spec.AcceptSetting(loan.Argv[n-2], loan.Argv[n-1]) // else it is undone, and both are told
		}
	}
}

// RestoreSwept puts back what a worker's sandbox last took, and names it.
func RestoreSwept(ctx context.Context, dirs store.Dirs, w models.Worker) ([]string, error) {
	spec := sandbox.Spec{Home: dirs.Home, Temp: os.TempDir(), Root: w.Worktree, Checkout: w.Repo.Checkout, GitDir: w.Repo.GitDir, Scratch: dirs.Sandbox()}
	restored, err := spec.Restore(ctx)
	if len(restored) > 0 {
		err = errors.Join(err, worker.FolderOf(dirs, w.ID).Append(models.Event{Type: models.EventSwept}))
	}
	return restored, err
}
