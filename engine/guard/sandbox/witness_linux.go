package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"jig/engine/guard/sandbox/witness"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
)

const listenerNote = "A program in this command asked for a seccomp listener, which the sandbox held. " +
	"If it failed for that, run it again: commands in this repository can now have their own."

// witnessed is one program's run under a referee.
type witnessed struct {
	*referee
	listener *witness.Listener
}

// listenerMark names the mark of a repository whose programs need a listener themselves.
func (s Spec) listenerMark() string { return "listener\x00" + s.Checkout }

// install has the referee hear of what this thread's programs change. Where it
// cannot, as on an old kernel or below another listener, they claim everything.
func (w *witnessed) install(ctx context.Context) (err error) {
	var also []witness.Op
	switch {
	case len(w.Watched) > 0:
		also = []witness.Op{witness.Remove, witness.Chmod}
	case len(w.Links) > 0:
		also = []witness.Op{witness.Remove}
	case len(w.Absent) == 0 && (w.baseline.ReadOnly || w.GitDir == ""):
		return nil
	}
	if w.Self != "" && !fspath.Exists(w.mark(w.listenerMark())) {
		heir := witness.Heir{
			Cmd:   proc.Cmd{Argv: []string{w.Self, InsideCommand, "witness", w.GitDir, w.Scratch}, Dir: "/", Env: []string{"PATH=" + os.Getenv("PATH")}},
			Input: w.path,
		}
		if w.listener, err = witness.Install(func(c witness.Change) bool { return w.allows(ctx, c) }, heir, also...); err == nil {
			return nil
		}
	}
	if !w.claim(everything) {
		return fmt.Errorf("cannot write %s", w.claimLog())
	}
	return nil
}

// insure provides for the programs that would outlive a kill of this process.
func (w *witnessed) insure() {
	if w.listener != nil {
		_ = w.listener.Insure() // close tries again
	}
}

// close hands what is still running to an heir, and returns notes for the agent.
func (w *witnessed) close() (notes []string) {
	if w.listener == nil {
		return nil
	}
	if err := w.listener.Close(); err != nil {
		notes = append(notes, fmt.Sprintf("What this command left running can no longer write files (%v). End it, and start it again.", err))
	}
	if w.wantsListener && w.accept(w.listenerMark()) == nil {
		notes = append(notes, listenerNote)
	}
	return notes
}

// inherit referees what a command has left running. Its input is the command's baseline.
func inherit(gitDir, scratch string) error {
	var b baseline
	// Even without a baseline it must answer, or those programs could write nothing.
	err := json.NewDecoder(os.Stdin).Decode(&b)
	r := newReferee(Spec{GitDir: gitDir, Scratch: scratch, Writable: b.Open}, &b)
	r.ended = true
	witness.Inherit(func(c witness.Change) bool { return r.allows(context.Background(), c) })
	return err
}
