package conversation

import (
	"context"
	"fmt"
	"time"

	"jig/engine/memory/recall"
	"jig/engine/memory/ticket/page"
	"jig/models"
)

// recallPatience is how long the notes wait for an index that is being built.
const recallPatience = 6 * time.Second

// recall searches earlier tickets, once, for one whose notes are still blank. If
// jig knows only the key, it waits for a prompt to search by.
func (x *exchange) recall(ctx context.Context, notes page.Notes, room int) string {
	key := x.ticket.Key
	if !x.Config.Recall.Enabled || !notes.Untouched() {
		x.state.Recalled = append(x.state.Recalled, key)
		return ""
	}
	if x.said == nil && x.state.Told {
		return ""
	}
	text := x.Brief(key)
	if x.said != nil {
		if said := x.said(); said != text {
			text = paragraphs(text, said)
		}
	}
	if text == "" && x.said == nil {
		return ""
	}
	x.state.Recalled = append(x.state.Recalled, key)
	ctx, cancel := context.WithTimeout(ctx, recallPatience)
	defer cancel()
	hits, err := x.search(ctx, recall.Query{Text: text, Active: key, Auto: true, Config: x.Config})
	if err != nil {
		x.warn("earlier tickets were not searched", err)
		return ""
	}
	for ; len(hits) > 0; hits = hits[:len(hits)-1] {
		if message := x.redacted(recall.Message(x.Tickets, hits)); len(message) <= room {
			x.Recalled = models.RecallFacts(len(hits))
			return message
		}
	}
	x.Recalled = models.RecallFacts(0)
	return ""
}

func (s *Session) search(ctx context.Context, q recall.Query) ([]models.Hit, error) {
	var hits []models.Hit
	var failed error
	if err := Within(ctx, func() { hits, _, failed = recall.Find(s.Tickets, s.Redact, q) }); err != nil {
		return nil, fmt.Errorf("%w; `jig ticket recall TEXT` brings the index up to date", err)
	}
	return hits, failed
}
