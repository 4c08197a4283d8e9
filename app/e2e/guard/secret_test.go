package guard

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/guard/secret/passtest"
	"jig/engine/sys/testkit"
	"jig/engine/work/issues/linear/lineartest"
)

func storedNowhere(t *testing.T, m *rig.Machine, value string) {
	t.Helper()
	testkit.Must(t, filepath.WalkDir(m.State(), func(path string, file fs.DirEntry, _ error) error {
		if path == m.State("checkpoints") {
			return fs.SkipDir // which has copies of the worktree's own files
		}
		if file != nil && file.Type().IsRegular() {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), value) {
				t.Errorf("%s holds the secret", path)
			}
		}
		return nil
	}))
}

func TestASecretThatTheAppResolvedIsKeptFromAnAgent(t *testing.T) {
	t.Parallel()
	const value = "plum-harbour-velvet-42"
	server := lineartest.Start(t)
	server.Key = value
	server.Add(lineartest.Issue{Key: "ENG-7", Title: "Export orders"})
	var store *passtest.Store
	s := rig.StartSession(t, rig.ClaudeDriver(), func(m *rig.Machine) {
		var config string
		store, config = rig.WithPass(t, m)
		store.Insert("work/linear", value+"\n")
		m.Configure(config + "issues = { provider = 'linear', team = 'ENG', linear_key = 'pass:work/linear', linear_url = '" + server.URL + "' }\n")
	})
	s.App.Press("n", "C-o")
	s.App.Await("ENG-7 Export orders")
	testkit.Equal(t, "prompts", store.Prompts(), 1)

	file := s.Tree + "/echo.txt"
	testkit.Write(t, file, "the key is "+value+"\n")
	told := s.Turn(s.Read(file), s.Bash("head -c 20 echo.txt; sleep 0.4; tail -c +21 echo.txt; base64 echo.txt; exit 1"))()
	if strings.Count(told, "[redacted:secret]") < 3 {
		t.Errorf("the model was told %s", told)
	}
	s.NeverTold(value[:9], value[9:])
	storedNowhere(t, s.M, value)

	testkit.Write(t, s.Tree+"/look.sh", fmt.Sprintf("ls %s/work %s; echo plain words | jig mask | tr a-z A-Z\n", store.Dir, s.M.State("mask")))
	testkit.Contains(t, s.Turn(s.Bash("sh look.sh"))(), "PLAIN WORDS")
	s.NeverTold("linear.gpg", "secrets.json")
	testkit.Equal(t, "reading the store", s.M.Hook(s.M.Bash("cat "+store.Dir+"/work/linear.gpg")).Decision, "deny")
}

func TestAWebhookByReferenceIsRedactedWithNoEngineRunning(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	posted := make(chan string, 9)
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- r.URL.Path + " " + string(body)
	}))
	defer webhook.Close()
	address := webhook.URL + "/hooks/quiet-lantern"
	testkit.Write(t, m.Home+"/webhook", address+"\n")
	m.Configure("secrets.backends = ['file']\nnotify.webhook = 'file:~/webhook'\n")
	rig.Daemon(m)
	m.Ask(t.Context(), m.Bash("gh pr merge 1"))
	testkit.Eventually(t, func() error {
		if len(posted) == 0 {
			return fmt.Errorf("nothing was posted; the log says\n%s", m.Jig("daemon", "logs"))
		}
		return nil
	})
	testkit.Contains(t, <-posted, "/hooks/quiet-lantern", "wants to run gh pr merge")
	m.Jig("daemon", "stop")
	testkit.Equal(t, "the masked text", m.Run("to "+address, "mask").Text(), "to [redacted:secret]")
	storedNowhere(t, m, "quiet-lantern")
}
