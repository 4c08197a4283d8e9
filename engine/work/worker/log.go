package worker

import (
	"cmp"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

// The variables that tell a process which worker it belongs to.
const (
	EnvName = "JIG_WORKER"
	EnvID   = "JIG_WORKER_ID"
)

const (
	logName = store.EventLog
	// logRoom holds the next 200 or so events, whatever else fills the disk.
	logRoom = 32 << 10
	// searchEvery paces the search for a repository that is lost.
	searchEvery = 5 * time.Second
)

// Log follows one worker's events, and reads each only once. Unless it comes
// from Folder.Log, it starts at the first.
type Log struct {
	Folder Folder
	Fold

	// The fold is of the log's first offset bytes, which fingerprint identifies.
	offset      int64
	fingerprint string
	stamp       fspath.Stamp
	// saved is the offset of the last cache, if caches is set.
	caches     bool
	saved      int64
	nextSearch time.Time
}

// Refresh folds in the events that are new. If the log is no longer the one
// that was read, as when another worker has taken the name, it starts again.
// It also follows the repository, if that has moved.
func (l *Log) Refresh() error {
	err := l.read()
	if l.Origin == nil || time.Now().Before(l.nextSearch) {
		return err
	}
	l.Origin = l.Folder.follow(l.Origin)
	if store.Lost(l.Origin.Repo) {
		l.nextSearch = time.Now().Add(searchEvery)
	}
	return err
}

func (l *Log) read() error {
	path := l.Folder.path(logName)
	stamp, err := fspath.StampOf(path)
	if err != nil || stamp == l.stamp {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if l.fingerprint != fingerprintOf(file, info, l.offset) {
		*l = Log{Folder: l.Folder, caches: l.caches}
	}
	read, err := store.ScanLines(io.NewSectionReader(file, l.offset, math.MaxInt64), l.applyLine)
	l.offset += read
	l.fingerprint = fingerprintOf(file, info, l.offset)
	if err == nil {
		l.stamp = stamp
		l.writeCache()
	}
	return err
}

// Copy returns a Log that can be used apart from this one.
func (l *Log) Copy() *Log {
	c := *l
	c.Fold = l.clone()
	return &c
}

// alive reports whether the spawn, waiter or keeper that the log expects still runs.
func (l *Log) alive() bool {
	return (l.Stage <= launched || l.Stage == queued) && store.Held(l.Folder.aliveLock()) ||
		l.Stage == settingUp && store.Held(l.Folder.busyLock())
}

// Worker describes the worker as it stands now.
func (l *Log) Worker(now time.Time, silence time.Duration) models.Worker {
	alive := l.alive()
	status, cutOff := l.Status(now, silence, alive), l.cutOff(alive)
	if cutOff != "" && status.Note == stoppedNote {
		status.Note = "its terminal is gone"
	}
	origin := *l.Origin
	// A task can be long, and every snapshot repeats it.
	origin.Task, _, _ = strings.Cut(strings.TrimSpace(origin.Task), "\n")
	if task := []rune(origin.Task); len(task) > 300 {
		origin.Task = string(task[:300]) + "…"
	}
	var unconfined, swept, refLost string
	if now.Sub(l.RefLost.Time) < 24*time.Hour {
		refLost = l.RefLost.Text
	}
	if now.Sub(l.Swept.Time) < time.Hour {
		swept = l.Swept.Text
	}
	if origin.Agent != "" && !status.State.Ended() {
		unconfined = l.Unconfined
	}
	turn := l.turn(status.State)
	if turn.Refused != "" && !status.State.Ended() {
		status.Note = strings.TrimSuffix(agent.APIFailed+": "+turn.Refused, ": "+agent.APIFailed)
	}
	if turn.Background {
		status.State = models.Running
	}
	state, landed := withPull(status.State, l.Pull), l.Landed()
	if landed && status.State != models.Asking {
		state = models.Merged
	}
	return models.Worker{
		Turn: turn, Spend: l.Spend,
		Unconfined: unconfined, Began: l.Began, RefLost: refLost != "",
		ID: l.Folder.ID(), Origin: origin, RepoLabel: origin.Repo.Name, Created: l.Created, Events: l.Events,
		State: state, Landed: landed, AgentState: status.State, Since: status.Since,
		Note: cmp.Or(refLost, l.Kept, status.Note, l.TurnedAway, swept, l.Notice), Ungoverned: status.Ungoverned, Pull: l.Pull, Doubt: l.Doubt,
		CutOff: cutOff, Asleep: alive && l.Sleep.Asleep, Check: l.check(),
	}
}
