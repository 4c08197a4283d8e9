package sandbox

import (
	"path/filepath"
	"slices"
)

// isolation has no process namespace, so that a server outlives its command
// and a later one can end it. The user namespace is what closes other
// processes' memory, environment and root under /proc.
var isolation = []string{
	"--unshare-user", "--cap-drop", "ALL", "--new-session", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
}

// devices are what builds and tests use, beyond the few in every sandbox.
var devices = []string{"/dev/shm", "/dev/kvm", "/dev/dri", "/dev/kfd", "/dev/dxg", "/dev/nvidiactl", "/dev/nvidia-uvm"}

// mounts returns bubblewrap's arguments for a layout. It mounts only on what
// exists, since bubblewrap would make the rest and leave it behind.
//
// Most of the sandbox's cost is bubblewrap reading the whole mount table for
// every bind and remount. So a hidden folder is closed by its mode, not by a
// remount, and comes last unless something is mounted inside it.
func (l *layout) mounts() ([]string, error) {
	args := slices.Clone(isolation)
	for _, device := range l.devices() {
		args = append(args, "--dev-bind-try", device, device)
	}
	rules := slices.DeleteFunc(slices.Clone(l.rules), func(r rule) bool { return r.absent })
	for _, dir := range l.pins(rules) {
		args = append(args, "--tmpfs", dir)
	}
	var last []string
	for _, r := range rules {
		switch {
		case r.kind.writable():
			args = append(args, "--bind-try", r.path, r.path)
		case r.draft != "":
			args = append(args, "--bind", filepath.Join(r.draft, draftCopy), r.path)
		case r.standIn != "":
			args = append(args, "--ro-bind", r.standIn, r.path)
		case !r.kind.hidden():
			args = append(args, "--ro-bind-try", r.path, r.path)
		case r.dir:
			empty := []string{"--perms", "0500", "--tmpfs", r.path}
			if r.kind == runtimeDir {
				empty[1] = "0700"
			}
			if slices.ContainsFunc(rules, func(inner rule) bool { return inner.path != r.path && within(inner.path, r.path) }) {
				args = append(args, empty...)
			} else {
				last = append(last, empty...)
			}
		default:
			standIn, err := l.standIn(blank(r.path))
			if err != nil {
				return nil, err
			}
			args = append(args, "--ro-bind", standIn, r.path)
		}
	}
	return slices.Concat(args, last, l.revealedLinks()), nil
}

func (l *layout) devices() []string {
	found := slices.DeleteFunc(slices.Clone(devices), func(path string) bool { return l.disk.find(path).absent })
	if slices.Contains(found, "/dev/nvidiactl") {
		cards, _ := filepath.Glob("/dev/nvidia[0-9]*")
		found = append(found, cards...)
	}
	return found
}

// pins lists the writable folders above the rules, deepest first. A mount point
// cannot be renamed, so no command can move a protected path out from under the
// next one's rule.
//
// They are mounted on early and then covered. The kernel still counts them as
// mount points, but a file can be renamed across them, which `git mv` needs.
func (l *layout) pins(rules []rule) (dirs []string) {
	for _, r := range rules {
		for dir := filepath.Dir(r.path); r.outer.writable() && r.kind != overlay && l.at(dir).path != dir; dir = filepath.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	dirs = sortedSet(dirs)
	slices.Reverse(dirs)
	return dirs
}

// revealedLinks makes again the links in hidden folders that lead to what is lent.
func (l *layout) revealedLinks() (args []string) {
	made := map[string]bool{}
	for _, path := range l.Reveal {
		for _, met := range l.disk.find(path).links {
			if l.at(met.Path).kind.hidden() && !made[met.Path] {
				made[met.Path] = true
				args = append(args, "--symlink", met.Target, met.Path)
			}
		}
	}
	return args
}
