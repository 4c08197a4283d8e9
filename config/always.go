package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"jig/models"
)

const (
	alwaysVersion = 1
	alwaysHeader  = "# jig adds a rule here when you answer \"allow always\". Edit or delete them freely.\n" +
		"# They only turn an ask into an allow.\n"
	lockWait = 5 * time.Second
)

// always reads the rules of always.toml. A faulty file allows nothing.
func (d *decoder) always(doc *document) (rules []Rule) {
	if doc == nil || doc.err != nil {
		return nil
	}
	d.policy = true
	for _, v := range doc.root.children {
		if version, _ := strconv.Atoi(v.text); v.key == "version" && version > alwaysVersion {
			d.fault(v, "is %d, and this jig reads up to %d; upgrade jig", version, alwaysVersion)
			return nil
		}
	}
	d.fields(doc.root, []string{"version", "rules"}, func(key string, value *node) {
		if key == "version" {
			d.number(value, alwaysVersion)
			return
		}
		rules = d.rules(nil, value, func(r *Rule, entry *node) bool {
			if r.Decision != models.Allow {
				d.fault(entry, "does not allow, which is all that this file does; move the rule to %s", UserTOML)
			}
			return true
		})
	})
	if d.faults > 0 {
		return nil
	}
	return rules
}

// AddAlways appends allow rules to always.toml in userDir, leaving out those
// that it has. The user's comments stay. If the file cannot be parsed, before
// or after, it is left as it is.
func AddAlways(userDir string, rules ...models.Rule) error {
	if len(rules) == 0 {
		return nil
	}
	if err := os.MkdirAll(userDir, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(userDir, "."+AlwaysFile+".lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()

	path := filepath.Join(userDir, AlwaysFile)
	data, err := readText(path)
	if err != nil && !absent(err) {
		return fmt.Errorf("%s %w", path, err)
	}
	text, err := withRules(path, string(data), rules)
	if err != nil || text == string(data) {
		return err
	}
	// A link into a repository of dot files stays a link.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return renameio.WriteFile(path, []byte(text), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

func withRules(path, text string, rules []models.Rule) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = alwaysHeader + "version = " + strconv.Itoa(alwaysVersion) + "\n"
	}
	known, err := checkAlways(path, text)
	if err != nil {
		return "", err
	}
	for _, rule := range rules {
		rule.Environment = strings.ToLower(rule.Environment)
		if !slices.ContainsFunc(known, func(r Rule) bool { return r.Rule == rule }) {
			known = append(known, Rule{Rule: rule})
			text = strings.TrimRight(text, "\n") + "\n\n" + FormatRule(rule)
		}
	}
	if len(text) > MaxFileSize {
		return "", fmt.Errorf("%s is full; delete rules that you no longer need", path)
	}
	if _, err := checkAlways(path, text); err != nil {
		return "", fmt.Errorf("the rule was not added, since it would break the file: %w", err)
	}
	return text, nil
}

func checkAlways(path, text string) ([]Rule, error) {
	d := decoder{cfg: &Config{}, file: path}
	rules := d.always(d.parse([]byte(text)))
	if broken := d.cfg.Policy.Broken; broken != nil {
		return nil, errors.New(broken.String())
	}
	return rules, nil
}

// FormatRule returns the TOML that AddAlways writes for a rule.
func FormatRule(r models.Rule) string {
	var text strings.Builder
	text.WriteString("[[rules]]\n")
	for _, field := range [][2]string{
		{"tool", r.Tool}, {"action", r.Action}, {"environment", r.Environment}, {"effect", string(r.Effect)},
		{"command", r.Command}, {"server", string(r.Server)}, {"repository", r.Repository},
		{"decision", string(r.Decision)}, {"approval", string(r.Approval)},
	} {
		if field[1] != "" {
			text.WriteString(field[0] + " = " + Quote(field[1]) + "\n")
		}
	}
	return text.String()
}

// Quote writes a TOML string in which every character can be seen.
func Quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\U%08X`, r)
		}
	}
	return `"` + out.String() + `"`
}
