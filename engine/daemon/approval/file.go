package approval

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"jig/engine/sys/store"
	"jig/models"
)

// maxCompared is the largest file that an edit is compared with.
const maxCompared = 8 << 20

// fileChange previews a write or an edit as a diff against the file as it is.
func fileChange(call models.Call) (models.Preview, error) {
	path := call.Path
	if !filepath.IsAbs(path) {
		path = call.Cwd + "/" + path
	}
	before, exists, err := readText(path)
	if err != nil {
		return models.Preview{}, err
	}
	name := filepath.Base(path)
	preview := models.Preview{Summary: "edit " + name, Fingerprint: store.ShortHash(before, 32)}
	if target, err := filepath.EvalSymlinks(path); err == nil && target != filepath.Clean(path) {
		preview.Facts = append(preview.Facts, models.Fact{Label: "really", Value: target})
	}
	after := before
	switch {
	case !exists && call.Tool == models.ToolWrite:
		preview.Summary, after = "create "+name, call.Content
	case call.Tool == models.ToolWrite:
		preview.Summary, after = "overwrite "+name, call.Content
	}
	for _, edit := range call.Edits {
		// The agent may match more loosely, so the edit itself is still shown.
		if !strings.Contains(after, edit.Old) {
			preview.Warnings = append(preview.Warnings, "The text to replace is not in the file as written; this is the edit alone.")
			preview.Diff += udiff.Unified(name, name, edit.Old+"\n", edit.New+"\n")
			continue
		}
		count := 1
		if edit.All && edit.Old != "" {
			count = -1
		}
		if growth := strings.Count(after, edit.Old) * len(edit.New); count < 0 && growth > maxCompared {
			return models.Preview{}, fmt.Errorf("the edit would add over %d MiB to %s", maxCompared>>20, name)
		}
		after = strings.Replace(after, edit.Old, edit.New, count)
	}
	preview.Diff = capped(&preview, "the diff", preview.Diff+udiff.Unified("a/"+name, "b/"+name, before, after))
	return preview, nil
}

// patch previews an edit of several files by the agent's own diff.
func patch(call models.Call) models.Preview {
	preview := models.Preview{Summary: fmt.Sprintf("change %d files", len(call.Changes))}
	for _, change := range call.Changes {
		verb := "edit"
		if change.Deletes {
			verb = "delete"
		}
		preview.Facts = append(preview.Facts, models.Fact{Label: verb, Value: change.Path})
		if len(call.Changes) == 1 {
			preview.Summary = verb + " " + filepath.Base(change.Path)
		}
	}
	preview.Diff = capped(&preview, "the diff", call.Patch)
	return preview
}

func readText(path string) (text string, exists bool, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", false, nil
	case err != nil:
		return "", false, err
	case !info.Mode().IsRegular():
		return "", true, fmt.Errorf("%s is not an ordinary file", path)
	case info.Size() > maxCompared:
		return "", true, fmt.Errorf("%s is over %d MiB, too large to compare", path, maxCompared>>20)
	}
	data, err := os.ReadFile(path)
	return string(data), true, err
}
