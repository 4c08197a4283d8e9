package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

type refspec struct {
	src, dst string
	force    bool
}

func parseRefspec(text string) refspec {
	var spec refspec
	text, spec.force = strings.CutPrefix(text, "+")
	spec.src = text
	if at := strings.LastIndexByte(text, ':'); at >= 0 {
		spec.src, spec.dst = text[:at], text[at+1:]
	}
	return spec
}

// mapRef carries a name that matches the pattern from over to the pattern to.
func mapRef(from, to, name string) (string, bool) {
	prefix, suffix, glob := strings.Cut(from, "*")
	if !glob {
		return to, name == from
	}
	rest, starts := strings.CutPrefix(name, prefix)
	middle, ends := strings.CutSuffix(rest, suffix)
	return strings.Replace(to, "*", middle, 1), starts && ends
}

// update is one ref that a push sets, or deletes when hash is empty.
type update struct {
	src, dst, hash string
	force          bool
}

// push works out what a command line does, from config and local refs alone.
type push struct {
	pushArgs
	git    *Handle
	config Settings
	local  Refs
	// branch is the current one's short name, or empty.
	branch  string
	to      remote
	updates []update
}

func (p *push) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.warnings, warning) {
		p.warnings = append(p.warnings, warning)
	}
}

func (p *push) mirrors() bool {
	return p.flags["mirror"] || p.config.Bool("remote."+p.to.name+".mirror")
}

// plan fills in updates, or says in noPreview why it cannot.
func (p *push) plan(ctx context.Context) error {
	var excluded []string
	for _, text := range p.specs() {
		if pattern, ok := strings.CutPrefix(text, "^"); ok {
			excluded = append(excluded, pattern)
			continue
		}
		spec := parseRefspec(text)
		spec.force = spec.force || p.flags["force"] || p.flags["force-with-lease"]
		switch {
		case spec.src == "" && spec.dst == "":
			p.addMatching(spec)
		case spec.src == "":
			p.updates = append(p.updates, update{dst: p.destination(spec.dst, "")})
		case strings.Contains(spec.src, "*"):
			p.addPattern(spec)
		default:
			if err := p.addOne(ctx, spec); err != nil {
				return err
			}
		}
	}
	// git holds a negative refspec against the name on the remote.
	seen := map[string]bool{}
	p.updates = slices.DeleteFunc(p.updates, func(u update) bool {
		again := seen[u.dst+" "+u.hash] && !u.force
		seen[u.dst+" "+u.hash] = true
		return again || slices.ContainsFunc(excluded, func(pattern string) bool {
			_, ok := mapRef(pattern, "", u.dst)
			return ok
		})
	})
	if len(p.updates) == 0 {
		p.noPreview = cmp.Or(p.noPreview, "no ref matches yet")
	}
	return nil
}

// specs returns the refspecs that the command stands for.
func (p *push) specs() []string {
	if p.mirrors() {
		return []string{"+refs/*:refs/*"}
	}
	var specs []string
	for i := 0; i < len(p.refspecs); i++ {
		spec := p.refspecs[i]
		if spec == "tag" && i+1 < len(p.refspecs) {
			i++
			spec = Tags + p.refspecs[i]
		}
		if p.flags["delete"] {
			spec = ":" + spec
		}
		specs = append(specs, p.mapped(spec))
	}
	if p.flags["all"] || p.flags["branches"] {
		specs = append(specs, Heads+"*")
	}
	if p.flags["tags"] {
		specs = append(specs, Tags+"*")
	}
	if len(specs) == 0 {
		specs = p.config.All("remote." + p.to.name + ".push")
	}
	if len(specs) == 0 {
		return p.defaultSpecs()
	}
	return specs
}

// mapped gives a lone name the destination that config has for it.
func (p *push) mapped(text string) string {
	ref := p.source(text)
	if ref == "" {
		return text
	}
	for _, configured := range p.config.All("remote." + p.to.name + ".push") {
		spec := parseRefspec(configured)
		if dst, ok := mapRef(spec.src, spec.dst, ref); ok && dst != "" {
			if spec.force {
				ref = "+" + ref
			}
			return ref + ":" + dst
		}
	}
	mode, upstream := p.config.Get("push.default"), p.config.All("branch."+Short(ref)+".merge")
	if (mode == "upstream" || mode == "tracking") && len(upstream) == 1 && strings.HasPrefix(ref, Heads) {
		return ref + ":" + upstream[0]
	}
	return text
}

// defaultSpecs follows push.default. Where git would refuse, the preview still
// shows the branch: an earlier command on the line may lift the objection.
func (p *push) defaultSpecs() []string {
	mode := cmp.Or(p.config.Get("push.default"), "simple")
	if mode == "matching" {
		return []string{":"}
	}
	if p.branch == "" {
		p.noPreview = "HEAD is on no branch"
		return nil
	}
	ref, upstream := Heads+p.branch, p.config.Get("branch."+p.branch+".merge")
	ownRemote := p.to.name == p.config.FetchRemote(p.branch)
	switch {
	case mode == "nothing":
		p.warn("git will probably refuse: push.default is nothing.")
	case mode == "current", mode == "simple" && !ownRemote:
	case upstream == "":
		if !p.config.Bool("push.autosetupremote") {
			p.warn("git will probably refuse: %s has no upstream branch.", p.branch)
		}
	case mode != "simple":
		return []string{ref + ":" + upstream}
	case upstream != ref:
		p.warn("git will probably refuse: the upstream of %s has another name, %s.", p.branch, Short(upstream))
	}
	return []string{ref}
}

// source returns the one local ref that a name means to git push, or "".
func (p *push) source(name string) string {
	refs := p.local.Expand(name)
	if len(refs) > 1 {
		refs = slices.DeleteFunc(refs, func(ref string) bool { return strings.HasPrefix(ref, Remotes) })
	}
	if len(refs) != 1 {
		return ""
	}
	return refs[0]
}

// destination completes a name on the remote. A new one takes the kind of src.
func (p *push) destination(name, src string) string {
	switch {
	case strings.HasPrefix(name, "refs/"):
		return name
	case strings.HasPrefix(name, "heads/"), strings.HasPrefix(name, "tags/"):
		return "refs/" + name
	case p.to.refs[Heads+name] == "" && (strings.HasPrefix(src, Tags) || p.local[Tags+name].Hash != ""):
		return Tags + name
	}
	return Heads + name
}

func (p *push) addOne(ctx context.Context, spec refspec) error {
	ref := p.source(spec.src)
	if (spec.src == "HEAD" || spec.src == "@") && p.branch != "" {
		ref = Heads + p.branch
	}
	u := update{src: cmp.Or(ref, spec.src), dst: cmp.Or(p.local[ref].Target, ref), hash: p.local[ref].Hash, force: spec.force}
	if ref == "" && len(p.local.Expand(spec.src)) == 0 {
		var err error
		if u.hash, err = p.git.Resolve(ctx, spec.src); err != nil {
			return err
		}
	}
	if spec.dst != "" {
		u.dst = p.destination(spec.dst, ref)
	}
	if u.hash == "" || u.dst == "" {
		p.noPreview = spec.src + " does not name one branch or tag here yet"
		return nil
	}
	p.updates = append(p.updates, u)
	return nil
}

func (p *push) addMatching(spec refspec) {
	p.warn("Every branch that %s also has is pushed, even one that it gained since the last fetch.", p.to.label())
	for _, name := range p.local.Names() {
		if strings.HasPrefix(name, Heads) && (p.to.refs == nil || p.to.refs[name] != "") {
			p.updates = append(p.updates, update{name, name, p.local[name].Hash, spec.force})
		}
	}
}

func (p *push) addPattern(spec refspec) {
	spec.dst = cmp.Or(spec.dst, spec.src)
	for _, name := range p.local.Names() {
		if dst, ok := mapRef(spec.src, spec.dst, name); ok {
			p.updates = append(p.updates, update{name, dst, p.local[name].Hash, spec.force})
		}
	}
	if !p.flags["prune"] && !p.mirrors() {
		return
	}
	p.warn("Whatever matches %s on %s and is not here is deleted. Only branches known from the last fetch are listed.", spec.dst, p.to.label())
	for _, theirs := range slices.Sorted(maps.Keys(p.to.refs)) {
		if ours, ok := mapRef(spec.dst, spec.src, theirs); ok && p.local[ours].Hash == "" {
			p.updates = append(p.updates, update{dst: theirs})
		}
	}
}
