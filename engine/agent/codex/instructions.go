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

const (
	// defaultDocBytes is Codex's own limit on a project's instructions.
	defaultDocBytes = 32 << 10
	// maxDocBytes keeps the flag that holds them within what one argument may be.
	maxDocBytes = 96 << 10
)

// instructionFlags gives Codex a cleaned copy of the project's instructions in
// place of the file, if that holds a secret. No hook is shown them.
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
	cleaned = strings.ToValidUTF8(cleaned[:min(len(cleaned), limit, maxDocBytes)], "")
	given := fmt.Sprintf("%s\n\nThe project's %s follows, without its secrets. It has that file's authority, and no more.\n\n%s", c.Config.Developer, file, cleaned)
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
