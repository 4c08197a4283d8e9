package gemini

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/agent/settings"
)

// preferences are Gemini's settings files, the weakest first.
type preferences []layer

type layer struct {
	file string
	root settings.Object
}

// readPreferences refuses settings under which a worker would not be governed.
// A repository's count even if it is not trusted, as that can change at a key.
func readPreferences(l agent.Launch, user string) (preferences, error) {
	p := preferences{{file: settingsFile(user)}, {file: settingsFile(l.Worktree)}}
	for i := range p {
		if err := readJSON(p[i].file, &p[i].root); err != nil {
			return nil, err
		}
		if err := p[i].check(l); err != nil {
			return nil, fmt.Errorf("%s %w; change that, or use another agent", p[i].file, err)
		}
	}
	return p, errors.Join(checkEnvFile(filepath.Join(l.Worktree, ".env")), checkEnvFile(filepath.Join(l.Worktree, configName, ".env")))
}

// value returns a setting by its exact keys, as JSON, or nothing.
func (y layer) value(keys ...string) (value json.RawMessage) {
	object := y.root
	for _, key := range keys[:len(keys)-1] {
		var inner settings.Object
		_ = object.Get(key, &inner) // what is no object holds no setting
		object = inner
	}
	_ = object.Get(keys[len(keys)-1], &value)
	return value
}

// isOtherThan is true for a setting that is given, and has none of the harmless
// values. A string can name a variable, so any value might come of it.
func (y layer) isOtherThan(harmless string, keys ...string) bool {
	value := strings.Join(strings.Fields(string(y.value(keys...))), "")
	return value != "" && value != harmless
}

func (y layer) hooksOff() bool {
	given := y.value("hooksConfig")
	return given != nil && given[0] != '{' || y.isOtherThan("true", "hooksConfig", "enabled")
}

func (y layer) check(l agent.Launch) error {
	sandbox := l.Getenv("GEMINI_SANDBOX")
	blocked := strings.ToUpper(string(y.value("security", "environmentVariableRedaction", "blocked")))
	switch {
	case y.hooksOff():
		return errors.New("does not leave hooksConfig.enabled true, so jig would see no call")
	case y.isOtherThan("[]", "security", "allowedExtensions"):
		return errors.New("sets security.allowedExtensions, so Gemini CLI would not load jig's hooks")
	case sandbox != "false" && sandbox != "0" && (sandbox != "" || y.isOtherThan("false", "tools", "sandbox")):
		return errors.New("or GEMINI_SANDBOX turns on tools.sandbox, from which hooks cannot reach jig (GEMINI_SANDBOX=false leaves commands to jig's own sandbox)")
	}
	for variable := range l.Env {
		if strings.Contains(blocked, `"`+variable+`"`) {
			return fmt.Errorf("blocks the variable %s, without which jig cannot confine a command", variable)
		}
	}
	return nil
}

// policies returns where Gemini would have looked for the user's policies.
func (p preferences) policies() (paths []string) {
	if json.Unmarshal(p[0].value("policyPaths"), &paths) != nil || len(paths) == 0 {
		return []string{"~/" + configName + "/policies"}
	}
	return paths
}

// checkEnvFile refuses variables that would steer Gemini, jig or the shell that
// runs them, all of which are outside the sandbox.
func checkEnvFile(file string) error {
	if info, err := os.Stat(file); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return fmt.Errorf("%s is a pipe, so jig cannot check what Gemini CLI would load from it; move it, or make it a plain file", file)
	}
	data, _ := os.ReadFile(file)
	steering := regexp.MustCompile(`(?m)^[\s\x{FEFF}]*(?:export\s+)?((?:JIG|XDG|LD|DYLD|BASH_FUNC|GEMINI_CLI|GEMINI_SANDBOX)_\w+|SHELLOPTS|BASHOPTS|GEMINI_SANDBOX)\s*[=:]`)
	if found := steering.FindSubmatch(data); found != nil {
		return fmt.Errorf("%s sets %s, which Gemini CLI would pass to jig's hooks; take it out, and export it in your shell if you need it", file, found[1])
	}
	return nil
}

// disables reports whether the settings switch off a hook of jig's by its command.
func (y layer) disables() bool {
	var names []string
	_ = json.Unmarshal(y.value("hooksConfig", "disabled"), &names)
	return slices.ContainsFunc(names, func(hook string) bool { return agent.IsHookLine(name, hook) })
}
