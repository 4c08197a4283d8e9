package check

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
)

// withheldFrom names a host whose code is in a job, and which may not have the files of worktree.copy.
// It is empty if there is no such host, or the repository names no files.
func (r Runner) withheldFrom(job Job) string {
	i := slices.IndexFunc(job.Hosts, func(name string) bool { return !r.Config.Hosts[name].Copy })
	if i < 0 || !worker.Copies(job.Repo, r.Config) {
		return ""
	}
	return job.Hosts[i]
}

// withhold keeps the files of worktree.copy from a scratch folder's programs. It returns a test for
// what may not be borrowed, and a policy file that hides the originals and every place that has copies.
func (r Runner) withhold(ctx context.Context, job Job, s *scratch) (withheld func(path string) bool, policy string, err error) {
	names, err := r.Manager.NamedForCopy(ctx, job.Repo, r.Config)
	if err != nil {
		return nil, "", err
	}
	hidden := []string{Scratches(r.Manager.Dirs)}
	for _, name := range names {
		hidden = append(hidden, filepath.Join(job.Repo.Checkout, name))
	}
	for _, w := range worker.Origins(r.Manager.Dirs) {
		if w.Repo.Is(job.Repo) && !fspath.Within(job.Repo.GitDir, w.Worktree) {
			hidden = append(hidden, w.Worktree)
		}
	}
	var sources []string
	for _, lender := range job.lenders() {
		for _, name := range names {
			sources = append(sources, filepath.Join(fspath.Real(lender), name))
		}
	}
	withheld = func(path string) bool {
		return slices.ContainsFunc(sources, func(source string) bool { return fspath.Within(path, source) })
	}
	policy = filepath.Join(s.dir, "withheld.toml")
	return withheld, policy, store.WriteUnsynced(policy, fmt.Appendf(nil, "sandbox.hide = %s\n", store.Marshal(hidden)))
}
