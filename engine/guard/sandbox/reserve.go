package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"jig/engine/sys/store"
)

// No mount can protect a path that is absent. So the protected folders that a
// person's programs make by themselves are there, empty, while commands run. A
// first login in one then stays hidden, and no sweep looks at them.

// reserved maps each such folder in home to the program that makes it. Where
// that is not installed, the folder would only be litter. "" is any program.
var reserved = [][2]string{
	{".local/share/applications", ""}, {".local/bin", ""}, {".config/autostart", ""}, {".config/systemd", "systemctl"},
	{".ssh", "ssh"}, {".gnupg", "gpg"}, {".password-store", "pass"}, {".config/git", "git"}, {".config/gh", "gh"}, {".config/glab-cli", "glab"},
	{".aws", "aws"}, {".azure", "az"}, {".config/gcloud", "gcloud"}, {".oci", "oci"}, {".kube", "kubectl"}, {".config/helm", "helm"},
	{".docker", "docker"}, {".config/op", "op"}, {".config/direnv", "direnv"}, {".local/share/direnv", "direnv"},
	{".config/fish", "fish"}, {".config/nvim", "nvim"},
}

// agentFolders lists the same for the guarded folders that hold a login and are named after their program, as an agent's is.
func (s Spec) agentFolders() (folders [][2]string) {
	for _, dir := range s.Guarded {
		if filepath.Dir(dir) == s.Home && slices.ContainsFunc(s.Secret, func(path string) bool { return path != dir && within(path, dir) }) {
			folders = append(folders, [2]string{filepath.Base(dir), strings.TrimPrefix(filepath.Base(dir), ".")})
		}
	}
	return folders
}

// reserve makes those folders, and release removes the ones that are still empty
// if no other command runs. One that cannot be made is left to the sweep.
func (s Spec) reserve(ctx context.Context, env environment) (release func()) {
	if guardsAbsent || s.ReadOnly {
		return func() {}
	}
	list := filepath.Join(s.Scratch, "reserved")
	unlock, err := store.LockShared(ctx, list+".lock")
	if err != nil {
		return func() {}
	}
	seen := disk{}
	installed := func(program string) bool {
		return slices.ContainsFunc(filepath.SplitList(env.get("PATH")), func(dir string) bool { return !seen.find(filepath.Join(dir, program)).absent })
	}
	var made []string
	for _, entry := range append(s.agentFolders(), reserved...) {
		if p := seen.find(filepath.Join(s.Home, entry[0])); p.absent && (entry[1] == "" || installed(entry[1])) && os.MkdirAll(p.path, 0o700) == nil {
			for dir := p.path; seen.find(dir).absent; dir = filepath.Dir(dir) {
				made = append(made, dir+"\x00")
			}
		}
	}
	if len(made) > 0 {
		if f, err := os.OpenFile(list, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil { // else they stay
			_, _ = f.WriteString(strings.Join(made, ""))
			_ = f.Close()
		}
	}
	return func() { unlock(); unreserve(list) }
}

// unreserve removes the empty reserved folders, unless another command is running:
// removing one would uncover it in that command's sandbox.
func unreserve(list string) {
	unlock, err := store.TryLock(list + ".lock")
	if err != nil {
		return
	}
	defer unlock()
	text, _ := os.ReadFile(list)
	for _, dir := range slices.Backward(sortedSet(strings.Split(string(text), "\x00"))) {
		_ = syscall.Rmdir(dir)
	}
	_ = os.Remove(list)
}
