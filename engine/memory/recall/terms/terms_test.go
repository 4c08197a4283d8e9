package terms

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// expect checks what find makes of each text, given with '|' between the items.
func expect(t *testing.T, find func(string) []string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := strings.Join(find(text), "|"); got != want {
			t.Errorf("%q\n gave %q\nwanted %q", text, got, want)
		}
	}
}

func TestKeys(t *testing.T) {
	expect(t, func(text string) []string { return Keys(text, nil) }, map[string]string{
		"(ENG-12), fix/PAY-7-login and A2B-3.":        "ENG-12|PAY-7|A2B-3",
		"UTF-8 SHA-256 RFC-7231 ISO-8859-1":           "",
		"CVE-2024-1234 xENG-1 ENG-1x éENG-1 eng-1 X-": "",
		"ENG-12を直す":                                   "ENG-12",
	})
	pattern := regexp.MustCompile(`INC\d+|`)
	expect(t, func(text string) []string { return Keys(text, pattern) }, map[string]string{"INC4 ZINC5 INC6a ENG-1 _INC7": "INC4|INC7"})
	expect(t, Names, map[string]string{"login 404 3.4.1 #42 20240101 load_user. fix/eng-12-login": "42|20240101|load_user|eng-12-login|eng-12"})
}

func TestIdentifiers(t *testing.T) {
	expect(t, Identifiers, map[string]string{
		"com.shop.OrderService.retryCount, HTTPClient, S3Store":                     "OrderService|retryCount|HTTPClient|S3Store",
		"Order URLs iOS GitHub PostgreSQL JavaScript macOS HTTP":                    "",
		"db.load_user(1) but not user_name":                                         "load_user",
		"kube-proxy and `pg-bouncer`; --dry-run /usr/foo-bar/x":                     "kube-proxy|pg-bouncer",
		"a well-known, read-only, end-to-end follow-up, long-running":               "",
		`pool.max.size=3 -Dlog.level=x "http.read-timeout": a.b is ok`:              "pool.max.size|log.level|http.read-timeout",
		"main.go:12: config.yaml: my-notes.md example.com: db.lan:5432":             "",
		"MAX_POOL_SIZE, not MAX_SIZE":                                               "MAX_POOL_SIZE",
		"aB3xK9mQ2zL7 qZxWvRtYpLmN 3f9a1c2e7b 550e8400-e29b-41d4-a716-446655440000": "",
		"GET /api/orders/42/items?page=2 returned 503.":                             "503 /api/orders/{id}/items",
		"404 from https://x.test/u/550e8400-e29b-41d4-a716-446655440000":            "404 /u/{id}",
		"200 /ok, /slow took 450 ms, /id/500, /a\n502":                              "",
		"500 " + strings.Repeat("far ", 11) + "/away":                               "",
		"at a.OneA.x(A)\nat a.TwoB.x(B)\nat a.TopFrame.x(C)\nat a.DeepFrame.x(D)":   "TopFrame",
	})
}

func TestErrorLines(t *testing.T) {
	expect(t, ErrorLines, map[string]string{
		"2026-03-01 14:02:11,532 [pool-3-thread-9] ERROR order 8812 timed out after 30s":                                                           "ERROR order <n> timed out after <n>s",
		"Mar  3 14:00:00 sshd[41]: Permission denied\r\nall well":                                                                                  "sshd: Permission denied",
		`Exception in thread "main" java.io.EOFException: at 0x7f3a`:                                                                               "Exception in thread java.io.EOFException: at <id>",
		"\x1b[31merror[E0308]\x1b[0m: mismatched types":                                                                                            "error[E0308]: mismatched types",
		"job 550e8400-e29b-41d4-a716-446655440000 (9f8e7d6c5b) failed on shard12 of s3":                                                            "job <id> (<id>) failed on shard<n> of s3",
		"[FATAL] x\nCaused by: y\nconnection refused\npanic: z\nKeyError":                                                                          "[FATAL] x|Caused by: y|connection refused|panic: z|KeyError",
		"an error in a critical path\n12 passed, 0 failed\nErrorBoundary":                                                                          "",
		"\tat a.b.Failed.run(TimeoutException.java:3)\n  File \"failed.py\", line 3\n at async failed (/a.js:1:2)\nmain.(*ParseError).failed(0x1)": "",
	})
	if got := ErrorLines("ERROR " + strings.Repeat("é ", 400)); utf8.RuneCountInString(got[0]) > MaxErrorLine || !strings.HasSuffix(got[0], "…") {
		t.Errorf("a long line became %q", got)
	}
}

func TestAnErrorIsKnownHoweverItIsQuoted(t *testing.T) {
	const logged = "2026-03-01T14:02:11Z ERROR [main] c.s.Orders - java.sql.SQLException: pool exhausted after 30ms"
	long := "ERROR the write failed" + strings.Repeat(" because of many other things that happened", 9)
	for _, c := range []struct {
		stored, query string
		same          bool
	}{
		{logged, logged, true},
		{logged, "Since Monday we get `SQLException: pool exhausted after 5000ms` at checkout", true},
		{logged, "java.sql.SQLException: no such table", false},
		{long, long, true},
		{"dial tcp 10.0.0.1:5432: connection refused", "see dial tcp 10.9.9.9:6000: connection refused, twice", true},
		{"ERROR failed to connect to redis", "ERROR failed to connect to postgres", false},
		{"Build failed", "Build failed", false},
		{"Caused by: java.lang.NullPointerException", "Caused by: java.lang.NullPointerException", false},
	} {
		signatures := Signatures(ErrorLines(c.stored)[0])
		if same := slices.ContainsFunc(Quotes(c.query, 1), func(q Quote) bool { return slices.Contains(signatures, q.Signature) }); same != c.same {
			t.Errorf("%q in %q: %v, by %q", c.stored, c.query, same, signatures)
		}
	}
}

func stems(text string) (all []string) {
	for stem := range Words(text) {
		all = append(all, stem)
	}
	return all
}

func TestWords(t *testing.T) {
	expect(t, stems, map[string]string{
		"The cache caches, cached and Caching":  "cach|cach|cach|cach",
		"retry retries retried; stop stopped":   "retry|retry|retry|stop|stop",
		"class status string need":              "class|status|string|need",
		"parseJSONReply load_user to v2 3.4.1.": "parsejsonreply|pars|json|reply|load|user|v2|3.4.1",
		"Größe 接続失敗":                            "größe|接続|続失|失敗",
	})
	for word := range strings.FieldsSeq("caching retries stopped timeout") {
		for typed := 2; typed < len(word); typed++ {
			if !Begins(word[:typed], stem(word)) || Begins(word[:typed]+"z", stem(word)) {
				t.Errorf("%q of %q", word[:typed], word)
			}
		}
	}
}

func TestASummaryPutsNotesFirstAndKeepsToItsLimits(t *testing.T) {
	var evidence strings.Builder
	for i := range 50 {
		name := fmt.Sprintf("%c%c", 'a'+i/26, 'a'+i%26)
		fmt.Fprintf(&evidence, "OPS-%d LoudName OtherName%s\nERROR in %s\nERROR job %d timed out\n", i, name, name, i)
	}
	s := Summarise("ENG-1", nil, "ENG-1 RareName ENG-2 OftenName OftenName ERROR only in notes", evidence.String())
	if len(s.Keys) != maxKeys || s.Keys[0] != "ENG-2" || slices.Contains(s.Keys, "ENG-1") {
		t.Errorf("keys: %q", s.Keys)
	}
	if len(s.Identifiers) != MaxIdentifiers || !slices.Equal(s.Identifiers[:3], []string{"OftenName", "RareName", "LoudName"}) {
		t.Errorf("identifiers: %q", s.Identifiers)
	}
	if len(s.Errors) != MaxErrors || s.Errors[0] != "ERROR job <n> timed out" {
		t.Errorf("errors: %q", s.Errors)
	}
}

func TestCleanLeavesNothingToObey(t *testing.T) {
	if got := Clean("a\x1b[2Jb\x07\r\u202e\u009b\U000e0041\tc\x1b]0;open\nd"); got != "ab\tc\nd" {
		t.Errorf("got %q", got)
	}
}

func everything(text string) {
	Summarise("", nil, text, text)
	Names(text)
	stems(text)
	Quotes(text, 50)
}

func TestAnyTextGivesCleanErrorLines(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("ERROR|failed|KeyError| | |[|]|thread \"|500|/|://|.|-|-D|_|(|:|=|a|Bc|7|é|接|\xff|\x1b|\n|…|<|at ", "|"))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 200).Draw(t, "pieces"), "")
		everything(text)
		for _, line := range ErrorLines(text) {
			Signatures(line)
			if Clean(line) != line || strings.Contains(line, "\n") || utf8.RuneCountInString(line) > MaxErrorLine {
				t.Fatalf("%q", line)
			}
		}
	})
}

// BenchmarkRepetition shows that no repeated text costs more than its length:
// each pair of sizes should run at the same speed.
func BenchmarkRepetition(b *testing.B) {
	for _, unit := range []string{"a", "aB", "a.", "a-1-", "500 ", "500 /a ", "ERROR [", "failed a.b.c\n", "接", "\x1b["} {
		for _, size := range []int{100_000, 1_000_000} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					everything(text)
				}
			})
		}
	}
}
