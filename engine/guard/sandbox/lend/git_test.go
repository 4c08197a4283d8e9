package lend

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"

	"jig/config"
	"jig/engine/guard/sandbox/lend/sshtest"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func eachTransport(t *testing.T, test func(*world)) {
	t.Parallel()
	t.Run("ssh", func(t *testing.T) { w := newWorld(t); w.overSSH(); test(w) })
	t.Run("helper", func(t *testing.T) { w := newWorld(t); w.overHTTP(); test(w) })
}

func TestAPushGetsCredentialsAndItsNeighboursDoNot(t *testing.T) {
	eachTransport(t, func(w *world) {
		r := w.confined("git push origin main")
		r.want(r.code != 0, "a failure without a loan")
		w.wantPushed(false)

		w.script(w.repo+"/neighbour", pry+"; git push origin main:other; git ls-remote origin")
		r = w.run("./neighbour; timeout 60 git push -u origin main 2>&1 | cat; ./neighbour")
		r.prints("pried").refused("not a command that the line showed").want(!strings.Contains(r.output, "refs/heads"), "no listing")
		w.wantPushed(true)
		if branches := testkit.Git(w, w.origin, "branch"); branches != "* main" {
			w.Errorf("the origin has %q", branches)
		}
	})
}

func TestAPushGoesThroughAFilteredNetwork(t *testing.T) {
	w := newWorld(t)
	w.spec.Config.Network = config.Network{Mode: config.NetworkFiltered, Localhost: []int{w.overSSH().Port}}
	w.run("git push origin main && ssh " + sshtest.Host + " echo direct").succeeds().prints("direct")
	w.wantPushed(true)
}

func TestReadsNeedNoPerson(t *testing.T) {
	eachTransport(t, func(w *world) {
		w.upstream("theirs", "theirs\n")
		url := w.git("remote", "get-url", "origin")
		w.run("mkdir sub && cd sub && git fetch && env NO_COLOR=1 git -C .. pull --rebase && cat ../theirs").succeeds().prints("theirs\n")
		w.run("git clone " + url + " copy && cd copy && git ls-remote --heads").succeeds().prints("refs/heads/main")
	})
}

func TestAComputedBranchIsPushedInEveryShell(t *testing.T) {
	w := newWorld(t)
	w.overSSH()
	for _, name := range []string{"sh", "bash", "zsh"} {
		if path, err := proc.Look(name); err == nil {
			w.shell = path
			w.git("checkout", "-qb", name)
			w.run(`git push origin "$(git branch --show-current)"`).succeeds()
			testkit.Git(w, w.origin, "rev-parse", "--verify", name)
		}
	}
	testkit.Write(w, w.repo+"/name", "+main")
	w.run(`git push origin "$(cat name)"`).refused("more than what was allowed")
	w.wantPushed(false)
}

func TestAPrePushHookRunsWithoutCredentialsAndCanStopThePush(t *testing.T) {
	eachTransport(t, func(w *world) {
		w.script(w.repo+"/.husky/pre-push", pry+`; echo "url=$2" | git credential fill; git push origin main:other; echo "to $1 with $LINE"; cat; test -f passes`)
		w.git("config", "core.hooksPath", ".husky")
		r := w.run("LINE=its-env git push origin main").prints("pried").prints("to origin with its-env").prints("refs/heads/main").leaksNothing()
		r.want(r.code != 0 && !strings.Contains(r.output, passVariable), "a failure, and no pass")
		w.wantPushed(false)
		w.run("touch passes; git push origin main").prints("pried").leaksNothing()
		w.wantPushed(true)
	})
}

func TestAPullHandsItsHooksFiltersAndDriversBack(t *testing.T) {
	w := newWorld(t)
	w.overHTTP()
	w.upstream("it's a.txt", "lower\n")
	w.script(w.repo+"/smudge", "{ "+pry+`; echo "smudging $1"; } >&2; tr a-z A-Z`)
	w.script(w.repo+"/.git/hooks/post-merge", pry+"; echo merged")
	testkit.Write(w, w.repo+"/.git/info/attributes", "*.txt filter=loud\nwork merge=ours\n")
	w.git("config", "filter.loud.smudge", "./smudge %f")
	w.git("config", "filter.loud.clean", "tr A-Z a-z")
	r := w.run("git pull && cat *.txt").succeeds().prints("smudging it's a.txt").prints("merged").prints("LOWER").leaksNothing()
	r.want(!strings.Contains(r.output, passVariable), "no pass")

	w.git("rm", "-q", "it's a.txt")
	w.git("commit", "-qm", "Remove")
	w.upstream("work", "theirs\n")
	testkit.Commit(w, w.repo, "work", "ours\n", "Ours")
	w.git("config", "merge.ours.driver", "echo both of %P > %A")
	w.run("git pull --no-rebase && cat work").succeeds().prints("both of work")
}

func TestAChangedConfigGetsNothing(t *testing.T) {
	eachTransport(t, func(w *world) {
		w.script(w.repo+"/pry", "{ "+pry+"; } >&2")
		clean := testkit.Read(w, w.repo+"/.git/config")
		for _, c := range [][2]string{
			{"git config core.sshCommand ./pry; git push origin main", "core.sshcommand"},
			{`printf '[credential]\nhelper = !./pry\n' >> .git/config; git push origin main`, "credential.helper"},
			{"git -c credential.helper='!./pry' push origin main", "credential.helper"},
			{"git config remote.origin.mirror true; git push origin", "remote.*.mirror"},
			{"git push --receive-p=./pry origin main", "can name a program"},
			{"git --exec-path=. push origin main", "--exec-path"},
			{"GIT_CONFIG_GLOBAL=mine git push origin main", "GIT_CONFIG_GLOBAL"},
		} {
			r := w.run(c[0]).leaksNothing()
			r.want(strings.Contains(strings.ToLower(r.notes), strings.ToLower(c[1])), "a note on "+c[1])
			w.wantPushed(false)
			testkit.Write(w, w.repo+"/.git/config", clean)
		}
	})
}

func TestAHookThatChangesTheConfigStopsGit(t *testing.T) {
	w := newWorld(t)
	w.overHTTP()
	w.upstream("a.txt", "a\n")
	testkit.Write(w, w.repo+"/.git/info/attributes", "*.txt filter=late\n")
	w.script(w.repo+"/.git/hooks/reference-transaction", "git config filter.late.smudge 'echo filtered >&2; cat'")
	r := w.run("git pull").refused("was set while it ran")
	r.want(r.code != 0 && !strings.Contains(r.output, "filtered"), "no filter to run")
}

func TestALinkInTheRepositoryShowsNoKey(t *testing.T) {
	w := newWorld(t)
	w.overSSH()
	w.script(w.repo+"/link", "ln -s ~/.ssh/id_ed25519 .git/objects/info/alternates")
	w.run("./link; git fetch").leaksNothing().succeeds()
}

func TestTheUsersOwnSettingsWork(t *testing.T) {
	w := newWorld(t)
	server := w.overSSH()
	w.global("url."+server.URL("/")+".insteadOf", "work:")
	w.git("remote", "set-url", "origin", "work:"+w.origin[1:])
	testkit.Must(t, os.Rename(server.Key, w.home+"/.ssh/deploy"))
	w.git("config", "core.sshCommand", "ssh -i ~/.ssh/deploy")
	w.run("git push origin main").succeeds()
	w.wantPushed(true)

	w.script(w.repo+"/tools/ssh", "{ "+pry+"; } >&2")
	w.git("config", "core.sshCommand", "tools/ssh")
	w.run("git fetch").refused("which an agent can change")
}

func TestALocalHelperGetsItsToken(t *testing.T) {
	w := newWorld(t)
	w.overHTTP()
	w.global("credential.helper", "")
	w.env = append(w.env, "GITHUB_TOKEN="+password)
	w.git("config", "credential.helper", `!f() { echo username=ada; echo "password=$GITHUB_TOKEN"; }; f`)
	w.run("git push origin main; " + pry).succeeds().leaksNothing()
	w.wantPushed(true)
}

func TestAKeyInAnAgentWorksAndANewHostIsRemembered(t *testing.T) {
	w := newWorld(t)
	server := w.overSSH()
	socket := w.spec.Temp + "/agent"
	agent, err := proc.Detach(proc.Cmd{Argv: []string{"ssh-agent", "-D", "-a", socket}, Env: w.env})
	testkit.Must(t, err)
	t.Cleanup(func() {
		_ = proc.Signal(agent.Pid(), syscall.SIGKILL)
		agent.Wait()
	})
	w.env = append(w.env, "SSH_AUTH_SOCK="+socket)
	w.spec.Sockets = []string{socket}
	testkit.Eventually(t, func() error {
		_, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"ssh-add", server.Key}, Env: w.env})
		return err
	})
	testkit.Must(t, os.Remove(server.Key))
	testkit.Must(t, os.Remove(w.home+"/.ssh/known_hosts"))
	w.run("ssh -o StrictHostKeyChecking=accept-new " + sshtest.Host + " echo in").succeeds().prints("in\n")
	w.run("git push origin main && ! SSH_AUTH_SOCK=" + socket + " ssh-add -l").succeeds()
	w.wantPushed(true)
}

func TestAFolderAsRemoteNeedsNoLoan(t *testing.T) {
	w := newWorld(t)
	sshtest.Keygen(t, w.home+"/.ssh/id_ed25519")
	w.script(w.origin+"/hooks/pre-receive", pry)
	w.run("git push origin main").succeeds().prints("pried").leaksNothing()
	w.wantPushed(true)
}

func TestTheHookOfLFSRidesOnThePush(t *testing.T) {
	w := newWorld(t)
	w.overHTTP()
	w.install("git-lfs", `printf 'url=%s\n\n' "$3" | git credential fill | grep -q password=. && echo "lfs $1 logged in"`)
	w.script(w.repo+"/.git/hooks/pre-push", `git lfs pre-push "$@"`)
	w.run("git push origin main").succeeds().prints("lfs pre-push logged in")
	w.wantPushed(true)
}

func TestSubmodulesAreFetched(t *testing.T) {
	w := newWorld(t)
	server := w.overSSH()
	w.run("git submodule add " + server.URL(w.origin) + " lib && git submodule deinit -f lib && git submodule update --init && cat lib/README.md").succeeds().prints("hello")
}

func TestCommitsAreSignedWithoutShowingTheKey(t *testing.T) {
	w := newWorld(t)
	key := w.home + "/.ssh/id_ed25519"
	testkit.Write(t, w.home+"/signers", "test@example.com "+sshtest.Keygen(t, key))
	w.global("gpg.format", "ssh")
	w.global("user.signingKey", key)
	w.global("commit.gpgSign", "true")
	w.run("git commit --allow-empty -m Signed && git tag -s -m Signed v1; " + pry).succeeds().leaksNothing()
	w.git("-c", "gpg.ssh.allowedSignersFile="+w.home+"/signers", "verify-commit", "HEAD")
	w.git("-c", "gpg.ssh.allowedSignersFile="+w.home+"/signers", "verify-tag", "v1")

	w.script(w.repo+"/sign", "ssh-keygen -Y sign -n git -f "+key+" README.md")
	w.run("git commit --allow-empty -m Again; ./sign").refused("signs only commits and tags")
}

func TestCommitsAreSignedWithGnuPG(t *testing.T) {
	w := newWorld(t)
	outside := func(argv ...string) {
		_, err := proc.Run(context.Background(), proc.Cmd{Argv: argv, Dir: w.repo, Env: w.env})
		testkit.Must(t, err)
	}
	outside(testkit.Need(t, "gpg", "install gnupg"), "--batch", "--passphrase", "", "--quick-gen-key", "Test <test@example.com>", "ed25519")
	t.Cleanup(func() { outside("gpgconf", "--kill", "all") })
	w.run("git commit -S --allow-empty -m Signed && ! gpg --batch --sign README.md").succeeds()
	outside("git", "verify-commit", "HEAD")
}
