package hosts

import (
	"context"
	"errors"
	"slices"

	"jig/config"
	"jig/engine/sys/link"
	"jig/engine/work/mirror"
	"jig/models"
)

// sendPolicy gives a host the person's policy for a repository, if it is not the one that was last sent.
// While that is broken here, it is so there too. It returns what was sent.
func (hs *Hosts) sendPolicy(ctx context.Context, l *link.Link, repo models.Repo, last string) (sent string, err error) {
	key := mirror.Key(hs.Dirs, repo)
	policy, broken := hs.Settings.Carry(repo.Checkout)
	switch {
	case broken != nil && broken.Error() != last:
		return broken.Error(), l.Call(ctx, "Host.Withhold", nil, key, "the policy on the machine that started this worker is broken; run `jig status` there")
	case broken == nil && string(policy) != last:
		return string(policy), l.Call(ctx, "Host.Accept", nil, key, policy)
	}
	return last, nil
}

// sendPolicies is sendPolicy for several. A host that refuses one withholds it, and a link that breaks fails the next call.
func (hs *Hosts) sendPolicies(ctx context.Context, l *link.Link, repos []models.Repo) {
	for _, repo := range repos {
		_, _ = hs.sendPolicy(ctx, l, repo, "")
	}
}

// withdrawFiles has a host that may not have the files of worktree.copy delete those that it was sent.
// A change to its entry makes a new link, so once for each link is enough.
func (hs *Hosts) withdrawFiles(ctx context.Context, l *link.Link, name string, entry config.Host) error {
	var keys []string
	for _, repo := range hs.Sent(name) {
		keys = append(keys, mirror.Key(hs.Dirs, repo))
	}
	if entry.Copy || keys == nil {
		return nil
	}
	return l.Call(ctx, "Mirrors.WithdrawFiles", nil, keys)
}

// inUse lists the repositories that have gone to a host, and that one of its workers is in.
func (hs *Hosts) inUse(name string, rows []models.Worker) []models.Repo {
	return slices.DeleteFunc(hs.Sent(name), func(repo models.Repo) bool {
		return !slices.ContainsFunc(rows, func(w models.Worker) bool { return w.Repo.Is(repo) })
	})
}

// keepPolicy sends each change of the policy to the host, for as long as the link lasts.
func (f *follower) keepPolicy(s *session) {
	hs, sent := f.pool.Hosts, map[string]string{}
	if err := hs.withdrawFiles(s.live, s.Link, f.name, f.entry); errors.As(err, new(*link.Refusal)) {
		f.pool.Log.Warn("a host could not delete the files of worktree.copy", "host", f.name, "error", err)
	}
	for ; s.live.Err() == nil; sleep(s.live, rereadEvery, nil) {
		f.pool.mu.Lock()
		rows := f.Rows
		f.pool.mu.Unlock()
		for _, repo := range hs.inUse(f.name, rows) {
			now, err := hs.sendPolicy(s.live, s.Link, repo, sent[repo.GitDir])
			if _, refused := errors.AsType[*link.Refusal](err); refused {
				f.pool.Log.Warn("a host refused the policy", "host", f.name, "repo", repo.Name, "error", err)
				delete(sent, repo.GitDir) // it has withheld the old one, so even that must be sent again
			}
			if err == nil {
				sent[repo.GitDir] = now
			}
		}
	}
}
