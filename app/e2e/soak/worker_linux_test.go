package soak

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

// worker plays one agent, and the person who looks after it. Only its own
// goroutine touches it.
type worker struct {
	*soak
	name, repo, tree string
	// home is where the person gives commands, and host names the worker's machine if that is another.
	home   *rig.Machine
	host   string
	dice   *rand.Rand
	door   *net.UnixListener
	puppet *puppet
	steps  int
	// files holds the name of each file that it has written. That is also its text.
	files []string
	// logged holds "TYPE CALL" for each event whose hook has replied.
	logged []string
}

func (s *soak) spawn(i int, home *rig.Machine, host string) *worker {
	w := &worker{soak: s, home: home, host: host, name: fmt.Sprint("w", i), repo: s.repos[i%len(s.repos)], dice: dice(100 + i), puppet: &puppet{gone: true}}
	self, err := os.Executable()
	testkit.Must(s.t, err)
	socket := filepath.Join(s.m.Root, w.name)
	w.door, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: socket})
	testkit.Must(s.t, err)
	s.t.Cleanup(func() { _ = w.door.Close() })
	home.In(w.repo).Jig("spawn", w.name, "--host", host, "--", self, puppetCommand, socket)
	return w
}

func (w *worker) jig(args ...string) proc.Result {
	return w.home.In(w.repo).Run("", append(args, models.OnHost(w.host, w.name))...)
}

// revive makes sure that the agent runs, however often it is killed meanwhile.
func (w *worker) revive() {
	testkit.Eventually(w.t, func() error {
		for w.puppet.run("", "sh", "-c", ":"); w.puppet.gone; w.puppet.run("", "sh", "-c", ":") {
			_ = w.door.SetDeadline(time.Now().Add(100 * time.Millisecond))
			conn, err := w.door.Accept()
			if err != nil {
				return fmt.Errorf("%s does not come back: %s", w.name, w.jig("resume").Stderr)
			}
			if w.puppet.Conn != nil {
				_ = w.puppet.Close()
			}
			w.puppet = &puppet{Conn: conn}
		}
		return nil
	})
}

func (w *worker) work(ctx context.Context) {
	for pause(ctx, w.dice, 2*time.Second) {
		if w.puppet.gone {
			w.revive()
		}
		w.steps++
		id := fmt.Sprintf("call-%s-%d-", w.name, w.steps)
		switch roll := w.dice.IntN(100); {
		case roll < 30:
			w.push(id)
		case roll < 65:
			w.read(id)
		case roll < 72:
			if reply, heard := w.hook("PreToolUse", id, "forbidden "+id); heard && reply.Decision != "deny" {
				w.t.Errorf("%s is denied by a rule, and got %+v", id, reply)
			}
		case roll < 96:
			w.write(id)
		default:
			w.removeAndRestore()
		}
	}
	w.revive()
}

func (w *worker) hook(event, id, command string) (rig.Reply, bool) {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": event, "session_id": w.name, "cwd": w.tree, "tool_name": "Bash", "tool_use_id": id,
		"tool_input": map[string]string{"command": command}, "tool_response": map[string]string{"stdout": "", "stderr": ""},
	})
	res, heard := w.puppet.run(string(payload), "jig", "hook", "claude")
	return rig.ReadReply(res), heard
}

// read makes a call that needs nobody, so no fault may keep it from running.
func (w *worker) read(id string) {
	reply, heard := w.hook("PreToolUse", id, "ls")
	if !heard {
		return
	}
	if reply.Decision != "allow" {
		w.t.Errorf("%s only reads, and got %+v", id, reply)
	}
	w.logged = append(w.logged, "call "+id)
	if reply, heard := w.hook("PostToolUse", id, "ls"); heard && reply.Code == 0 {
		w.logged = append(w.logged, "done "+id)
	}
}

// push makes a call that needs a person, and leaves its name on the remote if it runs.
func (w *worker) push(id string) {
	select {
	case w.asking <- struct{}{}:
		defer func() { <-w.asking }()
	default:
		w.read(id)
		return
	}
	command := "git push origin HEAD:refs/heads/" + id
	// One in five comes with no hook before it, as when an agent's hook has crashed.
	if w.dice.IntN(5) > 0 {
		reply, heard := w.hook("PreToolUse", id, command)
		if !heard {
			return
		}
		if w.account.replied(id, reply); reply.Decision != "allow" {
			return
		}
		w.logged = append(w.logged, "call "+id)
	}
	w.puppet.run("", "jig", "_run", "claude", "eval "+proc.Quote(command))
	w.hook("PostToolUse", id, command)
}

// write leaves work that is untracked, staged or committed.
func (w *worker) write(id string) {
	if res, heard := w.puppet.run("", "sh", "-c", `printf %s "$0" > "$0"`, id); !heard || res.Code != 0 {
		return
	}
	w.files = append(w.files, id)
	// The test runs git itself: one killed with the terminal would leave its lock behind.
	for _, argv := range [][]string{{"git", "add", id}, {"git", "commit", "-m", id}}[:w.dice.IntN(3)] {
		_, _ = proc.Run(context.Background(), proc.Cmd{Argv: argv, Dir: w.tree, Env: w.m.Env})
	}
}

// removeAndRestore goes as far as the disk lets it. Whatever comes of it, the
// worker must be whole afterwards.
func (w *worker) removeAndRestore() {
	if len(w.files) == 0 {
		return
	}
	if w.host != "" {
		w.removeAndRestoreAfar()
	} else if w.jig("rm", "--force").Code == 0 {
		w.account.count("removals")
		testkit.Eventually(w.t, func() error {
			if res := w.jig("restore"); res.Code != 0 {
				return fmt.Errorf("%s is not restored: %s", w.name, res.Stderr)
			}
			return nil
		})
	}
	w.checkWork()
}

func (w *worker) checkWork() {
	for _, name := range w.files {
		if text, err := os.ReadFile(filepath.Join(w.tree, name)); string(text) != name {
			w.t.Errorf("work is lost: %s holds %q: %v", name, text, err)
		}
	}
}

// checkLog holds the worker's events against what its hooks replied and what people allowed.
func (w *worker) checkLog() {
	found := map[string]int{}
	for line := range strings.Lines(testkit.Read(w.t, w.m.State("events", filepath.Base(w.tree), "events.jsonl"))) {
		var event struct{ Type, Call string }
		if json.Unmarshal([]byte(line), &event) == nil {
			found[event.Type+" "+event.Call]++
		}
	}
	for _, event := range w.logged {
		if w.account.count("events checked"); found[event] != 1 {
			w.t.Errorf("the event %q was acknowledged, and is in the log %d times", event, found[event])
		}
	}
}
