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
