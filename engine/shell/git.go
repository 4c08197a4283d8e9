package shell

import "strings"

// gitProgramKeys are the settings whose value git runs as shell text.
const gitProgramKeys = "core.pager|core.editor|core.sshcommand|core.askpass|core.fsmonitor|core.gitproxy|sequence.editor|" +
	"pager.*|diff.external|diff.*.textconv|diff.*.command|filter.*.clean|filter.*.smudge|filter.*.process|" +
	"merge.*.driver|gpg.*program|credential.*helper"

// gitSettings follows the commands that hide in "git -c name=value" and in
// "git config name value".
func (w *walker) gitSettings(c call, a *arguments) {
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
