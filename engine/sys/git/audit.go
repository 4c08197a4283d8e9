package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jig/models"
)

// alwaysOff goes to every run. Pagers, editors and protocols are settled by the
// environment, and diff helpers by diffOptions. jig runs no alias or tool.
var alwaysOff = []string{
	"core.hooksPath=/dev/null", "core.fsmonitor=", "core.askPass=", "core.alternateRefsCommand=true",
	"log.showSignature=false", "merge.renormalize=false", "gc.auto=0", "maintenance.auto=false",
	"submodule.recurse=false", "fetch.recurseSubmodules=false", "status.submoduleSummary=false",
	"diff.autoRefreshIndex=false", "color.ui=false", "core.quotePath=false", "i18n.logOutputEncoding=UTF-8",
}

// needTrust holds the keys, with * for a subsection, that a checkout or a fetch
// cannot do without: switched off, they would give wrong files or a wrong server.
var needTrust = []string{
	"filter.*.clean", "filter.*.smudge", "filter.*.process",
	"core.sshcommand", "core.gitproxy", "credential.helper", "credential.*.helper",
	"url.*.insteadof", "url.*.pushinsteadof", "remote.*.uploadpack", "remote.*.receivepack", "remote.*.vcs",
}

// standardLFS is what `git lfs install` writes, with and without --skip-smudge.
var standardLFS = []string{
	"git-lfs clean -- %f", "git-lfs clean %f", "git-lfs smudge -- %f", "git-lfs smudge %f", "git-lfs smudge --skip -- %f",
	"git-lfs filter-process", "git-lfs filter-process --skip",
}

// UntrustedError reports programs that a repository's git config names, and
// that the job at hand cannot do without.
type UntrustedError struct{ Programs []models.Program }

func (e *UntrustedError) Error() string {
	var keys []string
	for _, p := range e.Programs {
		keys = append(keys, hideCredentials(p.Key))
	}
	return fmt.Sprintf("this repository's git config can start programs through %s; run `jig trust` to review them",
		strings.Join(slices.Compact(keys), ", "))
}

// Untrusted lists what `jig trust` has to cover before jig checks out files in
// the repository that holds dir.
func (c *Client) Untrusted(ctx context.Context, dir string) ([]models.Program, error) {
	h, err := c.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	return h.untrusted, nil
}

// Trusted returns an *UntrustedError if a checkout here would be refused.
func (h *Handle) Trusted() error {
	if len(h.untrusted) > 0 {
		return &UntrustedError{h.untrusted}
	}
	return nil
}

// audit returns the overrides that switch off what settings name, and the
// programs that still wait for trust.
func audit(settings Settings, trusted func(models.Program) bool) (off []Setting, untrusted []models.Program) {
	for _, s := range settings {
		section, sub, name := splitKey(s.Key)
		switch {
		case section == "merge" && name == "driver":
			// The user's own too: a driver that keeps one side would fake a merge.
			off = append(off, Setting{Key: s.Key, Value: "false"})
		case section == "hook" && name == "command":
			off = append(off, Setting{Key: "hook." + sub + ".enabled", Value: "false"})
		case s.fromRepo && namesProgram(s):
			p := models.Program{File: s.file, Key: s.Key, Text: s.Value}
			if trusted(p) || slices.Contains(untrusted, p) {
				continue
			}
			untrusted = append(untrusted, p)
			switch section {
			case "filter":
				off = append(off, filterOff(sub)...)
			case "lfs":
				off = append(off, filterOff("lfs")...)
			}
		}
	}
	return off, untrusted
}

func namesProgram(s Setting) bool {
	section, sub, name := splitKey(s.Key)
	switch {
	case s.Value == "" && section != "url":
		return false
	case section == "filter" && sub == "lfs" && slices.Contains(standardLFS, s.Value):
		return false
	case section == "lfs":
		sub = strings.ToLower(sub)
		return strings.HasPrefix(sub, "extension.") && name != "priority" ||
			strings.HasPrefix(sub, "customtransfer.") && (name == "path" || name == "args")
	}
	return slices.Contains(needTrust, s.Key) || slices.Contains(needTrust, section+".*."+name)
}

func filterOff(driver string) []Setting {
	prefix := "filter." + driver + "."
	return []Setting{{Key: prefix + "clean"}, {Key: prefix + "smudge"}, {Key: prefix + "process"}, {Key: prefix + "required", Value: "false"}}
}
