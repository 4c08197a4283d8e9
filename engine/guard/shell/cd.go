package shell

import (
	"path"
	"strconv"
	"strings"
)

// changeDir returns the state in which the move worked, and the one in which
// it did not.
func (w *walker) changeDir(name string, args []word, at state) []state {
	here := w.variable("PWD", at)
	stack, _ := at.get(dirStackVar)
	operands := withoutOptions(args)
	moved, target := at, anything
	switch {
	case name == "popd":
		top, rest, _ := strings.Cut(stack, separator)
		moved = w.set(at, dirStackVar, rest)
		if top != "" && len(args) == 0 {
			target = top
		}
	case name == "pushd":
		moved = w.set(at, dirStackVar, here+separator+stack)
		if len(args) == 1 && len(operands) == 1 {
			if _, err := strconv.Atoi(args[0].text); err != nil {
				target = args[0].text
			}
		}
	case len(operands) == 0:
		target = w.variable("HOME", at)
	case len(operands) == 1:
		target = operands[0].text
	}
	if target == "-" {
		target = w.variable("OLDPWD", at)
	}
	if _, searches := at.get("CDPATH"); searches && !strings.HasPrefix(target, "/") && !strings.HasPrefix(target, ".") {
		target = anything
	}
	moved = w.restore(w.set(moved, "OLDPWD", here), state{}, "PWD")
	moved.dir = absolute(target, at.dir)
	if moved.dir != "" {
		moved.dir = path.Clean(moved.dir)
	}
	w.spend(len(moved.dir))
	if w.exists(moved.dir, at) {
		return []state{moved.withStatus(succeeded)}
	}
	return []state{moved.withStatus(succeeded), at.withStatus(failed)}
}

// exists reports whether a move to dir can be relied on: the shell is or was in
// it, or the line has just made it.
func (w *walker) exists(dir string, at state) bool {
	if dir == "" {
		return false
	}
	made, _ := at.get(madeVar)
	w.spend(len(made))
	return within(at.dir, dir) || within(w.scope.Cwd, dir) || dir == w.scope.Home || dir == w.scope.Temp || dir == "/tmp" ||
		strings.Contains(made, separator+dir+"/") || w.isTemporary(dir) && baseName(dir) == temporaryName
}

// noteMkdir notes the directories of a mkdir, where it is sure to be allowed.
func (w *walker) noteMkdir(args []word, at state) state {
	for _, arg := range withoutOptions(args) {
		if dir := path.Clean(absolute(arg.text, at.dir)); !hasGlob(dir) && (within(dir, w.scope.Cwd) || w.isTemporary(dir)) {
			made, _ := at.get(madeVar)
			at = w.set(at, madeVar, separator+dir+"/"+made[:min(len(made), 1024)])
		}
	}
	return at
}

func (w *walker) isTemporary(dir string) bool {
	return within(dir, "/tmp") || w.scope.Temp != "" && within(dir, w.scope.Temp)
}
