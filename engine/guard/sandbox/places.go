package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
)

// What the sandbox protects beyond the gate's paths: what scripts use and file tools seldom touch.
var (
	credentialsInHome = []string{
		".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".local/share/gem/credentials", ".bundle/config",
		".m2/settings.xml", ".m2/settings-security.xml", ".gradle/gradle.properties", ".ivy2/.credentials", ".sbt/.credentials",
		".composer/auth.json", ".yarnrc.yml", ".terraformrc", ".terraform.d/credentials.tfrc.json", ".vault-token",
		".pgpass", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", ".s3cfg", ".boto", ".oci",
		".cache/huggingface/token", ".local/share/keyrings", "Library/Keychains",
	}
	credentialsInConfig = []string{
		"git/credentials", "helm/repositories.yaml", "helm/registry", "composer/auth.json", "pypoetry/auth.toml",
		"containers/auth.json", "rclone/rclone.conf", "sops/age", "op", "hub",
	}
	// onlyLogins can name no program and move no address. So a new one is left alone, whoever made it.
	onlyLogins = []string{
		".netrc", ".git-credentials", ".config/git/credentials", ".pgpass", ".vault-token", ".cargo/credentials", ".cargo/credentials.toml",
		".gem/credentials", ".local/share/gem/credentials", ".ivy2/.credentials", ".sbt/.credentials", ".composer/auth.json",
		".config/composer/auth.json", ".config/pypoetry/auth.toml", ".terraform.d/credentials.tfrc.json", ".cache/huggingface/token",
		".config/sops/age", ".local/share/keyrings",
	}
	socketsInHome = []string{
		".cache/git/credential", ".git-credential-cache", ".1password", ".docker/run", ".docker/desktop",
		".colima", ".lima", ".orbstack/run", ".rd/docker.sock", ".local/share/containers/podman/machine", ".screen",
		"Library/Containers/com.docker.docker", "Library/Group Containers/2BUA8C4S2C.com.1password",
	}
	socketsOfMachine = []string{
		"/var/run/docker.sock", "/run/docker", "/run/podman", "/run/containerd", "/run/libvirt", "/run/dbus", "/run/systemd/private",
		"/run/screen", "/run/WSL", "/mnt/wslg/runtime-dir", "/tmp/.X11-unix",
	}
	// resolvers would look names up for a command that has no network.
	resolvers = []string{"/run/systemd/resolve/io.systemd.Resolve", "/run/nscd"}

	// These run, or say what runs, later and outside the sandbox.
	lockedInHome = []string{
		".gitconfig", ".git-templates", ".gradle/init.gradle", ".gradle/init.gradle.kts", ".gradle/init.d", ".mavenrc",
		".m2/extensions.xml", ".cargo/config", ".cargo/config.toml", ".cargo/env", ".bazelrc", ".docker", ".tmux.conf",
		".local/share/systemd", ".local/share/dbus-1", ".local/share/applications", ".local/share/direnv",
		".xprofile", ".xinitrc", ".xsessionrc", ".pam_environment", ".bashrc.d", ".oh-my-zsh",
		".vimrc", ".vscode/extensions", ".vscode-server", "Library/LaunchAgents",
	}
	lockedInConfig = []string{"git", "systemd", "autostart", "environment.d", "direnv", "helm", "tmux/tmux.conf", "nvim", "go/env"}
	lockedNames    = []string{".vscode/tasks.json", ".idea/workspace.xml", ".zed/tasks.json"}

	// toolchains are read-only until a person allows writing there.
	toolchains = []string{
		".nvm", ".volta", ".fnm", ".local/share/fnm", ".bun/bin", ".deno/bin", "go/bin", ".cargo/bin", ".rustup",
		".pyenv", ".rbenv", ".rvm", ".asdf", ".local/share/mise", ".sdkman", ".ghcup", ".local/share/uv/tools", ".local/share/pipx",
	}
)

// environment is a list of NAME=value, in which the last entry wins.
type environment []string

func (e environment) get(name string) string { return proc.Getenv(e, name) }

func below(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// inConfig returns names in the usual config folder, and in the one that env names.
func (s Spec) inConfig(env environment, names ...string) []string {
	paths := below(filepath.Join(s.Home, ".config"), names...)
	if dir := env.get("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		paths = append(paths, below(dir, names...)...)
	}
	return paths
}

// expand makes the paths of the config absolute.
func (s Spec) expand(paths []string) (absolute []string) {
	for _, path := range paths {
		absolute = append(absolute, fspath.From(s.Root, fspath.Expand(path, s.Home)))
	}
	return absolute
}

// sockets lists the ways to programs that would act for a command, outside the sandbox.
func (s Spec) sockets(env environment) []string {
	panes := "tmux-" + strconv.Itoa(os.Getuid())
	server, _, _ := strings.Cut(env.get("TMUX"), ",")
	gpg, _, _ := strings.Cut(env.get("GPG_AGENT_INFO"), ":")
	_, bus, _ := strings.Cut(env.get("DBUS_SESSION_BUS_ADDRESS"), "path=")
	bus, _, _ = strings.Cut(bus, ",")
	paths := slices.Concat(s.Sockets, below(s.Home, socketsInHome...), socketsOfMachine, []string{
		filepath.Join("/tmp", panes), filepath.Join(cmp.Or(env.get("TMUX_TMPDIR"), "/tmp"), panes), server,
		gpg, bus, env.get("SSH_AUTH_SOCK"), strings.TrimPrefix(env.get("DOCKER_HOST"), "unix://"),
		env.get("VSCODE_IPC_HOOK_CLI"), env.get("VSCODE_GIT_IPC_HANDLE"), env.get("NVIM"),
		env.get("WEZTERM_UNIX_SOCKET"), strings.TrimPrefix(env.get("KITTY_LISTEN_ON"), "unix:"),
	})
	// The agents of other logins, which no variable here names.
	for _, dir := range slices.Compact([]string{"/tmp", s.Temp}) {
		for _, entry := range firstEntries(dir, 2000) {
			if name := entry.Name(); entry.IsDir() && (strings.HasPrefix(name, "ssh-") || strings.HasPrefix(name, "com.apple.launchd.")) {
				paths = append(paths, socketsIn(filepath.Join(dir, name))...)
			}
		}
	}
	if s.confinesNetwork() {
		paths = append(paths, resolvers...)
	}
	return paths
}

func socketsIn(dir string) (paths []string) {
	for _, entry := range firstEntries(dir, 16) {
		if entry.Type()&os.ModeSocket != 0 {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// linksIn lists the links at the top of some folders. A dotfile manager leaves
// ~/.ssh a real folder and keeps what is in it elsewhere.
func linksIn(dirs []string) (paths []string) {
	for _, dir := range dirs {
		if filepath.Base(dir) == "bin" { // too many to mount
			continue
		}
		for _, entry := range firstEntries(dir, 64) {
			if entry.Type()&os.ModeSymlink != 0 {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}
