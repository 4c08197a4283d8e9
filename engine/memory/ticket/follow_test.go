package ticket

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func follow(ctx context.Context, folder Folder, workers string) models.TicketFeed {
	return folder.Follow(ctx, workers, func() map[string][]string {
		names := map[string][]string{}
		for name, c := range Choices(workers) {
			names[c.Key] = append(names[c.Key], name)
		}
		return names
	})
}

func TestAFeedWakesForEachKindOfChangeAndEndsWithItsContext(t *testing.T) {
	ticket, workers := made(t), testkit.Dir(t)
	folder, api := Folder(filepath.Dir(ticket.Path)), filepath.Join(workers, "api")
	life, stop := context.WithTimeout(t.Context(), testkit.Patience)
	defer stop()
	next := follow(life, folder, workers)
	await := func(what string, seen func(models.TicketView) bool) {
		t.Helper()
		for {
			view, err := next(t.Context(), ticket.Key)
			if err != nil {
				t.Fatalf("waiting for %s: %v", what, err)
			}
			if seen(view) {
				return
			}
		}
	}
	await("the first view", func(v models.TicketView) bool { return len(v.Tickets) == 1 })
	testkit.Must(t, second(ticket.SaveEvidence("bash", "", "x")))
	await("evidence", func(v models.TicketView) bool { return len(v.Detail.Evidence) == 1 })
	other, err := folder.Make("ENG-2")
	testkit.Must(t, err)
	await("a new ticket", func(v models.TicketView) bool { return len(v.Tickets) == 2 })
	testkit.Write(t, other.File("notes.md"), "## Now\nnews\n")
	await("its notes", func(v models.TicketView) bool { return v.Tickets[0].Now == "news" })
	testkit.Must(t, os.Mkdir(api, 0o700))
	testkit.Must(t, second(Choose(api, ticket.Key)))
	await("a worker", func(v models.TicketView) bool { return v.Tickets[0].Key == ticket.Key && len(v.Detail.Workers) == 1 })
	testkit.Must(t, second(Choose(api, "")))
	await("its release", func(v models.TicketView) bool { return len(v.Detail.Workers) == 0 })
	testkit.Must(t, os.RemoveAll(ticket.Path))
	await("a removal", func(v models.TicketView) bool { return len(v.Tickets) == 1 && v.Detail == nil })
	stop()
	if _, err := next(t.Context(), ticket.Key); !errors.Is(err, context.Canceled) {
		t.Errorf("after its end: %v", err)
	}
}

func BenchmarkFeedOfTenThousand(b *testing.B) {
	folder, workers := Folder(testkit.Dir(b)), testkit.Dir(b)
	for i := range 10_000 {
		testkit.Write(b, filepath.Join(string(folder), fmt.Sprint("ENG-", i), "notes.md"), longNow(40))
	}
	b.Run("opening", func(b *testing.B) {
		for b.Loop() {
			life, stop := context.WithCancel(b.Context())
			testkit.Must(b, second(follow(life, folder, workers)(life, "")))
			stop()
		}
	})
	b.Run("selecting", func(b *testing.B) {
		next, i := follow(b.Context(), folder, workers), 0
		testkit.Must(b, second(next(b.Context(), "")))
		for b.Loop() {
			i++
			testkit.Must(b, second(next(b.Context(), fmt.Sprint("ENG-", i%10_000))))
		}
	})
}
