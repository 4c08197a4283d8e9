package owner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
)

const (
	recordVersion = 1
	// maxHeld bounds how many tips are copied ahead of a command. A repository can have thousands of tags.
	maxHeld = 500
	// maxWords bounds how much of a command is searched for the name of a ref that it made.
	maxWords = 400
	// maxRunning is more calls than an agent makes at once.
	maxRunning = 16
)

// refRecord is what a worker has last seen of the repository's refs.
type refRecord struct {
	V     int    `json:"v"`
	Stamp string `json:"stamp,omitempty"`
	git.Tips
	// Made holds the full names, or for the stash the hashes, of what the worker made.
	Made []string `json:"made,omitempty"`
	// Running holds the calls under way, by id.
	Running map[string]running `json:"running,omitempty"`
}

type running struct {
	// Words are the command's, hashed, since one may be a credential.
	Words []string `json:"words,omitempty"`
	// Allowed holds the refs that a person or a rule has let it change.
	Allowed []string `json:"allowed,omitempty"`
}

func (r refRecord) names() []string { return slices.Sorted(maps.Keys(r.Refs)) }

func (r refRecord) anyRunning(test func(running) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Running)), test)
}

func hashed(word string) string { return store.ShortHash(word, 8) }

// Begin is called before a worker's command. It keeps a copy of the refs' tips.
func (s *Session) Begin(ctx context.Context, call, command string) error {
	words := strings.FieldsFunc(command, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'=:;&|(),[]`, r) })
	run := running{Allowed: s.asked}
	for _, word := range words[:min(len(words), maxWords)] {
		run.Words = append(run.Words, hashed(git.Short(word)))
	}
	_, err := s.refresh(ctx, func(calls map[string]running) {
		if len(calls) >= maxRunning { // an agent need not report the end of a call that failed
			clear(calls)
		}
		calls[call] = run
	})
	return err
}

// End is called after a command. It tells the person if another's ref has lost commits meanwhile.
func (s *Session) End(ctx context.Context, call string) error {
	if _, begun := s.read().Running[call]; !begun {
		return nil
	}
	_, err := s.refresh(ctx, func(calls map[string]running) { delete(calls, call) })
	return err
}

// EndAll is End for every command, for when none runs. The first call records the refs that exist.
func (s *Session) EndAll(ctx context.Context) error {
	_, err := s.refresh(ctx, func(calls map[string]running) { clear(calls) })
	return err
}

// read returns an empty record if there is none to read. The worker's refs then count as another's.
func (s *Session) read() (known refRecord) {
	if store.ReadJSON(s.Worker.File, recordVersion, &known) != nil {
		return refRecord{}
	}
	return known
}

// refresh brings the record up to date, and then lets change alter its running calls.
func (s *Session) refresh(ctx context.Context, change func(map[string]running)) (refRecord, error) {
	unlock, err := store.Lock(ctx, s.Worker.File+".lock")
	if err != nil {
		return refRecord{}, err
	}
	defer unlock()
	before := s.read()
	now := before
	now.V, now.Stamp, now.Running = recordVersion, git.TipsStamp(s.Repo), map[string]running{}
	if now.Stamp == "" || now.Stamp != before.Stamp {
		if err := s.compare(ctx, before, &now); err != nil {
			return now, err
		}
	}
	maps.Copy(now.Running, before.Running)
	if change != nil {
		change(now.Running)
	}
	if len(now.Running) == 0 {
		now.Running = nil
	}
	if reflect.DeepEqual(before, now) {
		return now, nil
	}
	return now, store.WriteUnsynced(s.Worker.File, store.Marshal(now))
}

// compare reads the tips into now, and deals with each difference from before.
func (s *Session) compare(ctx context.Context, before refRecord, now *refRecord) error {
	at, err := git.Locate(s.Root)
	if err != nil { // a script may have deleted the worktree's link
		at = git.Location{Repo: s.Repo, GitDir: s.Repo.GitDir}
	}
	h, err := s.Git.At(ctx, at)
	if err != nil {
		return err
	}
	if now.Tips, err = h.Tips(ctx); err != nil || reflect.DeepEqual(now.Tips, before.Tips) {
		return err
	}
	var fresh []string
	now.Made = nil
	for _, entry := range now.Stash {
		isNew := !slices.Contains(before.Stash, entry)
		if isNew {
			fresh = append(fresh, entry.Hash)
		}
		if slices.Contains(before.Made, entry.Hash) || isNew && entry.Branch() == "(no branch)" && before.mentions("stash") {
			now.Made = append(now.Made, entry.Hash)
		}
	}
	head := ""
	if at.Root != "" {
		head, _ = h.Branch(ctx)
	}
	for _, name := range now.names() {
		if now.Refs[name] != before.Refs[name] && len(fresh) < maxHeld {
			fresh = append(fresh, now.Refs[name])
		}
		if slices.Contains(before.Made, name) || before.Refs[name] == "" && (name == head || before.mentions(git.Short(name))) {
			now.Made = append(now.Made, name)
		}
	}
	if err := s.Worker.Checkpoints().Hold(ctx, fresh...); err != nil {
		return err
	}
	return s.reportLosses(ctx, before, *now)
}

func (r refRecord) mentions(word string) bool {
	return r.anyRunning(func(run running) bool { return slices.Contains(run.Words, hashed(word)) })
}

// loss is a ref of someone else's as it was, and what became of it.
type loss struct {
	checkpoint.Ref
	// key is how Made and Allowed name it.
	key, fate string
}

// reportLosses saves a checkpoint of each ref that has lost something. The
// person is told if a command ran meanwhile, and nobody had let it do so.
func (s *Session) reportLosses(ctx context.Context, before, now refRecord) error {
	saved := s.Worker.Checkpoints()
	var losses []loss
	err := saved.Read(ctx, func(h *git.Handle) (err error) {
		losses, err = s.losses(ctx, h, before, now)
		return err
	})
	var told []string
	for _, l := range losses {
		id, failed := saved.SaveRef(ctx, l.Ref)
		err = errors.Join(err, failed)
		allowed := before.anyRunning(func(run running) bool { return slices.Contains(run.Allowed, l.key) })
		if len(before.Running) > 0 && !allowed && l.fate != "" {
			told = append(told, fmt.Sprintf("%s %s while a command ran; `jig undo %s --to %s` puts it back", l.Ref, l.fate, s.Worker.Name, id))
		}
	}
	if len(told) > 1 {
		told[0] += fmt.Sprintf(", and `jig checkpoints %s` lists %d more", s.Worker.Name, len(told)-1)
	}
	if len(told) > 0 {
		s.Worker.Tell(told[0])
	}
	return err
}

func (s *Session) losses(ctx context.Context, h *git.Handle, before, now refRecord) (losses []loss, err error) {
	others := s.otherWorktrees()
	for _, entry := range before.Stash {
		if slices.Contains(now.Stash, entry) || s.madeEntry(before, entry) {
			continue
		}
		l := loss{checkpoint.Ref{Name: checkpoint.StashRef, Tip: entry.Hash, Subject: entry.Subject}, entry.Hash, "was dropped"}
		// Workers stash and pop all day, and nothing says who took an entry.
		if gitDir := others[git.Heads+entry.Branch()]; gitDir != "" && gitDir != s.Repo.GitDir {
			l.fate = ""
		}
		losses = append(losses, l)
	}
	for _, name := range before.names() {
		was, is := before.Refs[name], now.Refs[name]
		if was == is || s.made(before, name) || is != "" && lastMovedTo(others[name]) == is {
			continue
		}
		fate, failed := describeLoss(ctx, h, name, was, is)
		if failed != nil {
			fate = "was changed"
		}
		if fate != "" {
			losses = append(losses, loss{checkpoint.Ref{Name: name, Tip: was}, name, fate})
		}
	}
	return losses, ctx.Err()
}

// describeLoss says what a ref lost. It returns "" for a branch that has only gained commits, or was deleted with none of its own.
func describeLoss(ctx context.Context, h *git.Handle, name, was, is string) (string, error) {
	switch isTag := strings.HasPrefix(name, git.Tags); {
	case isTag && is == "":
		return "was deleted", nil
	case isTag:
		return "was moved", nil
	case is == "":
		alone, err := commitsOnlyOn(ctx, h, name, was)
		if alone == 0 {
			return "", err
		}
		return "was deleted with " + git.Plural(alone, "commit"), err
	}
	lost, err := h.Text(ctx, "rev-list", was, "--not", is, "--")
	if lost == "" {
		return "", err
	}
	return "lost " + git.Plural(strings.Count(lost, "\n")+1, "commit"), err
}

// otherWorktrees maps each branch that is checked out elsewhere to that worktree's git directory.
func (s *Session) otherWorktrees() map[string]string {
	others := map[string]string{headOf(s.Repo.GitDir): s.Repo.GitDir}
	own := git.WorktreeDir(s.Repo, fspath.Real(s.Root))
	entries, _ := os.ReadDir(filepath.Join(s.Repo.GitDir, "worktrees"))
	for _, entry := range entries {
		if gitDir := filepath.Join(s.Repo.GitDir, "worktrees", entry.Name()); gitDir != own {
			others[headOf(gitDir)] = gitDir
		}
	}
	return others
}

// lastMovedTo returns where git, run in a worktree, last put its HEAD. If a branch
// that is checked out there has come to that commit, its own user has moved it.
func lastMovedTo(gitDir string) string {
	if gitDir == "" {
		return ""
	}
	log := strings.TrimSpace(string(store.ReadSmall(filepath.Join(gitDir, "logs", "HEAD"), 16<<20)))
	return append(strings.Fields(log[strings.LastIndexByte(log, '\n')+1:]), "", "")[1]
}
