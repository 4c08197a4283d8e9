package git

import (
	"slices"
	"strings"
)

// Setting is one line of git config. Key has its section and name in lower
// case, as git prints them.
type Setting struct {
	Key, Value string
	// file is where it is set; fromRepo, whether the repository controls that.
	file     string
	fromRepo bool
}

// Settings is git config in the order in which git reads it.
type Settings []Setting

// All returns every value of a key.
func (s Settings) All(key string) []string {
	var values []string
	for _, setting := range s {
		if setting.Key == key {
			values = append(values, setting.Value)
		}
	}
	return values
}

// Get returns the value that wins, or "".
func (s Settings) Get(key string) string {
	for _, setting := range slices.Backward(s) {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

// Bool reports whether a key is set to true.
func (s Settings) Bool(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(s.Get(key)))
}

// Remotes returns the names of the remotes that have an address.
func (s Settings) Remotes() []string {
	var names []string
	for _, setting := range s {
		if section, sub, name := splitKey(setting.Key); section == "remote" && name == "url" && !slices.Contains(names, sub) {
			names = append(names, sub)
		}
	}
	return names
}

// splitKey takes section.sub.name apart. Only sub can hold dots.
func splitKey(key string) (section, sub, name string) {
	section, rest, _ := strings.Cut(key, ".")
	if dot := strings.LastIndexByte(rest, '.'); dot >= 0 {
		return section, rest[:dot], rest[dot+1:]
	}
	return section, "", rest
}

func joinKey(section, sub, name string) string {
	if sub != "" {
		sub += "."
	}
	return strings.ToLower(section) + "." + sub + strings.ToLower(name)
}

// readSettings reads config files as git writes them, without includes or
// continued lines. It serves to find folders; what may run is judged from
// git's own listing.
func readSettings(files ...string) Settings {
	var settings Settings
	for _, file := range files {
		var section, sub string
		for line := range strings.Lines(strings.TrimPrefix(readSmall(file), "\ufeff")) {
			line = strings.TrimSpace(line)
			if end := strings.LastIndexByte(line, ']'); strings.HasPrefix(line, "[") && end > 0 {
				section, sub, _ = strings.Cut(line[1:end], " ")
				sub, line = unquote(sub), strings.TrimSpace(line[end+1:])
			}
			if line == "" || line[0] == '#' || line[0] == ';' {
				continue
			}
			name, value, found := strings.Cut(line, "=")
			if !found {
				value = "true"
			}
			settings = append(settings, Setting{Key: joinKey(section, sub, strings.TrimSpace(name)), Value: unquote(value)})
		}
	}
	return settings
}

func unquote(text string) string {
	var out []byte
	quoted, keep := false, 0
	text = strings.TrimSpace(text)
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '"':
			quoted = !quoted
			continue
		case !quoted && (c == '#' || c == ';'):
			return string(out[:keep])
		case c == '\\' && i+1 < len(text):
			i++
			c = text[i]
			if at := strings.IndexByte("ntb", c); at >= 0 {
				c = "\n\t\b"[at]
			}
		}
		out = append(out, c)
		if quoted || text[i] != ' ' && text[i] != '\t' {
			keep = len(out)
		}
	}
	return string(out[:keep])
}
