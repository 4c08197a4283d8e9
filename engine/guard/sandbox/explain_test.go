package sandbox

import (
	"path/filepath"
	"strings"
	"testing"

	"jig/config"
	"jig/engine/sys/testkit"
)

func TestBlocksAreExplainedAndNothingElseIs(t *testing.T) {
	home := filepath.Join(testkit.Isolate(t), "home")
	t.Setenv("API_TOKEN", planted)
	testkit.Write(t, filepath.Join(home, ".ssh/id"), planted)
	s := Spec{Home: home, Root: filepath.Join(home, "app"), Secret: below(home, ".ssh"), Guarded: below(home, ".bashrc")}
	s.Config.Network.Mode = config.NetworkFiltered
	var all string
	for output, wanted := range map[string]string{
		"cat: " + home + "/.ssh/id: No such file or directory":            "hides \"" + home + "/.ssh\"",
		"sh: cannot create ~/.bashrc: Read-only file system":              ".bashrc\" is read-only",
		"Error: EROFS, mkdir '/opt/tool'":                                 "only in the worktree",
		"rm: cannot remove 'web': Device or resource busy":                "in place",
		"KeyError: 'API_TOKEN'":                                           "drops API_TOKEN",
		"git@host: Permission denied (publickey).":                        "not from a script",
		"Cannot connect to the Docker daemon at unix:///d.sock.":          "building and running need to be outside",
		"npm error code E401":                                             "not from a script",
		"npm error code E404\nnpm error 404 GET https://r.example/lodahs": "",
		"sandbox-exec: sandbox_apply: Operation not permitted":            "--disable-sandbox",
		"sh: /bin/ps: Operation not permitted":                            "ps cannot start",
		"Error: No valid credential sources found":                        "Terraform",
		"curl: (6) Could not resolve host: example.com":                   "proxy",
		"cat: missing.txt: No such file or directory":                     "",
		"token := os.Getenv(\"API_TOKEN\")\nerror: MY_API_TOKEN\xff":      "",
	} {
		note, _ := s.Explain(output)
		if all += output + "\n"; !strings.Contains(note, wanted) || (wanted == "") != (note == "") {
			t.Errorf("%q is explained as %q", output, note)
		}
	}
	if note, _ := s.Explain(strings.Repeat(all, 1000)); strings.Count(note, "\n") != maxExplained-1 || !strings.HasSuffix(note, wayOut) {
		t.Errorf("everything at once is explained as:\n%s", note)
	}
}
