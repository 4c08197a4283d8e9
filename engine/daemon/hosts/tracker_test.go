package hosts

import (
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestAHostCanNameOnlyABaseThatItWasSent(t *testing.T) {
	hs := &Hosts{Dirs: store.Dirs{State: testkit.Dir(t)}}
	testkit.Write(t, hs.basesFile("big"), testkit.Read(t, "testdata/bases-v1.json"))
	sent := hs.readBases("big").Refs["d75d22dc0737"]
	for base, want := range map[string]string{"main": "refs/heads/main", "origin/main": "refs/remotes/origin/main", "private": "", "main~1": "", "": ""} {
		testkit.Equal(t, "the base "+base, meant(sent, base), want)
	}
}

func TestAClashThatBothMachinesSeeShowsOnce(t *testing.T) {
	theirs := []models.Clash{{Files: []string{"a"}}, {With: "there", Files: []string{"b"}}}
	ours := []models.Clash{{Files: []string{"a", "c"}}, {With: "here", Files: []string{"b"}}}
	testkit.Equal(t, "the clashes", joined(theirs, ours), []models.Clash{ours[0], ours[1], theirs[1]})
}
