package git

import "slices"

// Into returns a handle that checks the repository's files out in a folder that is
// none of its worktrees, with an index of its own. The checkout is whole, and a
// file that has changed in any way since is written again.
func (h *Handle) Into(root, index string) *Handle {
	copied := *h
	copied.Root, copied.index = root, index
	copied.off = slices.Concat(h.off, []Setting{
		{Key: "core.bare", Value: "false"}, {Key: "core.splitIndex", Value: "false"}, {Key: "core.untrackedCache", Value: "false"},
		{Key: "core.sparseCheckout", Value: "false"}, {Key: "index.sparse", Value: "false"},
		{Key: "core.ignoreStat", Value: "false"}, {Key: "core.checkStat", Value: "default"}, {Key: "core.trustCtime", Value: "true"},
	})
	return &copied
}
