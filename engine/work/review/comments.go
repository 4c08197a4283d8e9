package review

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/engine/sys/chars"
	"jig/engine/sys/git"
	"jig/models"
)

const (
	// maxComment is the most bytes in a comment, and maxQuoted the most lines that one keeps of its code.
	maxComment = 10_000
	maxQuoted  = 40
	// longestQuoted is how many characters are kept of a quoted line.
	longestQuoted = 300
)

// comment is a stored comment. Its place is the one that it has in Tree.
type comment struct {
	models.LineComment
	Tree string `json:"tree"`
	// Letter is the key under which it was posted to the agent.
	Letter string `json:"letter,omitempty"`
}

// comments returns the person's own, and then the open threads of the pull request.
func (r Review) comments(s state) []comment {
	all := slices.Clone(s.Comments)
	if r.Pull == nil || r.Pull.State.Ended() || !git.IsHash(r.Pull.Head) {
		return all
	}
	for _, thread := range r.Pull.Comments {
		if thread.Path != "" {
			all = append(all, comment{Tree: r.Pull.Head, LineComment: models.LineComment{
				ID: thread.ID, State: models.CommentOnForge, Author: thread.Author, Body: thread.Body, Path: thread.Path, First: thread.Line, Last: thread.Line,
			}})
		}
	}
	return all
}

// Comment saves a comment on lines of d, and returns d's comments as they then are.
// One with an ID replaces the text of that one, and with no text deletes it. Either makes a draft of it.
func (r Review) Comment(ctx context.Context, d models.ReviewDiff, c models.LineComment) ([]models.LineComment, error) {
	if c.Body = strings.TrimSpace(c.Body); len(c.Body) > maxComment {
		return d.Comments, fmt.Errorf("a comment can have %d bytes; shorten it, or send it as a message", maxComment)
	}
	return r.changeComments(ctx, d, func(s *state) error {
		i := slices.IndexFunc(s.Comments, func(old comment) bool { return old.ID == c.ID })
		if i >= 0 && s.Comments[i].State == models.CommentQueued {
			r.Folder.Withdraw(s.Comments[i].Letter)
			r.followPost(s)
		}
		switch {
		case c.ID != "" && i < 0:
			return errors.New("that comment is not yours to change, or has been deleted")
		case c.Body == "" && i < 0:
			return errors.New("the comment is empty; give it some text")
		case c.Body == "":
			s.Comments = slices.Delete(s.Comments, i, i+1)
		case i >= 0:
			s.Comments[i].Body, s.Comments[i].State, s.Comments[i].Letter = c.Body, models.CommentDraft, ""
		default:
			s.Comments = append(s.Comments, newComment(c, d.To))
		}
		return nil
	})
}

func newComment(c models.LineComment, tree string) comment {
	c.ID, c.State, c.Author, c.Changed = strings.ToLower(rand.Text()[:8]), models.CommentDraft, "", false
	c.Quote = slices.Clone(c.Quote[:min(len(c.Quote), maxQuoted)])
	for i, line := range c.Quote {
		c.Quote[i] = chars.Clip(line, longestQuoted)
	}
	return comment{LineComment: c, Tree: tree}
}

// changeComments returns the comments at their places in d.
func (r Review) changeComments(ctx context.Context, d models.ReviewDiff, change func(*state) error) ([]models.LineComment, error) {
	placed := d.Comments
	err := r.update(ctx, func(h *git.Handle, s *state) error {
		err := change(s)
		if err == nil {
			placed = follow(ctx, h, r.comments(*s), d.To)
		}
		return err
	})
	if err != nil { // the change was not kept
		return d.Comments, err
	}
	return placed, nil
}

// Comments returns d's comments as they are now.
func (r Review) Comments(ctx context.Context, d models.ReviewDiff) (placed []models.LineComment, err error) {
	s, err := r.state()
	if err != nil {
		return nil, err
	}
	r.followPost(&s)
	err = r.Checkpoints.Read(ctx, func(h *git.Handle) error {
		placed = follow(ctx, h, r.comments(s), d.To)
		return nil
	})
	return placed, err
}

// dropAnswered deletes the comments that were sent, once the person has read what
// the agent did to their lines. It returns those of d that stay.
func (s *state) dropAnswered(d models.ReviewDiff) []models.LineComment {
	return slices.DeleteFunc(slices.Clone(d.Comments), func(c models.LineComment) bool {
		i, found := find(d.Files, c.Path)
		if c.State != models.CommentSent || !c.Changed || !found || d.To != d.Change.Tree {
			return false
		}
		f, lines := d.Files[i], models.Hunk{NewStart: c.First, NewCount: c.Last - c.First + 1}
		answered := f.Read && differs(f) && c.Last == 0 || slices.ContainsFunc(f.Hunks, func(hunk models.Hunk) bool {
			return hunk.Read && changes(hunk) && (touches(lines, hunk) || c.First == hunk.NewStart+hunk.NewCount)
		})
		if answered {
			s.Comments = slices.DeleteFunc(s.Comments, func(old comment) bool { return old.ID == c.ID && old.State == models.CommentSent })
		}
		return answered
	})
}
