package hosts

import (
	"fmt"
	"path/filepath"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestThePolicyGoesWithACommandAndBreaksWithTheConfig(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	big := m.AddHost("big")
	m.Jig("spawn", "api", "--host", "big", "--", "cat")
	api, file := big.Worker("api"), filepath.Join(m.Home, ".config/jig/config.toml")
	sound := testkit.Read(t, file)
	deny := func(command string) {
		testkit.Write(t, file, fmt.Sprintf("rules = [{ tool = 'bash', command = '%s', decision = 'deny' }]\n%s", command, sound))
	}
	deny("make *")
	m.Jig("send", "api", "go on")
	api.Judges("a rule denies it", "make all")

	m.Jig("rm", "--force", "api")
	deny("ninja *")
	m.Jig("restore", "big:api")
	api = big.Worker("api")
	api.Judges("a rule denies it", "ninja all")

	app := m.App(120, 35)
	app.Await("api")
	testkit.Write(t, file, "rules = [\n"+sound)
	carried, _ := filepath.Glob(big.State("carried", "*.json"))
	testkit.Equal(t, "the policies there", len(carried), 1)
	m.AwaitFile(carried[0], "is broken")
	app.Await("api")
}

func TestAQueuedWorkerOnAHostHasTheBaseOfTheOneItWaitsFor(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.AddHost("big")
	testkit.Git(t, m.Repo, "branch", "release")
	m.Jig("spawn", "first", "--host", "big", "--base", "release", "--", "cat")
	m.Jig("spawn", "second", "--host", "big", "--after", "first", "--", "cat")
	testkit.Equal(t, "its base", m.Await("second", "queued").Base, "release")
	m.Jig("rm", "--force", "second")
}
