package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"jig/config"
	"jig/engine/sys/proc"
	"jig/models"
)

const (
	maxExplained = 5
	maxTail      = 16 << 10
	wayOut       = "If it must be done, run that command alone with the first line `# outside: REASON`, and the user is asked."
)

// Explain says, in at most five lines, how the sandbox may have caused what a
// command printed, and what to do. needs holds the toolchain folders that a
// person could open, and the logins that they could lend. It takes this process's environment for the command's.
func (s Spec) Explain(outputTail string) (note string, needs []models.Need) {
	tail := outputTail[max(0, len(outputTail)-maxTail):]
	lower := strings.ToLower(tail)
	env := os.Environ()
	lines, needs := s.explainFiles(tail, env)
	if strings.Contains(tail, hiddenMark) {
		lines = append(lines, "The sandbox hides credentials and the main checkout's .env and key files: what was read is a stand-in. The user can list a project's file in worktree.copy.")
	}
	if names := s.missedVariables(tail, env); len(names) > 0 {
		lines = append(lines, "The sandbox drops "+strings.Join(names, ", ")+" from the environment. The user can list a variable in sandbox.env.keep.")
	}
	if logins := s.missedLogins(lower, env); len(logins) > 0 {
		lines, needs = append(lines, "The sandbox keeps the user's registry logins from an install until they lend them."), append(needs, logins...)
	} else if text := explainLogin(lower); text != "" {
		lines = append(lines, text)
	}
	if s.confinesNetwork() && anyOf(strings.Contains, lower, "could not resolve", "name resolution", "network is unreachable", "enetunreach",
		"eai_again", "enotfound", "no such host", "name or service not known", "connection refused", "econnrefused", "couldn't connect to server") {
		lines = append(lines, s.explainNetwork())
	}
	if len(lines) == 0 {
		return "", nil
	}
	return strings.Join(append(lines[:min(len(lines), maxExplained-1)], wayOut), "\n"), needs
}

// missedLogins returns the logins that the command wanted and a registry seems to have asked for.
func (s Spec) missedLogins(lower string, env []string) (needs []models.Need) {
	has := func(parts ...string) bool { return anyOf(strings.Contains, lower, parts...) }
	refused := has("e401", "e403", "eneedauth", "fetch_401", "fetch_403", "yn0033", "yn0041", " 401", " 403", "unauthorized", "user for ",
		"authentication is required", "bad username or password", "no token found", "failed to replace env")
	// A registry may deny that a private package exists, and Yarn 1 reports a refusal as a missing package.
	if !refused && !has("couldn't find package") && (!has("e404", "fetch_404", "not found") || !has("/@")) {
		return nil
	}
	for _, r := range registries {
		if slices.Contains(s.Wanted, r.name) && !slices.Contains(s.Lent, r.name) && s.hasLogin(r, env) {
			needs = append(needs, models.Need{Kind: models.NeedLogin, Target: r.name})
		}
	}
	return needs
}

// explainLogin knows how programs complain of a hidden login or socket, and of Seatbelt.
func explainLogin(lower string) string {
	has := func(parts ...string) bool { return anyOf(strings.Contains, lower, parts...) }
	switch {
	case has("connect to the docker daemon", "connect to the docker api", "could not find a valid docker environment"):
		return "The sandbox hides Docker's socket, since a container could reach all of this machine; the daemon may well be running. " +
			"Listing and pushing work on a line that names docker, but building and running need to be outside."
	case has("sandbox_apply: operation not permitted"):
		return "On macOS one sandbox cannot start inside another. Switch the program's own off, as with `swift build --disable-sandbox`."
	case has("ps: operation not permitted", "operation not permitted: ps"):
		return "On macOS ps cannot start in the sandbox, since it would show other processes' secrets. Use lsof, or the pid that you started."
	case has("code e401", "code eneedauth", "err_pnpm_fetch_401", "err_pnpm_fetch_403", "yn0033", "yn0041"):
		return "The sandbox hides registry logins. An install can borrow the user's only when the command line names it, not from a script."
	case has("no valid credential sources", "could not find default credentials", "required token could not be found"):
		return "The sandbox hides cloud credentials from programs that run the project's code, such as Terraform and its providers."
	case has("permission denied (publickey", "could not read username", "gh auth login", "unable to locate credentials",
		"connection to your authentication agent", "failed to connect to bus", "failed to sign the data"):
		return "The sandbox hides credentials, and the SSH, GPG and D-Bus sockets. " +
			"A program such as git or gh gets its login only when the command line names it, not from a script."
	}
	return ""
}

func (s Spec) explainNetwork() string {
	const local = " A local server is in reach only from the command that started it, or on a port in sandbox.network.localhost."
	if s.Config.Network.Mode == config.NetworkOff {
		return "The sandbox has no network." + local
	}
	return "The sandbox's network is only the proxy in $HTTPS_PROXY and $ALL_PROXY, which this program may not use." + local
}

// missedVariables finds the dropped variables that some line complains of.
func (s Spec) missedVariables(tail string, env []string) (names []string) {
	const most = 3
	for line := range strings.Lines(tail) {
		if !anyOf(strings.Contains, strings.ToLower(line), "set", "missing", "unbound", "defined", "require", "error", "empty", "not found", "provide") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if value := proc.Getenv(env, word); value != "" && !slices.Contains(s.PassEnv, word) && dropped(word, value, s.Config.Env) {
				names = append(names, word)
			}
		}
	}
	names = sortedSet(names)
	return names[:min(len(names), most)]
}

// explainFiles looks up the paths on the lines that report an error.
func (s Spec) explainFiles(tail string, env []string) (lines []string, needs []models.Need) {
	var l *layout
	for line := range strings.Lines(tail) {
		lower := strings.ToLower(line)
		// Seatbelt says the same of a path that it guards, and the system of a signal.
		readOnly := anyOf(strings.Contains, lower, "read-only file system", "erofs") ||
			guardsAbsent && anyOf(strings.Contains, lower, "operation not permitted", "eperm") && strings.Contains(line, "/")
		busy := anyOf(strings.Contains, lower, "resource busy", "ebusy")
		refused := readOnly || busy || strings.Contains(lower, "operation not permitted")
		if !refused && !anyOf(strings.Contains, lower, "no such file", "enoent", "permission denied", "error connecting") {
			continue
		}
		if l == nil {
			l = s.plan(env).normalize()
		}
		text, need := l.explainLine(line, refused)
		switch {
		case text != "":
		case readOnly:
			text = "The sandbox lets a command write only in the worktree, the temporary folders, and the dot-folders and caches in home; not in the user's own files, or in protected paths."
		case busy:
			text = "The sandbox holds protected and hidden files in place, with the folders above them, so they cannot be moved or removed."
		}
		if text != "" && !slices.Contains(lines, text) && len(lines) < 2 {
			lines = append(lines, text)
		}
		if need.Target != "" && !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	return lines, needs
}

func (l *layout) explainLine(line string, refused bool) (string, models.Need) {
	for _, word := range strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`‘’:,()[]", r) }) {
		if !strings.ContainsAny(word, "/.") {
			continue
		}
		path := l.disk.find(l.expand([]string{word})[0]).path
		switch r := l.at(path); {
		case r.kind.hidden() && !r.absent:
			return fmt.Sprintf("The sandbox hides %q, which holds credentials or reaches programs outside.", r.path), models.Need{}
		case !refused:
		case r.kind == toolchain:
			return fmt.Sprintf("%q holds the user's tools, and is read-only in the sandbox until they allow writing there.", r.path),
				models.Need{Kind: models.NeedWrite, Target: r.path}
		case r.kind == guarded && within(r.path, l.Root) && anyOf(strings.Contains, line, "unable to unlink", "unable to create file", "cannot create directory at"):
			return fmt.Sprintf("Git could not update %q, which differs between these commits, and may have stopped half way: see `git status`. ", r.path) +
				"It can do that only when the command line names it, as in `git rebase main`, not from a script.", models.Need{}
		case r.kind <= personal && within(path, l.Checkout):
			return fmt.Sprintf("%q is the user's own checkout, and read-only in the sandbox. Work in %q.", l.Checkout, l.Root), models.Need{}
		case r.kind == personal:
			return fmt.Sprintf("%q is the user's own, and read-only in the sandbox. A command such as cp or rm that names it asks them, "+
				"and they can list a folder in sandbox.share.", path), models.Need{}
		case r.kind == guarded || r.kind == shown || r.kind == secret:
			return fmt.Sprintf("%q is read-only in the sandbox, since it decides what runs outside.", r.path), models.Need{}
		}
	}
	return "", models.Need{}
}
