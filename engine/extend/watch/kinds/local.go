// Package kinds holds the kinds of watch that jig has by itself. None keeps
// anything between polls but the State in its report.
package kinds

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"jig/engine/extend/watch"
	"jig/engine/sys/fspath"
	"jig/models"
)

// waiting is a report of something that is not ready. The longer a watch has
// waited, the less a few seconds matter, so its polls thin out up to slowest.
func waiting(p watch.Probe, slowest time.Duration, format string, args ...any) watch.Report {
	return watch.Report{WatchResult: models.WatchResult{Summary: fmt.Sprintf(format, args...)}, Next: min(time.Since(p.Watch.Created)/10, slowest)}
}

func done(outcome models.WatchOutcome, format string, args ...any) watch.Report {
	return watch.Report{WatchResult: models.WatchResult{Outcome: outcome, Summary: fmt.Sprintf(format, args...)}}
}

// absolute resolves a path that was given in dir.
func absolute(home, dir, path string) string { return fspath.From(dir, fspath.Expand(path, home)) }

// File waits for a path to exist.
type File struct{ Home string }

// Describe implements watch.Kind.
func (File) Describe() models.WatchKind {
	return models.WatchKind{Name: "file", Until: "a file exists", Params: []models.WatchParam{
		{Name: "path", Word: "PATH", Label: "Path", Help: "the file or folder"},
	}}
}

// Settle implements watch.Kind.
func (f File) Settle(_ context.Context, spec watch.Spec, dir string) (string, error) {
	title := "file " + spec["path"]
	spec["path"] = absolute(f.Home, dir, spec["path"])
	return title, nil
}

// Reach implements watch.Kind.
func (File) Reach(spec watch.Spec) watch.Reach {
	return watch.Reach{Call: models.Call{Tool: models.ToolRead, Path: spec["path"]}}
}

// Poll implements watch.Kind.
func (File) Poll(_ context.Context, p watch.Probe) (watch.Report, error) {
	path := p.Spec["path"]
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return waiting(p, 15*time.Second, "%s does not exist.", path), nil
	case err != nil:
		return watch.Report{}, err
	case info.IsDir():
		return done(models.WatchSucceeded, "The folder %s exists.", path), nil
	default:
		return done(models.WatchSucceeded, "%s exists (%d bytes).", path, info.Size()), nil
	}
}

// Command runs a shell line until it succeeds.
type Command struct{}

// Describe implements watch.Kind.
func (Command) Describe() models.WatchKind {
	return models.WatchKind{Name: "command", Until: "a command succeeds", Params: []models.WatchParam{
		{Name: "command", Word: "COMMAND", Label: "Command", Help: "a quick check that is safe to repeat, as a shell line", Rest: true},
	}}
}

// Settle implements watch.Kind.
func (Command) Settle(_ context.Context, spec watch.Spec, _ string) (string, error) {
	if strings.HasPrefix(strings.TrimSpace(spec["command"]), "# outside:") {
		return "", errors.New("a watch never runs outside the sandbox; take the `# outside:` line away")
	}
	return spec["command"], nil
}

// Reach implements watch.Kind.
func (Command) Reach(spec watch.Spec) watch.Reach {
	return watch.Reach{Call: models.Call{Tool: models.ToolBash, Command: spec["command"]}}
}

// Poll implements watch.Kind.
func (Command) Poll(ctx context.Context, p watch.Probe) (watch.Report, error) {
	const notExecutable, notFound = 126, 127
	code, output, err := p.Run(ctx)
	report := done(models.WatchSucceeded, "The command succeeded.")
	switch {
	case err != nil:
		return watch.Report{}, err
	case code == notExecutable || code == notFound:
		return watch.Report{}, fmt.Errorf("the command could not be run (exit code %d): %s", code, output)
	case code != 0:
		report = waiting(p, time.Minute, "The command exits with code %d.", code)
	}
	report.Details = []string{output}
	return report, nil
}

// Worker waits for a worker to finish its turn, or to end.
type Worker struct {
	// Find returns the worker that a name means.
	Find func(name string) (models.Worker, error)
	// Look returns a worker as it stands, or nil if it has been removed. Resting
	// is set if it has had something to do, and has no result of its own to come.
	Look func(id string) (w *models.Worker, resting bool, err error)
}

// Describe implements watch.Kind.
func (Worker) Describe() models.WatchKind {
	return models.WatchKind{Name: "worker", Until: "another worker finishes", Params: []models.WatchParam{
		{Name: "name", Word: "NAME", Label: "Worker", Help: "the worker's name"},
	}}
}

// Settle implements watch.Kind. It puts the worker's id in place of its name.
func (k Worker) Settle(_ context.Context, spec watch.Spec, _ string) (string, error) {
	w, err := k.Find(spec["name"])
	spec["name"] = w.ID
	return "worker " + w.Name, err
}

// Reach implements watch.Kind. It shows no more than `jig ps` does.
func (Worker) Reach(watch.Spec) watch.Reach {
	return watch.Reach{Call: models.Call{Tool: models.ToolBash, Command: "jig ps"}}
}

// Poll implements watch.Kind.
func (k Worker) Poll(_ context.Context, p watch.Probe) (report watch.Report, err error) {
	w, resting, err := k.Look(p.Spec["name"])
	switch {
	case err != nil:
		return report, err
	case w == nil || w.Created.After(p.Watch.Created):
		return done(models.WatchFailed, "The worker was removed."), nil
	case w.ID == p.Watch.WorkerID:
		return done(models.WatchFailed, "A worker cannot wait for itself."), nil
	case w.AgentState.Ended() && w.Note != "":
		report = done(models.WatchFailed, "%s has ended: %s.", w.Name, w.Note)
	case w.AgentState.Ended():
		report = done(models.WatchSucceeded, "%s has exited.", w.Name)
	case w.AgentState == models.Idle && resting && w.Note != "":
		report = done(models.WatchFailed, "%s has stopped: %s.", w.Name, w.Note)
	case w.AgentState == models.Idle && resting:
		report = done(models.WatchSucceeded, "%s has finished its turn.", w.Name)
	default:
		report = waiting(p, 15*time.Second, "%s is %s.", w.Name, w.AgentState)
		report.State = fmt.Append(nil, w.Events) // a worker at work has not stalled
	}
	if report.Details = []string{"Branch: " + w.Branch}; w.Pull != nil {
		report.Links = []string{w.Pull.URL}
	}
	return report, nil
}
