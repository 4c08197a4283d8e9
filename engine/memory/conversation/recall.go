package conversation

import (
	"context"
	"fmt"
	"strings"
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
		if said := x.said(); !strings.Contains(text, said) {
			text = paragraphs(text, said)
		}
	}
	if text == "" && x.said == nil {
		return ""
	}
	x.state.Recalled = append(x.state.Recalled, key)
	message, facts, err := x.hints(ctx, text, room)
	if err != nil {
		x.warn(notSearched, err)
	}
	x.Recalled = facts
	return message
}

const notSearched = "earlier tickets were not searched"

// recallForTask searches earlier tickets for a worker that has none of its own.
func (s *Session) recallForTask(ctx context.Context, task string) (reply Reply) {
	if !s.Config.Recall.Enabled || task == "" || s.Tickets.Empty() {
		return reply
	}
	var err error
	if reply.Context, reply.Recalled, err = s.hints(ctx, task, s.limit()); err != nil {
		reply.Notices = []string{notSearched + ": " + err.Error()}
	}
	return reply
}

// hints words as many of automatic recall's hits as fit in room, and returns
// what the record keeps of the search.
func (s *Session) hints(ctx context.Context, text string, room int) (string, models.Facts, error) {
	ctx, cancel := context.WithTimeout(ctx, recallPatience)
	defer cancel()
	hits, err := s.search(ctx, recall.Query{Text: text, Active: s.Choice.Key, Auto: true, Config: s.Config})
	if err != nil {
		return "", nil, err
	}
	for ; len(hits) > 0; hits = hits[:len(hits)-1] {
		if message := s.redacted(recall.Message(s.Tickets, hits)); len(message) <= room {
			return message, models.RecallFacts(len(hits)), nil
		}
	}
	return "", models.RecallFacts(0), nil
}

func (s *Session) search(ctx context.Context, q recall.Query) ([]models.Hit, error) {
	var hits []models.Hit
	var failed error
	if err := Within(ctx, func() { hits, _, failed = recall.Find(s.Tickets, s.Redact, q) }); err != nil {
		return nil, fmt.Errorf("%w; `jig ticket recall TEXT` brings the index up to date", err)
	}
	return hits, failed
}
