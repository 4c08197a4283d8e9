package pi

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"jig/assets"
	"jig/engine/agent"
	"jig/engine/sys/fspath"
)

// header starts every copy of the bridge, and tells it from a user's own file.
const header = "// Written by jig, which will overwrite any change.\n"

// bridge is the settings of one copy of the extension.
type bridge struct {
	Jig string `json:"jig"`
	// Env is laid over the environment of each hook.
	Env map[string]string `json:"env,omitempty"`
	// Launched is set in a worker's copy, and not in the installed one.
	Launched bool    `json:"launched,omitempty"`
	Server   *server `json:"server,omitempty"`
	Trust    *trust  `json:"trust,omitempty"`

	WaitMs     int64  `json:"waitMs"`
	DialogMark string `json:"dialogMark"`
}

func (b bridge) source() []byte {
	b.WaitMs, b.DialogMark = agent.HookTimeout.Milliseconds(), dialogMark
	settings, _ := json.MarshalIndent(b, "", "  ")
	return []byte(header + "const settings = " + string(settings) + ";\n\n" + assets.PiBridge)
}

// server holds the arguments of pi.registerMcpServer.
type server struct {
	Name   string       `json:"name"`
	Config serverConfig `json:"config"`
}

type serverConfig struct {
	Command  string            `json:"command"`
	Args     []string          `json:"args"`
	Env      map[string]string `json:"env"`
	Exposure string            `json:"exposure"`
	Timeout  float64           `json:"timeout"`
}

func ownServer(l agent.Launch) *server {
	if len(l.Server) == 0 {
		return nil
	}
	// Pi expands $NAME in these values, and runs one that starts with !.
	literal := strings.NewReplacer("$", "$$", "!", "$!")
	env := make(map[string]string, len(l.Env))
	for key, value := range l.Env {
		env[key] = literal.Replace(value)
	}
	return &server{agent.ServerName, serverConfig{
		Command: l.Server[0], Args: l.Server[1:], Env: env, Exposure: "direct", Timeout: agent.HookTimeout.Seconds(),
	}}
}

// trust answers Pi's question about one folder with "yes" or "no".
type trust struct {
	Cwd     string `json:"cwd"`
	Trusted string `json:"trusted"`
}

// inheritedTrust gives a worktree what the user has told Pi about its main
// checkout, unless they have decided about the worktree itself.
func inheritedTrust(l agent.Launch) *trust {
	var saved map[string]*bool
	data, _ := os.ReadFile(filepath.Join(agentDir(l.Home, l.Getenv), "trust.json"))
	worktree := fspath.Real(l.Worktree)
	if json.Unmarshal(data, &saved) != nil || saved[worktree] != nil {
		return nil
	}
	for dir := fspath.Real(l.Checkout); ; dir = filepath.Dir(dir) {
		switch trusted := saved[dir]; {
		case trusted != nil && *trusted:
			return &trust{worktree, "yes"}
		case trusted != nil:
			return &trust{worktree, "no"}
		case dir == filepath.Dir(dir):
			return nil
		}
	}
}
