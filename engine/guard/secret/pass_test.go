package secret

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"jig/config"
	"jig/engine/guard/secret/passtest"
	"jig/engine/sys/testkit"
)

func withPass(t *testing.T) (Resolver, *passtest.Store) {
	r := resolver(t)
	s := passtest.New(t)
	s.Insert("private/api", value+"\nuser: ann\n")
	// The config beats these.
	t.Setenv("PASSWORD_STORE_DIR", r.Dirs.Home+"/other")
	t.Setenv("GNUPGHOME", r.Dirs.Home+"/other")
	r.Config = config.Secrets{Pass: config.Pass{StoreDir: s.Dir, GnupgHome: s.GnupgHome}}
	return r, s
}

func prompted(t *testing.T, s *passtest.Store, want int) {
	t.Helper()
	if got := s.Prompts(); got != want {
		t.Errorf("the person was asked %d times, want %d", got, want)
	}
}

func TestPassIsCheckedWithoutAPromptAndUnlockedWithOne(t *testing.T) {
	r, s := withPass(t)
	stands(t, r, "pass:private/api", Locked)
	stands(t, r, "pass:private/other", Missing)
	fails(t, r, "pass:private/other", "pass insert")
	fails(t, r, "pass:private", "no such entry")
	testkit.Must(t, r.Unlock(t.Context()))
	prompted(t, s, 0)

	r.Config.Pass.UnlockAtStart = true
	testkit.Must(t, r.Unlock(t.Context(), "env:A", "pass:none"))
	stands(t, r, "pass:private/api", Found)
	resolves(t, r, "pass:private/api")
	prompted(t, s, 1)

	testkit.Write(t, s.Dir+"/private/torn.gpg", "not encrypted")
	fails(t, r, "pass:private/torn", "gpg cannot read the entry")
	testkit.Must(t, os.RemoveAll(s.GnupgHome+"/private-keys-v1.d"))
	fails(t, r, "pass:private/api", "import your secret key")
	r.Config.Pass.StoreDir = ""
	fails(t, r, "pass:private/api", "pass init")
}

// Resolvers that differ share nothing in memory, like those of separate processes.
func TestCallsThatComeTogetherShareOneUnlockOrOneRefusal(t *testing.T) {
	r, s := withPass(t)
	together := func(asked int) (failed int) {
		answer := s.Delay()
		var all sync.WaitGroup
		errs := make([]error, 6)
		for i := range errs {
			other := r
			other.AgentDirs = []string{fmt.Sprint("/", i%3)}
			all.Go(func() { _, errs[i] = other.Resolve(t.Context(), "pass:private/api") })
		}
		testkit.Eventually(t, func() error {
			if s.Prompts() < asked {
				return errors.New("no prompt yet")
			}
			return nil
		})
		answer()
		all.Wait()
		prompted(t, s, asked)
		for _, err := range errs {
			if err != nil {
				failed++
			}
		}
		return failed
	}
	relent := s.Cancel()
	refused := together(1)
	relent()
	if failed := together(2); refused != 6 || failed != 0 {
		t.Errorf("%d failed after a refusal, and %d after an answer", refused, failed)
	}
}

func TestBackgroundWorkDoesNotPromptAgainAndAgain(t *testing.T) {
	r, s := withPass(t)
	var held cache
	get := func(want string) {
		t.Helper()
		if got, err := held.Get(t.Context(), r, "pass:private/api"); got != want || (err == nil) != (want != "") {
			t.Errorf("got %q, %v", got, err)
		}
	}
	relent := s.Cancel()
	get("")
	get("")
	prompted(t, s, 1)
	relent()
	resolves(t, r, "pass:private/api") // the person unlocks it elsewhere
	get(value)
	s.Insert("private/api", "a newer value")
	s.Lock()
	get(value)
	prompted(t, s, 2)
	held.Drop()
	get("a newer value")
	r.Config.Disabled = []string{"pass"}
	get("")
}
