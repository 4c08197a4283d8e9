package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/work/mux"
	"jig/engine/work/worktree"
	"jig/models"
)

const maxName = 64

// spawnPlan is a spawn that has been checked.
type spawnPlan struct {
	origin models.Origin
	tree   worktree.Planned
	mux    mux.Mux
	report models.Reporter
}

// plan checks a spawn and fetches for it, unless that has just been done. It makes nothing.
func (m *Manager) plan(ctx context.Context, repo models.Repo, cfg config.Config, s models.Spawn, fetched bool) (p spawnPlan, err error) {
	r := worktree.Request{Repo: repo, From: s.Dir, Base: cmp.Or(s.Base, cfg.Worktree.Base), Fetched: fetched || s.Sent, Report: s.Report}
	if err := m.findWork(ctx, &s, &r); err != nil {
		return p, err
	}
	p.report, p.origin = s.Report, models.Origin{Name: s.Name, Repo: repo, Command: s.Command, PullNumber: s.Pull, Subfolder: subfolder(s.Dir)}
	o := &p.origin
	if s.Issue != nil {
		o.Issue, o.IssueURL = s.Issue.Key, s.Issue.URL
		o.Name, s.Task = cmp.Or(s.Name, models.SuggestName(s.Issue.Key, s.Issue.Title)), issueTask(*s.Issue, s.Task)
	}
	o.Task = strings.TrimSpace(s.Task)
	if err := cmp.Or(checkName(o.Name), checkTask(s.Task), m.checkNameFree(repo, o.Name)); err != nil {
		return p, err
	}
	if o.After = s.After; s.After != "" {
		before, err := m.checkAfter(*o, r.Adopt)
		if err != nil {
			return p, err
		}
		r.Base = cmp.Or(s.Base, before.Base)
	}
	r.Branch, r.Path = cmp.Or(r.Branch, o.Name), filepath.Join(cmp.Or(cfg.Worktree.Dir, m.Dirs.Worktrees()), ID(repo, o.Name))
	if p.tree, err = m.Trees.Plan(ctx, r); err != nil {
		return p, err
	}
	o.Branch, o.Worktree, o.Base, o.Adopted = p.tree.Branch, p.tree.Path, p.tree.Base, p.tree.Adopted
	if len(s.Command) == 0 {
		o.OnForge = m.Forge.HasPulls(ctx, repo)
		err = m.chooseAgent(ctx, o, cfg, s)
	} else {
		err = m.checkProgram(*o)
	}
	if err := cmp.Or(err, m.checkTrust(ctx, *o, cfg)); err != nil {
		return p, err
	}
	if _, err := prompt(*o); err != nil {
		return p, err
	}
	if p.mux, err = m.ChooseMux(cfg.Spawn.Mux); err != nil {
		return p, err
	}
	return p, m.checkFork(ctx, p.tree, r.Pull, s.ForkHead)
}

// PlanAway checks here what it can of a spawn for another host, and fetches for it. It returns the
// spawn as that host is to get it, with its base and branch settled.
func (m *Manager) PlanAway(ctx context.Context, repo models.Repo, cfg config.Config, s models.Spawn) (_ models.Spawn, err error) {
	r := worktree.Request{Repo: repo, From: s.Dir, Base: cmp.Or(s.Base, cfg.Worktree.Base), Report: s.Report}
	if err := m.findWork(ctx, &s, &r); err != nil {
		return s, err
	}
	if r.Pull != nil && r.Pull.Fork != "" {
		return s, fmt.Errorf("#%d comes from a fork, so it runs only on this machine; leave out the host", s.Pull)
	}
	if s.Issue != nil {
		s.Name = cmp.Or(s.Name, models.SuggestName(s.Issue.Key, s.Issue.Title))
	}
	err = cmp.Or(checkName(s.Name), checkTask(s.Task))
	for _, name := range models.SiblingNames(s.Name, s.Agents()) {
		err = cmp.Or(err, m.checkNameFree(repo, name))
	}
	if err := cmp.Or(err, m.checkTrust(ctx, models.Origin{Repo: repo, Agent: s.Agents()[0]}, cfg)); err != nil {
		return s, err
	}
	r.Branch, r.Path = cmp.Or(r.Branch, s.Name), filepath.Join(m.Dirs.Worktrees(), ID(repo, s.Name))
	tree, err := m.Trees.Plan(ctx, r)
	if s.Base, s.Pull, s.Dir, s.Sent = tree.Base, 0, subfolder(s.Dir), true; r.Adopt {
		s.Branch = r.Branch
	}
	return s, err
}

// subfolder returns a folder's path from the top of its checkout, or "" for the top.
func subfolder(dir string) string {
	at, err := git.Locate(dir)
	rel, _ := filepath.Rel(at.Root, fspath.Real(dir))
	if err != nil || at.Root == "" || rel == "." || !filepath.IsLocal(rel) || fspath.Within(fspath.Real(dir), at.GitDir) {
		return ""
	}
	return rel
}

func checkName(name string) error {
	usable := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune("-_./", r)
	}
	switch {
	case name == "":
		return errors.New("a worker needs a name, such as fix-login")
	case utf8.RuneCountInString(name) > maxName:
		return fmt.Errorf("a worker's name can have %d characters; choose a shorter one", maxName)
	case strings.TrimFunc(name, usable) != "" || strings.ContainsAny(name[:1], "-./"):
		return fmt.Errorf("%q cannot name a worker; use letters, digits and - _ . /, and start with a letter or digit", name)
	}
	return nil
}

func checkTask(task string) error {
	if len(task) > MaxText {
		return fmt.Errorf("the task is over %d bytes; put it in a file and give its path", MaxText)
	}
	return nil
}
