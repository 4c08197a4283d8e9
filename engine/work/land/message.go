package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/sys/chars"
	"jig/engine/sys/git"
	"jig/engine/work/nudge"
	"jig/models"
)

// commit is one of a worker's own.
type commit struct {
	hash, parent string
	author       git.Author
	message      string
}

func (c commit) subject() string {
	subject, _, _ := strings.Cut(c.message, "\n")
	return subject
}

// ownCommits lists, oldest first, those that head has and the others lack. It leaves out merges.
func ownCommits(ctx context.Context, h *git.Handle, head string, others []string) (commits []commit, err error) {
	const fields = 6
	out, err := h.Feed(ctx, head+"\n^"+strings.Join(others, "\n^")+"\n", "log", "--stdin", "--reverse", "--topo-order", "--no-merges",
		"--no-notes", "--no-mailmap", "--date=raw", "-z", "--format=%H%x00%P%x00%an%x00%ae%x00%ad%x00%B", "--")
	for f := strings.Split(out, "\x00"); len(f) >= fields; f = f[fields:] {
		commits = append(commits, commit{f[0], f[1], git.Author{Name: f[2], Email: f[3], Date: f[4]}, strings.TrimRight(f[5], "\n")})
	}
	return commits, err
}

// message proposes one for the commit that a landing makes, or for a first commit.
func (s *site) message(w models.Worker, commits []commit, rules config.Commits) string {
	switch {
	case len(commits) == 0:
		return chars.Clip(cmp.Or(w.Task, w.Name), 72)
	case s.target.Strategy == models.Merge:
		return fmt.Sprintf("Merge branch '%s'", w.Branch)
	}
	// The first commit is the task, and the later ones mend it.
	lead := max(0, slices.IndexFunc(commits, func(c commit) bool { return nudge.MessageProblem(c.message, rules) == "" }))
	var paragraphs, trailers []string
	for i, c := range slices.Concat(commits[lead:lead+1], commits[:lead], commits[lead+1:]) {
		text, own := splitTrailers(c.message)
		if !strings.EqualFold(c.author.Email, s.email) {
			own = append(own, fmt.Sprintf("Co-authored-by: %s <%s>", c.author.Name, c.author.Email))
		}
		for _, trailer := range own {
			if !slices.ContainsFunc(trailers, func(other string) bool { return strings.EqualFold(other, trailer) }) {
				trailers = append(trailers, trailer)
			}
		}
		switch {
		case i == 0:
			paragraphs = append(paragraphs, text)
		case text != commits[lead].subject() && !slices.Contains(paragraphs, "* "+text):
			paragraphs = append(paragraphs, "* "+text)
		}
	}
	return cmp.Or(strings.TrimSpace(strings.Join(append(paragraphs, strings.Join(trailers, "\n")), "\n\n")), w.Name)
}

// splitTrailers takes off a last paragraph of lines such as "Signed-off-by: …", which count only at a message's end.
func splitTrailers(message string) (text string, trailers []string) {
	at := strings.LastIndex(message, "\n\n")
	if at < 0 {
		return message, nil
	}
	trailers = strings.Split(message[at+2:], "\n")
	for _, line := range trailers {
		if key, _, found := strings.Cut(line, ": "); !found || strings.ContainsAny(key, " \t") {
			return message, nil
		}
	}
	return message[:at], trailers
}

// MessageProblem says why a message cannot be that of a commit in a repository, or is "" if it can.
func (ld *Lander) MessageProblem(repo models.Repo, message string) string {
	return messageProblem(message, ld.Workers.Config(repo.Checkout).Commits)
}

func messageProblem(message string, rules config.Commits) string {
	switch {
	case strings.TrimSpace(message) == "":
		return "it is empty"
	case strings.ContainsRune(message, 0):
		return "it holds a NUL byte"
	}
	return nudge.MessageProblem(message, rules)
}
