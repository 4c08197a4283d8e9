package permit

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestAPermitIsGoodForOneEqualCallInOneProject(t *testing.T) {
	dirs, root := store.Dirs{State: t.TempDir()}, t.TempDir()
	slot := func(root, tool, input string) Slot {
		s, _ := For(dirs, root, models.Call{Tool: tool, Input: json.RawMessage(input)})
		return s
	}
	testkit.Must(t, slot(root, "mcp__db__run_it", `{"a":"s3cret","b":2}`).Put(Permit{CallID: "1", Tool: "mcp__db__run_it"}))
	for _, other := range []Slot{
		slot(root, "mcp__db__run_it", `{"a":"s3cret","b":3}`), slot(root, "mcp__db__drop", `{"a":"s3cret","b":2}`),
		slot(t.TempDir(), "mcp__db__run_it", `{"a":"s3cret","b":2}`),
	} {
		if other.Holds() {
			t.Error("another call has the permit")
		}
	}
	same := slot(root, "mcp__database__run-it", `{"b": 2, "a": "s3cret"}`)
	if text := testkit.Read(t, same.file("1")); strings.Contains(text, "s3cret") {
		t.Errorf("the permit holds an argument: %s", text)
	}
	if _, ok := same.Take("mcp__database__run-it"); !ok {
		t.Fatal("the same call has no permit")
	}
	if _, ok := same.Take("mcp__database__run-it"); ok {
		t.Error("the permit was used twice")
	}
}

func TestAVersion1PermitOpensUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock starts at the fixture's time
		slot, _ := For(store.Dirs{State: t.TempDir()}, "/src", models.Call{Command: "git push"})
		testkit.Write(t, slot.file("c"), testkit.Read(t, "testdata/permit-v1.json"))
		if p, ok := slot.Take(models.ToolBash); !ok || !p.Seen || !p.Background || p.Cwd != "/src" || len(p.Grants) != 1 {
			t.Errorf("got %+v", p)
		}
		testkit.Write(t, slot.file("c"), testkit.Read(t, "testdata/permit-v1.json"))
		if time.Sleep(lifetime); slot.Holds() {
			t.Error("it has not expired")
		}
	})
}

func TestPruningTakesOnlyExpiredPermits(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	slot, _ := For(dirs, "/src", models.Call{Command: "ls"})
	testkit.Must(t, slot.Put(Permit{}))
	for want, now := range []time.Time{time.Now(), time.Now().Add(2 * lifetime)} {
		testkit.Must(t, Prune(dirs, now))
		if left, _ := os.ReadDir(dirs.Permits()); len(left) != 1-want {
			t.Errorf("%d are left at %s", len(left), now)
		}
	}
}

func TestEqualCallsEachGetAPermitWhicheverRunsFirst(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	slot, _ := For(dirs, "/src", models.Call{Command: "git push"})
	for _, id := range []string{"a", "b", "c"} {
		testkit.Must(t, slot.Put(Permit{CallID: id, Tool: models.ToolBash}))
	}
	for _, id := range []string{"c", "a", "b"} {
		if _, ok := slot.Take(models.ToolBash); !ok {
			t.Errorf("%s has no permit", id)
		}
		if slot.Withdraw(id, models.ToolBash) {
			t.Errorf("%s is said to have gone without", id)
		}
	}
	if left, _ := os.ReadDir(dirs.Permits()); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}

func TestAServerNeverGetsThePermitOfAnEqualCallToAnother(t *testing.T) {
	slot, _ := For(store.Dirs{State: t.TempDir()}, t.TempDir(), models.Call{Tool: "mcp__staging__query"})
	for _, tool := range []string{"mcp__staging__query", "mcp__live__query"} {
		testkit.Must(t, slot.Put(Permit{CallID: tool, Tool: tool}))
	}
	if p, ok := slot.Take("mcp__postgres__query"); ok {
		t.Errorf("a proxy that does not know its name got %+v", p)
	}
	if p, _ := slot.Take("mcp__live__query"); p.Tool != "mcp__live__query" {
		t.Errorf("got %+v", p)
	}
}
