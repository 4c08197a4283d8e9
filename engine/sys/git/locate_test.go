package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestLocateUnderstandsEveryLayout(t *testing.T) {
	root := testkit.Isolate(t)
	at := func(path string) string { return filepath.Join(root, path) }
	const odd = `my "app" #1; 日本語`
	app := testkit.Repo(t, at(odd))
	testkit.Write(t, filepath.Join(app, "src/deep/file"), "")
	testkit.Must(t, os.Symlink(filepath.Join(app, "src"), at("link")))
	testkit.Git(t, app, "worktree", "add", "-q", at("linked"))
	testkit.Git(t, root, "clone", "-q", "--bare", app, at("bare.git"))
	testkit.Git(t, at("bare.git"), "worktree", "add", "-q", at("of-bare"))
	testkit.Git(t, root, "clone", "-q", "--bare", app, at("hub/.bare"))
	testkit.Write(t, at("hub/.git"), "gitdir: ./.bare\r\n")
	testkit.Git(t, at("hub"), "worktree", "add", "-q", "one")
	testkit.Git(t, root, "clone", "-q", "--separate-git-dir", at("store"), app, at("apart"))
	testkit.Git(t, at("apart"), "worktree", "add", "-q", at("of-apart"))
	apart := models.Repo{GitDir: at("store"), Checkout: at("apart"), Name: "apart"}
	testkit.Must(t, git.RememberCheckout(at("store/worktrees/of-apart"), apart))
	testkit.Git(t, app, "-c", "protocol.file.allow=always", "submodule", "add", "-q", at("bare.git"), "lib #2")
	testkit.Git(t, filepath.Join(app, "lib #2"), "worktree", "add", "-q", at("of-lib"))

	plain := models.Repo{GitDir: app + "/.git", Checkout: app, Name: odd}
	bare := models.Repo{GitDir: at("bare.git"), Checkout: at("bare.git"), Name: "bare"}
	hub := models.Repo{GitDir: at("hub/.bare"), Checkout: at("hub/.bare"), Name: "hub"}
	lib := models.Repo{GitDir: app + "/.git/modules/lib #2", Checkout: app + "/lib #2", Name: "lib #2"}
	t.Setenv("PATH", "") // no program can start
	for dir, want := range map[string]git.Location{
		app:                {Repo: plain, Root: app, GitDir: plain.GitDir},
		at("link/deep"):    {Repo: plain, Root: app, GitDir: plain.GitDir},
		app + "/.git/refs": {Repo: plain, GitDir: plain.GitDir},
		at("linked"):       {Repo: plain, Root: at("linked"), GitDir: plain.GitDir + "/worktrees/linked"},
		at("bare.git"):     {Repo: bare, GitDir: bare.GitDir},
		at("of-bare"):      {Repo: bare, Root: at("of-bare"), GitDir: bare.GitDir + "/worktrees/of-bare"},
		at("hub"):          {Repo: hub, GitDir: hub.GitDir},
		at("hub/one"):      {Repo: hub, Root: at("hub/one"), GitDir: hub.GitDir + "/worktrees/one"},
		at("apart"):        {Repo: apart, Root: at("apart"), GitDir: apart.GitDir},
		at("of-apart"):     {Repo: apart, Root: at("of-apart"), GitDir: apart.GitDir + "/worktrees/of-apart"},
		lib.Checkout:       {Repo: lib, Root: lib.Checkout, GitDir: lib.GitDir},
		at("of-lib"):       {Repo: lib, Root: at("of-lib"), GitDir: lib.GitDir + "/worktrees/of-lib"},
	} {
		got, err := git.Locate(dir)
		want.Repo.ID, want.Repo.CheckoutID = fspath.Identity(want.Repo.GitDir), got.Repo.CheckoutID
		if err != nil || got != want {
			t.Errorf("Locate(%s) = %+v, %v\nwant %+v", dir, got, err, want)
		}
	}
}

func TestLocateReportsNoRepository(t *testing.T) {
	root := testkit.Isolate(t)
	app := testkit.Repo(t, filepath.Join(root, "app"))
	testkit.Write(t, app+"/broken/.git", "gitdir: "+root+"/nowhere\n")
	for _, dir := range []string{root, root + "/missing", app + "/broken"} {
		if loc, err := git.Locate(dir); !errors.Is(err, git.ErrNoRepo) {
			t.Errorf("Locate(%s) = %+v, %v", dir, loc, err)
		}
	}
}
