package proc

import "os/exec"

// startDependent only starts cmd. On macOS, a program learns of this process's
// death by its input closing.
func startDependent(cmd *exec.Cmd) error { return cmd.Start() }
