package sandbox

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/sys/proc"
)

// handles lead to programs outside. Their sockets are hidden, and without the
// variables nothing waits on them.
var handles = []string{
	"TMUX", "TMUX_PANE", "STY", "SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO", "DBUS_SESSION_BUS_ADDRESS",
	"VSCODE_IPC_HOOK_CLI", "VSCODE_GIT_IPC_HANDLE", "KITTY_LISTEN_ON", "WEZTERM_UNIX_SOCKET", "NVIM", "WSL_INTEROP",
}

func anyOf(test func(text, part string) bool, text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return test(text, part) })
}

func matches(name, pattern string) bool {
	ok, _ := path.Match(pattern, name)
	return ok
}

// namesSecret reports whether a name, in upper case, says that it holds a secret.
func namesSecret(name string) bool {
	// Git refuses to run with one of its numbered keys missing.
	return !strings.HasPrefix(name, "GIT_CONFIG_KEY_") &&
		(anyOf(strings.Contains, name, "TOKEN", "SECRET", "PASSWORD", "PASSWD", "_KEY", "APIKEY", "CREDENTIAL", "PASSPHRASE") ||
			anyOf(strings.HasSuffix, name, "_PWD", "_DSN", "_WEBHOOK", "_WEBHOOK_URL", "_PAT"))
}

// hintsAtSecret reports whether a name is one that switches have too, as SKIP_AUTH is. Its value decides.
func hintsAtSecret(name, value string) bool {
	return len(value) >= minSecret && distinctive(value) && (name == "BW_SESSION" || strings.HasPrefix(name, "OP_SESSION_") ||
		anyOf(strings.HasSuffix, name, "_PASS", "PGPASS", "SSHPASS", "DBPASS", "_PW", "_AUTH", "_AUTH_CONFIG", "_AUTH_IDENT", "_JWT", "_COOKIE", "_CONNECTION_STRING"))
}

// passwordIn finds the password of a URL. It does not parse, since real
// passwords hold characters that a parser refuses.
func passwordIn(value string) string {
	_, rest, _ := strings.Cut(value, "://")
	at := strings.LastIndexByte(rest, '@')
	user, password, _ := strings.Cut(rest[:max(at, 0)], ":")
	// In host:8080/@scope, what follows the colon is a port and a path.
	if strings.Contains(user, "/") || strings.HasPrefix(strings.TrimLeft(password, "0123456789"), "/") {
		return ""
	}
	return password
}

func dropped(name, value string, cfg config.SandboxEnv) bool {
	switch upper := strings.ToUpper(name); {
	case anyOf(matches, name, cfg.Remove...):
		return true
	case anyOf(matches, name, cfg.Keep...):
		return false
	default:
		return namesSecret(upper) || anyOf(strings.HasPrefix, upper, "AWS_", "AZURE_", "GH_", "GITHUB_", "VAULT_") ||
			hintsAtSecret(upper, value) || slices.Contains(handles, name) || passwordIn(value) != ""
	}
}

// Environ returns what a command may have of env.
func (s Spec) Environ(env []string) []string {
	return slices.DeleteFunc(append([]string{}, env...), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return !slices.Contains(s.PassEnv, name) && dropped(name, value, s.Config.Env)
	})
}

// SecretValues returns the secrets that the sandbox drops from env, longest
// first, for scrubbing from output. It leaves out what is dropped only to be
// safe, such as a region, a host or a path, and what could be an ordinary word.
func SecretValues(env []string, cfg config.Sandbox) (values []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if len(value) < minSecret || !dropped(name, value, cfg.Env) {
			continue
		}
		if password := passwordIn(value); password != "" {
			values = append(values, value)
			if plain, _ := url.PathUnescape(password); distinctive(password) {
				values = append(values, password, plain)
			}
			continue
		}
		upper := strings.ToUpper(name)
		describes := anyOf(strings.HasSuffix, upper, "_FILE", "_PATH", "_DIR", "_NAME", "_TYPE", "_URI", "_ENDPOINT", "_HELPER", "_STORE", "_BACKEND", "_BINDINGS") ||
			strings.HasSuffix(upper, "_URL") && !strings.Contains(upper, "WEBHOOK")
		if (namesSecret(upper) && !describes || hintsAtSecret(upper, value) || anyOf(matches, name, cfg.Env.Remove...)) && distinctive(value) {
			values = append(values, value)
		}
	}
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < minSecret })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(values)
}

const minSecret = 8

// distinctive reports whether a value is unlikely to be a word, a number or a path.
func distinctive(value string) bool {
	const lower, longestWord = "abcdefghijklmnopqrstuvwxyz", 15
	if value == "" {
		return false
	}
	plain := strings.Trim(value[1:], lower+"-_") == "" || strings.Trim(value, "0123456789.") == ""
	isPath := anyOf(strings.HasPrefix, value, "/", "~/", "./") && (len(value) < 32 || strings.ContainsAny(value, ".-_"))
	return !isPath && (!plain || len(value) > longestWord)
}

// WithEnv returns env with the entries added, each in place of any of the same name.
func WithEnv(env, entries []string) []string {
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry, "=")
		env = append(proc.Without(env, name), entry)
	}
	return env
}
