package forgetest

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"jig/engine/sys/testkit"
)

// lenient counts the complaints that would fail a test.
type lenient struct {
	testing.TB
	complaints atomic.Int32
}

func (l *lenient) Errorf(string, ...any) { l.complaints.Add(1) }

func post(t *testing.T, s *Server, fields, variables string) string {
	t.Helper()
	query := `query($n:Int!){repository(owner:"acme",name:"shop"){` + fields + `}}`
	req, err := http.NewRequest(http.MethodPost, s.URL, strings.NewReader(fmt.Sprintf(`{"query":%q,"variables":%s}`, query, variables)))
	testkit.Must(t, err)
	req.Header.Set("Authorization", "Bearer "+s.Token)
	res, err := http.DefaultClient.Do(req)
	testkit.Must(t, err)
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	testkit.Must(t, err)
	return strings.TrimSpace(string(body))
}

func TestWhatGitHubWouldRefuseFailsTheTest(t *testing.T) {
	testkit.Isolate(t)
	const issues = `issues(first:$n){totalCount}`
	for name, c := range map[string][2]string{
		"unknown field":       {`issue(number:$n){colour}`, `{"n":1}`},
		"field not modelled":  {issues + ` diskUsage`, `{"n":1}`},
		"unused variable":     {`issue(number:1){title}`, `{"n":1}`},
		"missing variable":    {issues, `{}`},
		"undeclared variable": {issues, `{"n":1,"m":1}`},
		"text for a number":   {issues, `{"n":"1"}`},
		"number too large":    {`issue(number:$n){title}`, `{"n":3000000000}`},
		"page too large":      {issues, `{"n":101}`},
		"empty page":          {issues, `{"n":0}`},
		"no page size":        {`issue(number:$n){labels{nodes{name}}}`, `{"n":1}`},
		"too many nodes":      {`pullRequests(first:$n){nodes{reviewThreads(first:100){nodes{comments(last:50){totalCount}}}}}`, `{"n":100}`},
	} {
		tb := &lenient{TB: t}
		s := Start(tb)
		s.Repo("acme", "shop")
		if body := post(t, s, c[0], c[1]); tb.complaints.Load() != 1 {
			t.Errorf("%s passed: %s", name, body)
		}
	}
}

func TestOnlySelectedFieldsAreAnsweredAndNullsRise(t *testing.T) {
	testkit.Isolate(t)
	s := Start(t)
	s.Repo("acme", "shop").AddIssue("Title", "Body")
	s.BreakField("Issue.body", "FORBIDDEN")
	got := post(t, s, `a:issue(number:$n){title} b:issue(number:$n){title body}`, `{"n":1}`)
	const want = `{"data":{"repository":{"a":{"title":"Title"},"b":null}},` +
		`"errors":[{"type":"FORBIDDEN","message":"Could not resolve Issue.body","path":["repository","b","body"]}]}`
	if got != want {
		t.Errorf("got %s", got)
	}
}
