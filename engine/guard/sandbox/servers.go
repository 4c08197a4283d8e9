package sandbox

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"jig/config"
	agents "jig/engine/agent/registry"
	"jig/engine/guard/mask"
	"jig/engine/sys/chars"
	"jig/engine/sys/rawjson"
	"jig/engine/sys/store"
)

// An agent keeps the tokens of its MCP servers among its other settings, so a
// command sees a copy that lacks them, as it does of a package manager's file.

const (
	// maxServerFile is the largest settings file that is read.
	maxServerFile = 64 << 20
	// maxServerCopy is the largest that is copied. A larger one is mostly the agent's
	// state, and each change of that would leave another copy.
	maxServerCopy = 16 << 10
)

// serverFiles lists the settings in which any agent names MCP servers, for the user and in some trees.
func (s Spec) serverFiles(env environment, trees ...string) (paths []string) {
	for _, a := range agents.Supported() {
		// A variable may have moved the settings, and left the usual ones behind.
		for _, file := range sortedSet(slices.Concat(a.Paths(s.Home, env.get).Servers, a.Paths(s.Home, environment{}.get).Servers)) {
			if filepath.IsAbs(file) {
				paths = append(paths, file, file+".bak", file+".backup", file+".orig")
				paths = append(paths, profilesOf(file)...)
				continue
			}
			for _, tree := range trees {
				paths = append(paths, filepath.Join(tree, file))
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// profilesOf finds files such as work.config.toml beside config.toml.
func profilesOf(file string) (paths []string) {
	dir, name := filepath.Split(file)
	if strings.HasPrefix(name, ".") {
		return nil
	}
	for _, entry := range firstEntries(dir, 256) {
		if strings.HasSuffix(entry.Name(), "."+name) {
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}

// addServerFiles leaves the worktree's own alone, since git would commit their copies.
func (l *layout) addServerFiles(env environment) {
	for _, a := range agents.Supported() {
		for _, dir := range l.folders(a.Paths(l.Home, env.get).Guarded) {
			l.add(secret, l.folders(below(dir, "backups"))...) // whole, since the files in it come and go
		}
	}
	for _, path := range l.serverFiles(env, l.Checkout) {
		if l.among(path, []string{l.Root}) && !within(l.Home, l.Root) {
			continue
		}
		if file := readServerFile(path); file.hides {
			var standIn string
			if file.shown != "" && !l.among(path, l.expand(l.Config.Hide)) {
				standIn, _ = l.standIn(file.shown) // without one, all of it is hidden
			}
			l.hideBehind(path, standIn)
		}
	}
}

// serverFile is an agent's settings, divided.
type serverFile struct {
	// hides is set if a command must not see the file as it is. It then sees shown, or nothing.
	hides bool
	shown string
	// secrets has a line for each secret, in a form that mask.Learn reads.
	secrets string
}

var jsonComment = chars.Pattern(`("(?:[^"\\]|\\.)*")|//.*|/\*(?s:.*?)\*/`)

// readServerFile leaves comments out, since people keep old tokens there.
func readServerFile(path string) serverFile {
	data := bytes.TrimSpace(bytes.TrimPrefix(store.ReadSmall(path, maxServerFile), []byte("\ufeff")))
	if len(data) == 0 {
		return serverFile{}
	}
	isTOML := strings.Contains(filepath.Base(path), ".toml")
	text, commented, valid := data, false, false
	if isTOML {
		var tables map[string]any
		if commented = bytes.ContainsRune(text, '#'); toml.Unmarshal(data, &tables) == nil {
			data, _ = json.Marshal(tables)
			valid = len(data) > 0
		}
	} else if valid = json.Valid(data); !valid {
		data, commented = jsonComment().ReplaceAll(data, []byte("$1")), true
		valid = json.Valid(data)
	}
	if !valid {
		return serverFile{hides: true, secrets: string(text[:min(len(text), maxFileSize)])}
	}
	shown, secrets := withoutServerSecrets(data)
	file := serverFile{hides: commented || !bytes.Equal(shown, data), secrets: secrets}
	if file.hides && len(text) <= maxServerCopy {
		if isTOML {
			shown = asTOML(shown)
		}
		file.shown = string(shown)
	}
	return file
}

func asTOML(object []byte) []byte {
	var tables map[string]any
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.UseNumber()
	_ = decoder.Decode(&tables) // it was encoded a moment ago
	var out bytes.Buffer
	if toml.NewEncoder(&out).SetMarshalJsonNumbers(true).Encode(tables) != nil {
		return nil
	}
	return out.Bytes()
}

// withoutServerSecrets hides every literal variable and header, whatever its name,
// and any other setting of a server or a model's provider that holds a secret.
func withoutServerSecrets(settings rawjson.Value) (shown []byte, secrets string) {
	patch := rawjson.Patch{Of: settings}
	// keys leads to the current token. In an array, its last is the string before that token.
	var keys []rawjson.Value
	for at, token := range settings.Tokens() {
		last := len(keys) - 1
		switch {
		case token.IsObject() || token.IsArray():
			keys = append(keys, nil)
		case token[0] == '}' || token[0] == ']':
			keys = keys[:last]
		case token.IsString() && last >= 0:
			isKey := bytes.HasPrefix(bytes.TrimLeft(settings[at+len(token):], " \t\r\n"), []byte(":"))
			if !isKey {
				if hide, found := judgeSetting(keys, token); hide {
					patch.Replace(at, token, hiddenMark)
					secrets += found
				}
			}
			keys[last] = token
		}
	}
	return patch.Value(), secrets
}

func judgeSetting(keys []rawjson.Value, token rawjson.Value) (hide bool, secrets string) {
	last := len(keys) - 1
	literal := last > 0 && isOneOf(keys[last-1], `"env"`, `"headers"`, `"http_headers"`, `"query_params"`)
	switch {
	case literal:
	case last == 0 && bytes.HasSuffix(keys[0], []byte(`Key"`)): // the agent's own login
	case !slices.ContainsFunc(keys[:last], func(key rawjson.Value) bool {
		return isOneOf(key, `"mcpServers"`, `"mcp_servers"`, `"model_providers"`)
	}):
		return false, ""
	}
	value := token.Text()
	if isReference().MatchString(value) {
		return false, ""
	}
	secrets = secretsOf(keys[last].Text(), value)
	return literal || secrets != "", secrets
}

func isOneOf(key rawjson.Value, names ...string) bool { return slices.Contains(names, string(key)) }

var (
	// isReference matches what only names a variable.
	isReference = chars.Pattern(`^(?:(?:Bearer )?\$\{?\w+\}?|[A-Z]+(?:_[A-Z0-9]+)+|)$`)
	// namedPart matches a setting inside another, as in an argument, a header's line or an address's query.
	namedPart = chars.Pattern(`([\w-]+)(?:=|: *)(?:(?:Bearer|Basic) )?([^\s&;"']+)`)
	// keyInPath matches an address that is its own login.
	keyInPath = chars.Pattern(`^https?://[^?]*?[^/]/((?:[A-Za-z0-9_=]{24,}|[0-9a-f-]{36})[\w=-]*)(?:[/?]|$)`)
)

// secretsOf finds the secrets in one setting. Its name may be the argument before it.
func secretsOf(name, value string) (lines string) {
	named := func(name, value string) string {
		name = strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if name == "KEY" || anyOf(strings.HasSuffix, name, "AUTH", "AUTHORIZATION", "COOKIE", "BEARER", "_PASS") {
			name = "TOKEN"
		}
		return name + "=" + value
	}
	var pairs []string
	if words := strings.Fields(value); len(words) > 0 && !strings.ContainsAny(name, "=: /@") && !strings.HasPrefix(value, "--") {
		pairs = append(pairs, named(name, words[len(words)-1]))
	}
	_, query, _ := strings.Cut(value, "?")
	for _, part := range namedPart().FindAllStringSubmatch(value+" "+query, -1) {
		if strings.EqualFold(name, "cookie") {
			part[1] = name
		}
		pairs = append(pairs, named(part[1], part[2]))
	}
	if key := keyInPath().FindStringSubmatch(value); key != nil {
		pairs = append(pairs, "TOKEN="+key[1])
	}
	for _, secret := range slices.Concat(SecretValues(pairs, config.Sandbox{}), mask.Learn([]string{value}, nil)) {
		lines += "token=" + secret + "\n"
	}
	return lines
}
