package shell

import (
	"path"
	"strings"
)

// pipePrefix starts the path that a process substitution expands to.
const pipePrefix = "/dev/fd/"

// addFile adds the path that a word names, as seen from dir.
func (w *walker) addFile(files []File, a word, dir string, access Access, recursive bool) []File {
	if a.text == "" || a.text == "-" || isStream(a.text) || !w.spend(fileCost+len(dir)+len(a.text)) {
		return files
	}
	file := File{Path: absolute(a.text, dir), Access: access, Recursive: recursive}
	file.Picked = strings.Contains(a.text, someName) && !strings.ContainsAny(a.text, "*[")
	if file.Path == "" {
		file.Path, file.Computed = a.raw, true
	}
	return appendNew(files, file)
}

// addLost is addFile for a path whose present content does not survive.
func (w *walker) addLost(files []File, a word, dir string, access Access, recursive bool) []File {
	for _, file := range w.addFile(nil, a, dir, access, recursive) {
		file.Lost, file.Deep = true, strings.Contains(a.text, standIn)
		files = appendNew(files, file)
	}
	return files
}

// absolute returns the path that text names from dir, or "" if that is not known.
func absolute(text, dir string) string {
	switch shown := display(text); {
	case computed(text):
		return ""
	case strings.HasPrefix(shown, "/"):
		return shown
	case dir == "":
		return ""
	case shown == "." || shown == "./":
		return dir
	default:
		return strings.TrimSuffix(dir, "/") + "/" + strings.TrimPrefix(shown, "./")
	}
}

// isStream reports whether a path is a device that stores nothing.
func isStream(text string) bool {
	name, ok := strings.CutPrefix(plain(text), "/dev/")
	return ok && (list("null zero stdin stdout stderr tty random urandom").has(name) ||
		strings.HasPrefix(name, "fd/") && isNumber(name[len("fd/"):]))
}

// addMention adds an argument that may be a path, or may hold one after "=" or "@".
func (w *walker) addMention(files []File, a word, dir string) []File {
	text := a.text
	if strings.Contains(text, "://") || strings.ContainsAny(text, "\n{}()|;") || len(text) > 1024 {
		return files
	}
	if _, value, ok := strings.Cut(text, "="); ok {
		text = value
	}
	text = strings.TrimPrefix(text, "@")
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		text = w.scope.Home + "/" + rest
	}
	// A bare word is seldom a path, but outside the starting directory it may name a secret.
	away := dir != "" && !within(dir, w.scope.Cwd)
	if strings.HasPrefix(text, "-") || !away && !strings.ContainsAny(text, "/.") {
		return files
	}
	return w.addFile(files, a.with(text), dir, Names, false)
}

// addOpened adds the hidden files that a program's source passes straight to a
// function, as in open('.env'). That is all that is seen of such source.
func (w *walker) addOpened(files []File, code, dir string) []File {
	if !w.spend(len(code)) {
		return files
	}
	for after := range strings.SplitSeq(code, "(") {
		if after == "" || after[0] != '"' && after[0] != '\'' {
			continue
		}
		name, _, _ := strings.Cut(after[1:], after[:1])
		if strings.HasPrefix(name, ".env") || strings.HasPrefix(name, "~/.") || strings.HasPrefix(name, w.scope.Home+"/.") {
			files = w.addMention(files, literal(name), dir)
		}
	}
	return files
}

// addMount adds the folder of this machine that a container is given, as in
// "./src:/app:ro" and "type=bind,source=/srv,target=/app,readonly".
func (w *walker) addMount(files []File, a word, dir string) []File {
	source, rest, ok := strings.Cut(a.text, ":")
	_, modes, _ := strings.Cut(rest, ":")
	for field := range strings.SplitSeq(a.text, ",") {
		if name, value, _ := strings.Cut(field, "="); name == "source" || name == "src" {
			source, modes, ok = value, a.text, true
		}
	}
	if rest, tilde := strings.CutPrefix(source, "~"); tilde {
		source = w.scope.Home + rest
	}
	// Any other source is a volume's name.
	if !ok || source == "" || source[0] != '/' && source[0] != '.' && source[:1] != anything {
		return files
	}
	files = w.addFile(files, a.with(source), dir, Reads, true)
	for mode := range strings.SplitSeq(modes, ",") {
		if list("ro ro=true readonly readonly=true").has(mode) {
			return files
		}
	}
	return w.addFile(files, a.with(source), dir, Writes, true)
}

func within(dir, root string) bool {
	return dir == root || strings.HasPrefix(dir, strings.TrimSuffix(root, "/")+"/") && !strings.Contains(dir, "/..")
}

// noteWrite notes text that the line puts in a file, in case it goes on to run
// it. Earlier text is kept, since the write may append or may not happen.
func (w *walker) noteWrite(file, text string) {
	file = path.Clean(file)
	if old := w.written[file]; old != text && w.spend(len(old)+len(text)) {
		w.written[file] = old + text
	}
}

// writtenText returns the text that the line put in a file, or a gap.
func (w *walker) writtenText(file string) string {
	if text, ok := w.written[path.Clean(display(file))]; ok {
		return text
	}
	return anything
}
