package witness

import "golang.org/x/sys/unix"

const sysRenameat = unix.SYS_RENAMEAT

// sysSetTLS32 is i386's set_thread_area, which a program calls as it starts.
const sysSetTLS32 = 243

// nativeTraps lists the older calls that only this architecture still has.
func nativeTraps() []trap {
	first, second := name{none, 0}, name{none, 1}
	return []trap{
		{number: unix.SYS_OPEN, op: Write, to: first, only: &test{arg: 1, value: writeFlags}},
		{number: unix.SYS_CREAT, op: Write, to: first},
		{number: unix.SYS_RENAME, op: Place, to: second, from: &first, moves: true},
		{number: unix.SYS_LINK, op: Place, to: second, from: &first},
		{number: unix.SYS_SYMLINK, op: Place, to: second},
		{number: unix.SYS_MKNOD, op: Place, to: first},
		{number: unix.SYS_UNLINK, op: Remove, to: first},
		{number: unix.SYS_CHMOD, op: Chmod, to: first},
	}
}
