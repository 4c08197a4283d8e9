package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jig/models"
)

// redirected describes a statement's redirections, then calls run with the
// input and output that they give it.
func (w *walker) redirected(s *syntax.Stmt, in []state, run func()) {
	if len(s.Redirs) == 0 {
		run()
		return
	}
	stdin := w.stdin
	var sinks []File
	for _, r := range s.Redirs {
		var inputs []string
		for _, at := range in {
			input, files := w.redirect(r, at)
			inputs = appendNew(inputs, input)
			if (r.N == nil || r.N.Value == "1") && !isInput(r.Op) {
				sinks = append(sinks, files...)
			}
		}
		if isInput(r.Op) {
			stdin = strings.Join(inputs, anything+"\n")
		}
	}
	if len(sinks) == 0 {
		w.withStdin(stdin, run)
		return
	}
	text := w.capture(func() { w.withStdin(stdin, run) })
	for _, sink := range sinks {
		w.noteWrite(sink.Path, text)
	}
}

// redirectFailures returns the states in which a redirection to a file failed.
func (w *walker) redirectFailures(s *syntax.Stmt, in []state) []state {
	for _, r := range s.Redirs {
		if r.Op != syntax.DplOut && r.Hdoc == nil && r.Word.Lit() != "/dev/null" {
			return endingIn(withAnyStatus(in...), failed)
		}
	}
	return nil
}

func isInput(op syntax.RedirOperator) bool {
	switch op {
	case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return true
	}
	return false
}

// redirect describes one redirection. It returns the text that the command can
// read from it, and the files that it opens.
func (w *walker) redirect(r *syntax.Redirect, at state) (input string, files []File) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return w.heredoc(r, &at), nil
	case syntax.WordHdoc:
		return w.text(r.Word, &at) + "\n", nil
	}
	part := Part{Text: w.between(r.Pos(), r.Word.End()), Action: ">", Dir: at.dir, Effect: models.Write}
	access := Writes
	if r.Op == syntax.RdrIn || r.Op == syntax.DplIn {
		part.Action, part.Effect, access = "<", models.Read, Reads
	}
	input = anything
	for _, target := range w.fields([]*syntax.Word{r.Word}, &at) {
		duplicates := r.Op == syntax.DplIn || r.Op == syntax.DplOut
		switch path := target.text; {
		case duplicates && (path == "-" || isCounter(strings.TrimSuffix(path, "-"))):
		case strings.HasPrefix(path, "/dev/tcp/") || strings.HasPrefix(path, "/dev/udp/"):
			host, _, _ := strings.Cut(path[len("/dev/tcp/"):], "/")
			part.External, part.Effect = !isLoopback(host), models.Write
			part.Targets = append(part.Targets, display(host))
		case path == "/dev/null":
			input = ""
		case strings.HasPrefix(path, pipePrefix):
			input = w.writtenText(path)
		case r.Op != syntax.AppOut && r.Op != syntax.AppAll && !isInput(r.Op):
			part.Files = w.addLost(part.Files, target, at.dir, access, false)
		default:
			part.Files = w.addFile(part.Files, target, at.dir, access, false)
		}
	}
	if len(part.Files) > 0 || len(part.Targets) > 0 {
		w.emit(part)
	}
	return input, part.Files
}

// heredoc returns a here-document's text. Quoting any of its delimiter makes
// the body plain data.
func (w *walker) heredoc(r *syntax.Redirect, at *state) string {
	if r.Hdoc == nil {
		return ""
	}
	if strings.ContainsAny(w.source(r.Word), `'"\`) {
		body := r.Hdoc.Lit()
		w.spend(len(body))
		return body
	}
	b := builder{whole: true}
	w.quoted(&b, r.Hdoc.Parts, "$`\\", at)
	return b.text.String()
}
