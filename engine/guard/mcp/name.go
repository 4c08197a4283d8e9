package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"jig/config/textfile"
	"jig/engine/sys/store"
)

const (
	// maxName is the longest name that a server can have.
	maxName = 128
	// maxSettings is the largest settings file that is searched.
	maxSettings = 64 << 20
)

// CheckName returns an error for what cannot be a server's name in a rule.
func CheckName(name string) error {
	if len(name) > maxName || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '*' }) {
		return fmt.Errorf("--name takes what the agent calls the server: at most %d characters, with no * or control character", maxName)
	}
	return nil
}

// servers is the part of any agent's settings that names MCP servers.
type servers struct {
	Named    map[string]command `json:"mcpServers" toml:"mcp_servers"`
	Projects map[string]servers `json:"projects" toml:"-"`
}

type command struct {
	Args []string          `json:"args" toml:"args"`
	Env  map[string]string `json:"env" toml:"env"`
}

// NameIn returns the name of the entry that has started this process, from the
// first settings file that has one. Args are this process's, and folders those
// of its project, innermost first.
func NameIn(files, folders, args []string) (string, error) {
	for _, file := range files {
		all := readServers(file)
		var scopes []servers
		for _, folder := range folders {
			scopes = append(scopes, all.Projects[folder])
		}
		for _, scope := range append(scopes, all) {
			maps.DeleteFunc(scope.Named, func(_ string, c command) bool { return !c.started(args) })
			switch names := slices.Sorted(maps.Keys(scope.Named)); len(names) {
			case 0:
			case 1:
				return names[0], nil
			default:
				return "", fmt.Errorf("%s has this same command for %s; add --name NAME to each, before --", file, strings.Join(names, " and "))
			}
		}
	}
	return "", nil
}

// readServers returns as much as it can: the agent reports a broken file.
func readServers(file string) (all servers) {
	text, _ := textfile.Decode(store.ReadSmall(file, maxSettings))
	if filepath.Ext(file) == ".toml" {
		_ = toml.Unmarshal([]byte(text), &all)
	} else {
		_ = json.Unmarshal([]byte(text), &all)
	}
	return all
}

// started reports whether this process could have come from the entry. Two
// entries often differ only in their environment.
func (c command) started(args []string) bool {
	for name, value := range c.Env {
		if !strings.Contains(value, "$") && value != os.Getenv(name) {
			return false
		}
	}
	// An entry may reach jig through another program, such as env.
	written := c.Args[max(len(c.Args)-len(args), 0):]
	return slices.EqualFunc(written, args, func(word, arg string) bool { return word == arg || os.Expand(word, variable) == arg })
}

// variable gives the value of NAME or NAME:-DEFAULT.
func variable(reference string) string {
	name, fallback, _ := strings.Cut(reference, ":-")
	return cmp.Or(os.Getenv(name), fallback)
}
