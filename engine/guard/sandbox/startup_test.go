package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func homeWith(t testing.TB, files map[string]string) Spec {
	root := testkit.Dir(t)
	s := Spec{Home: root + "/a home", Scratch: root + "/scratch", Root: root + "/tree"}
	for name, text := range files {
		testkit.Write(t, filepath.Join(s.Home, name), text)
	}
	return s
}

func TestAFileThatIsSourcedByAComputedPathIsFound(t *testing.T) {
	const fish = ".config/fish/"
	for _, c := range [][3]string{
		{".zshrc", "for f in ~/.zsh/*.zsh; do source $f; done", ".zsh/keys.zsh"},
		{".zshrc", "for f (~/.zsh/*.zsh(N)) source $f", ".zsh/keys.zsh"},
		{".zshrc", "for f in ~/.zsh/*.(zsh|sh); . $f", ".zsh/keys.sh"},
		{".zshenv", "ZDOTDIR=~/.config/zsh\nsource \"$ZDOTDIR/secrets\"", ".config/zsh/secrets"},
		{".zshenv", "export ZDOTDIR=\"$HOME\"/.config/zsh", ".config/zsh/.zshrc"},
		{".zshrc", "source ${ZDOTDIR:-~}/.zshrc.local", ".zshrc.local"},
		{".profile", `. "${XDG_CONFIG_HOME:-$HOME/.config}/sh/env"`, ".config/sh/env"},
		{".zshrc", "source ${0:A:h}/x", "x"},
		{".zshrc", "source $0:A:h/x", "x"},
		{".zshrc", "source ${${(%):-%x}:A:h}/x", "x"},
		{".zshrc", ": ${DOT:=~/dot}\nall=(\n  $DOT/**/*.zsh # each topic\n)\nfor f in ${all:#*/path.zsh}\ndo\n  source $f\ndone", "dot/a/b/keys.zsh"},
		{".zshrc", "ZSH=~/.omz\n[[ -n $C ]] || C=\"$ZSH/custom\"\nfor f (\"$C\"/*.zsh(N)); do\n  source \"$f\"\ndone", ".omz/custom/keys.zsh"},
		{".zshrc", "plugins=(a work)\nload() {\n  local p=$1\n  source ~/.omz/$p\n}\nfor p ($plugins) load \"$p/$p.zsh\"\nfor p ($plugins); do load \"$p/$p.zsh\"; done", ".omz/work/work.zsh"},
		{".bash_profile", "for file in ~/.{path,exports,extra}; do\n\t[ -r \"$file\" ] && source \"$file\";\ndone;", ".extra"},
		{".bashrc", "D=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\"\n\\. \"$D/lib/keys\"", "lib/keys"},
		{".bashrc", ". ${BASH_SOURCE%/*}/keys", "keys"},
		{".bashrc", "for f in $(find -L ~/.d -name '*.sh' | sort); do . $f; done", ".d/a/keys.sh"},
		{".bashrc", "include() { [ -f \"$1\" ] && . \"$1\"; }\ninclude ~/.keys", ".keys"},
		{".bashrc", "if true; then source ~/.bashrc.$(hostname -s); fi", ".bashrc.laptop"},
		{".bashrc", "export $(grep -v '^#' ~/.keys | xargs)", ".keys"},
		{".bashrc", "eval \"$(cat ~/.keys)\"", ".keys"},
		{".bashrc", "alias work='source ~/.keys'", ".keys"},
		{".bashrc", "\ufeff. \\\r\n  ~/my\\ keys\r\n", "my keys"},
		{fish + "config.fish", "", fish + "conf.d/keys.fish"},
		{fish + "config.fish", "set -l d (dirname (status -f))\ntest -f $d/keys; and source $d/keys", fish + "keys"},
		{fish + "config.fish", "for f in $__fish_config_dir/local/*.fish\n  source $f\nend", fish + "local/keys.fish"},
	} {
		s := homeWith(t, map[string]string{c[0]: c[1] + "\n", c[2]: "export API_TOKEN=" + planted + "\n"})
		if got := s.startupFiles(nil, nil); len(got) != 1 || got[0] != filepath.Join(s.Home, c[2]) {
			t.Errorf("%s: found %q, want %s", c[1], got, c[2])
		}
	}
}

func TestAFileThatIsOnlyNamedIsLeftAlone(t *testing.T) {
	s := homeWith(t, map[string]string{
		".keys":   "api_key=" + planted + "\n",
		".bashrc": "# . ~/.keys\njq . ~/.keys\nexport CONFIG=~/.keys\nsource ~/.$name\nsource .keys\nsource $PWD/.keys\ncat ~/.keys\n. ~/.bashrc\n",
	})
	if got := s.startupFiles(nil, nil); len(got) > 0 {
		t.Errorf("found %q", got)
	}
}

func TestAStartupFileLosesOnlyItsSecrets(t *testing.T) {
	const library = "get() {\n  local token=$1 tokens='whitespace standard' AWS_REGION=eu-west-1\n  GH_TOKEN=\"$token\" gh\n}\nexport EDITOR=vi SKIP_AUTH=true\n"
	for _, c := range [][3]string{
		{".bashrc", "export A=1 GH_TOKEN=$(gh auth token)\nDB_PASS='§'\n", "export A=1 JIG_HIDDEN=1\nJIG_HIDDEN=1\n"},
		{".bashrc", "# export OLD_TOKEN=§\nalias d='A=1 API_KEY=§ deploy'\n", "# export OLD_TOKEN=\nalias d='A=1 API_KEY= deploy'\n"},
		{".bashrc", "work() { export API_KEY=\"§\"; }\n: ${NPM_TOKEN:=§}\nexport \"A_SECRET=§\"\n", "work() { export API_KEY=\"\"; }\n: ${NPM_TOKEN:=}\nexport \"A_SECRET=\"\n"},
		{".zshrc", "if if (\nexport API_KEY=short\nlaunchctl setenv API_KEY §\n", "if if (\nexport JIG_HIDDEN=1\nlaunchctl setenv JIG_HIDDEN 1\n"},
		{".bashrc", library, library},
		{"a.fish", "set -gx API_KEY \"§\"; set -x A b\nset -l token $argv[1]\nset -x GH_TOKEN (gh auth token)\n", "set -gx JIG_HIDDEN 1; set -x A b\nset -l token $argv[1]\nset -x JIG_HIDDEN 1\n"},
		{"fish_variables", "SETUVAR --export API_KEY:§\nSETUVAR fish_key_bindings:fish_vi_key_bindings\n", "SETUVAR --export JIG_HIDDEN:1\nSETUVAR fish_key_bindings:fish_vi_key_bindings\n"},
	} {
		same(t, Spec{}.withoutSecrets(c[0], strings.ReplaceAll(c[1], "§", planted)), c[2])
	}
}

func TestWhatIsRememberedOfStartupFilesFollowsThem(t *testing.T) {
	s := homeWith(t, map[string]string{".zshrc": "for f in ~/.zsh/*; source $f\n", ".zsh/a": "A=1\n"})
	after := func(change func(), want int) {
		t.Helper()
		testkit.Eventually(t, func() error {
			s.startupFiles(nil, nil)
			var known startup
			if files, _ := filepath.Glob(s.Scratch + "/found/*"); len(files) != 1 || store.ReadJSON(files[0], startupVersion, &known) != nil || !known.holds() {
				return fmt.Errorf("nothing is remembered in %q", files)
			}
			return nil
		})
		change()
		standIns := s.startupStandIns(nil)
		testkit.Equal(t, "the files with secrets", len(standIns), want)
		for _, standIn := range standIns {
			same(t, testkit.Read(t, standIn), "JIG_HIDDEN=1\n")
		}
	}
	after(func() { testkit.Write(t, s.Home+"/.zsh/a", "A_TOKEN=1\n") }, 1)
	after(func() { testkit.Write(t, s.Home+"/.zsh/b", "B_TOKEN=1\n") }, 2)
	after(func() { testkit.Write(t, s.Home+"/.profile", "C_TOKEN=1\n") }, 3)
	after(func() { testkit.Must(t, os.RemoveAll(s.Scratch+"/"+standInDir)) }, 3)

	var known startup
	testkit.Must(t, store.ReadJSON("testdata/startup-v1.json", startupVersion, &known))
	again, _ := json.Marshal(known)
	same(t, string(again)+"\n", testkit.Read(t, "testdata/startup-v1.json"))
}

func FuzzStartupFiles(f *testing.F) {
	for _, seed := range []string{"a=$a$a\na=$a$a{1..9}\n. ${a%}${}${:-x}", "f() { . $1; f $1$1; }; f ~", "set -x\nalias\nfor\n=\n. $(find)$(find -name) ${(%)}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := newStartupReader(Spec{Home: "/nowhere"}, nil)
		r.readAll()
		r.read(respelled(strings.ReplaceAll(text, "/", "")))
		for _, name := range []string{".zshrc", ".bashrc", "a.fish"} {
			if shown := (Spec{}).withoutSecrets(name, text+"\nexport A_TOKEN="+planted+"\n"); strings.HasSuffix(shown, planted+"\n") {
				t.Errorf("%q is shown", shown)
			}
		}
	})
}

// BenchmarkStartupFiles measures what each command pays for a framework of 100 files of 10 KB.
func BenchmarkStartupFiles(b *testing.B) {
	files := map[string]string{".zshrc": "for f in ~/.zsh/*.zsh; source $f\nexport API_TOKEN=" + planted}
	for i := range 100 {
		files[fmt.Sprintf(".zsh/%d.zsh", i)] = strings.Repeat("f() {\n  local a=\"$1/x\"\n  [[ -n $a ]] && print -r -- $a\n}\n", 180)
	}
	s := homeWith(b, files)
	b.Run("changed", func(b *testing.B) {
		for b.Loop() {
			_ = os.RemoveAll(s.Scratch)
			s.startupStandIns(nil)
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		s.startupStandIns(nil)
		for b.Loop() {
			s.startupStandIns(nil)
		}
	})
}

func TestSeatbeltClosesWhatItCannotShowWithoutSecrets(t *testing.T) {
	s := homeWith(t, map[string]string{".zshenv": "export API_TOKEN=" + planted, ".npmrc": "_auth=" + planted, ".yarnrc.yml": "npmAuthToken: " + planted})
	_, filled := profileOf(s)
	testkit.Contains(t, filled, "(deny file-read-data file-read-xattr file-write* file-link (subpath ~/.zshenv))", "file-test-existence (subpath ~/.npmrc))")
	// A tool that has no stand-in must stop, rather than go on without its settings.
	testkit.Equal(t, "the files that seem absent", strings.Count(filled, "file-test-existence"), 1)
}
