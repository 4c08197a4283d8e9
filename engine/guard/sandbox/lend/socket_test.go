package lend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/testkit"
)

func TestOnlyTheFoldersOfKilledListenersAreSwept(t *testing.T) {
	scratch := filepath.Join(testkit.Dir(t), strings.Repeat("long", 25))
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		scratch = testkit.Dir(t)
	}
	folders := map[string]string{}
	for _, name := range []string{"listening", "killed", "starting"} {
		folder, listener, err := Listen(scratch)
		testkit.Must(t, err)
		folders[name] = folder
		if name == "listening" {
			defer listener.Close()
		} else {
			testkit.Must(t, listener.Close())
		}
	}
	past := time.Now().Add(-2 * startTime)
	testkit.Must(t, os.Chtimes(folders["listening"], past, past))
	testkit.Must(t, os.Chtimes(folders["killed"], past, past))

	_, listener, err := Listen(scratch)
	testkit.Must(t, err)
	defer listener.Close()
	for name, folder := range folders {
		_, err := os.Stat(folder)
		testkit.Equal(t, name+" is kept", err == nil, name != "killed")
	}
}
