package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/guard/shell"
	"jig/models"
)

// subject is one thing to judge: a part of a command line, or another tool's
// whole call described in the same terms.
type subject struct {
	shell.Part
	tool string
	// undescribed is set for a tool that is not built in.
	undescribed bool
	// unparsed is set for a line that could be anything.
	unparsed bool
	// vague is set when Action had to be cut short.
	vague bool
	// outside is set for a line's request to leave the sandbox, and need for a
	// request of the sandbox's own.
	outside, need bool
	// reread is set for a host's reading of a part, which is judged and gives the command nothing.
	reread bool
	// foreign says which ref or process of someone else's it would touch, if any.
	foreign string
	// declared is set for a tool of the active plugin's.
	declared *config.Tool
	// classes are those that it was judged in.
	classes []class
	// joined is Argv as rules see it, and spellings are the other ways to put it.
	joined    string
	spellings []string
}

// builtIn describes the tools that every agent has, and jig's own.
func builtIn(tool string) (part shell.Part, ok bool) {
	switch tool {
	case models.ToolWrite, models.ToolEdit, models.ToolBash, models.ToolTicket, models.ToolWatch:
		return shell.Part{Effect: models.Write}, true
	case models.ToolRead, models.ToolGrep, models.ToolFind, models.ToolList,
		models.ToolPlan, models.ToolTodo, models.ToolQuestion, models.ToolSubagent, models.ToolPanel, models.ToolFindTools:
		return shell.Part{Effect: models.Read}, true
	case models.ToolFetch, models.ToolSearch:
		return shell.Part{Effect: models.Read, External: true}, true
	}
	return shell.Part{Effect: models.Write, External: true}, false
}

// subjects splits the call up. It fails for input that makes no sense.
func (c *evaluation) subjects() ([]subject, error) {
	if c.call.Need != nil {
		return []subject{needSubject(*c.call.Need)}, nil
	}
	part, known := builtIn(c.call.Tool)
	s := subject{Part: part, tool: c.call.Tool, undescribed: !known}
	if hints := c.call.Hints; !known && hints != nil && *hints != (models.Hints{}) {
		s.undescribed = false
		if hints.ReadOnly && !hints.Destructive {
			s.Effect = models.Read
		}
	}
	var err error
	hasActions := !known || s.tool == models.ToolTicket || s.tool == models.ToolWatch
	if hasActions || c.classifies(s.tool) {
		if c.params, err = readParams(c.call.Input); err != nil {
			return nil, err
		}
	}
	c.declare(&s)
	switch s.tool {
	case models.ToolBash:
		return c.commandLine()
	case models.ToolRead:
		s.Files, err = c.read()
	case models.ToolWrite, models.ToolEdit:
		s.Files, err = c.changed()
	case models.ToolGrep:
		s.Files, err = c.searched(c.call.Path, c.call.Glob, shell.File{Access: shell.Reads, Recursive: true})
	case models.ToolFind, models.ToolList:
		s.Files, err = c.searched(c.call.Path, c.call.Glob, shell.File{Access: shell.Lists})
	case models.ToolFetch:
		if u, bad := url.Parse(c.call.URL); bad == nil && u.Scheme == "file" {
			s.Files, err = c.toolFile(u.Path, shell.File{Access: shell.Reads})
		} else if bad == nil && u.Hostname() != "" {
			s.Targets = []string{u.Hostname()}
		}
	}
	// An action is recorded and may go into a rule, so free text is not one.
	if action, _ := c.params.text("action"); hasActions && len(action) <= 64 && isPlainWord(action) {
		s.Action = action
	}
	if s.tool == models.ToolTicket && (s.Action == "list_checks" || s.Action == "recall") || s.tool == models.ToolWatch && s.Action == "list" {
		s.Effect = models.Read
	}
	return []subject{s}, err
}

var errNoCwd = errors.New("the call does not say which folder it runs in")

func (c *evaluation) commandLine() ([]subject, error) {
	line := c.call.Command
	if strings.TrimSpace(line) == "" {
		return nil, errors.New("the bash call has no command")
	}
	if !filepath.IsAbs(c.call.Cwd) {
		return nil, errNoCwd
	}
	scope := shell.Scope{Cwd: c.call.Cwd, Home: c.machine.Home, Temp: cmp.Or(c.machine.Temp, "/tmp")}
	parts, err := shell.Parse(line, scope, c.table())
	if shell.Refused(err) {
		return nil, fmt.Errorf("the command is refused: %w", err)
	}
	var subjects []subject
	if err != nil {
		subjects = append(subjects, subject{tool: models.ToolBash, unparsed: true, Part: shell.Part{
			Text: line, Dir: c.call.Cwd, Effect: models.Write, Risk: "cannot be parsed (" + err.Error() + ")",
		}})
	}
	for _, part := range slices.Concat(parts, c.loweredParts(line, scope, parts)) {
		subjects = append(subjects, commandPart(part))
	}
	subjects = append(subjects, c.hostSubjects(line, scope, parts)...)
	if len(subjects) == 0 {
		subjects = append(subjects, subject{tool: models.ToolBash, Part: shell.Part{Text: line, Dir: c.call.Cwd, Effect: models.Read}})
	}
	outside, err := c.outside(subjects)
	if outside != nil {
		subjects = append(subjects, *outside)
	}
	return subjects, err
}

func commandPart(part shell.Part) subject {
	s := subject{Part: part, tool: models.ToolBash, joined: strings.Join(part.Argv, argSep)}
	s.Action, s.vague = withoutSecrets(part.Action)
	return s
}

// params are a call's top-level arguments.
type params map[string]json.RawMessage

func readParams(input json.RawMessage) (p params, err error) {
	if len(input) > 0 && json.Unmarshal(input, &p) != nil {
		return nil, errors.New("the call's input is not a JSON object")
	}
	return p, nil
}

func (p params) text(name string) (text string, ok bool) {
	raw, ok := p[name]
	if ok && json.Unmarshal(raw, &text) != nil {
		text = string(raw)
	}
	return text, ok
}
