package git

import (
	"context"
	"maps"
	"slices"
	"strings"

	"jig/models"
)

// The prefixes of full ref names.
const (
	Heads   = "refs/heads/"
	Tags    = "refs/tags/"
	Remotes = "refs/remotes/"
)

// Ref is what a ref points to. Target is set for a symbolic one.
type Ref struct{ Hash, Target string }

// Refs holds refs by full name.
type Refs map[string]Ref

// Refs lists the refs that this worktree sees: all, or those with one of the prefixes.
func (h *Handle) Refs(ctx context.Context, prefixes ...string) (Refs, error) {
	out, err := h.Text(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}, prefixes...)...)
	refs := Refs{}
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.Split(line, " "); len(fields) == 3 {
			refs[fields[0]] = Ref{fields[1], fields[2]}
		}
	}
	return refs, err
}

// Names returns the full names in order.
func (r Refs) Names() []string { return slices.Sorted(maps.Keys(r)) }

// Expand returns the refs that a short name can mean, git's choice first.
func (r Refs) Expand(name string) []string {
	return slices.DeleteFunc(candidateRefs(name), func(full string) bool { return r[full].Hash == "" })
}

func candidateRefs(name string) []string {
	return []string{name, "refs/" + name, Tags + name, Heads + name, Remotes + name, Remotes + name + "/HEAD"}
}

// Short returns a ref's name as people write it.
func Short(ref string) string {
	for _, prefix := range []string{Heads, Tags, Remotes} {
		if name, ok := strings.CutPrefix(ref, prefix); ok {
			return name
		}
	}
	return ref
}

// Resolve returns the hash that a revision names, or "" if it names nothing.
func (h *Handle) Resolve(ctx context.Context, rev string) (string, error) {
	hash, err := h.Text(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev)
	if SaidNo(err) || strings.HasPrefix(hash, "^") {
		return "", nil
	}
	return hash, err
}

// Branch returns the full name of the branch that HEAD is on, or "" if detached.
func (h *Handle) Branch(ctx context.Context) (string, error) {
	ref, err := h.Text(ctx, "symbolic-ref", "--quiet", "HEAD")
	if SaidNo(err) {
		return "", nil
	}
	return ref, err
}

// IsHash reports whether text is the full name of an object.
func IsHash(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Branches lists the local and remote branches, the last committed to first.
func (h *Handle) Branches(ctx context.Context) (branches []models.Branch, err error) {
	out, err := h.Text(ctx, "for-each-ref", "--sort=-committerdate", "--format=%(refname) %(symref) %(if)%(worktreepath)%(then)used%(end)", Heads, Remotes)
	for line := range strings.SplitSeq(out, "\n") {
		fields := strings.Split(line, " ")
		if len(fields) != 3 || fields[1] != "" {
			continue
		}
		branch := models.Branch{Name: Short(fields[0]), CheckedOut: fields[2] != ""}
		if strings.HasPrefix(fields[0], Remotes) {
			branch.Remote, branch.Name, _ = strings.Cut(branch.Name, "/")
		}
		branches = append(branches, branch)
	}
	return branches, err
}
