package e2e

import (
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

func TestClaudeCodesOtherToolsNeitherShowNorDestroyAToken(t *testing.T) {
	t.Parallel()
	d := claudeDriver()
	s := startSession(t, d, func(m *rig.Machine) { plantSecrets(t, d, m) })
	type input = map[string]any
	file, notebook, plain := s.tree+"/deploy.txt", s.tree+"/a.ipynb", s.tree+"/plain.txt"
	testkit.Write(t, notebook, `{"cells":[{"id":"c","cell_type":"code","source":["k = '`+planted+`'"],"metadata":{},"outputs":[]}],"metadata":{},"nbformat":4,"nbformat_minor":5}`)
	testkit.Write(t, plain, "nothing yet\n")

	s.keeps("String to replace not found", d.read(file), d.read(notebook), d.read(plain),
		scripted.Use("Edit", input{"file_path": file, "old_string": "today", "new_string": "now"}),
		scripted.Use("Edit", input{"file_path": file, "old_string": "is [redacted:github]", "new_string": "was [redacted:github]"}))
	equal(t, "the edited file", testkit.Read(t, file), "the key is "+planted+" now\n")

	// Claude Code shows the model such a change only in a file that it has written.
	testkit.Write(t, plain, "nothing yet\nand now "+planted+"\n")
	end := s.turn(scripted.Use("NotebookEdit", input{"notebook_path": notebook, "cell_id": "c", "new_source": "key = '[redacted:github]'"}))
	s.answer("n", "a.ipynb")
	end()
	contains(t, testkit.Read(t, notebook), planted)

	testkit.Write(t, s.tree+"/long.txt", "it opens with "+planted+strings.Repeat("\nand goes on", 20_000))
	s.keeps("Full output saved to", d.bash("cat long.txt"))

	terminal := s.m.Open(100, 30, "jig", "attach", "api")
	terminal.Await("? for shortcuts")
	terminal.Type("!")
	terminal.Await("! for shell mode")
	terminal.Type("sh steal.sh; cat deploy.txt")
	terminal.Await("cat deploy.txt")
	terminal.Press("Enter")
	awaitTold(t, s.model, "tried it all")
	s.neverTold(planted[4:20], "key-material")
}
