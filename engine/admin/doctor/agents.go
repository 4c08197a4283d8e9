package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/proc"
)

// Agent is an agent, and where it leaves the traces that the doctor reads.
type Agent struct {
	agent.Agent
	agent.Traces
}

func (a Agent) present() bool {
	_, err := proc.Look(a.Name())
	return !errors.Is(err, proc.ErrNotFound)
}

// agentChecks checks every agent, and is stricter with the one that new workers get.
func (d Doctor) agentChecks() (checks []check) {
	chosen := slices.IndexFunc(d.Agents, Agent.present)
	if name := d.Config.Spawn.Agent; name != "" {
		chosen = slices.IndexFunc(d.Agents, func(a Agent) bool { return a.Name() == name })
	}
	if chosen < 0 {
		checks = append(checks, check{"agent", "", d.noAgent})
	}
	for i, a := range d.Agents {
		checks = append(checks, check{"agent", a.Name(), func(ctx context.Context) findings { return d.agent(ctx, a, i == chosen) }})
		if a.present() {
			checks = append(checks,
				check{"login", a.Name(), func(context.Context) findings { return a.login(i == chosen) }},
				check{"hooks", a.Name(), func(ctx context.Context) findings { return d.hooks(ctx, a) }})
		}
	}
	return checks
}

func (d Doctor) noAgent(context.Context) findings {
	if name := d.Config.Spawn.Agent; name != "" {
		var names []string
		for _, a := range d.Agents {
			names = append(names, a.Name())
		}
		return fail(fmt.Sprintf("spawn.agent is %q, which jig does not know", name), "set it to one of "+strings.Join(names, ", "))
	}
	return warn("none is installed, so a worker can only run a command", d.Agents[0].howToInstall())
}

func (a Agent) howToInstall() string {
	_, fix := split(fmt.Sprint(a.Check()), "install it")
	return strings.TrimSuffix(fix, ", or try `jig demo`")
}

func (d Doctor) agent(ctx context.Context, a Agent, chosen bool) findings {
	bad := warn
	if chosen {
		bad = fail
	}
	switch {
	case !a.present() && chosen:
		return fail("spawn.agent names it, and it is not in PATH", a.howToInstall())
	case !a.present():
		return skip("not installed")
	}
	if err := a.Check(); err != nil {
		return bad(split(err.Error(), "install it again"))
	}
	path, _ := proc.Look(a.Name())
	if interpreter := interpreterOf(path); interpreter != "" {
		if _, err := proc.Look(interpreter); err != nil {
			return bad("needs "+interpreter+", which is not in PATH", "install "+interpreter)
		}
	}
	traits, v := a.Traits(), packagedVersion(a.Name(), path)
	if v == nil {
		text, err := d.askVersion(ctx, path, "--version")
		switch v = versionIn(text); {
		case err != nil && !isShim(path):
			return warn("does not start: "+err.Error(), "install "+traits.Title+" again")
		case v == nil:
			return skip(traits.Title + " is installed, and did not give a version")
		}
	}
	switch order := slices.Compare(v, versionIn(traits.Tested)); {
	case order < 0:
		return warn(fmt.Sprintf("%s %s is older than the one that jig is tested with", traits.Title, v), "upgrade it to "+traits.Tested+" or later")
	case order > 0:
		return ok(fmt.Sprintf("%s %s is newer than %s, which jig is tested with; a tool that it has added will ask", traits.Title, v, traits.Tested))
	}
	return ok(traits.Title + " " + v.String())
}

// interpreterOf returns the program that a script looks for in PATH.
func interpreterOf(path string) string {
	line, _, _ := bytes.Cut(readSmall(path), []byte("\n"))
	if words := strings.Fields(string(line)); len(words) > 1 && words[0] == "#!/usr/bin/env" {
		if i := slices.IndexFunc(words[1:], func(word string) bool { return word[0] != '-' && !strings.Contains(word, "=") }); i >= 0 {
			return words[1+i]
		}
	}
	return ""
}

// packagedVersion reads the manifest of an npm package, since asking takes such an agent seconds.
func packagedVersion(name, path string) version {
	dir, _ := filepath.EvalSymlinks(path)
	for range 3 {
		dir = filepath.Dir(dir)
		var manifest struct {
			Version string
			Bin     map[string]string
		}
		if json.Unmarshal(readSmall(filepath.Join(dir, "package.json")), &manifest) == nil && manifest.Bin[name] != "" {
			return versionIn(manifest.Version)
		}
	}
	return nil
}

func (a Agent) login(chosen bool) findings {
	if variable := firstSet(a.LoginVariables...); variable != "" {
		return ok(variable + " is set")
	}
	for _, file := range a.LoginFiles {
		// One that was made and never filled holds {}.
		if info, err := os.Stat(file); err == nil && info.Size() > int64(len("{}\n")) {
			return ok(file + " exists")
		}
	}
	switch {
	case runtime.GOOS == "darwin":
		return skip("not checked: it may be in the keychain")
	case !chosen || a.LoginVariables == nil:
		return skip("none was found")
	}
	return warn("neither a login file nor "+a.LoginVariables[0]+" was found", "run `"+a.Login+"` and log in")
}

func firstSet(variables ...string) string {
	for _, name := range variables {
		if strings.TrimSpace(os.Getenv(name)) != "" {
			return name
		}
	}
	return ""
}
