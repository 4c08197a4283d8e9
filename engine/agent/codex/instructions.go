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

// instructionFlags has the model read the project's instructions through a command,
// if they hold a secret. No hook is shown them when Codex loads them itself.
func (c effectiveConfig) instructionFlags(ctx context.Context, l agent.Launch) ([]string, error) {
	limit := defaultDocBytes
	if c.Config.DocBytes != nil {
		limit = *c.Config.DocBytes
	}
	file, text := projectDoc(l.Worktree, c.Config.DocNames, limit)
	if text == "" {
		return nil, nil
	}
	cleaned, err := l.Clean(ctx, name, text)
	if err != nil {
		return nil, fmt.Errorf("clean %s: %w", file, err)
	}
	if cleaned == text {
		return nil, nil
	}
	theirs := c.Config.Developer
	if from := c.Origins["developer_instructions"].Name.Type; c.profile.Developer != nil && from != "project" && from != fromFlags {
		theirs = *c.profile.Developer
	}
	given := theirs + "\n\n" + fmt.Sprintf(readDoc, file)
	return slices.Concat(set("project_doc_max_bytes", 0), set("developer_instructions", strings.TrimSpace(given))), nil
}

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
