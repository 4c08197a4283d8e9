package proc

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"syscall"
)

// Edit opens a path in the editor that c.Env names, and waits for it. As for
// git, the variable is a piece of shell, such as `code --wait`.
func Edit(ctx context.Context, path string, c Cmd, in, out *os.File) error {
	editor := cmp.Or(Getenv(c.Env, "VISUAL"), Getenv(c.Env, "EDITOR"), "vi")
	c.Argv = []string{"/bin/sh", "-c", editor + ` "$1"`, "sh", path}
	process, err := Foreground(ctx, c, in, out)
	if err != nil {
		return err
	}
	if code := process.Wait(); code != 0 {
		return fmt.Errorf("`%s` exited with code %d; set VISUAL or EDITOR to the editor that you use", editor, code)
	}
	return nil
}

// Become replaces this process with c, which so gets its streams and signals,
// and gives its exit code. It returns only if that fails.
func Become(c Cmd) error {
	if err := os.Chdir(c.Dir); err != nil { // first, so that ./script is looked for there
		return err
	}
	cmd, err := c.command(context.Background())
	if err != nil {
		return err
	}
	return fmt.Errorf("run %s: %w", c.Argv[0], syscall.Exec(cmd.Path, cmd.Args, cmd.Env))
}
