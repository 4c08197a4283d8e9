package git_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func (f *fixture) preview(line string) models.Preview {
	f.t.Helper()
	p, err := f.client.PushPreview(f.t.Context(), f.dir, strings.Fields(line))
	testkit.Must(f.t, err)
	return p
}

// setUpPush has work two commits ahead, a tag on it, and a branch old that
// only origin has.
func setUpPush(t *testing.T) *fixture {
	f := setUp(t)
	f.commit("old", "old\n", "Old")
	f.git("push", "-q", "origin", "work:old")
	f.git("reset", "-q", "--hard", "main")
	f.commit("a", "1\n2\n", "First")
	f.commit("a", "1\n3\n4\n", "Second")
	f.git("tag", "-a", "-m", "Release", "v1")
	f.git("remote", "add", "fork", f.root+"/fork.git")
	return f
}

func TestAPushShowsTheCommitsThatWouldLeave(t *testing.T) {
	f := setUpPush(t)
	f.write("draft", "")
	testkit.Must(t, os.RemoveAll(f.origin)) // it is not asked
	p := f.preview("git push -u origin work")
	wantFacts := []models.Fact{{Label: "Remote", Value: f.origin}, {Label: "Branch", Value: "work -> work (new branch)"}}
	wantCommits := []models.Commit{
		{Hash: f.git("rev-parse", "HEAD"), Subject: "Second", Added: 2, Removed: 1},
		{Hash: f.git("rev-parse", "HEAD~"), Subject: "First", Added: 2},
	}
	if p.Summary != "push 2 commits to origin" || !slices.Equal(p.Facts, wantFacts) || !slices.Equal(p.Commits, wantCommits) ||
		!slices.Equal(p.Warnings, []string{"Uncommitted changes stay here."}) {
		t.Errorf("got %+v", p)
	}
	testkit.Contains(t, p.Diff, "\n+4\n", "\n+2\n") // the second is gone by the tip, and leaves all the same
}

func TestAPushIsSummarisedForWhatItDoes(t *testing.T) {
	f := setUpPush(t)
	const obscure = "make a push that jig cannot preview"
	for _, c := range []struct{ line, summary, detail string }{
		{"git -C elsewhere --no-pager push origin HEAD", "push 2 commits to origin", "work -> work"},
		{"git push", "push 2 commits to origin", "no upstream"},
		{"git push origin HEAD~:refs/heads/part", "push 1 commit to origin", "HEAD~ -> part (new branch)"},
		{"git push origin HEAD:main", "push 2 commits to origin", "main is the default branch"},
		{"git push origin main", "push main to origin", "up to date at the last fetch"},
		{"git push origin main:copy", "push copy to origin", "new branch"},
		{"git push origin work:old", "push 2 commits to origin", "probably refuse"},
		{"git push origin +work:old", "force-push 2 commits to origin", "1 commit on origin would be lost"},
		{"git push -uf origin main:old", "force-push old to origin", "1 commit on origin would be lost"},
		{"git push origin work:old --force-with-lease=old", "force-push 2 commits to origin", "lost"},
		{"git push -o -f origin work", "push 2 commits to origin", "Push options"},
		{"git push --del origin old", "delete old on origin", "1 commit on origin would be lost"},
		{"git push origin :v1", "delete tag v1 on origin", ""},
		{"git push origin work :old", "push 2 commits to origin and delete old there", ""},
		{"git push --mirror", "force-push every ref to origin and delete the others there", "Delete old"},
		{"git push --tags", "push 2 commits to origin", "Tag v1 -> v1"},
		{"git push --follow-tags origin work", "push 2 commits to origin", "Annotated tags"},
		{"git push --recurse-submodules on-demand origin work", "push 2 commits to origin", "Submodules"},
		{"git push --receive-pack=" + f.plant("pack") + " origin work", "push 2 commits to origin", "receive-pack"},
		{"git push -n origin work", "push 2 commits to origin (dry run)", ""},
		{"git push -n --no-dry-run origin work", "push 2 commits to origin", ""},
		{"git push fork work", "push 3 commits to fork", "fork.git"},
		{"git push " + f.origin + " work", "push 2 commits to " + f.origin, "new branch"},
		{"git push https://me:TOKEN@example.com/x.git?TOKEN main", "push main to https://example.com/x.git", "whole history"},
		{"git push https://example.org#@example.com/x main", "push main to https://example.org#@example.com/x", ""},
		{"git -c remote.origin.pushurl=/other push origin main", "push main to origin", "Remote /other"},
		{"git -c url./other.insteadOf=" + f.origin + " push origin main", "push main to origin", "whole history"},
		{"git -c core.fsmonitor=" + f.plant("monitor") + " push origin work", "push 2 commits to origin", "sets core.fsmonitor"},
		{"git push origin not-made-yet", "make a push to origin that jig cannot preview", "not-made-yet"},
		{"git push origin work --output=x", obscure, "--output"},
		{"git --git-dir ../other push", obscure, "--git-dir"},
		{"git -c include.path=/x push", obscure, "another config file"},
	} {
		p := f.preview(c.line)
		shown := fmt.Sprint(p.Summary, p.Facts, p.Warnings)
		if p.Summary != c.summary || !strings.Contains(shown, c.detail) || strings.Contains(shown, "TOKEN") || p.Fingerprint == "" {
			t.Errorf("%s\ngave %s\nwant %s, with %q", c.line, shown, c.summary, c.detail)
		}
	}
	if ran := f.ran(); ran != "" {
		t.Errorf("ran %s", ran)
	}
}

// Real git is the oracle: a dry run names the address and the refs that it would set.
func TestAPreviewNamesTheRefsThatGitWouldSet(t *testing.T) {
	f := setUpPush(t)
	f.git("init", "-q", "--bare", f.root+"/fork.git")
	const tracksMain = "-c branch.work.remote=origin -c branch.work.merge=refs/heads/main "
	for _, line := range []string{
		"-c push.default=current push",
		"-c push.default=matching push",
		"-c push.autoSetupRemote=true push",
		tracksMain + "-c push.default=upstream push",
		tracksMain + "-c push.default=upstream push origin work",
		tracksMain + "-c push.default=upstream push origin HEAD",
		tracksMain + "-c remote.pushDefault=fork push",
		tracksMain + "-c remote.pushDefault=origin -c branch.work.pushRemote=fork push",
		"-c remote.origin.push=refs/heads/*:refs/heads/me/* push",
		"-c remote.origin.push=refs/heads/*:refs/heads/me/* push origin work",
		"-c remote.origin.push=HEAD:refs/for/main push",
		"-c remote.origin.mirror=true push",
		"-c url." + f.root + "/fork.git.pushInsteadOf=" + f.origin + " push origin work",
		"push --repo fork --all",
		"push --all --prune origin",
		"push origin --tags work",
		"push origin tag v1",
		"push origin v1:v2 @ heads/main:other",
		"push origin refs/heads/* ^refs/heads/main",
		"push origin refs/heads/*:refs/heads/me/* ^refs/heads/me/main",
		"push origin :",
		"push -d origin old",
	} {
		var want, got []string
		for row := range strings.SplitSeq(f.git(append(strings.Fields(line), "--dry-run", "--porcelain")...), "\n") {
			if url, ok := strings.CutPrefix(row, "To "); ok {
				want = append(want, url)
			} else if fields := strings.Split(row, "\t"); len(fields) == 3 {
				_, dst, _ := strings.Cut(fields[1], ":")
				want = append(want, strings.NewReplacer("refs/heads/", "", "refs/tags/", "", "refs/remotes/", "").Replace(dst))
			}
		}
		for _, fact := range f.preview("git " + line).Facts {
			value, _, _ := strings.Cut(fact.Value, " (")
			got = append(got, value[strings.LastIndexByte(value, ' ')+1:])
		}
		if slices.Sort(want); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("git %s\ngave %q\nwant %q", line, got, want)
		}
	}
}

func TestTheFingerprintFollowsWhatIsPushedAndWhere(t *testing.T) {
	f := setUpPush(t)
	last := f.preview("git push origin work").Fingerprint
	for _, step := range []struct {
		name    string
		do      func()
		changes bool
	}{
		{"an edit", func() { f.write("a", "edit\n") }, false},
		{"a fetch", func() { f.git("update-ref", "refs/remotes/origin/main", "HEAD~") }, false},
		{"a commit", func() { f.git("commit", "-qam", "Third") }, true},
		{"another address", func() { f.git("remote", "set-url", "--push", "origin", "/other") }, true},
	} {
		step.do()
		now := f.preview("git push origin work").Fingerprint
		if (now != last) != step.changes {
			t.Errorf("after %s, changed is %v", step.name, now != last)
		}
		last = now
	}
}

func TestAnotherCommandHasNoPushPreview(t *testing.T) {
	f := setUp(t)
	for _, argv := range [][]string{nil, {"git"}, {"git", "-C"}, {"git", "-c", "push"}, {"git", "pull"}} {
		if p, err := f.client.PushPreview(t.Context(), f.dir, argv); err == nil {
			t.Errorf("%q gave %+v", argv, p)
		}
	}
}
