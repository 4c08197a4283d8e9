package gate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"jig/engine/guard/shell"
	"jig/models"
)

// ActionOutside is a command line's request to run outside the sandbox. The
// line makes it with a first line of outsideMark and a reason.
const ActionOutside = "outside"

const (
	outsideMark = "# outside:"
	// A person must be able to read all of what will run unconfined.
	maxOutsideChars, maxOutsideLines = 1000, 8
)

// outside returns the subject of a line's request to leave the sandbox, if it
// makes one. parts are the line's other subjects.
func (c *evaluation) outside(parts []subject) (*subject, error) {
	request, asked := strings.CutPrefix(strings.TrimSpace(c.call.Command), outsideMark)
	if !asked || c.fs.at.Confined == nil || !c.fs.at.Confined() {
		return nil, nil
	}
	reason, body, _ := strings.Cut(request, "\n")
	reason, body = strings.TrimSpace(reason), strings.TrimSpace(body)
	switch {
	case reason == "" || body == "":
		return nil, errors.New("to run outside the sandbox, put `" + outsideMark + " REASON` on the first line, and the command below it")
	case c.call.Background:
		return nil, errors.New("a command cannot run outside the sandbox in the background; run it in the foreground")
	case utf8.RuneCountInString(body) > maxOutsideChars || strings.Count(body, "\n") >= maxOutsideLines || len(reason) > maxOutsideChars:
		return nil, fmt.Errorf("a command outside the sandbox can have %d characters and %d lines; send only the step that needs it",
			maxOutsideChars, maxOutsideLines)
	}
	s := &subject{tool: models.ToolBash, outside: true, Part: shell.Part{
		Text: body, Action: ActionOutside, Dir: c.call.Cwd, Effect: models.Write,
		Risk: "would run outside the sandbox, with your credentials (" + reason + ")",
	}}
	// A rule can allow only one plain command, with no variable set before it.
	if only := parts[0]; len(parts) == 1 && only.Literal && only.Text == body && len(only.Argv) > 0 && strings.HasPrefix(body+" ", only.Argv[0]+" ") {
		s.Argv, s.Literal, s.joined = only.Argv, true, only.joined
	}
	return s, nil
}

// writes lists what the sandbox must open for a part of a command line.
func (c *evaluation) writes(s *subject) (paths []string) {
	for _, file := range s.Files {
		if s.tool != models.ToolBash || file.Computed || !changesDisk(file) {
			continue
		}
		name := c.fs.touch(s, file).reals[0]
		if file.Access == shell.Deletes && !c.fs.inWorktree(name) {
			paths = append(paths, path.Dir(name))
		}
		paths = append(paths, name)
	}
	return paths
}

// inert reports whether a part can do without any folder to write in. Most other
// programs that only read still keep a cache or a lock.
func (s *subject) inert() bool {
	const plain = "sleep wait echo printf true false : test [ read seq date pwd break exit cat head tail grep rg ls wc cut tr stat jq"
	return s.Effect == models.Read && !s.Opaque && !s.unparsed && !s.outside && s.Risk == "" &&
		(len(s.Argv) == 0 || slices.Contains(strings.Fields(plain), s.Argv[0])) &&
		!slices.ContainsFunc(s.Files, changesDisk)
}

// narrowEnough reports whether a rule is narrow enough to allow the subject.
func narrowEnough(r *models.Rule, s *subject) bool {
	return !s.outside || strings.EqualFold(r.Tool, s.tool) && strings.Trim(r.Command, "*? ") != ""
}

// needSubject describes what the sandbox asks for a running command. Like a tool that
// jig does not know, only a rule with its exact name allows it.
func needSubject(n models.Need) subject {
	s := subject{tool: models.ToolSandbox, undescribed: true, need: true, joined: n.Target, Part: shell.Part{
		Action: string(n.Kind), Argv: []string{n.Target}, Literal: true, Effect: models.Write,
		Risk: "would let commands change " + n.Target + ", which holds programs that you run",
	}}
	switch n.Kind {
	case models.NeedConnect:
		s.External, s.Risk = true, "would let commands reach "+n.Target
	case models.NeedLogin:
		s.Risk = "would lend your " + n.Target + " login to installs, and to the scripts that they run"
	}
	return s
}

// Confinement is what a sandbox must hide and lock to enforce the gate's decisions.
type Confinement struct {
	// GuardedNames are relative to a project; the others are absolute.
	Secret, Guarded, GuardedNames []string
	// Opened holds the toolchain folders that a person has let commands change.
	Opened []string
}

// Confinement lists the protected paths for a sandbox.
func (p *Policy) Confinement(at Place, granted []models.Grant) Confinement {
	all := Confinement{Guarded: slices.Clone(p.files), GuardedNames: slices.Concat(ownNames, guardedNames, p.machine.GuardedInProject)}
	// The sandbox knows which parts of .git a commit has to write.
	all.GuardedNames = slices.DeleteFunc(all.GuardedNames, func(name string) bool { return name == ".git" })
	for _, secret := range p.secret {
		all.Secret = append(all.Secret, secret.path)
	}
	for _, guarded := range p.guarded {
		all.Guarded = append(all.Guarded, guarded.path)
	}
	var named []string
	for _, grant := range granted {
		if grant.Tool == models.ToolSandbox && grant.Action == string(models.NeedWrite) {
			named = append(named, grant.Scope)
		}
	}
	for _, r := range slices.Concat(p.rules, p.cfg.Always) {
		if r.Tool == models.ToolSandbox && strings.HasPrefix(r.Command, "/") {
			named = append(named, strings.ReplaceAll(r.Command, `\`, ""))
		}
	}
	for _, dir := range named {
		call := models.Call{Tool: models.ToolSandbox, Cwd: cmp.Or(at.Root, "/"), Need: &models.Need{Kind: models.NeedWrite, Target: dir}}
		if p.Recheck(call, at, granted).Decision == models.Allow {
			all.Opened = append(all.Opened, dir)
		}
	}
	return all
}
