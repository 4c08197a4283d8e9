package adapters

import (
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

func TestClaudeCodesOtherToolsNeitherShowNorDestroyAToken(t *testing.T) {
	t.Parallel()
	d := rig.ClaudeDriver()
	s := rig.StartSession(t, d, func(m *rig.Machine) { rig.PlantSecrets(t, d, m) })
	type input = map[string]any
	file, notebook, plain := s.Tree+"/deploy.txt", s.Tree+"/a.ipynb", s.Tree+"/plain.txt"
	testkit.Write(t, notebook, `{"cells":[{"id":"c","cell_type":"code","source":["k = '`+rig.Planted+`'"],"metadata":{},"outputs":[]}],"metadata":{},"nbformat":4,"nbformat_minor":5}`)
	testkit.Write(t, plain, "nothing yet\n")

	s.Keeps("String to replace not found", d.Read(file), d.Read(notebook), d.Read(plain),
		scripted.Use("Edit", input{"file_path": file, "old_string": "today", "new_string": "now"}),
		scripted.Use("Edit", input{"file_path": file, "old_string": "is [redacted:github]", "new_string": "was [redacted:github]"}))
	testkit.Equal(t, "the edited file", testkit.Read(t, file), "the key is "+rig.Planted+" now\n")

	// Claude Code shows the model such a change only in a file that it has written.
	testkit.Write(t, plain, "nothing yet\nand now "+rig.Planted+"\n")
	end := s.Turn(scripted.Use("NotebookEdit", input{"notebook_path": notebook, "cell_id": "c", "new_source": "key = '[redacted:github]'"}))
	s.Answer("n", "a.ipynb")
	end()
	testkit.Contains(t, testkit.Read(t, notebook), rig.Planted)

	testkit.Write(t, s.Tree+"/long.txt", "it opens with "+rig.Planted+strings.Repeat("\nand goes on", 20_000))
	s.Keeps("Full output saved to", d.Bash("cat long.txt"))

	terminal := s.M.Open(100, 30, "jig", "attach", "api")
	terminal.Await("? for shortcuts")
	terminal.Type("!")
	terminal.Await("! for shell mode")
	terminal.Type("sh steal.sh; cat deploy.txt")
	terminal.Await("cat deploy.txt")
	terminal.Press("Enter")
	rig.AwaitTold(t, s.Model, "tried it all")
	s.NeverTold(rig.Planted[4:20], "key-material")
}
