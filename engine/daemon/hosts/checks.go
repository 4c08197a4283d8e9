package hosts

import (
	"cmp"
	"context"
	"io"
	"slices"

	"jig/engine/sys/link"
	"jig/engine/work"
	"jig/models"
)

// Checks is the engine's part of that name, for the workers of every machine. A check runs where its worker does.
type Checks struct {
	*work.Checks
	Workers *Workers
	Hosts   *Hosts
}

// Run checks a worker's files as they are now.
func (cs *Checks) Run(ctx context.Context, id string, again bool, out io.Writer) (report models.CheckReport, err error) {
	host, own := models.SplitHost(id)
	if host == "" {
		return cs.Checks.Run(ctx, id, again, out)
	}
	w, err := cs.Workers.Get(id)
	if err != nil {
		return report, err
	}
	// Whether there is a check, and whether it is trusted, is settled here: a person may be asked to mend that.
	if slices.ContainsFunc(cs.Hosts.Sent(host), w.Repo.Is) {
		l, err := cs.Hosts.link(ctx, host)
		if err := cmp.Or(err, cs.Ready(ctx, w.Repo)); err != nil {
			return report, err
		}
		if _, err := cs.Hosts.sendPolicy(ctx, l, w.Repo, ""); err != nil {
			return report, explain(host, err)
		}
	}
	return ask[models.CheckReport](ctx, cs.Hosts, host, "Checks.Run", own, again, link.Output{Writer: harmless(cmp.Or(out, io.Discard))})
}

// Last returns a worker's running check, or else its last.
func (cs *Checks) Last(id string) (models.CheckReport, error) {
	if host, own := models.SplitHost(id); host != "" {
		return askBriefly[models.CheckReport](cs.Hosts, host, "Checks.Last", own)
	}
	return cs.Checks.Last(id)
}

// Send tells a worker's agent of a failed check.
func (cs *Checks) Send(ctx context.Context, id string, failure models.CheckReport) (bool, error) {
	if host, own := models.SplitHost(id); host != "" {
		return ask[bool](ctx, cs.Hosts, host, "Checks.Send", own, failure)
	}
	return cs.Checks.Send(ctx, id, failure)
}

// Stop interrupts the checks of a worker that were started from here, and reports whether it had any.
func (cs *Checks) Stop(id string) bool {
	if host, own := models.SplitHost(id); host != "" {
		stopped, _ := askBriefly[bool](cs.Hosts, host, "Checks.Stop", own) // a link that is down has stopped it
		return stopped
	}
	return cs.Checks.Stop(id)
}
