package land

import (
	"context"
	"fmt"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/work/check"
	"jig/engine/work/nudge"
	"jig/models"
)

const (
	letterKey = "landing"
	// mostOutput and mostLines are how much of the end of a program's output is passed on.
	mostOutput = 6000
	mostLines  = 80
)

// refusal turns an entry away.
type refusal struct {
	*entry
	// why follows the worker's name in a sentence.
	why string
	// mend tells the agent what to do, with {rebase} for the command that rebases it.
	// It is empty if the fault is not the agent's.
	mend string
	// output is not redacted yet.
	output string
	// ran is set if the worker's code printed that. It may have read files here, so a host is not sent it.
	ran bool
}

func (r *run) conflicts(e *entry, files []string) *refusal {
	where := ""
	if len(files) > 0 {
		where = " in " + list(files)
	}
	return &refusal{
		entry: e, why: "conflicts with " + r.target.Name() + where,
		mend: "Run {rebase}, and resolve the conflicts so that both changes are kept.",
	}
}

func (r *run) failed(e *entry, result check.Result) refusal {
	return refusal{
		entry: e, output: result.Tail, ran: true,
		why:  fmt.Sprintf("fails the check on %s (it %s)", r.target.Name(), result.Why),
		mend: fmt.Sprintf("Run {rebase} to get what it was combined with, then make `%s` pass, and commit.", strings.TrimSpace(r.target.Check)),
	}
}

func (r *run) badSubjects(e *entry, commits []commit) *refusal {
	var problems []string
	for _, c := range commits {
		if problem := nudge.MessageProblem(c.message, r.rules); problem != "" {
			problems = append(problems, fmt.Sprintf("%.7s %s: %s", c.hash, c.subject(), problem))
		}
	}
	if problems == nil {
		return nil
	}
	return &refusal{entry: e, why: "has commit subjects that break the repository's rules", mend: "Reword those commits.", output: strings.Join(problems, "\n")}
}

// notice is a refusal, with the letter for its agent if the fault is the agent's.
type notice struct {
	*entry
	letter string
}

// turnAway logs each refusal, and tells the agents here. It comes after the branch has
// moved to tip, so that what they are to rebase onto is there.
func (r *run) turnAway(ctx context.Context, refused []refusal, tip string) {
	base := r.target.Name()
	if !r.IsAncestor(ctx, r.start, tip) {
		base = git.Short(r.target.Upstream)
	}
	for _, f := range refused {
		o := f.outcome
		o.Why, o.Output = r.redact(r.Repo, f.why), r.redactOutput(r.Repo, f.output)
		n := notice{entry: f.entry}
		if f.mend != "" {
			n.letter = r.letter(ctx, f, base)
		}
		if f.Host == "" {
			r.tell(ctx, n)
		} else {
			r.refusals = append(r.refusals, n)
		}
	}
}

// tellRefused tells the agents on hosts, once each host has the branch that they are to rebase onto.
func (r *run) tellRefused(ctx context.Context) {
	unsent := map[string]error{}
	for _, n := range r.refusals {
		if _, tried := unsent[n.Host]; n.letter != "" && !tried {
			unsent[n.Host] = r.host(n.Host).Send(ctx, r.Repo, sendable(r.target, r.old))
		}
		if unsent[n.Host] != nil {
			n.letter = ""
		}
		r.tell(ctx, n)
	}
}

func (r *run) tell(ctx context.Context, n notice) {
	if n.outcome.Told, _ = r.side(n.ID).Refuse(ctx, n.ID, n.Change.Head, n.outcome.Why, n.letter); n.outcome.Told {
		r.report.Tell(models.StepBegun, "telling %s what to mend", n.Name)
	}
}

func (r *run) letter(ctx context.Context, f refusal, base string) string {
	text := fmt.Sprintf("Your work could not land: it %s. %s %s is a branch in this repository, so there is nothing to fetch. Do not push or merge; say when it is ready.",
		f.outcome.Why, r.redact(r.Repo, strings.ReplaceAll(f.mend, "{rebase}", r.rebaseCommand(ctx, f.entry, base))), base)
	if f.outcome.Output != "" && (f.Host == "" || !f.ran) {
		text += "\n\nThe output ended:\n" + f.outcome.Output
	}
	return text
}

// rebaseCommand moves only an entry's own commits. A plain rebase would replay all that
// base lacks: those that have landed as a squash, and those of an upstream that has diverged.
func (r *run) rebaseCommand(ctx context.Context, e *entry, base string) string {
	if r.IsAncestor(ctx, e.From, base) {
		return "`git rebase " + proc.Quote(base) + "`"
	}
	return fmt.Sprintf("`git rebase --onto %s %.12s`", proc.Quote(base), e.From)
}

func (ld *Lander) redact(repo models.Repo, text string) string {
	clean, err := ld.Workers.Redact(repo.Checkout, text)
	if err != nil {
		return "[left out, since jig could not look for secrets in it]"
	}
	return clean
}

// redactOutput cuts after it redacts, since half a secret would not be recognised.
func (ld *Lander) redactOutput(repo models.Repo, output string) string {
	if output = strings.TrimSpace(output); output == "" {
		return ""
	}
	output = ld.redact(repo, output)
	lines := strings.Split(output[max(0, len(output)-mostOutput):], "\n")
	end := strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
	if len(end) < len(output) {
		end = "…" + end
	}
	return strings.ToValidUTF8(end, "")
}
