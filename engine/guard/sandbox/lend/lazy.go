package lend

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/proc"
	"jig/models"
)

// In a partial clone, almost any git command may start a `git fetch` of the
// objects that it lacks. It finds that git in its own folder of programs, not on
// PATH. So the line gets a copy of that folder, in which git is the stand-in.

const execFolder = "exec"

// fetchesLazily reports whether the line runs git in a partial clone.
func (d Options) fetchesLazily() bool {
	if d.Spec.GitDir == "" || !slices.ContainsFunc(d.Loans, func(loan models.Loan) bool { return strings.HasPrefix(loan.Action, "git ") }) {
		return false
	}
	text, _ := os.ReadFile(filepath.Join(d.Spec.GitDir, "config"))
	return strings.Contains(strings.ToLower(string(text)), "promisor") || strings.Contains(strings.ToLower(string(text)), "partialclone")
}

// copyExecFolder returns the statement that has the line's git use the copy.
func (b *Broker) copyExecFolder(ctx context.Context) (string, error) {
	from, err := b.readGit(ctx, "/", "--exec-path")
	if err != nil {
		return "", err
	}
	from = strings.TrimSpace(from)
	folder, err := b.standIns(execFolder, []string{"git"})
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if entry.Name() != "git" && err == nil {
			err = os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(folder, entry.Name()))
		}
	}
	if err != nil {
		return "", err
	}
	return "export GIT_EXEC_PATH=" + proc.Quote(folder) + "; ", nil
}

// lazyLoan returns the loan for such a fetch, if the agent could have run it unasked.
func (b *Broker) lazyLoan(c call) (models.Loan, bool) {
	args, err := parseGit(c)
	if b.execPath == "" || err != nil || c.argv[0] != "git" || args.verb != "fetch" || !slices.Contains(args.rest, "--stdin") {
		return models.Loan{}, false
	}
	loan := models.Loan{Argv: c.argv, Action: "git fetch", Dir: c.dir, Effect: models.Read, External: true, Literal: true}
	return loan, b.options.Judge(slices.Concat([]string{"git", "fetch"}, args.rest), args.dir).Decision == models.Allow
}
