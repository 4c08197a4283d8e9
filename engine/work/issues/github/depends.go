package github

import (
	"slices"
	"strconv"
	"strings"

	"jig/engine/sys/chars"
	"jig/engine/work/forge"
)

const (
	blockersPerRequest = 100
	// blockersPerIssue bounds the requests that one issue's text can cause.
	blockersPerIssue = 50
)

// blockers says, by number, whether a dependency still blocks.
type blockers map[int]bool

// askAbout adds a field for each number, and returns their aliases.
func askAbout(q *forge.Query, numbers []int) map[int]string {
	const field = `issueOrPullRequest(number:%s){...on Issue{closed} ...on PullRequest{closed}}`
	asked := map[int]string{}
	for _, number := range numbers {
		asked[number] = q.Field(field, q.Var("Int!", number))
	}
	return asked
}

// learn records the answers in a reply. A dependency that cannot be read counts as blocking.
func (b blockers) learn(reply forge.Reply, asked map[int]string) {
	for number, alias := range asked {
		var item struct{ Closed bool }
		b[number] = reply.Decode(alias, &item) != nil || !item.Closed
	}
}

// named returns every number that the issues depend on, once.
func (p *provider) named(nodes []node) []int {
	var all []int
	for _, n := range nodes {
		numbers, _ := dependencies(n, p.repo)
		all = append(all, numbers...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

var (
	dependsPhrase  = chars.Pattern(`(?i)\b(?:depends[ -]on|blocked[ -]by)\b`)
	listItem       = chars.Pattern(`^\s*(?:[-*+]|\d+\.)\s`)
	issueReference = chars.Pattern(`(?:https?://([\w.:-]+/[\w.-]+/[\w.-]+)/(?:issues|pull)/|([\w.-]+/[\w.-]+)?#)(\d+)\b`)
)

// dependencyText returns what follows "Depends on" or "Blocked by": the rest of
// the sentence, or the list below where the phrase ends its line.
func dependencyText(body string) string {
	var text strings.Builder
	listing := false
	for line := range strings.Lines(body) {
		if listing && (strings.TrimSpace(line) == "" || listItem().MatchString(line)) {
			text.WriteString(line)
			continue
		}
		listing = false
		for _, rest := range dependsPhrase().Split(line, -1)[1:] {
			listing = strings.Trim(rest, ":*_ \t\r\n") == ""
			sentence, _, _ := strings.Cut(rest, ". ")
			text.WriteString(sentence + "\n")
		}
	}
	return text.String()
}

// dependencies returns the numbers that an issue's text waits for. It sets
// untold for one that jig does not look up, such as another repository's.
func dependencies(n node, repo forge.Repo) (numbers []int, untold bool) {
	text := dependencyText(n.Body)
	for _, match := range issueReference().FindAllStringSubmatch(text, -1) {
		number, err := strconv.ParseInt(match[3], 10, 32)
		elsewhere := match[1] != "" && !strings.EqualFold(match[1], repo.String()) ||
			match[2] != "" && !strings.EqualFold(match[2], repo.Owner+"/"+repo.Name)
		switch {
		case err != nil, elsewhere, len(numbers) == blockersPerIssue:
			untold = true
		case int(number) != n.Number:
			numbers = append(numbers, int(number))
		}
	}
	return numbers, untold
}
