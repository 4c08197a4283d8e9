package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"jig/engine/shell"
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
	// joined is Argv as rules see it, and spellings are the other ways to put it.
	joined    string
	spellings []string
}

// builtIn describes the tools that every agent has.
func builtIn(tool string) (part shell.Part, ok bool) {
	switch tool {
	case models.ToolWrite, models.ToolEdit, models.ToolBash:
		return shell.Part{Effect: models.Write}, true
	case models.ToolRead, models.ToolGrep, models.ToolFind, models.ToolList,
		models.ToolPlan, models.ToolTodo, models.ToolQuestion, models.ToolSubagent:
		return shell.Part{Effect: models.Read}, true
	case models.ToolFetch, models.ToolSearch:
		return shell.Part{Effect: models.Read, External: true}, true
	}
	return shell.Part{Effect: models.Write, External: true}, false
}

// subjects splits the call up. It fails for input that makes no sense.
func (c *inquiry) subjects() ([]subject, error) {
	part, known := builtIn(c.call.Tool)
	s := subject{Part: part, tool: c.call.Tool, undescribed: !known}
	var err error
	if !known || c.classifies(s.tool) {
		if c.params, err = readParams(c.call.Input); err != nil {
			return nil, err
		}
	}
	switch s.tool {
	case models.ToolBash:
		return c.commandLine()
	case models.ToolRead:
		s.Files, err = c.toolFile(c.call.Path, shell.File{Access: shell.Reads})
	case models.ToolWrite, models.ToolEdit:
		s.Files, err = c.toolFile(c.call.Path, shell.File{Access: shell.Writes})
	case models.ToolGrep:
		s.Files, err = c.searched(shell.File{Access: shell.Reads, Recursive: true})
	case models.ToolFind, models.ToolList:
		s.Files, err = c.searched(shell.File{Access: shell.Lists})
	case models.ToolFetch:
		if u, bad := url.Parse(c.call.URL); bad == nil && u.Scheme == "file" {
			s.Files, err = c.toolFile(u.Path, shell.File{Access: shell.Reads})
		} else if bad == nil && u.Hostname() != "" {
			s.Targets = []string{u.Hostname()}
		}
	}
	// An action is recorded and may go into a rule, so free text is not one.
	if action, _ := c.params.text("action"); !known && len(action) <= 64 && plain(action) {
		s.Action = action
	}
	return []subject{s}, err
}

// searched is the folder of a search, and the place that its glob names before
// any wildcard: a glob can lead out of the folder, or pick out a .env file.
func (c *inquiry) searched(file shell.File) ([]shell.File, error) {
	dir := cmp.Or(c.call.Path, ".")
	files, err := c.toolFile(dir, file)
	named := strings.TrimLeft(strings.TrimPrefix(c.call.Glob, "**/"), "*")
	if i := strings.IndexAny(named, "*?[{"); i >= 0 {
		named = named[:i]
	}
	if err != nil || strings.TrimSpace(named) == "" {
		return files, err
	}
	if !strings.HasPrefix(named, "/") && !strings.HasPrefix(named, "~/") {
		named = dir + "/" + named
	}
	more, err := c.toolFile(named, shell.File{Access: file.Access})
	return append(files, more...), err
}

func (c *inquiry) toolFile(path string, file shell.File) ([]shell.File, error) {
	switch {
	case strings.TrimSpace(path) == "":
		return nil, fmt.Errorf("the %s call names no file; give it a path", c.call.Tool)
	case strings.ContainsRune(path, 0) || len(path) > maxPath:
		return nil, fmt.Errorf("the %s call's path cannot name a file; check it", c.call.Tool)
	case path == "~" || strings.HasPrefix(path, "~/"):
		path = c.machine.Home + path[1:]
	case !filepath.IsAbs(path):
		path = c.call.Cwd + "/" + path
	}
	if !filepath.IsAbs(c.call.Cwd) {
		return nil, errNoCwd
	}
	file.Path = path
	return []shell.File{file}, nil
}

var errNoCwd = errors.New("the call does not say which folder it runs in")

func (c *inquiry) commandLine() ([]subject, error) {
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
	subjects := make([]subject, 0, len(parts)+1)
	if err != nil {
		subjects = append(subjects, subject{tool: models.ToolBash, unparsed: true, Part: shell.Part{
			Text: line, Dir: c.call.Cwd, Effect: models.Write, Risk: "cannot be parsed (" + err.Error() + ")",
		}})
	}
	for _, part := range parts {
		s := subject{Part: part, tool: models.ToolBash, joined: strings.Join(part.Argv, gap)}
		s.Action, s.vague = withoutSecrets(part.Action)
		subjects = append(subjects, s)
	}
	if len(subjects) == 0 {
		subjects = append(subjects, subject{tool: models.ToolBash, Part: shell.Part{Text: line, Dir: c.call.Cwd, Effect: models.Read}})
	}
	return subjects, nil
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
