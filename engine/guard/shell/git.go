package shell

import (
	"slices"
	"strings"
)

// gitProgramKeys are the settings whose value git runs as shell text.
const gitProgramKeys = "core.pager|core.editor|core.sshcommand|core.askpass|core.fsmonitor|core.gitproxy|sequence.editor|" +
	"pager.*|diff.external|diff.*.textconv|diff.*.command|filter.*.clean|filter.*.smudge|filter.*.process|" +
	"merge.*.driver|gpg.*program|credential.*helper"

// namesGitDir reports whether git is told where its repository is, so that the
// current directory does not say.
func (a *arguments) namesGitDir() bool {
	_, set := a.env.get("GIT_DIR")
	return set || slices.ContainsFunc(a.options, func(o option) bool { return o.global && o.name == "--git-dir" })
}

// placeGitRemote notes what takes a call away from the remotes that its folder
// has. Such a push must not be previewed or remembered as that folder's.
func placeGitRemote(part *Part, a *arguments) {
	for _, remote := range a.pick(keyHosts) {
		if !exact(remote.text) || strings.ContainsAny(remote.text, "/:") || strings.HasPrefix(remote.text, ".") {
			part.Repository = remote.String()
		}
	}
	byVariable := slices.ContainsFunc(a.env.vars, func(v variable) bool {
		return matchesAny("GIT_WORK_TREE|GIT_COMMON_DIR|GIT_NAMESPACE|GIT_CONFIG*|HOME|XDG_CONFIG_HOME", v.name)
	})
	byOption := slices.ContainsFunc(a.options, func(o option) bool {
		return o.global && (list("--work-tree --namespace --config-env").has(o.name) ||
			o.name == "-c" && (!exact(o.value.text) || matchesAny("remote.*|url.*|branch.*|push.*|include*", strings.ToLower(o.value.text))))
	})
	if byVariable || byOption {
		part.Dir = ""
	}
}

// gitFile returns the file that git reads for a word: the path in "REV:path" or
// in a pathspec, and none if the pathspec leaves it out.
func gitFile(a word) word {
	colon := strings.LastIndexByte(a.text, ':')
	if colon < 0 || matchesAny("/*|./*|../*", a.text) {
		return a
	}
	file := a.text[colon+1:]
	if magic, rest, ok := strings.Cut(file, ")"); ok && matches(":(*", a.text) {
		if file = rest; strings.Contains(magic, "exclude") {
			file = ""
		}
	}
	if matchesAny(":!*|:^*|:/!*|:/^*", a.text) {
		file = ""
	}
	return a.with(strings.TrimPrefix(file, "/"))
}

// gitSettings follows the commands that hide in "git -c name=value", in the
// variables that do the same, and in "git config name value".
func (w *walker) gitSettings(c call, a *arguments) {
	for _, v := range c.env.vars {
		if n, ok := strings.CutPrefix(v.name, "GIT_CONFIG_KEY_"); ok {
			// Without its key, a git in the value does not follow the value again.
			inner := c
			inner.env = w.restore(c.env, state{}, v.name)
			w.gitSetting(inner, v.value, w.variable("GIT_CONFIG_VALUE_"+n, c.env), a.operands)
		}
	}
	for _, o := range a.options {
		if o.name == "-c" && o.global {
			name, value, _ := strings.Cut(o.value.text, "=")
			w.gitSetting(c, name, value, a.operands)
		}
	}
	if n := len(a.operands); n > 2 && a.operands[0].text == "config" {
		w.gitSetting(c, a.operands[n-2].text, a.operands[n-1].text, nil)
	}
}

func (w *walker) gitSetting(c call, name, value string, operands []word) {
	name = strings.ToLower(name)
	alias, isAlias := strings.CutPrefix(name, "alias.")
	text, isShell := strings.CutPrefix(value, "!")
	switch {
	case isAlias:
		if !isShell {
			text = "git " + text
		}
		if len(operands) > 0 && strings.EqualFold(operands[0].text, alias) {
			text += quote(operands[1:])
		}
		w.childShell(c, text, nil)
	case matchesAny(gitProgramKeys, name):
		w.childShell(c, text, nil)
	}
}
