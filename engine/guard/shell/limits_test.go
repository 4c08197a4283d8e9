package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"jig/models"
)

func nest(open, core, shut string, n int) string {
	return strings.Repeat(open, n) + core + strings.Repeat(shut, n)
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, n := range []int{MaxDepth + 1, 50_000} {
		for _, line := range []string{
			nest("( ", "a", " )", n), nest("{ ", "a", "; }", n), nest("echo $(", "a", ")", n), nest(`"${a:-`, "b", `}"`, n),
			nest("if a; then ", "b", "; fi", n), nest("cat <(", "a", ")", n), nest("f() { ", "a", "; }; f", n), nest("$((", "1", "))", n),
			nest("eval ", "a", "", n), nest("sudo ", "a", "", n), nest("command ", "a", "", n), nest("time ", "a", "", n),
			nest("{a,", "b", "}", n), nest("xargs ", "a", "", n),
		} {
			if _, err := Parse(line, scope, builtIn); !errors.Is(err, ErrTooDeep) && (n < 1000 || !errors.Is(err, ErrTooLarge)) {
				t.Errorf("%.30s... %d deep: got %v", line, n, err)
			}
		}
	}
	for _, line := range []string{
		strings.Repeat("(", MaxSize), strings.Repeat("$(", MaxSize/2), "((" + strings.Repeat("!", MaxSize-5) + "1))",
		"((" + strings.Repeat("1+", MaxSize/2-5) + "1))", "[[ " + strings.Repeat("a && ", MaxSize/6) + "a ]]",
	} {
		if _, err := Parse(line, scope, builtIn); !errors.Is(err, ErrTooDeep) {
			t.Errorf("%.30s...: got %v", line, err)
		}
	}
}

func TestWhatGrowsWithoutBoundIsRefused(t *testing.T) {
	var calls strings.Builder
	for i := range 25 {
		fmt.Fprintf(&calls, "f%d() { f%d; f%d; f%d; }; ", i, i+1, i+1, i+1)
	}
	for _, line := range []string{
		strings.Repeat("a", MaxSize+1),
		"echo " + strings.Repeat("{a,b}", 60),
		"a=x; " + strings.Repeat("a=$a$a; ", 80),
		nest("for i in 1 2 3 4 5 6 7 8; do ", "a", "; done", 20),
		calls.String() + "f0",
		strings.Repeat("a;", MaxSize/2),
		"rm " + strings.Repeat("a ", 50_000),
	} {
		if _, err := Parse(line, scope, builtIn); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%.30s...: got %v", line, err)
		}
	}
}

func TestLengthIsNotNesting(t *testing.T) {
	for _, line := range []string{
		strings.Repeat("true && ", 10_000) + "git push",
		strings.Repeat("cat | ", 10_000) + "git push",
		strings.Repeat("cd a; ", 100) + "git push",
		"if a; then b; " + strings.Repeat("elif a; then b; ", 1000) + "else git push; fi",
		"cat > f <<'EOF'\n" + strings.Repeat("((({{{$(\n", 100_000) + "EOF\ngit push",
		nest("( ", "echo '"+strings.Repeat("x", 5000)+"'; git push", " )", MaxDepth-4),
	} {
		if parts := mustParse(t, line); parts[len(parts)-1].Action != "git push" {
			t.Errorf("%.30s...: the push is missing", line)
		}
	}
}

func TestASyntaxErrorComesWithThePartsBeforeIt(t *testing.T) {
	parts, err := Parse("git push\necho 'open", scope, builtIn)
	if err == nil || errors.Is(err, ErrTooDeep) || errors.Is(err, ErrTooLarge) || summary(parts) != "git push: external write" {
		t.Errorf("got %s, %v", summary(parts), err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range slices.Concat(joints, lines(`
		cd a && git -C b push -f origin "$(cat <<EOF⏎x $y⏎EOF⏎)" 2>&1 | tee ~/log
		for f in {a,b}*.{1..3}; do mv "$f" "${f%.*}" "${f/a/b}" ${f:1:2} ${#f[@]}; done
		f() { local a=($@); shift; eval "$1" <<< $'\x41'; }; alias g=f; trap g EXIT
		find . -name a -o -exec sh -c 'rm {}' \; | xargs -I{} env A=b sudo -u x cp {} $(mktemp -d)
		case $((i++)) in @(a|b)) psql -c "select '1' /* */" ;& *) curl -sd@f -XPUT h:1 >&- ;; esac
		while read -r a; do [[ $a =~ b ]] && pushd <(printf '%s' a) || declare -n x; done < f`)) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		parts, err := Parse(line, scope, builtIn)
		for _, p := range parts {
			p.invocations = nil // which no caller sees
			checkWellFormed(t, p, utf8.ValidString(line))
		}
		if err != nil {
			return
		}
		joined, err := Parse("git push\n"+line, scope, builtIn)
		if err == nil && (len(joined) == 0 || joined[0].Action != "git push" || !needsPerson(joined[0])) {
			t.Errorf("the push before it is lost: %s", summary(joined))
		}
	})
}

func checkWellFormed(t *testing.T, p Part, validText bool) {
	t.Helper()
	if p.Effect != models.Read && p.Effect != models.Write || p.Dir != "" && p.Dir[0] != '/' {
		t.Errorf("malformed part %+v", p)
	}
	for _, file := range p.Files {
		if !file.Computed && !strings.HasPrefix(file.Path, "/") {
			t.Errorf("relative path in %+v", p)
		}
	}
	if all := fmt.Sprint(p); validText && !utf8.ValidString(all) {
		t.Errorf("a marker leaked into %q", all)
	}
}

// BenchmarkHostile shows that the worst lines of full size cost linear time.
func BenchmarkHostile(b *testing.B) {
	fill := func(start, unit, end string) string {
		return start + strings.Repeat(unit, (MaxSize-len(start)-len(end))/len(unit)) + end
	}
	for name, line := range map[string]string{
		"statements": fill("", "a;", ""), "git": fill("", "git gc;", ""), "pipes": fill("", "cat|", "a"),
		"moves": fill("", "cd a;", ""), "operands": fill("az ", "a ", ""), "options": fill("git push ", "-abc ", ""),
		"copies": fill("cp ", "-t a b ", ""), "heredocs": fill("cat ", "<<a ", "\n"), "redirections": fill("a ", ">b ", ""),
		"assignments": fill("", "a=b ", "c"), "quotes": fill("a ", `""`, ""), "brackets": fill("a ", "[", ""),
		"commas": fill("a {", "a,", "}"), "unclosed": fill("a {", "a,", ""), "find": fill("find ", "-name a -exec b \\; ", ""),
		"functions": fill("", "f() { a; }; ", "f"), "sql": fill("psql -c '", "/* */", "'"), "flags": fill("curl ", "--help=0 ", ""),
		"stdin": fill("{ "+strings.Repeat("psql; sh -n; ", 1e4)+"} <<'a'\n", " ", "\na"), "backquotes": fill("a ", "`b`", ""),
		"cases": fill("case a in ", "a) b;; ", "esac"), "arrays": fill("a=(", "b ", ")"), "loop": fill("for a in ", "b ", "; do c; done"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = Parse(line, scope, NewTable(nil))
			}
		})
	}
}
