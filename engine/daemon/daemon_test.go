package daemon_test

import (
	"context"
	"io"
	"sync"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestAPushWaitsInTheAppUntilAPersonAnswers(t *testing.T) {
	e := enginetest.Open(t)
	enginetest.Configure(t, e, "notify.desktop = false")
	ctx, quit := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer quit()
	requests, up := make(chan models.Request, 100), make(chan struct{})
	started := sync.OnceFunc(func() { close(up) })
	running.Go(func() {
		_ = e.Daemon.Watch(ctx, func(s models.Snapshot) {
			if started(); len(s.Requests) > 0 {
				requests <- s.Requests[0]
			}
		})
	})
	<-up
	testkit.Refused(t, e.Daemon.Run(ctx, io.Discard), "inside the app")
	var answering sync.WaitGroup
	defer answering.Wait() // quitting would cut its reply off
	answering.Go(func() {
		if err := e.Requests.Answer(ctx, models.Answer{Request: (<-requests).ID, Choice: models.Decline, Reason: "not today"}); err != nil {
			t.Error(err)
			quit()
		}
	})
	_, err := e.Calls.Admission.Admit(ctx, models.Call{Tool: models.ToolBash, Command: "git push"})
	testkit.Refused(t, err, "not today")
}
