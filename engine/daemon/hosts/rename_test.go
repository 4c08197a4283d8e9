package hosts

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"jig/engine/daemon/hosting"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/mirror"
	"jig/models"
)

func TestAHostCanNameNothingHereButWhatWasSentToIt(t *testing.T) {
	shop := models.Repo{GitDir: "/home/me/shop/.git", Checkout: "/home/me/shop", Name: "shop"}
	other := models.Repo{GitDir: "/home/me/bank/.git", Checkout: "/home/me/bank", Name: "bank", ID: "7"}
	r := renamer{host: "big", sent: map[string]models.Repo{"key": shop}}

	w, ok := r.worker(models.Worker{ID: "shop-api-1", Origin: models.Origin{Repo: models.Repo{Checkout: "/data/mirrors/key/shop"}}})
	testkit.Equal(t, "a worker in a mirror", fmt.Sprint(ok, " ", w.ID, " ", w.Repo == shop), "true big:shop-api-1 true")

	w, _ = r.worker(models.Worker{ID: "x", Host: "other", Origin: models.Origin{Repo: other, Worktree: "../../home/me/bank", Group: "try@1"}})
	testkit.Equal(t, "its claims", fmt.Sprint(w.Host, " ", w.Repo.Is(other), " ", w.Repo.Checkout, " ", w.Worktree, " ", w.Group),
		"big false big:/home/me/bank big:/home/me/bank try@1@big")

	for _, id := range []string{"", "../shop-api-1", "other:shop-api-1", "a b", strings.Repeat("a", 200)} {
		_, worker := r.worker(models.Worker{ID: id})
		_, request := r.request(models.Request{ID: id})
		if worker || request {
			t.Errorf("the id %q is taken", id)
		}
	}
}

func TestWhatAHostSaysStaysTextAndBounded(t *testing.T) {
	u := hosting.Update{
		Workers:  []models.Worker{{ID: "a", State: "\x1b[2J", Pull: &models.PullRequest{URL: "\u009d52"}}},
		Requests: &[]models.Request{{Asks: []models.Finding{{Part: "rm\x1b[8m x\n"}}}},
	}
	disarm(reflect.ValueOf(&u))
	testkit.Equal(t, "the texts", string(u.Workers[0].State)+u.Workers[0].Pull.URL+(*u.Requests)[0].Asks[0].Part, `\x1b[2J\x9d52rm\x1b[8m x`+"\n")

	for what, w := range map[string]models.Worker{"many": {}, "large": {Note: strings.Repeat("x", 1<<20)}} {
		held := holding{workers: map[string]models.Worker{}, sizes: map[string]int{}}
		for i := 0; held.apply(hosting.Update{Workers: []models.Worker{w}}) == nil; i++ {
			if w.ID = strconv.Itoa(i); i > mostWorkers || i*len(w.Note) > mostBytes {
				t.Fatalf("%s workers are held without end", what)
			}
		}
	}
}

func TestTheReleasedRecordOfWhatWasSentOpens(t *testing.T) {
	hs := &Hosts{Dirs: store.Dirs{State: testkit.Dir(t)}}
	testkit.Write(t, hs.sentFile("big"), testkit.Read(t, "testdata/sent-v1.json"))
	sent := hs.Sent("big")
	testkit.Equal(t, "the repositories", len(sent), 1)
	testkit.Equal(t, "its checkout", store.Recorded(sent[0]).Checkout, "/home/me/shop")
	// Mirrors on hosts are found by this.
	testkit.Equal(t, "its key", mirror.Key(store.Dirs{Home: "/home/me"}, sent[0]), "d75d22dc0737")
}
