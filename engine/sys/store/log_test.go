package store

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALineThatAnEarlierReleaseWritesToAReplacedLogIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(Append(path, 1))
	writer, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(err)
	defer writer.Close()
	old, err := os.Open(path)
	must(err)
	defer old.Close()
	must(ReplaceStart(old, 2, []byte("0\n")))
	_, err = writer.WriteString("2\n")
	must(err)
	must(carryOver(old))
	if got, _ := os.ReadFile(path); string(got) != "0\n2\n" {
		t.Errorf("the log is %q", got)
	}
}
