package review

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"jig/engine/work/worker"
	"jig/models"
)

// Send posts the drafts to the agent as one message, or if they are too long
// for one, as several. It returns d's comments as they then are. redact cleans the quoted code.
func (r Review) Send(ctx context.Context, d models.ReviewDiff, redact func(string) (string, error)) (placed []models.LineComment, err error) {
	var drafts []models.LineComment
	// The agent is told where the lines are now, which may not be where d shows them.
	err = r.look(ctx, "", func(l *look) error {
		drafts = follow(ctx, l.repo, l.state.Comments, l.Tree)
		return nil
	})
	if err != nil {
		return d.Comments, err
	}
	return r.changeComments(ctx, d, func(s *state) error {
		var letters []worker.Letter
		for _, c := range drafts {
			i := slices.IndexFunc(s.Comments, func(kept comment) bool { return kept.ID == c.ID && kept.State == models.CommentDraft })
			if i < 0 {
				continue
			}
			c.Body = s.Comments[i].Body
			text, err := word(c, redact)
			if err != nil {
				return err
			}
			if n := len(letters); n == 0 || len(letters[n-1].Text)+len(text) > worker.MaxText {
				letters = append(letters, worker.Letter{Key: "comments-" + strings.ToLower(rand.Text()[:8]), FromPerson: true, Text: opening})
			}
			letter := &letters[len(letters)-1]
			letter.Text += text
			s.Comments[i].State, s.Comments[i].Letter = models.CommentQueued, letter.Key
		}
		if letters == nil {
			return errors.New("there is no comment to send")
		}
		s.letters = letters
		return nil
	})
}

const opening = "I have reviewed your change. Please act on each of these comments, or tell me why not."

// word writes one comment for the agent.
func word(c models.LineComment, redact func(string) (string, error)) (string, error) {
	place := c.Path
	if strings.ContainsFunc(place, unicode.IsControl) {
		place = strconv.Quote(place)
	}
	switch {
	case c.Last > c.First:
		place += fmt.Sprintf(":%d-%d", c.First, c.Last)
	case c.First > 0:
		place += fmt.Sprintf(":%d", c.First)
	}
	if c.Changed {
		place += " (changed since I read it)"
	}
	quote, err := redact(strings.Join(c.Quote, "\n"))
	if quote != "" {
		quote = "> " + strings.ReplaceAll(strings.ReplaceAll(quote, "\r", ""), "\n", "\n> ") + "\n"
	}
	return "\n\n" + place + "\n" + quote + c.Body, err
}

// followPost brings queued comments up to date. Those that did not arrive are drafts again.
func (r Review) followPost(s *state) {
	for i := range s.Comments {
		c := &s.Comments[i]
		if c.State != models.CommentQueued {
			continue
		}
		switch r.Folder.Fate(c.Letter) {
		case worker.Delivered:
			c.State = models.CommentSent
		case worker.Undelivered:
			c.State = models.CommentDraft
		case worker.Waiting:
		}
	}
}
