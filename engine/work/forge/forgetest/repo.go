package forgetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Repo is a repository. Its issues and pull requests share one run of numbers.
type Repo struct {
	server      *Server
	owner, name string
	pulls       []*Pull
	issues      []*Issue
}

// Repo returns a repository, making it if need be. Any other is NOT_FOUND.
func (s *Server) Repo(owner, name string) (r *Repo) {
	s.locked(func() {
		key := strings.ToLower(owner + "/" + name)
		s.repos[key] = cmp.Or(s.repos[key], &Repo{server: s, owner: owner, name: name})
		r = s.repos[key]
	})
	return r
}

// Delete makes the repository NOT_FOUND.
func (r *Repo) Delete() {
	r.server.locked(func() { delete(r.server.repos, strings.ToLower(r.owner+"/"+r.name)) })
}

// URL is the repository's web address, which also serves as a git remote's.
func (r *Repo) URL() string { return "https://github.com/" + r.owner + "/" + r.name }

func (r *Repo) nextNumber() int { return len(r.pulls) + len(r.issues) + 1 }

func (s *Server) root() object {
	return object{
		"viewer": user(Viewer),
		"repository": func(args arguments) any {
			name := args.text("owner") + "/" + args.text("name")
			if r := s.repos[strings.ToLower(name)]; r != nil {
				return r.render()
			}
			return notFound("repository", name)
		},
	}
}

func notFound(kind string, name any) problem {
	return problem{Type: "NOT_FOUND", Message: fmt.Sprintf("Could not find the %s %v.", kind, name)}
}

// user is null for a deleted account, which has no login.
func user(login string) any {
	if login == "" {
		return nil
	}
	return object{"__typename": "User", "login": login}
}

func (r *Repo) render() object {
	pull := func(args arguments) any {
		if i := slices.IndexFunc(r.pulls, func(p *Pull) bool { return p.Number == args.number("number") }); i >= 0 {
			return r.pulls[i].render()
		}
		return notFound("pull request", args["number"])
	}
	issue := func(args arguments) any {
		if i := slices.IndexFunc(r.issues, func(i *Issue) bool { return i.Number == args.number("number") }); i >= 0 {
			return r.issues[i].render()
		}
		return notFound("issue", args["number"])
	}
	return object{
		"pullRequest": pull, "issue": issue, "pullRequests": r.listPulls, "issues": r.listIssues, "object": r.findCommit,
		"issueOrPullRequest": func(args arguments) any {
			if found, ok := pull(args).(object); ok {
				return found
			}
			return issue(args)
		},
	}
}

// findCommit knows the commits of pull requests. Any other is null, with no error.
func (r *Repo) findCommit(args arguments) any {
	for _, p := range r.pulls {
		if i := slices.IndexFunc(p.commits, func(c Commit) bool { return c.Hash == args.text("expression") }); i >= 0 {
			return p.renderCommit(p.commits[i])["commit"]
		}
	}
	return nil
}

func order(args arguments) (field string, descending bool) {
	by, _ := args["orderBy"].(map[string]any)
	return arguments(by).text("field"), by["direction"] == "DESC"
}

// listPulls matches the branch name of any fork too.
func (r *Repo) listPulls(args arguments) any {
	pulls := slices.DeleteFunc(slices.Clone(r.pulls), func(p *Pull) bool {
		return !args.allows("states", p.state) || args.text("headRefName") != "" && args.text("headRefName") != p.branch
	})
	field, descending := order(args)
	slices.SortStableFunc(pulls, func(a, b *Pull) int {
		if field == "UPDATED_AT" {
			return cmp.Compare(a.revision, b.revision)
		}
		return a.created.Compare(b.created)
	})
	if descending {
		slices.Reverse(pulls)
	}
	return connection(r.server, args, pulls, (*Pull).render)
}

// listIssues takes an issue that has any of the labels.
func (r *Repo) listIssues(args arguments) any {
	issues := slices.DeleteFunc(slices.Clone(r.issues), func(i *Issue) bool {
		return !args.allows("states", i.state) || !args.allows("labels", i.labels...)
	})
	if _, descending := order(args); descending {
		slices.Reverse(issues)
	}
	return connection(r.server, args, issues, (*Issue).render)
}

// Issue is an issue.
type Issue struct {
	Number int

	repo               *Repo
	title, body, state string
	labels             []string
	blockers           []*Issue
}

// AddIssue opens an issue.
func (r *Repo) AddIssue(title, body string, labels ...string) *Issue {
	i := &Issue{repo: r, title: title, body: body, state: "OPEN", labels: labels}
	r.server.locked(func() {
		i.Number = r.nextNumber()
		r.issues = append(r.issues, i)
	})
	return i
}

// BlockBy adds to GitHub's own blocked-by relation.
func (i *Issue) BlockBy(other *Issue) {
	i.repo.server.locked(func() { i.blockers = append(i.blockers, other) })
}

// Close closes the issue.
func (i *Issue) Close() { i.repo.server.locked(func() { i.state = "CLOSED" }) }

// Reopen opens the issue again.
func (i *Issue) Reopen() { i.repo.server.locked(func() { i.state = "OPEN" }) }

func (i *Issue) render() object {
	open := 0
	for _, blocker := range i.blockers {
		if blocker.state == "OPEN" {
			open++
		}
	}
	return object{
		"__typename": "Issue", "number": i.Number, "title": i.title, "body": i.body,
		"url": fmt.Sprintf("%s/issues/%d", i.repo.URL(), i.Number), "state": i.state, "closed": i.state != "OPEN",
		"labels": listOf(i.repo.server, i.labels, func(name string) object { return object{"name": name} }),

		"issueDependenciesSummary": object{"blockedBy": open, "totalBlockedBy": len(i.blockers)},
	}
}
