package hints

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

var reads, destroys = models.Hints{ReadOnly: true}, models.Hints{Destructive: true}

func post(t *testing.T, dirs store.Dirs, root, server string, tools map[string]models.Hints) *Publisher {
	t.Helper()
	b := &Publisher{Dirs: dirs, Root: root}
	testkit.Must(t, b.Publish(server, tools))
	t.Cleanup(b.Close)
	return b
}

func expect(t *testing.T, dirs store.Dirs, root, tool string, want *models.Hints) {
	t.Helper()
	if got := Find(dirs, root, tool); !reflect.DeepEqual(got, want) {
		t.Errorf("%s in %s: got %+v, want %+v", tool, root, got, want)
	}
}

func TestHintsAreFoundUnderAnyAgentsSpellingAndOnlyInTheirProject(t *testing.T) {
	dirs, root := store.Dirs{State: t.TempDir()}, t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	testkit.Must(t, os.Symlink(root, link))
	post(t, dirs, root, "../my.shop", map[string]models.Hints{"list-orders": reads})
	expect(t, dirs, root, "mcp__../my.shop__list-orders", &reads)
	expect(t, dirs, link, "mcp_____my_shop__list_orders", &reads)
	expect(t, dirs, root, "mcp_____my_shop__list", nil)
	expect(t, dirs, root, "mcp_____my_shop2__list-orders", nil)
	expect(t, dirs, root, "list-orders", nil)
	expect(t, dirs, t.TempDir(), "mcp__../my.shop__list-orders", nil)
}

func TestTheStricterOfTwoProxiesCounts(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	post(t, dirs, "/p", "shop", map[string]models.Hints{"a": reads, "b": destroys, "c": reads})
	second := post(t, dirs, "/p", "shop", map[string]models.Hints{"a": destroys, "b": {}, "c": reads})
	expect(t, dirs, "/p", "mcp__shop__a", &destroys)
	expect(t, dirs, "/p", "mcp__shop__b", &models.Hints{})
	expect(t, dirs, "/p", "mcp__shop__c", &reads)
	second.Close()
	expect(t, dirs, "/p", "mcp__shop__a", &reads)
}

func TestAKilledProxysHintsDoNotCountAndAreSweptUp(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	post(t, dirs, "/p", "shop", map[string]models.Hints{"a": reads}).unlock()
	expect(t, dirs, "/p", "mcp__shop__a", nil)
	post(t, dirs, "/q", "other", nil).Close()
	if left, _ := os.ReadDir(folder(dirs)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestVersionOneIsReadAndALaterOneIsNot(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	file := post(t, dirs, "/p", "shop", nil).stem + listSuffix
	testkit.Write(t, file, testkit.Read(t, "testdata/v1.json"))
	expect(t, dirs, "/p", "mcp__shop__list-orders", &reads)
	expect(t, dirs, "/p", "mcp__shop__refund", &models.Hints{Destructive: true, OpenWorld: true})
	testkit.Write(t, file, `{"v":2,"server":"shop","tools":{"refund":{"readOnly":true}}}`)
	expect(t, dirs, "/p", "mcp__shop__refund", nil)
}
