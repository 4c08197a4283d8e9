package command

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/config"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

const taskVersion = 1

// task is a background command's file. Its wrapper holds the lock beside it.
type task struct {
	models.Task
	file string
}

func (t task) lock() string { return strings.TrimSuffix(t.file, ".json") + ".lock" }

func tasksDir(folder worker.Folder) string { return filepath.Join(string(folder), "tasks") }

// Tasks returns a worker's background commands, oldest first.
func Tasks(folder worker.Folder) []models.Task {
	all := []models.Task{}
	for _, t := range readTasks(folder) {
		all = append(all, t.Task)
	}
	return all
}

func readTasks(folder worker.Folder) (all []task) {
	entries, _ := os.ReadDir(tasksDir(folder))
	for _, entry := range entries {
		t := task{file: filepath.Join(tasksDir(folder), entry.Name())}
		if filepath.Ext(t.file) != ".json" || store.ReadJSON(t.file, taskVersion, &t.Task) != nil {
			continue
		}
		if t.Ended.IsZero() && !store.Held(t.lock()) {
			t.Ended, t.Code = t.Started, -1
		}
		all = append(all, t)
	}
	return all
}

// beginTask counts a background command against the limits. The context that
// it returns ends when the command has run too long.
func beginTask(ctx context.Context, folder worker.Folder, cfg config.Sandbox, action string) (_ context.Context, end func(code int), err error) {
	limits, dir := cfg.Background, tasksDir(folder)
	if err := store.MakeDir(dir); err != nil {
		return ctx, nil, err
	}
	unlock, err := store.Lock(ctx, filepath.Join(dir, "count.lock"))
	if err != nil {
		return ctx, nil, err
	}
	defer unlock()
	if running := forgetOldTasks(folder, limits.KeepFinished); running >= limits.MaxTasks {
		return ctx, nil, fmt.Errorf("%d commands are running in the background, which is the limit (sandbox.background.max_tasks); stop one first", running)
	}
	t := task{models.Task{V: taskVersion, Action: action, Started: time.Now().UTC()}, ""}
	t.file = filepath.Join(dir, t.Started.Format("20060102T150405.000000-")+rand.Text()[:6]+".json")
	release, err := store.Lock(ctx, t.lock())
	if err != nil {
		return ctx, nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(limits.MaxRuntimeMinutes)*time.Minute,
		fmt.Errorf("stopped after %d minutes in the background (sandbox.background.max_runtime_minutes)", limits.MaxRuntimeMinutes))
	return ctx, func(code int) {
		cancel()
		t.Ended, t.Code = time.Now().UTC(), code
		_ = store.WriteJSON(t.file, t.Task) // else it is listed as having ended unseen
		release()
		forgetOldTasks(folder, limits.KeepFinished)
	}, store.WriteJSON(t.file, t.Task)
}

// forgetOldTasks keeps the newest finished tasks, and counts the running ones.
func forgetOldTasks(folder worker.Folder, keep int) (running int) {
	var finished []task
	for _, t := range readTasks(folder) {
		if t.Ended.IsZero() {
			running++
		} else {
			finished = append(finished, t)
		}
	}
	for _, t := range finished[:max(0, len(finished)-keep)] {
		_, _ = os.Remove(t.file), os.Remove(t.lock())
	}
	return running
}
