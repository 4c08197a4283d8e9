package codex

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jig/models"
)

// readCommand fills in a shell call. Codex applies a patch that comes as
// `[cd DIR &&] apply_patch <<'EOF'` itself, so that is an edit. Any other use
// of the program could write files that jig has not seen.
func readCommand(call *models.Call, line string) error {
	call.Command = line
	if !strings.Contains(line, applyPatch) && !strings.Contains(line, "applypatch") {
		return nil
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err == nil {
		if dir, patch, ok := heredocPatch(file, line); ok {
			call.Command = ""
			return readPatch(call, dir, patch)
		}
		if !runsPatch(file) {
			return nil
		}
	}
	return errors.New("the patch cannot be read: use the apply_patch tool, or send `apply_patch <<'EOF'` as a command of its own")
}

func runsPatch(file *syntax.File) (found bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		if command, ok := node.(*syntax.CallExpr); ok && len(command.Args) > 0 && isPatchProgram(command.Args[0]) {
			found = true
		}
		return !found
	})
	return found
}

func isPatchProgram(word *syntax.Word) bool {
	return word.Lit() == applyPatch || word.Lit() == "applypatch"
}

// heredocPatch matches only lines that do the same whether Codex or a shell
// reads them, since an edit is not run in jig's sandbox.
func heredocPatch(file *syntax.File, line string) (dir, patch string, ok bool) {
	if len(file.Stmts) != 1 {
		return "", "", false
	}
	stmt := file.Stmts[0]
	if both, isList := stmt.Cmd.(*syntax.BinaryCmd); isList && both.Op == syntax.AndStmt && isBare(stmt, 0) {
		cd := plainWords(both.X, 0)
		if len(cd) != 2 || cd[0].Lit() != "cd" {
			return "", "", false
		}
		if dir, stmt = plainText(cd[1]), both.Y; dir == "" || dir[0] == '-' {
			return "", "", false
		}
	}
	words := plainWords(stmt, 1)
	if len(words) != 1 || !isPatchProgram(words[0]) {
		return "", "", false
	}
	doc := stmt.Redirs[0]
	if doc.Op != syntax.Hdoc || doc.N != nil || doc.Hdoc == nil {
		return "", "", false
	}
	// The body is cut from the line itself, as Codex does: the parser drops bytes.
	_, body, _ := strings.Cut(line[doc.Word.End().Offset():], "\n")
	tag := plainText(doc.Word)
	patch, rest, closed := strings.Cut(body+"\n", "\n"+tag+"\n")
	expands := doc.Word.Lit() != "" && strings.ContainsAny(patch, "$`\\")
	return dir, patch, tag != "" && closed && strings.TrimSpace(rest) == "" && !expands
}

func isBare(stmt *syntax.Stmt, redirects int) bool {
	return len(stmt.Redirs) == redirects && !stmt.Negated && !stmt.Background && !stmt.Coprocess
}

// plainWords returns the words of a simple command with so many redirections.
func plainWords(stmt *syntax.Stmt, redirects int) []*syntax.Word {
	if command, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(command.Assigns) == 0 && isBare(stmt, redirects) {
		return command.Args
	}
	return nil
}

// plainText returns a word in which a shell would expand nothing, or else "".
func plainText(word *syntax.Word) string {
	if len(word.Parts) != 1 {
		return ""
	}
	text, special := word.Lit(), `\*?[{~`
	switch part := word.Parts[0].(type) {
	case *syntax.SglQuoted:
		if !part.Dollar {
			return part.Value
		}
	case *syntax.DblQuoted:
		if !part.Dollar {
			text, special = (&syntax.Word{Parts: part.Parts}).Lit(), `\`
		}
	}
	if strings.ContainsAny(text, special) {
		return ""
	}
	return text
}
