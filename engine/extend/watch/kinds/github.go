package kinds

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"jig/engine/extend/watch"
	"jig/engine/work/forge"
	"jig/models"
)

const (
	// githubEvery paces polls. An answer that another watch got within shared
	// serves in place of a request.
	githubEvery, shared = 30 * time.Second, 15 * time.Second
	// githubRetry lets a network come back before three failures have piled up.
	githubRetry = time.Minute
)

// GitHub is what the kinds Checks and Pull need.
type GitHub interface {
	// Commit returns the hash that a revision has in dir, or "" if there is none.
	// It fails if the repository is not on GitHub.
	Commit(ctx context.Context, dir, revision string) (string, error)
	// Follow gives an answer that was asked for after since.
	Follow(ctx context.Context, repo models.Repo, subject forge.Subject, since time.Time) (forge.Status, error)
}

func follow(ctx context.Context, g GitHub, p watch.Probe, subject forge.Subject) (forge.Status, error) {
	since := time.Now().Add(-shared)
	if last := cmp.Or(p.Watch.Polled, p.Watch.Created); last.After(since) {
		since = last
	}
	if p.Last {
		since = p.Watch.Deadline
	}
	return g.Follow(ctx, p.Watch.Repo, subject, since)
}

// number reads "12" or "#12", and gives 0 for anything else. Seven digits may be a hash.
func number(text string) int {
	n, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 10, 31)
	if err != nil || len(text) >= 7 && text[0] != '#' {
		return 0
	}
	return int(n)
}

func reads(command string) watch.Reach {
	return watch.Reach{Call: models.Call{Tool: models.ToolBash, Command: command}, Online: true}
}

// Checks waits for a pull request's or a commit's checks to pass, or for one to fail.
type Checks struct{ GitHub }

// Describe implements watch.Kind.
func (Checks) Describe() models.WatchKind {
	return models.WatchKind{Name: "checks", Until: "GitHub's checks pass, or one fails", Params: []models.WatchParam{
		{Name: "of", Word: "PR|COMMIT", Label: "Checks of", Help: "a pull request's number or a commit, if not HEAD", Optional: true},
	}}
}

// Settle implements watch.Kind.
func (c Checks) Settle(ctx context.Context, spec watch.Spec, dir string) (string, error) {
	of := cmp.Or(spec["of"], "HEAD")
	hash, err := c.Commit(ctx, dir, of)
	switch n := number(of); {
	case err != nil:
		return "", err
	case n > 0:
		spec["of"] = fmt.Sprint("#", n)
		return "checks of " + spec["of"], nil
	case hash == "" && (len(of) != 40 || strings.Trim(of, "0123456789abcdef") != ""):
		return "", fmt.Errorf("%.80q is no commit here; give a pull request's number, a branch, or a whole hash", of)
	}
	spec["of"] = cmp.Or(hash, of)
	return "checks of " + spec["of"][:7], nil
}

// Reach implements watch.Kind.
func (Checks) Reach(spec watch.Spec) watch.Reach {
	if n := number(spec["of"]); n > 0 {
		return reads(fmt.Sprint("gh pr checks ", n))
	}
	return reads("gh run list --commit " + spec["of"])
}

// Poll implements watch.Kind.
func (c Checks) Poll(ctx context.Context, p watch.Probe) (report watch.Report, err error) {
	subject := forge.Subject{Number: number(p.Spec["of"])}
	if subject.Number == 0 {
		subject.Commit = p.Spec["of"]
	}
	s, err := follow(ctx, c, p, subject)
	switch {
	case err != nil:
		return watch.Report{Next: githubRetry}, err
	case s.Head == "":
		report.Summary = "GitHub does not have the commit; push it."
	case s.Checks == models.Healthy:
		report = done(models.WatchSucceeded, "The checks of %.7s passed.", s.Head)
	case s.Checks == models.Unhealthy:
		report = done(models.WatchFailed, "The checks of %.7s failed.", s.Head)
	case s.Checks == models.Unchecked && s.State.Ended():
		report = done(models.WatchFailed, "The pull request was %s with no checks.", s.State)
	case s.Checks == models.Unchecked:
		report.Summary = fmt.Sprintf("No check has started on %.7s.", s.Head)
	default:
		report.Summary = fmt.Sprintf("The checks of %.7s are running.", s.Head)
	}
	// A message shows the last lines, so the failures come last.
	for _, name := range s.Running {
		report.Details = append(report.Details, "running: "+name)
	}
	report.Links, report.Next = []string{s.URL}, githubEvery
	for _, check := range s.Failures {
		report.Details, report.Links = append(report.Details, "failed: "+check.Name), append(report.Links, check.URL)
	}
	return report, nil
}

// Pull waits for a pull request to be reviewed, or merged.
type Pull struct{ GitHub }

// Describe implements watch.Kind.
func (Pull) Describe() models.WatchKind {
	return models.WatchKind{Name: "pr", Until: "a pull request is reviewed or merged", Params: []models.WatchParam{
		{Name: "number", Word: "NUMBER", Label: "Pull request", Help: "the pull request's number"},
		{Name: "until", Word: "reviewed|merged", Label: "Until", Help: "reviewed, which is the default, or merged", Optional: true, Flag: true},
	}}
}

// Settle implements watch.Kind.
func (k Pull) Settle(ctx context.Context, spec watch.Spec, dir string) (string, error) {
	n, until := number("#"+strings.TrimPrefix(spec["number"], "#")), cmp.Or(spec["until"], "reviewed")
	if n == 0 {
		return "", fmt.Errorf("%.80q is not a pull request's number; give one such as 42", spec["number"])
	}
	if until != "reviewed" && until != "merged" {
		return "", fmt.Errorf("a pull request cannot be watched until %.40q; say reviewed or merged", until)
	}
	spec["number"], spec["until"] = strconv.Itoa(n), until
	_, err := k.Commit(ctx, dir, "HEAD")
	return fmt.Sprintf("#%d %s", n, until), err
}

// Reach implements watch.Kind.
func (Pull) Reach(spec watch.Spec) watch.Reach { return reads("gh pr view " + spec["number"]) }

// Poll implements watch.Kind.
func (k Pull) Poll(ctx context.Context, p watch.Probe) (report watch.Report, err error) {
	n, _ := strconv.Atoi(p.Spec["number"])
	s, err := follow(ctx, k, p, forge.Subject{Number: n})
	// Whoever has pushed since a review waits for the next one.
	reviews := slices.DeleteFunc(slices.Clone(s.Reviews), func(r forge.Review) bool { return r.Commit != s.Head && r.At.Before(p.Watch.Created) })
	switch {
	case err != nil:
		return watch.Report{Next: githubRetry}, err
	case s.State == models.PullMerged:
		report = done(models.WatchSucceeded, "#%d was merged.", n)
	case s.State == models.PullClosed:
		report = done(models.WatchFailed, "#%d was closed without being merged.", n)
	case p.Spec["until"] == "reviewed" && len(reviews) > 0:
		var said []string
		for _, r := range reviews {
			said = append(said, r.Author+" "+r.Verdict)
			if r.Body != "" {
				report.Details = append(report.Details, r.Author+": "+r.Body)
			}
			report.Links = append(report.Links, r.URL)
		}
		report.Outcome, report.Summary = models.WatchSucceeded, fmt.Sprintf("#%d was reviewed: %s.", n, strings.Join(slices.Compact(said), ", "))
	default:
		report.Summary = fmt.Sprintf("#%d is not %s; its last commit is %.7s.", n, p.Spec["until"], s.Head)
	}
	report.Links, report.Next = append([]string{s.URL}, report.Links...), githubEvery
	return report, nil
}
