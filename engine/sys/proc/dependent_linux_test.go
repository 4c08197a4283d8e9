package proc_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// endThreads ends this process's idle threads, as starting a sandbox ends one.
func endThreads(t *testing.T) {
	threads, err := os.ReadDir("/proc/self/task")
	testkit.Must(t, err)
	var locked sync.WaitGroup
	ids, release := make(chan int, len(threads)), make(chan struct{})
	locked.Add(len(threads))
	for range threads {
		go func() {
			runtime.LockOSThread()
			ids <- syscall.Gettid()
			locked.Done()
			<-release
		}()
	}
	locked.Wait()
	close(release)
	for range threads {
		// Go parks the main thread instead of ending it.
		if id := <-ids; id != os.Getpid() {
			testkit.Eventually(t, func() error {
				if _, err := os.Stat(fmt.Sprint("/proc/self/task/", id)); err == nil {
					return fmt.Errorf("thread %d is still there", id)
				}
				return nil
			})
		}
	}
}

func TestAPipedProgramOutlivesTheThreadsOfThisProcess(t *testing.T) {
	for range 5 {
		p, err := proc.Pipe(proc.Cmd{Argv: []string{"cat"}})
		testkit.Must(t, err)
		endThreads(t)
		testkit.Equal(t, "the exit code", p.Stop(t.Context(), time.Minute), 0)
		_, _ = p.Out.Close(), p.Err.Close()
	}
}

// A thread that waits for a program is not idle, so it takes many to leave one that is.
func TestStreamedProgramsOutliveTheThreadsOfThisProcess(t *testing.T) {
	const programs = 40
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	out, in := io.Pipe()
	exited := make(chan int, programs)
	for range programs {
		go func() {
			code, _ := proc.Stream(ctx, proc.Cmd{Argv: []string{"sh", "-c", "echo; exec sleep 600"}, Stdin: strings.NewReader(""), Stdout: in}, io.Discard)
			exited <- code
		}()
	}
	_, err := io.ReadFull(out, make([]byte, programs))
	testkit.Must(t, err)
	endThreads(t)
	stop()
	for range programs {
		testkit.Equal(t, "the exit code", <-exited, 128+int(syscall.SIGTERM))
	}
}
