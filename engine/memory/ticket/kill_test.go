package ticket

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"jig/engine/memory/ticket/page"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// writeUntilKilled runs in a process of its own.
func writeUntilKilled(t *testing.T, folder Folder, life time.Duration) {
	time.AfterFunc(life, func() { _ = proc.Signal(os.Getpid(), syscall.SIGKILL) })
	for i := 0; ; i++ {
		ticket, err := folder.Make(fmt.Sprint("K-", os.Getpid(), "-", i))
		testkit.Must(t, err)
		testkit.Must(t, ticket.in(func(d dir) error { return d.write(page.NotesFile, []byte(longNow(100))) }))
		_, _, err = ticket.TrimNow()
		testkit.Must(t, err)
		testkit.Must(t, second(ticket.AddCheck("x")))
		testkit.Must(t, second(ticket.SaveEvidence("bash", "", "x")))
		testkit.Must(t, second(ticket.Draft(plainly)))
	}
}

func TestAKillLeavesNoEmptyOrTornFile(t *testing.T) {
	if life, err := time.ParseDuration(os.Getenv("KILL_AFTER")); err == nil {
		writeUntilKilled(t, Folder(os.Getenv("TICKETS")), life)
	}
	root := testkit.Dir(t)
	for i := range 25 {
		env := []string{"TICKETS=" + root, fmt.Sprint("KILL_AFTER=", time.Duration(i)*700*time.Microsecond)}
		if res, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{os.Args[0], "-test.run=^" + t.Name() + "$"}, Env: env}); res.Code != 128+int(syscall.SIGKILL) {
			t.Fatalf("%v: %s", err, res.Stdout)
		}
	}
	testkit.Must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && info.Size() == 0 && !strings.HasSuffix(path, tempSuffix) {
			t.Errorf("%s is empty", path)
		}
		return err
	}))
	all, err := Folder(root).rows()
	if err != nil || len(all) == 0 {
		t.Fatalf("no tickets were made: %v", err)
	}
	for key := range all {
		ticket, _ := Folder(root).At(key)
		detail, err := ticket.Detail()
		if err != nil || detail.Problems != nil || strings.Contains(detail.Notes, "step 000") && !strings.Contains(everything(t, ticket), "step 099") {
			t.Errorf("%s: %v %q", key, err, detail.Problems)
		}
	}
}
