package hosts

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"jig/config"
	"jig/engine/sys/chars"
	"jig/engine/sys/git"
	"jig/engine/sys/ipc"
	"jig/engine/sys/link"
	"jig/engine/sys/store"
	"jig/engine/work/mirror"
	"jig/engine/work/worker"
	"jig/models"
)

// mostWarnings bounds those of one spawn, since the form keeps them all.
const mostWarnings = 50

// Spawn makes a worker and starts it, here or on the host that s names.
func (ws *Workers) Spawn(ctx context.Context, s models.Spawn) (w models.Worker, err error) {
	if s.Host == "" {
		return ws.Workers.Spawn(ctx, s)
	}
	defer ws.Hold()()
	hs, name, dir, report := ws.Hosts, s.Host, s.Dir, s.Report
	if name == models.AnyHost {
		report.Tell(models.StepBegun, "asking each host for its free memory")
		if name, err = hs.roomiest(ctx); err != nil {
			return w, err
		}
	}
	key, err := ws.sendAll(ctx, name, &s)
	if err != nil {
		return w, err
	}
	there, warnings := s, 0
	there.Host, there.Remember = "", false
	theirs, err := ask[models.Worker](ctx, hs, name, "Workers.Spawn", key, there, func(kind models.ReportKind, text string) {
		if kind == models.StepWarning {
			if warnings++; warnings > mostWarnings {
				return
			}
		}
		report.Tell(kind, "%s", cmp.Or(spelled(chars.Clip(text, 500)), "..."))
	})
	if err != nil {
		return w, err
	}
	if s.Remember {
		ws.Remember(s, theirs.Agent)
	}
	hs.refresh(ctx, name)
	if w, _ = hs.renamer(name).worker(theirs); s.Issue != nil { // so that the daemon here starts no second worker on it
		at, _ := ws.Repos.Locate(dir)
		err = ws.Dirs.MarkSpawned(models.Origin{Repo: at.Repo, Issue: s.Issue.Key, IssueURL: s.Issue.URL})
	}
	return w, err
}

// sendAll settles a spawn, and gives a host what it needs for it. It returns the mirror's key.
func (ws *Workers) sendAll(ctx context.Context, name string, s *models.Spawn) (key string, err error) {
	entry, err := ws.Hosts.entry(name)
	if err != nil {
		return "", err
	}
	repo, cfg, err := ws.Prepare(ctx, s)
	if err != nil {
		return "", err
	}
	if _, err := ws.Settings.Carry(repo.Checkout); err != nil {
		return "", err
	}
	s.Report.Tell(models.StepBegun, "connecting to %s", name)
	if _, err := ws.Hosts.link(ctx, name); err != nil {
		return "", err
	}
	if *s, err = ws.sendBase(ctx, name, repo, cfg, *s); err != nil {
		return "", err
	}
	// It may have changed while the base was on its way, and the daemon would not send that change again.
	policy, err := ws.Settings.Carry(repo.Checkout)
	if err != nil {
		return "", err
	}
	key = mirror.Key(ws.Dirs, repo)
	if err := ws.Hosts.Call(ctx, name, "Host.Accept", nil, key, policy); err != nil {
		return "", err
	}
	if err := ws.Hosts.giveForSpawn(ctx, name, repo, *s); err != nil {
		return "", err
	}
	return key, ws.sendFiles(ctx, name, entry, repo, cfg, s.Report)
}

// sendBase settles a spawn's base here, and gives the host the commits.
func (ws *Workers) sendBase(ctx context.Context, name string, repo models.Repo, cfg config.Config, s models.Spawn) (_ models.Spawn, err error) {
	// The host has the base of a worker that is waited for, and the branch of any, which may be nowhere else.
	// The base that is sent then only makes sure that there is a mirror.
	theirs := s.Base
	settledThere := s.Base == "" && s.After != "" || s.Base != "" && slices.ContainsFunc(ws.Hosts.recall(name).Rows, func(w models.Worker) bool {
		return w.Repo.Is(repo) && w.Branch == s.Base
	})
	if settledThere {
		s.Base = ""
	}
	s, err = ws.Manager.PlanAway(ctx, repo, cfg, s)
	if untrusted, is := errors.AsType[*git.UntrustedError](err); is {
		err = &models.UntrustedError{Repo: repo, Programs: untrusted.Programs}
	}
	if err != nil {
		return s, err
	}
	s.Report.Tell(models.StepBegun, "sending %s to %s", s.Base, name)
	if err := ws.Hosts.noteSent(ctx, name, repo); err != nil {
		return s, err
	}
	err = ws.Hosts.deliver(ctx, name, repo, s.Base, s.Branch, true)
	if settledThere {
		s.Base = theirs
	}
	return s, err
}

// SendBranch brings a branch of a repository that has gone to a host up to date there.
func (hs *Hosts) SendBranch(ctx context.Context, name string, repo models.Repo, branch string) error {
	return hs.deliver(ctx, name, repo, branch, "", false)
}

func (hs *Hosts) deliver(ctx context.Context, name string, repo models.Repo, base, branch string, checkOut bool) error {
	h, err := hs.Repos.Open(ctx, repo)
	if err != nil {
		return err
	}
	d, err := mirror.Describe(ctx, hs.Dirs, h, base, branch)
	if err != nil {
		return err
	}
	if !checkOut {
		d.Checkout = ""
	} else if err := hs.noteBases(ctx, name, d); err != nil {
		return err
	}
	has, err := ask[mirror.History](ctx, hs, name, "Mirrors.History", d.Key)
	if err != nil {
		return err
	}
	return hs.Upload(ctx, name, "Mirrors.Receive", d, func(out io.Writer) error { return d.Pack(ctx, h, has, out) })
}

// Upload calls a method that takes one value and a stream, which write supplies.
func (hs *Hosts) Upload(ctx context.Context, name, method string, value any, write func(io.Writer) error) error {
	from, to := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := write(to)
		written <- err
		_ = to.CloseWithError(err)
	}()
	defer from.Close()
	err := hs.Call(ctx, name, method, nil, value, link.Input{Reader: from})
	select {
	case own := <-written: // which, if it failed, is why the call did
		return cmp.Or(own, err)
	default:
		return err
	}
}

// sendFiles sends what worktree.copy names, if the host's entry allows that, and otherwise takes back what was sent.
func (ws *Workers) sendFiles(ctx context.Context, name string, entry config.Host, repo models.Repo, cfg config.Config, report models.Reporter) error {
	if !entry.Copy {
		if worker.Copies(repo, cfg) {
			report.Tell(models.StepWarning, "the files of worktree.copy stay here; to send them, set copy = true under [hosts.%s]", name)
		}
		return ws.Hosts.Call(ctx, name, "Mirrors.WithdrawFiles", nil, []string{mirror.Key(ws.Dirs, repo)})
	}
	dir, err := os.MkdirTemp(ws.Hosts.Folder(name), "copy")
	if err != nil {
		return err
	}
	defer func() { _ = store.RemoveAll(dir) }()
	if err := ws.Manager.CopyIgnored(ctx, repo, cfg, dir, report); err != nil {
		return err
	}
	return ws.Hosts.Upload(ctx, name, "Mirrors.ReceiveFiles", mirror.Key(ws.Dirs, repo), func(out io.Writer) error { return mirror.Archive(dir, out) })
}

// roomiest names the host with the most free memory, of those that answer.
func (hs *Hosts) roomiest(ctx context.Context) (best string, err error) {
	entries := hs.configured()
	if len(entries) == 0 {
		return "", errors.New("there is no host; add one with `jig hosts add NAME DESTINATION`")
	}
	names, free := make([]string, len(entries)), make([]int64, len(entries))
	problems := each(ctx, entries, listPatience, func(ctx context.Context, i int, name string) error {
		names[i] = name
		return hs.Call(ctx, name, "Host.FreeMemory", &free[i])
	})
	var most int64
	for i, name := range names {
		if problems[i] == nil && (best == "" || free[i] > most) {
			best, most = name, free[i]
		}
	}
	if best == "" {
		return "", errors.Join(problems...)
	}
	return best, nil
}

// refresh updates what is known of a host after a change, where no daemon does.
func (hs *Hosts) refresh(ctx context.Context, name string) {
	if ipc.Host(hs.Dirs) == 0 {
		_, _ = hs.look(ctx, name) // the next list tries again
	}
}
