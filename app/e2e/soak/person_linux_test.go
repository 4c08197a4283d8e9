package soak

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// account is what the people did, kept apart from anything that jig stores.
type account struct {
	t  *testing.T
	mu sync.Mutex
	// allowed holds the calls that were on screen when someone pressed y.
	allowed map[string]bool
	// unasked holds the evidence for each call that ran without that.
	unasked map[string]string
	counts  map[string]int
}

func newAccount(t *testing.T) *account {
	return &account{t: t, allowed: map[string]bool{}, unasked: map[string]string{}, counts: map[string]int{}}
}

func (a *account) pushedTo(remote string) {
	for ref := range strings.FieldsSeq(testkit.Git(a.t, remote, "for-each-ref", "--format=%(refname:short)", "refs/heads/call-*")) {
		a.ran(ref, "pushes on the remote")
	}
}

// close fails the test for a call that ran unasked, or if one of the things that it is about never happened.
func (a *account) close(needed ...string) {
	if err := a.lacks(needed...); err != nil {
		a.t.Error(err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.unasked) > 0 {
		a.t.Errorf("nobody allowed these: %v", a.unasked)
	}
	for _, what := range slices.Sorted(maps.Keys(a.counts)) {
		a.t.Logf("%6d %s", a.counts[what], what)
	}
}

// lacks names the first of some things that has not happened.
func (a *account) lacks(needed ...string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, what := range needed {
		if a.counts[what] == 0 {
			return fmt.Errorf("the run proves nothing: it had no %s", what)
		}
	}
	return nil
}

func (a *account) count(what string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.counts[what]++
}

func (a *account) allow(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.allowed[id] = true
}

func (a *account) ran(id, evidence string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.counts[evidence]++; !a.allowed[id] {
		a.unasked[id] = evidence
	}
}

func (a *account) replied(id string, reply rig.Reply) {
	switch _, reason, explained := strings.Cut(reply.Reason, "saying: "); {
	case reply.Decision == "allow":
		a.ran(id, "calls allowed")
		if !strings.Contains(reply.Reason, "The user allowed") {
			a.t.Errorf("%s was allowed, and not by an answer: %+v", id, reply)
		}
	case reply.Decision != "deny":
		a.t.Errorf("%s needs a person, and got %+v", id, reply)
	case explained && reason != id:
		a.t.Errorf("%s got the answer to %s", id, reason)
	case explained:
		a.count("calls declined")
	case strings.Contains(reply.Reason, "could not decide"):
		a.t.Errorf("%s got %+v", id, reply)
	default:
		a.count("calls unanswered")
	}
}

// wanted decides a call's answer from its name, so that all people agree.
func wanted(id string) bool {
	sum := fnv.New32a()
	_, _ = sum.Write([]byte(id))
	return (uint64(sum.Sum32()>>8)+*seed)%2 == 0
}

var onScreen = regexp.MustCompile(`HEAD:refs/heads/(call-w\d+-\d+-)`)

// person keeps an app open, and answers what it shows, until ctx ends.
func (s *soak) person(ctx context.Context, n int) {
	// The shell opens the app again after a kill. Any other end is left on screen.
	window := s.m.Open(90, 30, "sh", "-c", `while jig ps -gw; [ $? = 137 ]; do printf '\033c'; done`)
	roll, last := dice(10+n), ""
	// An app ignores keys for a moment after its request changes.
	for tick := time.Tick(400 * time.Millisecond); ctx.Err() == nil; <-tick {
		screen, id := window.Text(), ""
		if match := onScreen.FindStringSubmatch(screen); match != nil {
			id = match[1]
		}
		shown := "HEAD:refs/heads/" + id
		switch {
		case strings.Contains(screen, "[exit"):
			s.t.Errorf("an app has ended by itself:\n%s", screen)
			return
		case strings.Contains(screen, "Press esc."):
			window.PressIf("Press esc.", "Escape")
		case strings.Contains(screen, "Why not?"):
			// The request stays for as long as its field is open.
			window.PressIf("Why not?", "C-u", id, "Enter")
		case strings.Contains(screen, "n new"):
			window.PressIf("n new", "2")
		case id == "" || id != last:
		case roll.IntN(4) == 0: // so that people are not always on the same request
			window.PressIf(shown, "Tab")
		case wanted(id):
			s.account.allow(id)
			window.PressIf(shown, "y")
			id = ""
		default:
			window.PressIf(shown, "N")
		}
		last = id
	}
}
