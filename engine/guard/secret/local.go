package secret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
)

const (
	maxFile   = 64 << 10
	maxOutput = 16 << 10
)

func (r Resolver) checkEnv(_ context.Context, name string) Finding {
	if strings.TrimSpace(os.Getenv(name)) == "" {
		return missing("the secret's environment variable is not set", "export it where jig and its daemon start")
	}
	return Finding{State: Found}
}

func (r Resolver) readEnv(ctx context.Context, name string) (string, error) {
	if f := r.checkEnv(ctx, name); f.State != Found {
		return "", f
	}
	return os.Getenv(name), nil
}

var errUnreadableFile = Finding{Locked, "the secret's file cannot be read", "make it yours, with mode 600"}

func (r Resolver) checkFile(_ context.Context, name string) Finding {
	path := fspath.Expand(name, r.Dirs.Home)
	info, err := os.Stat(path)
	switch {
	case r.inAgentDir(path):
		return missing("the secret's file is in a folder that belongs to an agent", "move it to a folder of its own")
	case errors.Is(err, fs.ErrPermission), err == nil && syscall.Access(path, 4) != nil:
		return errUnreadableFile
	case err != nil:
		return missing("the secret's file does not exist", "create it, or correct the reference")
	case !info.Mode().IsRegular():
		return missing("the secret's file is not a regular file", "name a plain file with the value on its first line")
	case info.Size() > maxFile:
		return tooLong("the secret's file", maxFile)
	case info.Size() == 0:
		return missing("the secret's file is empty", "put the value on its first line")
	}
	return Finding{State: Found}
}

// inAgentDir compares folders by identity, so that neither a link nor the case of a name gets round it.
func (r Resolver) inAgentDir(path string) bool {
	var theirs []fs.FileInfo
	for _, dir := range slices.Concat(r.AgentDirs, r.Distrust) {
		if info, err := os.Stat(dir); err == nil {
			theirs = append(theirs, info)
		}
	}
	resolved, _ := filepath.EvalSymlinks(path)
	for _, at := range []string{path, resolved} {
		for ; filepath.IsAbs(at) && at != "/"; at = filepath.Dir(at) {
			info, err := os.Stat(at)
			if err == nil && slices.ContainsFunc(theirs, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }) {
				return true
			}
		}
	}
	return false
}

func (r Resolver) readFile(ctx context.Context, name string) (string, error) {
	if f := r.checkFile(ctx, name); f.State != Found {
		return "", f
	}
	// A pipe put in its place since the check must not hang the open.
	file, err := os.OpenFile(fspath.Expand(name, r.Dirs.Home), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", errUnreadableFile
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile))
	if err != nil {
		return "", errUnreadableFile
	}
	return firstLine(data), nil
}

// command returns what a name runs, if that can be run.
func (r Resolver) command(name string) (proc.Cmd, Finding) {
	i := slices.IndexFunc(r.Config.Commands, func(c config.SecretCommand) bool { return c.Name == name })
	if i < 0 {
		return proc.Cmd{}, missing("the secret's command is not declared", "add it to secrets.commands")
	}
	c := proc.Cmd{Argv: slices.Clone(r.Config.Commands[i].Argv), Dir: r.Config.Commands[i].Dir, Env: promptEnv(), Limit: maxOutput}
	c.Dir = cmp.Or(c.Dir, r.Dirs.Home)
	c.Argv[0] = fspath.Expand(c.Argv[0], r.Dirs.Home)
	if strings.Contains(c.Argv[0], "/") && !filepath.IsAbs(c.Argv[0]) {
		c.Argv[0] = filepath.Join(c.Dir, c.Argv[0])
	}
	return c, r.installed(c.Argv[0], "install it, or correct secrets.commands")
}

func (r Resolver) checkCommand(_ context.Context, name string) Finding {
	if _, f := r.command(name); f.State != Found {
		return f
	}
	return Finding{State: NotChecked, Detail: "its command is installed, and only running it would tell more"}
}

func (r Resolver) readCommand(ctx context.Context, name string) (string, error) {
	c, f := r.command(name)
	if f.State != Found {
		return "", f
	}
	const fix = "run it in a terminal to see why"
	res, err := r.run(ctx, c)
	switch {
	case err != nil && res.Code == 0:
		return "", missing("the secret's command could not be started", fix)
	case err != nil:
		return "", Finding{Locked, fmt.Sprintf("the secret's command exited with code %d", res.Code), fix}
	case res.Truncated:
		return "", tooLong("the output of the secret's command", maxOutput)
	case strings.TrimSpace(res.Text()) == "":
		return "", missing("the secret's command printed nothing", fix)
	}
	return res.Text(), nil
}
