package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"jig/engine/agent"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/models"
)

// unstamped is the version of a build from sources with no history.
const unstamped = "(devel)"

// compare returns the version of the jig at path, and whether it is as good as this one.
func (d Doctor) compare(ctx context.Context, path string) (version string, same bool) {
	if fspath.Same(path, d.Self) {
		return d.Version, true
	}
	text, err := d.askVersion(ctx, path, "version")
	version, isJig := strings.CutPrefix(text, "jig ")
	switch {
	case err != nil || !isJig:
		return "of an unknown version", false
	case version == d.Version && (version == unstamped || strings.HasSuffix(version, "+dirty")) && !sameContent(path, d.Self):
		return "another build of " + version, false
	}
	return version, version == d.Version
}

func sameContent(a, b string) bool {
	one, oneErr := os.ReadFile(a)
	other, otherErr := os.ReadFile(b)
	return oneErr == nil && otherErr == nil && bytes.Equal(one, other)
}

// copies compares each jig in PATH with this one.
func (d Doctor) copies(ctx context.Context) (found findings) {
	seen, detail := []string{d.Self}, "jig "+d.Version+" at "+d.Self
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path, err := proc.Look(filepath.Join(dir, "jig"))
		if !filepath.IsAbs(dir) || err != nil || isShim(path) || slices.ContainsFunc(seen, func(other string) bool { return fspath.Same(path, other) }) {
			continue
		}
		seen = append(seen, path)
		if version, same := d.compare(ctx, path); same {
			detail += ", and at " + path
		} else {
			found = append(found, warn(fmt.Sprintf("%s in PATH is %s, and this one, %s, is %s", path, version, d.Self, d.Version),
				"to keep only this one, run `rm "+proc.Quote(path)+"`")...)
		}
	}
	if found == nil {
		return ok(detail)
	}
	return found
}

func (d Doctor) hooks(ctx context.Context, a Agent) findings {
	installer, can := a.Agent.(agent.Installer)
	programs := hookPrograms(a.Name(), readSmall(a.HookFile))
	if !can || programs == nil {
		return skip("not installed, so only workers are governed")
	}
	install := d.jig("hooks install")
	if !installer.Installed(d.Dirs.Home, os.Getenv) {
		return warn("jig's hooks are in "+a.HookFile+", but are switched off or not trusted", "remove any setting that disables hooks, and run "+install)
	}
	for _, path := range programs {
		if _, err := proc.Look(path); err != nil {
			return fail("they run "+path+", which is gone, so every call is blocked", "run "+install)
		}
		if version, same := d.compare(ctx, path); !same {
			return warn(fmt.Sprintf("they run %s, which is %s, and this jig is %s", path, version, d.Version), "run "+install)
		}
	}
	return ok("every session is governed, by " + programs[0])
}

// hookPrograms finds the paths of jig in what an installer wrote: in a hook's
// shell line, or as a setting named jig. It reads any JSON text in the file,
// which may have comments or be a script.
func hookPrograms(name string, file []byte) (paths []string) {
	for whole := range strings.Lines(string(file)) {
		previous := ""
		for line := strings.TrimSpace(whole); strings.Contains(line, `"`) && !strings.HasPrefix(line, "//"); {
			line = line[strings.IndexByte(line, '"'):]
			var text string
			decoder := json.NewDecoder(strings.NewReader(line))
			if decoder.Decode(&text) != nil {
				break
			}
			if agent.IsHookLine(name, text) {
				paths = append(paths, hookProgram(text))
			} else if previous == "jig" && filepath.IsAbs(text) {
				paths = append(paths, text)
			}
			previous, line = text, line[decoder.InputOffset():]
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// hookProgram returns the program that a shell line runs with the argument "hook".
func hookProgram(line string) (path string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return ""
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, is := node.(*syntax.CallExpr); is && len(call.Args) == 3 && call.Args[1].Lit() == "hook" {
			// As proc.Quote wrote it.
			word := line[call.Args[0].Pos().Offset():call.Args[0].End().Offset()]
			path = strings.NewReplacer(`'\''`, "'", "'", "").Replace(word)
		}
		return true
	})
	return path
}

func (d Doctor) engine(ctx context.Context) findings {
	status, unattended, err := d.Engine(ctx)
	switch {
	case err != nil:
		return fail(split(err.Error(), "quit it, and open jig again"))
	case status.State == models.DaemonNotRunning && unattended > 0:
		return warn("is not running, so your workers' calls that need you are denied", "leave "+d.jig("daemon start")+" running")
	case status.State == models.DaemonNotRunning:
		return skip("not running; it starts with the app")
	case status.Version == "":
		return fail(fmt.Sprintf("pid %d holds the socket and does not answer", status.Pid), fmt.Sprintf("end it with `kill -KILL %d`; workers go on", status.Pid))
	}
	restart := "stop it with " + d.jig("daemon stop") + ", and start this jig"
	if status.App {
		restart = "quit the app that runs it, and open this jig"
	}
	switch {
	case status.Older || status.Version != d.Version:
		return warn(fmt.Sprintf("pid %d is jig %s, and this one is %s", status.Pid, status.Version, d.Version), restart)
	case status.State == models.DaemonStalled:
		return warn(fmt.Sprintf("pid %d answers, but has stopped looking after workers", status.Pid), restart)
	}
	return ok(fmt.Sprintf("pid %d, jig %s", status.Pid, status.Version))
}
