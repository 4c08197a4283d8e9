package shell

import (
	"path"
	"slices"
	"strings"
	"testing"

	"jig/models"
)

var (
	scope   = Scope{Cwd: "/home/ada/app", Home: "/home/ada", Temp: "/tmp"}
	builtIn = NewTable(nil)
)

func mustParse(t *testing.T, line string) []Part {
	t.Helper()
	parts, err := Parse(line, scope, builtIn)
	if err != nil {
		t.Fatalf("%.80s: %v", line, err)
	}
	return parts
}

// summary writes parts in one line: "git push: external write @origin; ...".
func summary(parts []Part) string {
	var all []string
	for _, p := range parts {
		s := p.Action + ":"
		if p.External {
			s += " external"
		}
		s += " " + string(p.Effect)
		if p.Risk != "" {
			s += " risk"
		}
		for _, target := range p.Targets {
			s += " @" + target
		}
		all = append(all, s)
	}
	return strings.Join(all, "; ")
}

// needsPerson stands in for the gate, without its protected paths.
func needsPerson(p Part) bool {
	return p.Risk != "" || p.External && p.Effect == models.Write || slices.ContainsFunc(p.Files, func(f File) bool {
		clean := path.Clean(f.Path)
		return f.Access >= Writes && (f.Computed || !within(clean, scope.Cwd) && !within(clean, scope.Temp))
	})
}

func lines(text string) []string {
	all := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range all {
		all[i] = strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n")
	}
	return slices.DeleteFunc(all, func(line string) bool { return line == "" })
}

// expect checks each line of text, in which ⏎ stands for a line break.
func expect(t *testing.T, asks bool, text string) {
	t.Helper()
	for _, line := range lines(text) {
		if parts := mustParse(t, line); slices.ContainsFunc(parts, needsPerson) != asks {
			t.Errorf("%s\nwant asking to be %v, got %s\n%s", line, asks, summary(parts), files(parts))
		}
	}
}

// files writes the files of parts in one line, with paths in the project relative.
func files(parts []Part) string {
	var all []string
	for _, p := range parts {
		for _, f := range p.Files {
			s := []string{"lists", "names", "reads", "writes", "deletes", "reverts"}[f.Access] + " "
			if f.Computed {
				s += "?"
			}
			s += strings.TrimPrefix(strings.Replace(f.Path+"/", scope.Cwd+"/", "", 1), "./")
			if s = strings.TrimSuffix(s, "/"); strings.HasSuffix(s, " ") {
				s += "."
			}
			if f.Recursive {
				s += " -r"
			}
			all = append(all, s)
		}
	}
	return strings.Join(all, ", ")
}

func TestPartsNameTheirActionEffectAndTargets(t *testing.T) {
	for line, want := range map[string]string{
		"cd src && git status":              "cd: read; git status: read",
		`grep -E "foo|bar" f`:               "grep: read",
		`gh pr view 1 --jq '.[] | .body'`:   "gh pr view: external read",
		"ls .env 2>/dev/null || echo none":  "ls: read; echo: read",
		"git push origin fix/obs-fixes":     "git push: external write @origin",
		"git push -uf":                      "git push --force: external write",
		"git push --force-with-lease=main":  "git push --force: external write",
		"git push origin +main":             "git push --force: external write @origin",
		"git push origin :old":              "git push --delete: external write @origin",
		"git push --mirror backup":          "git push --mirror: external write @backup",
		"git push -n":                       "git push: external read",
		"git --no-pager -c a.b=c log":       "git log: read",
		"gh -R o/r pr merge 12 --squash":    "gh pr merge: external write @o/r",
		"sudo -u ci timeout 5 nice git gc":  "git gc: write",
		"echo $(git fetch) > out":           ">: write; git fetch: external read; echo: read",
		"curl https://u:pw@API.test:8/x?y":  "curl: external read @api.test",
		"curl -d a=b localhost:3000/x":      "curl send: write @localhost",
		"ssh -p 22 root@prod-1 uptime":      "ssh: external write @prod-1",
		"psql -h prod-db -c 'select 1'":     "psql: external read @prod-db",
		"AWS_PROFILE=prod aws ec2 run-it":   "aws ec2 run-it: external write @prod",
		"kubectl --context prod-eu get pod": "kubectl get: external read @prod-eu",
		"npm run deploy:eu":                 "npm run deploy:eu: write risk",
		"make -j4 lint release":             "make release: write risk",

		"git commit -m \"$(cat <<'EOF'\nRun `make`, then git push\n$(rm -rf /)\nEOF\n)\"": "cat: read; git commit: write",
		"terraform workspace select prod && terraform apply":                              "terraform workspace select: write; terraform apply: external write @prod",
		"for c in dev prod; do helm --kube-context $c ls; done":                           "helm ls: external read @dev; helm ls: external read @prod",
	} {
		if got := summary(mustParse(t, line)); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestAPushSaysWhereItActs(t *testing.T) {
	for line, want := range map[string]string{
		"git -C ../other push":                  "/home/ada/other",
		"cd ../other && git push":               "/home/ada/other",
		"FOO=1 bash -lc 'git push'":             scope.Cwd,
		"cd /srv || exit 1; git push":           "/srv",
		"(cd /srv); git push":                   scope.Cwd,
		"pushd /tmp && popd && git push":        scope.Cwd,
		"env -C /srv git -C a -C b push":        "/srv/a/b",
		"GIT_DIR=/srv/a.git git push":           "",
		"export GIT_WORK_TREE=/srv; git push":   "",
		"GIT_CONFIG_GLOBAL=a git push":          "",
		"git --git-dir /srv/a.git push":         "",
		"git -c remote.origin.url=a push":       "",
		"git -c color.ui=never push":            scope.Cwd,
		"cd ../other; git push":                 "",
		"cd $SOMEWHERE && git push":             "",
		"if test -d a; then cd a; fi; git push": "",
	} {
		parts := mustParse(t, line)
		if last := parts[len(parts)-1]; last.Action != "git push" || last.Dir != want {
			t.Errorf("%s: got %q in %q, want a push in %q", line, last.Action, last.Dir, want)
		}
	}
}

func TestArgvIsUnquotedAndSaysWhenItIsNotLiteral(t *testing.T) {
	p := mustParse(t, `B=main; X=1 env -i "git" pu\sh 'origin' "$B"`)[0]
	if !p.Literal || !slices.Equal(p.Argv, []string{"git", "push", "origin", "main"}) || p.Text != `X=1 env -i "git" pu\sh 'origin' "$B"` {
		t.Errorf("got %+v", p)
	}
	if p = mustParse(t, `git push origin "$B"`)[0]; p.Literal || p.Argv[3] != `"$B"` {
		t.Errorf("got %+v", p)
	}
	if p = mustParse(t, "frobnicate --all")[0]; !p.Unknown || p.Effect != models.Write || p.External {
		t.Errorf("got %+v", p)
	}
}

func TestFilesAreReportedWithTheirAccess(t *testing.T) {
	for line, want := range map[string]string{
		"cat <in >>~/log 2>&1 3>/dev/null":                      "reads in, writes /home/ada/log",
		"ls -la .env":                                           "lists .env",
		"rm -rf {a,b}/x -- -y":                                  "deletes a/x -r, deletes b/x -r, deletes -y -r",
		`rm "$X/y"`:                                             `deletes ?"$X/y"`,
		"rm link/../x":                                          "deletes link/../x",
		"cp new/.envrc .":                                       "reads new/.envrc, writes ., writes .envrc",
		"sed -n 1,5p a":                                         "reads a",
		"sed -i.bak -e s/a/b/ a b":                              "writes a, writes b",
		"sed -i '' s/a/b/ a":                                    "writes a",
		"perl -pi -e s/a/b/ a":                                  "writes a",
		"grep -rn -A 3 .env src":                                "reads src -r",
		"dd if=a of=~/b":                                        "reads a, writes /home/ada/b",
		"chmod -R u+x bin":                                      "writes bin -r",
		"tar czf /tmp/a.tgz src":                                "reads src -r, writes /tmp/a.tgz -r",
		"tar -xf a.tgz -C /opt":                                 "writes /opt",
		"find src -name '*.o' -delete":                          "lists src -r, deletes src/*.o",
		"curl -sSo out -d @.env -F f=@k.pem h":                  "reads .env, reads k.pem, writes out",
		`curl -d '{"to":"a@b.c"}' -d to=a@b.c h`:                "",
		`python3 -c "print(open('.env').read())"`:               "names .env",
		"find . -name a -prune -o -delete":                      "lists . -r, deletes * -r",
		"docker run -v ./a:/a -v data:/b -v /c:/c:ro i":         "reads a -r, writes a -r, reads /c -r",
		"docker run --mount type=bind,src=/c,dst=/c,readonly i": "reads /c -r",
		"docker run i pytest -v tests/a.py::b":                  "",
		"git checkout docs":                                     "writes ., reverts docs",
		"source .env":                                           "reads .env",
		"scp -i key a host:b":                                   "reads a",
		"tool --key=~/.ssh/id plain conf.yml":                   "names /home/ada/.ssh/id, names conf.yml",
		"cd ~/.aws && tool credentials":                         "names /home/ada/.aws/credentials",
		"for f in *.log; do rm $f; done":                        "deletes *.log",
		"cd sub; rm x":                                          "deletes sub/x, deletes x",
	} {
		if got := files(mustParse(t, line)); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func BenchmarkColdParse(b *testing.B) {
	for name, line := range map[string]string{
		"git":     "git status --short",
		"chain":   "cd web && npm test 2>&1 | tail -20 && git add -A && git commit -m 'Fix it'",
		"unknown": "frobnicate --all",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse(line, scope, NewTable(nil)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
