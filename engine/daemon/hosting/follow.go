package hosting

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/engine/sys/self"
	"jig/engine/sys/store"
	"jig/models"
)

// daemonPatience is how long a daemon may take to start.
const daemonPatience = 10 * time.Second

// Update is what has changed on a host. The first of a Follow has everything.
type Update struct {
	// Now is the host's time.
	Now time.Time
	// Workers are new or have changed, and Gone has the ids of those that were removed.
	Workers []models.Worker `json:",omitempty"`
	Gone    []string        `json:",omitempty"`
	// Requests, if set, is all that wait.
	Requests *[]models.Request     `json:",omitempty"`
	News     []models.Notification `json:",omitempty"`
	Trouble  string                `json:",omitempty"`
}

// Follow reports each change until ctx ends. It starts the daemon whenever there is none.
func (h host) Follow(ctx context.Context, tell func(Update)) error {
	var told told
	for {
		if err := h.startDaemon(ctx); err != nil {
			return err
		}
		err := h.Client.Watch(ctx, func(s models.Snapshot) {
			if update, changed := told.since(s); changed {
				tell(update)
			}
		})
		if !errors.Is(err, ipc.ErrNoDaemon) {
			return err
		}
		time.Sleep(100 * time.Millisecond) // an app may be taking over
	}
}

// told is what the other end knows. Values are compared as JSON, as they would be sent.
type told struct {
	workers           map[string]string
	requests, trouble string
	daemon, news      int
}

func (t *told) since(s models.Snapshot) (u Update, changed bool) {
	u, changed = Update{Now: time.Now(), Trouble: s.Trouble}, t.workers == nil || t.trouble != s.Trouble
	workers := map[string]string{}
	for _, w := range s.Workers {
		if w.Host != "" { // it may have hosts of its own
			continue
		}
		if workers[w.ID] = string(store.Marshal(w)); workers[w.ID] != t.workers[w.ID] {
			u.Workers = append(u.Workers, w)
		}
	}
	for id := range t.workers {
		if workers[id] == "" {
			u.Gone = append(u.Gone, id)
		}
	}
	own := slices.DeleteFunc(append([]models.Request{}, s.Requests...), func(r models.Request) bool { return r.Host != "" })
	requests := string(store.Marshal(own))
	if requests != t.requests {
		u.Requests = &own
	}
	if s.Daemon == t.daemon {
		u.News = s.News[max(0, len(s.News)-(s.Told-t.news)):]
	}
	*t = told{workers, requests, s.Trouble, s.Daemon, s.Told}
	return u, changed || len(u.Workers)+len(u.Gone)+len(u.News) > 0 || u.Requests != nil
}

// startDaemon starts one that outlives the link, unless one of this version runs.
func (s *Server) startDaemon(ctx context.Context) error {
	status, err := s.Client.Status(ctx)
	if err == nil && (status.App || status.Version == self.Version()) {
		return nil
	}
	if err == nil { // its requests go on waiting, for the next
		_ = s.Client.Stop(ctx)
	}
	jig, err := self.Path(s.Dirs)
	if err != nil {
		return err
	}
	var exited chan int
	for deadline := time.Now().Add(daemonPatience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if status, err := s.Client.Status(ctx); err == nil && status.Version == self.Version() {
			return nil
		}
		if ipc.Host(s.Dirs) != 0 {
			continue
		}
		if len(exited) > 0 {
			break
		}
		if exited == nil {
			daemon, err := proc.Detach(proc.Cmd{Argv: []string{jig, "daemon", "start"}, Dir: "/", Env: os.Environ()})
			if err != nil {
				return err
			}
			exited = make(chan int, 1)
			go func() { exited <- daemon.Wait() }()
		}
	}
	// What the daemon says is lost, and a full disk is the likeliest cause.
	probe := filepath.Join(s.Dirs.State, "probe")
	defer os.Remove(probe)
	return cmp.Or(ctx.Err(), store.WriteFile(probe, []byte{0}), errors.New("its daemon does not start; run `jig daemon start` there to see why"))
}
