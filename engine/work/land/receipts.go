package land

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/engine/sys/store"
	"jig/models"
)

const (
	receiptVersion = 1
	// owedEnding is that of a mark beside a receipt, which stays until the host has logged the landing.
	owedEnding = ".owed"
	// receiptLife is as long as a removed worker can be restored.
	receiptLife = 30 * 24 * time.Hour
)

// receipt is the last landing of a host's worker. It is written in place of the worker's log, so a
// journal ends without the link, and the work cannot land twice. It is a released format.
type receipt struct {
	V      int         `json:"v"`
	Repo   models.Repo `json:"repo"`
	Branch string      `json:"branch"`
	Arrival
}

func (ld *Lander) receipts(host string) string {
	return filepath.Join(ld.Workers.Dirs.Hosts(), host, "landed")
}

func (ld *Lander) receiptOf(id string) string {
	host, own := models.SplitHost(id)
	return filepath.Join(ld.receipts(host), filepath.Base(own)+".json")
}

func readReceipt(file string) (r receipt, err error) {
	err = store.ReadJSON(file, receiptVersion, &r)
	return r, err
}

func (ld *Lander) keepReceipt(j journal, a Arrival) error {
	file := ld.receiptOf(a.ID)
	if err := store.WriteJSON(file, receipt{receiptVersion, j.Repo, j.Branch, a}); err != nil {
		return err
	}
	return store.WriteFile(file+owedEnding, nil)
}

// TellHost gives a host the landings of its workers that it has yet to log. While there is none, it reads one folder.
func (ld *Lander) TellHost(ctx context.Context, name string) error {
	return ld.tellHost(ctx, name, ld.Reach(name))
}

func (ld *Lander) tellHost(ctx context.Context, name string, host Host) (err error) {
	entries, _ := os.ReadDir(ld.receipts(name))
	sent, told := map[[2]string]error{}, false
	send := func(r receipt) error {
		key := [2]string{r.Repo.GitDir, r.Branch}
		if _, tried := sent[key]; !tried {
			sent[key] = host.Send(ctx, r.Repo, r.Branch)
		}
		return sent[key]
	}
	// All are read before any branch is sent, so that it has their commits.
	owed := map[string]receipt{}
	for _, entry := range entries {
		if file, marked := strings.CutSuffix(filepath.Join(ld.receipts(name), entry.Name()), owedEnding); marked {
			if r, unread := readReceipt(file); unread == nil {
				owed[file] = r
			} else {
				err = unread
			}
		}
	}
	for file, r := range owed {
		if failed := ld.deliver(ctx, host, file, r, send); failed != nil {
			err = failed
		} else {
			told = true
		}
	}
	if told {
		ld.expireReceipts(ctx, name, host)
	}
	return err
}

// deliver sends the branch first, so that a host which cleans the worker up finds the work on it.
func (ld *Lander) deliver(ctx context.Context, host Host, file string, r receipt, send func(receipt) error) error {
	h, err := ld.Open(ctx, r.Repo)
	if err != nil {
		return err
	}
	if r.Repo = h.Repo; h.StillHas(ctx, r.Branch, r.Landed) { // a person may have taken it back
		if err = send(r); err == nil {
			err = host.Arrive(ctx, r.Arrival, r.Branch)
		}
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	// The worker may have landed again meanwhile. That writes its receipt before its mark.
	_ = os.Remove(file + owedEnding)
	if now, err := readReceipt(file); err == nil && now.Landed != r.Landed {
		return store.WriteFile(file+owedEnding, nil)
	}
	return nil
}

// expireReceipts deletes the old ones of workers that are gone.
func (ld *Lander) expireReceipts(ctx context.Context, name string, host Host) {
	files, _ := filepath.Glob(filepath.Join(ld.receipts(name), "*.json"))
	workers := sync.OnceValue(func() []models.Worker { return host.Workers(ctx) })
	for _, file := range files {
		info, err := os.Stat(file)
		if err == nil && time.Since(info.ModTime()) > receiptLife && !slices.ContainsFunc(workers(), func(w models.Worker) bool { return ld.receiptOf(w.ID) == file }) {
			_, _ = os.Remove(file+owedEnding), os.Remove(file)
		}
	}
}

// tellHosts tells all that the job has reached, side by side.
func (ld *Lander) tellHosts(ctx context.Context, report models.Reporter) {
	var calls sync.WaitGroup
	var reporting sync.Mutex
	for name, host := range ld.hosts {
		calls.Go(func() {
			if err := ld.tellHost(ctx, name, host); err != nil {
				reporting.Lock()
				defer reporting.Unlock()
				report.Tell(models.StepWarning, "%s does not know yet that its work has landed (%s). The daemon, or the next `jig land` of a worker there, tells it.", name, err)
			}
		})
	}
	calls.Wait()
}
