package hosts

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/link"
	"jig/engine/sys/store"
	"jig/engine/work/land"
	"jig/models"
)

// lookPatience bounds a call that reads a whole worktree, and packPatience one that carries a pack.
const lookPatience, packPatience = time.Minute, 10 * time.Minute

// side is a host, for one landing. It is not for concurrent use.
type side struct {
	hs       *Hosts
	name     string
	mostPack int64
	// down, once it is set, fails every call at once.
	down error
}

// Side returns a host's part in one landing.
func (hs *Hosts) Side(name string) land.Host {
	return &side{hs: hs, name: name, mostPack: git.MostPack}
}

func (s *side) within(ctx context.Context, patience time.Duration, do func(context.Context) error) error {
	if s.down != nil {
		return s.down
	}
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, s.down = s.hs.link(brief, s.name); s.down != nil {
		return s.down
	}
	err := do(brief)
	if errors.Is(err, link.ErrBroken) || errors.Is(err, context.DeadlineExceeded) {
		s.down = err
	}
	return err
}

func (s *side) call(ctx context.Context, patience time.Duration, method string, result any, args ...any) error {
	return s.within(ctx, patience, func(ctx context.Context) error { return s.hs.Call(ctx, s.name, "Landing."+method, result, args...) })
}

func ownID(id string) string {
	_, own := models.SplitHost(id)
	return own
}

// Workers falls back on those that were last seen.
func (s *side) Workers(ctx context.Context) []models.Worker {
	host := s.hs.recall(s.name)
	_ = s.within(ctx, callPatience, func(ctx context.Context) (err error) {
		host, err = s.hs.look(ctx, s.name)
		return err
	})
	return host.Rows
}

func (s *side) Standing(ctx context.Context, id string) (now land.Standing, err error) {
	err = s.call(ctx, callPatience, "Standing", &now, ownID(id))
	now.Worker, _ = s.hs.renamer(s.name).worker(now.Worker)
	now.Worker.ID = id
	return now, err
}

func (s *side) Measure(ctx context.Context, id string) (m land.Measured, err error) {
	err = s.call(ctx, lookPatience, "Measure", &m, ownID(id))
	if err == nil && m.Stopped == "" && (!git.IsHash(m.Change.Head) || !git.IsHash(m.Change.Tree) || !git.IsHash(m.Change.Fork)) {
		return land.Measured{}, errors.New(s.name + " sent a change that git cannot have made")
	}
	return m, err
}

func (s *side) Merged(ctx context.Context, id string) (merged bool) {
	err := s.call(ctx, callPatience, "Merged", &merged, ownID(id))
	return err == nil && merged
}

func (s *side) Changed(ctx context.Context, id, head string) (changed bool, err error) {
	err = s.call(ctx, lookPatience, "Changed", &changed, ownID(id), head)
	return changed, err
}

// theirs has no more of a candidate than its host needs.
func (s *side) theirs(c models.Candidate) models.Candidate {
	return models.Candidate{Worker: models.Worker{ID: ownID(c.ID), Origin: models.Origin{Name: c.Name}, Change: c.Change}}
}

func (s *side) Stage(ctx context.Context, c models.Candidate) error {
	h, err := s.hs.Repos.Open(ctx, c.Repo)
	if err != nil {
		return err
	}
	if err := s.call(ctx, lookPatience, "Stage", nil, s.theirs(c)); err != nil {
		return err
	}
	head := []string{c.Change.Head}
	return s.Fetch(ctx, h, c.ID, git.Wanted{Commits: head, Tree: c.Change.Tree, Haves: head})
}

// Adopt sends the commit alone, since the host has its tree.
func (s *side) Adopt(ctx context.Context, c models.Candidate, commit, subject string) error {
	h, err := s.hs.Repos.Open(ctx, c.Repo)
	if err != nil {
		return err
	}
	pack, err := h.Run(ctx, git.Cmd{Args: []string{"pack-objects", "--quiet", "--stdout"}, Stdin: []byte(commit + "\n")})
	if err != nil {
		return err
	}
	if err := s.call(ctx, callPatience, "Store", nil, s.theirs(c), link.Input{Reader: bytes.NewReader(pack.Stdout)}); err != nil {
		return err
	}
	return s.call(ctx, lookPatience, "Adopt", nil, s.theirs(c), commit, subject)
}

func (s *side) Arrive(ctx context.Context, a land.Arrival, branch string) error {
	a.ID = ownID(a.ID)
	return s.call(ctx, callPatience, "Arrive", nil, a, branch)
}

func (s *side) Refuse(ctx context.Context, id, head, why, letter string) (told bool, err error) {
	err = s.call(ctx, callPatience, "Refuse", &told, ownID(id), head, why, letter)
	return told && err == nil, err
}

func (s *side) Sent(repo models.Repo, base string) bool {
	return meant(s.hs.bases(s.name, repo), base) != ""
}

func (s *side) Send(ctx context.Context, repo models.Repo, branch string) error {
	return s.within(ctx, packPatience, func(ctx context.Context) error { return s.hs.SendBranch(ctx, s.name, repo, branch) })
}

func (s *side) Fetch(ctx context.Context, h *git.Handle, id string, wanted git.Wanted) error {
	temp := filepath.Join(s.hs.Folder(s.name), "incoming")
	if err := store.MakeDir(temp); err != nil {
		return err
	}
	left, _ := os.ReadDir(temp) // by a jig that was killed
	for _, entry := range left {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = store.RemoveAll(filepath.Join(temp, entry.Name()))
		}
	}
	return h.Receive(ctx, wanted, temp, func(wanted git.Wanted, out io.Writer) error {
		return s.call(ctx, packPatience, "Supply", nil, ownID(id), wanted, link.Output{Writer: bound(out, s.mostPack)})
	})
}

// keepLandings tells the host of the landings that it missed, for as long as the link lasts.
func (f *follower) keepLandings(s *session) {
	for pause := soonest; s.live.Err() == nil; sleep(s.live, pause, nil) {
		f.pool.mu.Lock()
		connected := f.Connected
		f.pool.mu.Unlock()
		if !connected { // its first update has yet to come
			continue
		}
		pause = rereadEvery
		if err := f.pool.Hosts.Lander.TellHost(s.live, f.name); err != nil && s.live.Err() == nil {
			f.pool.Log.Warn("a host could not be told of a landing", "host", f.name, "error", err)
			pause = retryAfter
		}
	}
}
