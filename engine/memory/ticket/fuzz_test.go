package ticket

import (
	"os"
	"testing"

	"jig/engine/sys/testkit"
)

func FuzzAddingACheckKeepsTheOthersOrLeavesTheFileAlone(f *testing.F) {
	for _, seed := range []string{emptyChecks, `{"version":1,"checks":[{"id":"c1","text":"a","status":"Open","mine":1},{"id":7,"text":"b","status":"closed"}]}`, `{"checks":null}`, "["} {
		f.Add([]byte(seed))
	}
	ticket := made(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		testkit.Must(t, os.WriteFile(ticket.File(checksFile), data, 0o600))
		before, _ := ticket.Checks()
		added, err := ticket.AddCheck("a new one")
		if err != nil {
			if now := testkit.Read(t, ticket.File(checksFile)); now != string(data) {
				t.Errorf("after %v the file is %q", err, now)
			}
			return
		}
		if after, err := ticket.Checks(); err != nil || len(after) != len(before)+1 || after[len(before)].ID != added.ID {
			t.Errorf("%v became %v: %v", before, after, err)
		}
	})
}
