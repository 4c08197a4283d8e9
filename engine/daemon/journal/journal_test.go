package journal_test

import (
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"

	"jig/engine/daemon/journal"
	"jig/engine/sys/testkit"
)

func TestAnEntryIsOnePrintableLine(t *testing.T) {
	var out strings.Builder
	journal.Logger(slog.LevelInfo, &out).Warn("failed", "error", errors.New("two\nlines \x1b[2J"), "n", 3)
	if want := ` WARN  failed error="two\nlines \x1b[2J" n=3` + "\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %q", out.String())
	}
}

func TestLogsStayBounded(t *testing.T) {
	file := &journal.File{Dir: t.TempDir()}
	defer file.Close()
	line := []byte(strings.Repeat("x", 1<<20) + "\n")
	for range 60 {
		_, err := file.Write(line)
		testkit.Must(t, err)
	}
	last, err := (&journal.Reader{Dir: file.Dir}).Tail(100)
	if logs, _ := os.ReadDir(file.Dir); err != nil || len(logs) != 10 || len(last) != 4 {
		t.Errorf("got %d logs, the last with %d lines, %v", len(logs), len(last), err)
	}
}
