package git

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jig/engine/sys/store"
	"jig/models"
)

// maxRefs bounds the refs that a preview lists, and the processes spent on them.
const maxRefs = 20

// PushPreview shows what argv, a literal git push that acts in dir, would send.
// It uses no network, so the remote is taken as it was at the last fetch. None
// of argv's options reach git. What cannot be worked out is said in the summary.
func (c *Client) PushPreview(ctx context.Context, dir string, argv []string) (models.Preview, error) {
	args, err := parsePush(argv)
	if err != nil {
		return models.Preview{}, err
	}
	if args.noPreview != "" {
		return models.Preview{
			Summary:     "make a push that jig cannot preview",
			Warnings:    append([]string{"jig cannot tell what would leave: " + args.noPreview + "."}, args.warnings...),
			Fingerprint: store.ShortHash(strings.Join(argv, "\x00"), 32),
		}, nil
	}
	p := &push{pushArgs: args}
	if p.git, err = c.Open(ctx, dir); err != nil {
		return models.Preview{}, err
	}
	if p.local, err = p.git.Refs(ctx); err != nil {
		return models.Preview{}, err
	}
	branch, err := p.git.Branch(ctx)
	if err != nil {
		return models.Preview{}, err
	}
	p.branch, p.config = Short(branch), slices.Concat(p.git.Settings, args.settings)
	p.to = findRemote(p.config, p.local, args.remote, p.branch)
	if err := p.plan(ctx); err != nil {
		return models.Preview{}, err
	}
	return p.preview(ctx)
}

func (r remote) label() string { return hideCredentials(r.name) }

func (p *push) preview(ctx context.Context) (models.Preview, error) {
	view := models.Preview{Facts: p.facts(), Fingerprint: p.fingerprint()}
	if err := p.warnOfLosses(ctx); err != nil {
		return view, err
	}
	p.warnOfOptions()
	if p.git.Root != "" {
		if s, err := p.git.status(ctx); err == nil && s.dirty {
			p.warn("Uncommitted changes stay here.")
		}
	}
	if p.noPreview != "" {
		view.Warnings = []string{"jig cannot tell all that would leave: " + p.noPreview + "."}
	}
	view.Warnings = append(view.Warnings, p.warnings...)
	total := 0
	if revs := p.leaving(); len(revs) > 0 {
		var err error
		if total, err = p.git.ListCommits(ctx, &view, revs); err != nil {
			return view, err
		}
		// A patch for each commit: a secret that one adds and the next removes
		// leaves too, and a single diff would hide it.
		patches, err := p.git.log(ctx, revs, maxDiff, "--patch", "--cc", "--format=commit %h %s")
		if err != nil {
			return view, err
		}
		setDiff(&view, patches)
	}
	view.Summary = p.summary(total)
	return view, nil
}

// leaving returns the range of commits that the remote's refs gain. For a new
// ref, those are the commits that the remote has nowhere.
func (p *push) leaving() []string {
	var tips, had []string
	for _, u := range p.updates {
		if old := p.to.refs[u.dst]; u.hash != "" && u.hash != old {
			tips, had = append(tips, u.hash), append(had, old)
		}
	}
	switch {
	case len(tips) == 0:
		return nil
	case len(tips) > 1 || had[0] == "":
		had = slices.Collect(maps.Values(p.to.refs))
	}
	for _, hash := range had {
		tips = append(tips, "^"+hash)
	}
	return tips
}

func (p *push) summary(commits int) string {
	var sent, deleted []update
	verb, to := "push", p.to.label()
	for _, u := range p.updates {
		if u.hash == "" {
			deleted = append(deleted, u)
			continue
		}
		sent = append(sent, u)
		if u.force {
			verb = "force-push"
		}
	}
	what := nameRefs(sent)
	if commits > 0 && p.to.refs != nil {
		what = Plural(commits, "commit")
	}
	var summary string
	switch {
	case p.noPreview != "":
		return fmt.Sprintf("make a push to %s that jig cannot preview", to)
	case p.mirrors():
		summary = fmt.Sprintf("force-push every ref to %s and delete the others there", to)
	case len(sent) == 0:
		summary = fmt.Sprintf("delete %s on %s", nameRefs(deleted), to)
	case len(deleted) > 0:
		summary = fmt.Sprintf("%s %s to %s and delete %s there", verb, what, to, nameRefs(deleted))
	default:
		summary = fmt.Sprintf("%s %s to %s", verb, what, to)
	}
	if p.flags["dry-run"] {
		summary += " (dry run)"
	}
	return summary
}

func nameRefs(updates []update) string {
	if len(updates) != 1 {
		return fmt.Sprint(len(updates), " refs")
	}
	return nameRef(updates[0].dst)
}

func nameRef(ref string) string {
	if tag, ok := strings.CutPrefix(ref, Tags); ok {
		return "tag " + tag
	}
	return strings.TrimPrefix(ref, Heads)
}

func (p *push) facts() []models.Fact {
	var facts []models.Fact
	for _, url := range p.to.urls {
		facts = append(facts, models.Fact{Label: "Remote", Value: hideCredentials(url)})
	}
	for i, u := range p.updates {
		if i == maxRefs {
			return append(facts, models.Fact{Label: "More", Value: Plural(len(p.updates)-i, "other ref")})
		}
		fact := models.Fact{Label: "Ref", Value: Short(u.src) + " -> " + Short(u.dst)}
		switch old := p.to.refs[u.dst]; {
		case u.hash == "":
			fact = models.Fact{Label: "Delete", Value: nameRef(u.dst)}
		case strings.HasPrefix(u.dst, Tags):
			fact.Label = "Tag"
		case !strings.HasPrefix(u.dst, Heads):
		case old == "" && p.to.refs != nil:
			fact = models.Fact{Label: "Branch", Value: fact.Value + " (new branch)"}
		case old == u.hash:
			fact = models.Fact{Label: "Branch", Value: fact.Value + " (up to date at the last fetch)"}
		default:
			fact.Label = "Branch"
		}
		facts = append(facts, fact)
	}
	return facts
}

// warnOfLosses says what the remote would lose, and when its default branch moves.
func (p *push) warnOfLosses(ctx context.Context) error {
	counted := 0
	for _, u := range p.updates {
		old, name := p.to.refs[u.dst], nameRef(u.dst)
		if u.dst == p.to.defaultBranch {
			p.warn("%s is the default branch of %s.", name, p.to.label())
		} else if p.to.defaultBranch == "" && (name == "main" || name == "master") {
			p.warn("%s is probably the default branch of %s.", name, p.to.label())
		}
		if u.force {
			p.warn("Forced: anything pushed there since the last fetch can be overwritten.")
		}
		if old == "" || old == u.hash {
			continue
		}
		if counted++; counted > maxRefs {
			p.warn("Losses are counted for the first %d branches only.", maxRefs)
			continue
		}
		if err := p.warnOfLoss(ctx, u, old); err != nil {
			return err
		}
	}
	return nil
}

func (p *push) warnOfLoss(ctx context.Context, u update, old string) error {
	revs := []string{old, "^" + u.hash}
	if u.hash == "" {
		revs = revs[:1]
		for ref, hash := range p.to.refs {
			if !slices.Contains(p.updates, update{dst: ref}) {
				revs = append(revs, "^"+hash)
			}
		}
	}
	lost, err := p.git.count(ctx, revs...)
	commits := Plural(lost, "commit")
	switch {
	case lost == 0:
	case u.force || u.hash == "":
		p.warn("%s on %s would be lost from %s.", commits, p.to.label(), nameRef(u.dst))
	default:
		p.warn("git will probably refuse: %s on %s has %s that this push lacks.", nameRef(u.dst), p.to.label(), commits)
	}
	return err
}

func (p *push) warnOfOptions() {
	if p.to.refs == nil {
		p.warn("This repository has no record of what that address holds, so the whole history may leave.")
	}
	if p.followsTags() {
		p.warn("Annotated tags in this history are pushed too, and are not shown.")
	}
	recurse := p.config.Get("push.recursesubmodules")
	if recurse == "on-demand" || recurse == "only" || recurse == "" && p.config.Bool("submodule.recurse") {
		p.warn("Submodules are pushed too, and their commits are not shown.")
	}
	if p.flags["push-option"] || p.config.Get("push.pushoption") != "" {
		p.warn("Push options go to the server, and jig cannot tell what they do there.")
	}
	if p.flags["receive-pack"] || p.flags["exec"] || p.config.Get("remote."+p.to.name+".receivepack") != "" {
		p.warn("A custom receive-pack program runs, and jig cannot tell what it does.")
	}
	if verify, set := p.flags["verify"]; set && !verify {
		p.warn("--no-verify skips the pre-push hook.")
	}
}

func (p *push) followsTags() bool {
	if follow, set := p.flags["follow-tags"]; set {
		return follow
	}
	return p.config.Bool("push.followtags")
}

// fingerprint covers where the push goes and what it sets there. It leaves out
// the remote's state, which a background fetch may change at any time.
func (p *push) fingerprint() string {
	parts := append(slices.Clone(p.to.urls), p.noPreview)
	for _, u := range p.updates {
		parts = append(parts, fmt.Sprint(u.dst, " ", u.hash, " ", u.force))
	}
	if p.followsTags() {
		for _, name := range p.local.Names() {
			if strings.HasPrefix(name, Tags) {
				parts = append(parts, name+" "+p.local[name].Hash)
			}
		}
	}
	return store.ShortHash(strings.Join(parts, "\x00"), 32)
}
