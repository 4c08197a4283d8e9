// Package program runs the commands that a folder declares, once a person has
// approved them. It needs no engine, and knows nothing of what they are for.
//
// Resolve turns a Set into the files that would run, and their Fingerprint.
// Only Resolved.Check hands out a Tool, and only if that fingerprint is the
// approved one. So a caller resolves anew for each call.
package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/proc"
)

// Definition is one declared command.
type Definition struct {
	Name string
	// Command is not empty.
	Command []string
	// Timeout is zero if none was declared.
	Timeout time.Duration
}

// Set is a folder's tools, and where they are to run.
type Set struct {
	// Folder and Dir are absolute.
	Folder, Dir string
	// Env is the tools' whole environment. Its PATH finds bare names.
	Env   []string
	Tools []Definition
}

// Resolved is a Set as it is on disk at one moment.
type Resolved struct {
	Fingerprint
	tools []Tool
}

// Resolve finds and hashes every program, and every file that an argument
// names. A bare name that pinned has found before is not looked up again. It
// runs nothing, and a tool that cannot run has a Problem.
func (s Set) Resolve(ctx context.Context, pinned Fingerprint) (Resolved, error) {
	r := Resolved{Fingerprint: Fingerprint{V: version, Folder: s.Folder, Dir: s.Dir}}
	sums := hasher{ctx, map[string]File{}}
	for _, d := range s.Tools {
		mark := Mark{Name: d.Name, Definition: hashOf(d.Command, d.Timeout)}
		program, err := s.program(d.Command[0], pinned.pin(mark))
		if err == nil {
			mark.Program, err = sums.file(program)
		}
		argv := []string{program}
		for _, arg := range d.Command[1:] {
			arg, path := s.argument(arg)
			if argv = append(argv, arg); path != "" && err == nil {
				var file File
				file, err = sums.file(path)
				mark.Files = append(mark.Files, file)
			}
		}
		if err != nil {
			mark.Problem = err.Error()
		}
		r.Tools = append(r.Tools, mark)
		r.tools = append(r.tools, Tool{name: d.Name, argv: argv, dir: s.Dir, env: s.Env, timeout: d.Timeout})
	}
	return r, ctx.Err()
}

// Check returns the named tool, or a *Refusal unless all is as it was approved.
func (r Resolved) Check(approved Fingerprint, name string) (Tool, error) {
	i := slices.IndexFunc(r.Tools, func(m Mark) bool { return m.Name == name })
	switch changes := approved.Changes(r.Fingerprint); {
	case i < 0:
		return Tool{}, r.noSuch(name)
	case approved.V == 0:
		return Tool{}, &Refusal{Folder: r.Folder}
	case changes != nil:
		return Tool{}, &Refusal{r.Folder, changes}
	case r.Tools[i].Problem != "":
		return Tool{}, fmt.Errorf("tool %s cannot run: %s", name, r.Tools[i].Problem)
	}
	return r.tools[i], nil
}

func (r Resolved) noSuch(name string) error {
	names := make([]string, len(r.Tools))
	for i, m := range r.Tools {
		names[i] = m.Name
	}
	if len(names) == 0 {
		return fmt.Errorf("%s declares no tools", r.Folder)
	}
	return fmt.Errorf("%s has no tool %.60q; it has %s", r.Folder, name, strings.Join(names, ", "))
}

// Refusal reports tools that are not approved as they now are.
type Refusal struct {
	Folder string
	// Changes is empty if they never were.
	Changes []string
}

func (r *Refusal) Error() string {
	if len(r.Changes) == 0 {
		return r.Folder + " is not approved"
	}
	return r.Folder + " has changed since it was approved:\n  " + strings.Join(r.Changes, "\n  ")
}

func (s Set) program(name, pin string) (string, error) {
	path := name
	switch {
	case strings.HasPrefix(name, "./"):
		path = filepath.Join(s.Folder, name)
	case filepath.IsAbs(name):
	case strings.Contains(name, "/"):
		path = filepath.Join(s.Dir, name)
	case pin != "":
		path = pin
	default:
		return s.look(name)
	}
	return path, runnable(path)
}

// look passes over relative entries in PATH, which any repository could fill.
func (s Set) look(name string) (string, error) {
	for _, dir := range filepath.SplitList(proc.Getenv(s.Env, "PATH")) {
		if path := filepath.Join(dir, name); filepath.IsAbs(dir) && runnable(path) == nil {
			return path, nil
		}
	}
	if isFile(filepath.Join(s.Folder, name)) {
		return "", fmt.Errorf("%s is not in PATH; write ./%s for the file in the folder", name, name)
	}
	if strings.Contains(strings.TrimSpace(name), " ") {
		return "", fmt.Errorf("%s is not in PATH; no shell reads a command, so give each word a string of its own", proc.Quote(name))
	}
	return "", fmt.Errorf("%s is not in PATH; install it, or write its path", proc.Quote(name))
}

func runnable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("%s does not exist; create it, or correct the command", path)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; name a program", path)
	case info.Mode()&0o111 == 0:
		return fmt.Errorf("%s is not executable; run `chmod +x %s`", path, proc.Quote(path))
	}
	return nil
}

// argument returns what the program is given for arg, and the file that this
// names, if any. The program runs elsewhere, so it gets the whole path of a file
// in the folder: ./x if the folder has it, and a/b if only the folder has it.
func (s Set) argument(arg string) (given, file string) {
	name := arg
	if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
		name = value
	}
	if file = name; !filepath.IsAbs(name) {
		// Not Join, which would take link/.. for the folder that holds the link.
		file = s.Dir + "/" + name
		own := filepath.Join(s.Folder, name)
		if _, err := os.Lstat(file); (strings.HasPrefix(name, "./") || err != nil && strings.Contains(name, "/")) && isFile(own) {
			return strings.TrimSuffix(arg, name) + own, own
		}
	}
	// What /dev/stdout names depends on who asks.
	if !isFile(file) || strings.HasPrefix(file, "/dev/std") || strings.HasPrefix(file, "/dev/fd/") || strings.HasPrefix(file, "/proc/") {
		return arg, ""
	}
	return arg, file
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
