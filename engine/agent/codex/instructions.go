package codex

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/agent"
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

// instructionFlags has the model read through a command whatever instructions hold
// a secret. It refuses those that no flag keeps Codex from loading.
func (c effectiveConfig) instructionFlags(ctx context.Context, l agent.Launch, skills []skill) (flags []string, err error) {
	theirs, limit := c.Config.Developer, defaultDocBytes
	if from := c.Origins["developer_instructions"].Name.Type; c.profile.Developer != nil && from != "project" && from != fromFlags {
		theirs = *c.profile.Developer
	}
	if c.Config.DocBytes != nil {
		limit = *c.Config.DocBytes
	}
	notes, off := []string{theirs}, []map[string]any{}
	doc, text := projectDoc(l.Worktree, c.Config.DocNames, limit)
	texts := []loaded{
		unavoidable(globalDoc(codexHome(l.Home, l.Getenv))),
		unavoidable(c.Config.ModelFile),
		{theirs, func(cleaned string) error { notes[0] = cleaned; return nil }},
		{text, func(string) error {
			flags, notes = set("project_doc_max_bytes", 0), append(notes, fmt.Sprintf(readDoc, doc))
			return nil
		}},
	}
	for _, s := range skills {
		rule := map[string]any{"path": s.Path, "enabled": false}
		if !s.Enabled { // the flag would replace one of the person's
			off = append(off, rule)
		} else if s.Scope != "system" {
			texts = append(texts, loaded{readText(s.Path), func(string) error {
				off, notes = append(off, rule), append(notes, fmt.Sprintf(readSkill, s.Name, s.Path))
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
