package forge

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"jig/models"
)

// Resolving a thread changes nothing else on a pull request, so the threads
// that do not fit in a summary are read again this often.
const rereadThreads = 10 * time.Minute

const (
	remarkFields = `id body url state isMinimized viewerDidAuthor author{login}`
	threadsField = `page:reviewThreads(first:%s,after:%s){pageInfo{hasNextPage endCursor}
nodes{isResolved isOutdated path line comments(last:5){nodes{` + remarkFields + `}}}}`
	reviewsField = `page:latestOpinionatedReviews(first:%s,after:%s){pageInfo{hasNextPage endCursor}
nodes{` + remarkFields + `}}`
)

// commentNode is a review, or a comment in a thread.
type commentNode struct {
	ID, Body, URL, State         string
	IsMinimized, ViewerDidAuthor bool
	Author                       actor
}

type threadNode struct {
	IsResolved, IsOutdated bool
	Path                   string
	Line                   int
	Comments               Page[commentNode]
}

// foreign reports whether a remark can be someone else's. The agent writes
// under the viewer's login or the author's.
func (r commentNode) foreign(author actor) bool {
	return !r.ViewerDidAuthor && (r.Author.Login == "" || !strings.EqualFold(r.Author.Login, author.Login))
}

func (r commentNode) comment(path string, line int) models.Comment {
	return models.Comment{
		ID: r.ID, Author: cmp.Or(r.Author.Login, "ghost"), Path: path, Line: line,
		Body: clip(strings.TrimSpace(r.Body), bodyLimit), URL: r.URL,
	}
}

// lastComment passes over comments that are hidden, or not yet submitted.
func (t threadNode) lastComment() (commentNode, bool) {
	for _, r := range slices.Backward(t.Comments.Nodes) {
		if r.State != "PENDING" && !r.IsMinimized {
			return r, true
		}
	}
	return commentNode{}, false
}

func (s *summary) threads(now time.Time) *detail {
	var period int64
	open := s.ReviewThreads.overflows()
	if open {
		period = now.Truncate(rereadThreads).Unix()
	}
	for _, t := range s.ReviewThreads.Nodes {
		open = open || !t.IsResolved && !t.IsOutdated
	}
	if !open {
		return nil
	}
	return &detail{
		subject: "review threads", field: threadsField, size: s.ReviewThreads.TotalCount,
		stamp: stampOf(s.UpdatedAt, s.HeadRefOid, s.TotalCommentsCount, s.ReviewThreads, period),
		digest: typed(func(nodes []threadNode, _ bool) (f findings) {
			for _, t := range nodes {
				if word, ok := t.lastComment(); ok && !t.IsResolved && !t.IsOutdated && word.foreign(s.Author) {
					f.comments = append(f.comments, word.comment(t.Path, t.Line))
				}
			}
			return f
		}),
	}
}

func (s *summary) reviews() *detail {
	const changesRequested = "CHANGES_REQUESTED"
	reviews := s.LatestOpinionatedReviews
	wanted := reviews.overflows()
	for _, r := range reviews.Nodes {
		wanted = wanted || r.State == changesRequested
	}
	if !wanted {
		return nil
	}
	return &detail{
		subject: "reviews", field: reviewsField, size: reviews.TotalCount, stamp: stampOf(s.UpdatedAt, reviews),
		digest: typed(func(nodes []commentNode, _ bool) (f findings) {
			for _, r := range nodes {
				if r.State == changesRequested && r.foreign(s.Author) {
					r.Body = cmp.Or(strings.TrimSpace(r.Body), "Changes requested.")
					f.comments = append(f.comments, r.comment("", 0))
				}
			}
			return f
		}),
	}
}
