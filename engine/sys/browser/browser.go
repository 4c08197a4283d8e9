// Package browser opens web addresses in the user's browser.
package browser

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"jig/engine/sys/proc"
)

// Open opens a web address in the user's browser.
func Open(url string) error {
	// It may come from a service, and an opener would also run a file or take a flag.
	if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
		return fmt.Errorf("%q is not a web address", url)
	}
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	browser, err := proc.Detach(proc.Cmd{Argv: []string{cmp.Or(os.Getenv("BROWSER"), opener), url}, Env: os.Environ()})
	if err == nil {
		// An opener fails at once or not at all; a browser may run for hours.
		code := make(chan int, 1)
		go func() { code <- browser.Wait() }()
		select {
		case c := <-code:
			if c != 0 {
				err = fmt.Errorf("exit code %d", c)
			}
		case <-time.After(500 * time.Millisecond):
		}
	}
	if err != nil {
		return fmt.Errorf("no browser opened (%w); set BROWSER, or go to %s", err, url)
	}
	return nil
}
