package codex

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/fspath"
)

// defaultDocBytes is Codex's own limit on a project's instructions.
const defaultDocBytes = 32 << 10

// readDoc takes the place of a project's instructions. A cleaned copy cannot: the
// only setting that could hold one would rank a repository's text above the user's.
const readDoc = "The project's instructions in %q were not loaded, because the file holds a secret. " +
	"Before you begin, and whenever you no longer have its text, print it with a shell command, which shows it without the secret. " +
	"Follow it as you would any project's instructions, below what the user says."

// readSkill takes the place of a skill.
const readSkill = "The skill %q was not loaded, because it holds a secret. " +
	"When the user names it, or its name fits the task, print %q with a shell command, which shows it without the secret, and use it as a skill."

// noSecret marks a line of the user's instructions that only looks as if it held one.
const noSecret = "<!-- not a secret -->"

// skill is an entry of skills/list.
type skill struct {
	Name, Path, Scope string
	Enabled           bool
}

func (s *server) skills() ([]skill, error) {
	var list struct{ Data []struct{ Skills []skill } }
	if err := s.call("skills/list", map[string][]string{"cwds": {s.dir}}, &list); err != nil || len(list.Data) == 0 {
		return nil, err
	}
	return list.Data[0].Skills, nil
}

// loaded is a text that Codex would send its model without showing it to a hook.
type loaded struct {
	text string
	// withhold keeps it from the model, given the text without its secrets.
	withhold func(cleaned string) error
}

// skillRule is an entry of skills.config.
type skillRule struct {
	Path    string `toml:"path"`
	Enabled bool   `toml:"enabled"`
}

// newCheck says which files Codex takes its instructions from.
func (c effectiveConfig) newCheck(home string) checked {
	check := checked{At: time.Now(), ModelFile: c.Config.ModelFile, DocNames: c.Config.DocNames, DocBytes: defaultDocBytes}
	if c.profileWins("model_instructions_file") {
		check.ModelFile = agent.Resolve(home, filepath.Dir(c.profile.file), c.profile.ModelFile)[0]
	}
	if c.profileWins("project_doc_max_bytes") {
		check.DocBytes = c.profile.DocBytes
	} else if c.Config.DocBytes != nil {
		check.DocBytes = *c.Config.DocBytes
	}
	if c.profileWins("project_doc_fallback_filenames") {
		check.DocNames = c.profile.DocNames
	}
	return check
}

// instructionFlags has the model read through a command whatever instructions hold
// a secret, and notes those in check. It refuses any that no flag keeps Codex from loading.
func (c effectiveConfig) instructionFlags(ctx context.Context, l agent.Launch, skills []skill, check *checked) (flags []string, err error) {
	theirs := c.Config.Developer
	if c.profileWins("developer_instructions") {
		theirs = c.profile.Developer
	}
	notes, off := []string{theirs}, []skillRule{}
	switchOff := func(s skill) {
		off, check.Off = append(off, skillRule{Path: s.Path}), append(check.Off, fspath.Real(s.Path))
	}
	doc, text := projectDoc(l.Worktree, check.DocNames, check.DocBytes)
	texts := []loaded{
		unavoidable(globalDoc(codexHome(l.Home, l.Getenv))),
		unavoidable(check.ModelFile),
		{theirs, func(cleaned string) error { notes[0] = cleaned; return nil }},
		{text, func(string) error {
			check.DocBytes = 0
			flags, notes = set("project_doc_max_bytes", 0), append(notes, fmt.Sprintf(readDoc, doc))
			return nil
		}},
	}
	for _, s := range skills {
		if !s.Enabled { // the flag would replace one of the person's
			switchOff(s)
		} else if s.Scope != "system" {
			texts = append(texts, loaded{readText(s.Path), func(string) error {
				switchOff(s)
				notes = append(notes, fmt.Sprintf(readSkill, s.Name, s.Path))
				return nil
			}})
		}
	}
	if err := withholdSecrets(ctx, l, texts); err != nil || slices.Equal(notes, []string{theirs}) {
		return nil, err
	}
	return slices.Concat(flags, set("skills.config", off), set("developer_instructions", strings.TrimSpace(strings.Join(notes, "\n\n")))), nil
}

// withholdSecrets cleans the texts together, since each cleaning starts a program,
// and then by halves to find those that changed.
func withholdSecrets(ctx context.Context, l agent.Launch, texts []loaded) error {
	var parts []string
	for _, t := range texts {
		parts = append(parts, t.text)
	}
	whole := strings.Join(parts, "\n\n")
	if strings.TrimSpace(whole) == "" {
		return nil
	}
	switch cleaned, err := l.Clean(ctx, name, whole); {
	case err != nil:
		return fmt.Errorf("check Codex's instructions for secrets: %w", err)
	case cleaned == whole:
		return nil
	case len(texts) == 1:
		return texts[0].withhold(cleaned)
	}
	if err := withholdSecrets(ctx, l, texts[:len(texts)/2]); err != nil {
		return err
	}
	return withholdSecrets(ctx, l, texts[len(texts)/2:])
}

// unavoidable describes a file of the user's that Codex loads whatever its flags say.
func unavoidable(file string) loaded {
	lines := strings.Split(readText(file), "\n")
	for i, line := range lines {
		if strings.Contains(line, noSecret) {
			lines[i] = ""
		}
	}
	return loaded{strings.Join(lines, "\n"), func(cleaned string) error {
		after, at := strings.Split(cleaned, "\n"), 0
		for at < min(len(lines), len(after))-1 && lines[at] == after[at] {
			at++
		}
		return fmt.Errorf("line %d of %s holds a secret, and Codex sends that file to its model as it is; "+
			"take the secret out, or if it is none, add %s to the line", at+1, file, noSecret)
	}}
}

// globalDoc returns the file of instructions that Codex loads for every project.
func globalDoc(home string) string {
	if override := filepath.Join(home, "AGENTS.override.md"); strings.TrimSpace(readText(override)) != "" {
		return override
	}
	return filepath.Join(home, "AGENTS.md")
}

func readText(file string) string { return strings.ToValidUTF8(agent.ReadLoaded(file), "\uFFFD") }

// projectDoc returns the file that Codex would load at the root of a project.
// It reads past the limit, so that a secret which lies across it is seen whole.
func projectDoc(root string, fallbacks []string, limit int) (file, text string) {
	for _, file := range append([]string{"AGENTS.override.md", "AGENTS.md"}, fallbacks...) {
		path := filepath.Join(root, file)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || filepath.Base(file) != file || limit <= 0 {
			continue
		}
		f, err := os.Open(path)
		if err != nil {
			return "", "" // nor can Codex read it
		}
		data, _ := io.ReadAll(io.LimitReader(f, int64(min(limit, 4<<20))+defaultDocBytes))
		_ = f.Close()
		return file, strings.ToValidUTF8(string(data), "\uFFFD")
	}
	return "", ""
}
