package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

const (
	// callsPerTurn is how many calls an agent makes before the next has its turn.
	callsPerTurn = 7
	// probe is a script, so the gate takes it for a command that may write.
	probe = "sh ./probe"
)

// caller is a real Claude Code in a terminal, whose scripted model replies at once.
type caller struct {
	model *scripted.Model
	send  func(prompt string)
	// want is what the probe prints where this one runs it.
	want string
	took []time.Duration
}

// turn times each call from the model's reply to its next request.
func (c *caller) turn(b *testing.B) {
	before := len(c.model.Heard())
	c.model.Then(append(slices.Repeat([]scripted.Step{scripted.Bash(probe)}, callsPerTurn), scripted.Say("ended"))...)
	c.send("go on")
	testkit.Eventually(b, func() error {
		if got := len(c.model.Gaps()) + 1 - before; got <= callsPerTurn {
			return fmt.Errorf("the model has had %d requests of %d", got, callsPerTurn+1)
		}
		return nil
	})
	heard := c.model.Heard()
	testkit.Equal(b, "calls that printed "+c.want, strings.Count(heard[len(heard)-1], c.want), len(heard)/(callsPerTurn+1)*callsPerTurn)
	c.took = append(c.took, c.model.Gaps()[before:]...)
	<-time.After(time.Second) // the end of its turn must not slow the next agent
}

// callerMachine has Claude Code, and if it is large, a developer's home and repository.
func callerMachine(b *testing.B, large bool) (*rig.Machine, *scripted.Model) {
	m := rig.New(b)
	m.Link(testkit.Need(b, "socat", "install socat, which Claude Code's sandbox needs"))
	testkit.Write(b, filepath.Join(m.Home, "notes", "a"), "")
	testkit.Commit(b, m.Repo, "probe", `(: > ~/notes/a) 2>/dev/null && echo was-open || echo was-confined`, "Add a probe")
	if large {
		furnish(b, m.Home)
		growRepository(b, m)
	}
	testkit.Git(b, m.Repo, "push", "-q", "origin", "main")
	return m, rig.WithClaude(b, m)
}

func withoutJig(b *testing.B, large, sandboxed bool) *caller {
	m, model := callerMachine(b, large)
	settings := fmt.Sprintf(`{"permissions":{"allow":["Bash"]},"sandbox":{"enabled":%t}}`, sandboxed)
	screen := m.Open(120, 35, "claude", "--settings", settings, "--permission-mode", "default")
	b.Cleanup(func() { screen.Close() })
	screen.Await("❯")
	return &caller{model: model, want: map[bool]string{true: "was-confined", false: "was-open"}[sandboxed], send: func(prompt string) {
		screen.Type(prompt)
		screen.Answer("Enter")
	}}
}

func withJig(b *testing.B, large bool) *caller {
	m, model := callerMachine(b, large)
	app := m.App(120, 35)
	b.Cleanup(func() { quit(app) })
	m.Jig("spawn", "api", "--agent", "claude")
	return &caller{model: model, want: "was-confined", send: func(prompt string) {
		m.Await("api", "idle")
		m.Jig("send", "api", prompt)
	}}
}

// BenchmarkShellCall measures all that jig adds to a shell call of the real Claude
// Code, beside what its own sandbox adds. The three agents take turns, so that they meet the same load.
func BenchmarkShellCall(b *testing.B) {
	b.Run("bare", func(b *testing.B) { shellCall(b, false) })
	b.Run("full home and 20000 files", func(b *testing.B) { shellCall(b, true) })
}

func shellCall(b *testing.B, large bool) {
	callers := []*caller{withoutJig(b, large, false), withoutJig(b, large, true), withJig(b, large)}
	for _, c := range callers {
		c.turn(b) // the first has the agent's own start in it
		c.took = nil
	}
	for b.Loop() {
		for range 6 {
			for _, c := range callers {
				c.turn(b)
			}
		}
	}
	plain := ms(median(callers[0].took))
	own, jig := ms(median(callers[1].took))-plain, ms(median(callers[2].took))-plain
	figures{"plain-ms": plain, "own-adds-ms": own, "jig-adds-ms": jig, "x-own-sandbox": jig / own}.report(b, figures{"x-own-sandbox": 0.5})
}
