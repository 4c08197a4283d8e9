package hosts_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
)

func TestQuittingWaitsForNoSilentHost(t *testing.T) {
	e, reached := enginetest.Open(t), filepath.Join(t.TempDir(), "reached")
	enginetest.Configure(t, e, fmt.Sprintf("[hosts.big]\ncommand = ['sh', '-c', 'touch %s; exec cat 3>&1 > /dev/null']\n", reached))
	ended := make(chan error)
	go func() {
		_, err := e.Fleet.Workers.Timeline("big:api")
		ended <- err
	}()
	testkit.Eventually(t, func() error {
		_, err := os.Stat(reached)
		return err
	})
	e.Hosts.Close()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAListDoesNotWaitAgainForAHostThatWasSilent(t *testing.T) {
	e, tries := enginetest.Open(t), filepath.Join(t.TempDir(), "tries")
	enginetest.Configure(t, e, fmt.Sprintf("[hosts.big]\ncommand = ['sh', '-c', 'echo try >> %s; exec cat 3>&1 > /dev/null']\n", tries))
	defer e.Hosts.Close()
	for range 2 {
		_, err := e.Fleet.Workers.List(t.Context(), true)
		testkit.Must(t, err)
	}
	testkit.Equal(t, "the tries", testkit.Read(t, tries), "try\n")
	testkit.Contains(t, e.Hosts.LastSeen("big").Problem, "did not answer")
}
