package hosts

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"jig/engine/daemon/hosting"
	"jig/engine/memory"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestTheFirstRecordOfASharedTicketIsReadWhole(t *testing.T) {
	const file = "testdata/ticket-v1.json"
	var r sharedRecord
	testkit.Must(t, store.ReadJSON(file, sharedVersion, &r))
	testkit.Equal(t, "the record", strings.TrimSpace(string(store.Marshal(r))), strings.TrimSpace(testkit.Read(t, file)))
}

func TestAHostsTicketsAndWatchesAreCheckedAndBounded(t *testing.T) {
	var h home
	testkit.Must(t, h.apply(hosting.HomeUpdate{
		Now:      time.Now(),
		Holdings: &[]memory.Holding{{ID: "a", Name: "api\x1b[2J", Key: "ENG-1"}, {ID: "b", Key: "../ENG-1"}, {ID: "../c", Key: "ENG-2"}},
		Stamps:   []hosting.TicketStamp{{Key: "ENG-1", Stamp: 1}, {Key: "..", Stamp: 1}},
		Watches:  []models.Watch{{ID: "../other"}, {ID: "00000000", WatchResult: models.WatchResult{Links: []string{"file:///notes", "https://ci.example.test"}}}},
	}))
	testkit.Equal(t, "what was kept", fmt.Sprint(h.Holdings, h.stamps, len(h.Watches)), `[{a api\x1b[2J ENG-1}] map[ENG-1:1] 1`)
	w := renamer{host: "big"}.watch(h.Watches["00000000"])
	testkit.Equal(t, "the watch", fmt.Sprint(w.ID, w.Links), "big:00000000[https://ci.example.test]")

	var flood hosting.HomeUpdate
	for i := range mostWatches + 1 {
		flood.Watches = append(flood.Watches, models.Watch{ID: fmt.Sprintf("%08d", i)})
	}
	testkit.Contains(t, fmt.Sprint(h.apply(flood)), "it reports over")
}
