package work_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/extend/plugin/plugintest"
	"jig/engine/sys/testkit"
	"jig/engine/work"
	"jig/engine/work/forge"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestANameMeansTheWorkerHereAndNeverEndsOneElsewhere(t *testing.T) {
	shop := enginetest.Open(t)
	blog := enginetest.In(shop, testkit.Repo(t, filepath.Join(testkit.Dir(t), "blog")))
	here, there, only := enginetest.AddWorker(t, shop, "api"), enginetest.AddWorker(t, blog, "api"), enginetest.AddWorker(t, blog, "feed")
	for name, want := range map[string]string{"api": here.ID, "blog/api": there.ID, "feed": only.ID} {
		if w, err := shop.Workers.Find(name, work.AnyRepository); err != nil || w.ID != want {
			t.Errorf("%s: got %q, %v", name, w.ID, err)
		}
	}
	_, err := shop.Workers.Find("feed", work.ThisRepository)
	testkit.Refused(t, err, "say blog/feed")
	for all, want := range map[bool]int{false: 1, true: 3} {
		if listed, err := shop.Workers.List(t.Context(), all); err != nil || len(listed) != want {
			t.Errorf("with all %t: got %d workers, %v", all, len(listed), err)
		}
	}
}

func TestARepositoryIsTrackedFromAnyOfItsWorktrees(t *testing.T) {
	e := enginetest.Open(t)
	api := enginetest.AddWorker(t, e, "api")
	inside := enginetest.In(e, api.Worktree).Repos
	if got := inside.WorkerHere().ID; got != api.ID || e.Repos.WorkerHere().ID != "" {
		t.Errorf("the worker here is %q", got)
	}
	_, err := inside.Track("")
	testkit.Must(t, err)
	if repos, err := e.Repos.Tracked(); err != nil || len(repos) != 1 || !repos[0].Is(api.Repo) {
		t.Errorf("got %+v, %v", repos, err)
	}
	_, err = e.Repos.Untrack(api.Repo.Checkout)
	testkit.Must(t, err)
	_, err = e.Repos.Untrack(api.Repo.Checkout)
	testkit.Refused(t, err, "is in no tracked repository")
}

func TestAWorkersStoredProfileComesBeforeItsRepositorys(t *testing.T) {
	e := enginetest.Open(t)
	plugintest.Install(t, e.Dirs, "acme", plugintest.Manifest(`description = "x"`))
	api := enginetest.AddWorker(t, e, "api")
	testkit.Write(t, filepath.Join(e.Dirs.Events(), api.ID, "profile.json"), testkit.Read(t, "testdata/profile-v1.json"))
	testkit.Must(t, e.Plugins.SetProfile("", "none"))
	first, _ := e.Plugins.Profile("api")
	testkit.Must(t, e.Plugins.SetProfile("api", "auto"))
	if second, _ := e.Plugins.Profile("api"); first.Plugin != "acme" || second.Plugin != "" || !strings.Contains(second.Why, api.Repo.Checkout) {
		t.Errorf("got %+v, and then %+v", first, second)
	}
	testkit.Refused(t, e.Plugins.SetProfile("api", "acne"), "use one of acme, none, auto")
}

func TestIssuesComeFromInsideTheRepository(t *testing.T) {
	e := enginetest.Open(t)
	repo := e.Repos.Here()
	testkit.Write(t, repo.Checkout+"/issues/paging.md", "# Page the orders\n\n**Status:** Planned\n")
	if text := e.Issues.Text(t.Context(), repo, "paging"); !strings.HasPrefix(text, "Page the orders") {
		t.Errorf("got %q", text)
	}
	testkit.Must(t, os.Symlink(testkit.Dir(t), repo.Checkout+"/away"))
	enginetest.Configure(t, e, "issues.folder = 'away'")
	_, err := e.Issues.List(t.Context(), "")
	testkit.Refused(t, err, "leads out of the repository")
}

func TestOnlyARepositoryThatStaysOnThisMachineCertainlyHasNoPullRequest(t *testing.T) {
	e := enginetest.Open(t)
	repo := e.Repos.Here()
	for address, want := range map[string]error{"/srv/shop.git": nil, "file:///srv/shop.git": nil, "https://forge.example.test/a/shop.git": forge.ErrNotGitHub} {
		testkit.Git(t, repo.Checkout, "config", "remote.origin.url", address)
		if found := e.Remotes.PullRequests(t.Context(), repo, []forge.Branch{{Name: "api"}}); !errors.Is(found[0].Err, want) {
			t.Errorf("%s: got %v", address, found[0].Err)
		}
	}
}
