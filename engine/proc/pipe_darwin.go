package proc

import "syscall"

// On macOS, a program learns of this process's death only by its input closing.
func tethered() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
