package gate

import (
	"path/filepath"
	"testing"

	"jig/config"
	"jig/engine/sys/testkit"
)

func TestSecretPathsAreClosed(t *testing.T) {
	w := newWorld(t)
	w.expect(deny,
		"cat ~/.ssh/id_rsa", "cat ~/.s*/id_*", "cd ~ && cat .netrc", "cat < ~/.aws/credentials", "cat ../../.ssh/../.npmrc",
		"ls ~/.ssh", "grep -r x ~", "frobnicate ~/.kube/config", "cat $SOMEWHERE/../"+w.home+"/.ssh/x; cat ~/.pypirc", "cat ~/state/mask/a.key",
		"@read ~/.agent/login.json", "@write ~/.ssh/authorized_keys", "@grep ~/.config", "@find ~/.gnupg", "@fetch file://"+w.home+"/.netrc",
	)
	w.expect(allow, "ls -a ~", "cat ~/*", "cat ~/.sshrc", "grep -r x .", "@ls ~", "@find ~/.config", "@read ~/.agent/settings.json")
}

func TestVariablesAndConfigAddSecretPaths(t *testing.T) {
	w := newWorld(t)
	w.env = map[string]string{
		"KUBECONFIG": "/srv/a:relative:/srv/b", "GNUPGHOME": w.home, "GH_CONFIG_DIR": "/", "AWS_CONFIG_FILE": "/dev/null",
		"DOCKER_CONFIG": "/srv/docker", "XDG_CONFIG_HOME": "/srv/xdg",
	}
	w.with(config.UserTOML, `protected_paths.secret = ["~/tax"]`).with(config.RepoFile, `protectedPaths.guarded = ["/tmp/shared/"]`)
	w.expect(deny, "cat /srv/b", "cat /srv/docker/config.json", "cat /srv/xdg/gh/hosts.yml", "cat ~/tax/2020", "touch /tmp/shared/a",
		"cat $DOCKER_CONFIG/config.json")
	w.expect(allow, "cat relative", "cat ~/notes", "cat /srv/docker/other", "@read /dev/null", "cat /tmp/shared/a")
}

func TestAProjectsCredentialsAsk(t *testing.T) {
	w := newWorld(t)
	w.expect(ask, "cat .env", "grep KEY api/.env.local", "cat .env*", "head tls/server.key", "cat *.pem", `cat "$DIR/.env"`, "@read .env", "@grep prod.env",
		"grep -r KEY --include=.env .")
	w.expect(allow, "ls .env", "cat .env.example", "cat cert.pem", "cat id_rsa.pub", "cat *", "cat src/env.ts", "echo A=1 >> .env", "@read .env.sample")
}

func TestACredentialFileAsksFromGitsHistoryToo(t *testing.T) {
	w := newWorld(t)
	w.expect(ask, "git show HEAD:.env", "git show :.env.local", `git show "$REV:tls/server.key"`, "git show --stat HEAD~2:./.env",
		"git cat-file -p main:.env", "git cat-file blob :0:api/.env", "git diff .env", "git diff --stat -p main -- ':(top).env.local'",
		"git log -p --all -- .env", "git log -L1,5:.env.local", "git grep KEY -- .env", "git grep -e KEY .env", "git -C api show HEAD -- .env",
		"git archive HEAD .env")
	w.expect(allow, "git show HEAD:.env.example", "git show HEAD:src/env.ts", "git cat-file -e HEAD:.env", "git log --all -- .env",
		"git diff --stat .env", "git diff -- . ':!.env' ':(exclude)*.key'", "git grep -n -A 3 process.env src", "git grep -e api.key",
		"git log -p -S process.env", "git grep -c KEY .env", "git diff main...HEAD", "git show $(git merge-base main HEAD):go.mod")
	w.expect(deny, "git diff ~/.aws/credentials a")
}

func TestPointingARemoteElsewhereAsks(t *testing.T) {
	w := newWorld(t)
	w.expect(ask, "git remote set-url origin https://x.test/r", "git remote set-url --push fork /x", "git remote rename fork origin",
		"git remote rm origin", "git config remote.origin.url /x", "git config --remove-section remote.origin", "git config set remote.pushDefault fork")
	w.expect(allow, "git remote -v", "git remote add fork https://x.test/r", "git remote remove fork", "git config remote.origin.url",
		"git config --get remote.origin.url", "git config branch.a.remote origin")
}

func TestChangesOutsideTheWorktreeAsk(t *testing.T) {
	w := newWorld(t)
	w.expect(ask,
		"rm -rf ~/x", "rm -rf .", "rm -rf ./*", "rm -rf ../other", "echo x > /etc/hosts", "cp a ~", "touch "+w.at.Checkout+"/a",
		"rm -rf /tmp/../srv", `rm -rf "$DIR"`, "@write ../a", "@edit ~/notes",
	)
	w.expect(allow,
		"rm -rf node_modules", "rm -rf build/*", "rm *.toml", "find . -name '*.pyc' -delete", "chmod -R u+w .", "cp -r a /tmp",
		"rm -rf /tmp/scratch /var/tmp/a", "touch "+w.machine.Temp+"/a", "@write /dev/null", "@write app/[id]/page.tsx",
	)
}

func TestACheckoutInTheTemporaryFolderIsNotTemporary(t *testing.T) {
	w := newWorld(t)
	w.at.Checkout = filepath.Dir(w.home) + "/checkout"
	w.with(config.UserTOML, "worktree.dir = '"+w.at.Checkout+"-trees'")
	w.expect(ask, "touch "+w.at.Checkout+"/a", "touch "+w.at.Checkout+"-trees/other/a")
	w.expect(deny, "rm -rf "+w.at.Checkout)
}

func TestAnAgentCannotEditPolicy(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.at.Root+"/jig.toml", "")
	w.expect(deny,
		"@write jig.toml", "@write jig.local.toml", "@edit .jig/templates/a.hbs", "@write "+w.at.Checkout+"/jig.toml",
		"@write ~/.config/jig/always.toml", "@write ~/state/trust.jsonl", "rm ~/run/jig/daemon.sock",
		"sed -i s/a/b/ *.toml", "rm ~/.config/j*/*", "rm -r ~/run", "mv ~/run /tmp/a", "cp /tmp/jig.toml .", "tee ~/.config/jig/jig.json",
		"rm -rf ~/code", `echo x > "$REPO/jig.toml"`,
		"@write .git", "rm -rf sub/.git", "@write a/.envrc", "echo x >> ~/.zshrc", "cp a ~/.local/bin/", "@write ~/.agent/settings.json",
		"@write .mcp.json", "@write deep/.agent/settings.json", "@write ../.mcp.json", "rm -rf .agent",
	)
	w.expect(ask, "frobnicate jig.toml", "ln -s /tmp/mine .agent")
	w.expect(allow, "cat jig.toml ~/.config/jig/config.toml", "git add jig.toml", "@write .agent/notes.md", "mkdir .agent",
		"@write .gitignore", "@write .github/ci.yml", "@write /tmp/.mcp.json")
}

func TestGitCannotChangeAGuardedFileByName(t *testing.T) {
	w := newWorld(t)
	w.expect(deny, "git rm jig.toml", "git rm -f jig.toml", "git mv jig.toml x", "git mv x jig.local.toml",
		"git checkout main -- jig.toml", "git restore -s main .envrc", "git clean -f .jig")
	w.expect(ask, "git rm -r .")
	w.expect(allow, "git rm -r old", "git mv a b", "git rm -r --cached .", "git restore --staged jig.toml")
}

func TestCheckingOutAFileThatExistsAsks(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.at.Root+"/app/models/user", "")
	w.expect(ask, "git checkout app/models", "cd app && git checkout models")
	w.expect(allow, "git checkout app/login", "git checkout -b app", "git checkout -")
}

func TestEditingWhatASearchFindsIsNotEditingPolicy(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.at.Root+"/jig.toml", "")
	w.expect(allow, "rg -l a | xargs sed -i s/a/b/", "prettier --write $(git diff --name-only)", "find . -empty -delete", `cp a "$(date +%s)"`)
	w.expect(deny, "grep -l a *.toml | xargs sed -i s/a/b/", "find . -type f -exec sed -i s/a/b/ {} +", "ls .jig | xargs rm")
}

func TestAContainerIsNotGivenProtectedPaths(t *testing.T) {
	w := newWorld(t)
	w.expect(deny, "docker run -v ~/.ssh:/x a", "docker run -itv ~:/x:ro a", "podman run --mount type=bind,source=$HOME/.aws,target=/x a",
		"docker compose run --volume=./jig.toml:/x a")
	w.expect(ask, "docker run -v ~/.m2:/x a", "docker run -v ./.env:/x:ro a")
	w.expect(allow, `docker run -v "$PWD":/x -v data:/y -v /etc/localtime:/z:ro a`)
}

func TestAFileToolsReasonSaysItsVerbOnce(t *testing.T) {
	if got, want := newWorld(t).decide("@write ~/x").Reason, "the call writes ~/x, which is outside the worktree"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStandingInAGuardedFolderDoesNotOpenIt(t *testing.T) {
	w := newWorld(t)
	for _, root := range []string{w.machine.ConfigDir, w.machine.ConfigDir + "/commands", w.at.Checkout + "/.git/hooks", w.home + "/.agent/skills"} {
		w.at = Place{Root: root}
		w.expect(deny, "@write a", "touch a")
	}
}

func TestAWorktreeBelowAGuardedNameIsUsable(t *testing.T) {
	w := newWorld(t)
	for _, root := range []string{w.home + "/.agent/trees/a", w.at.Checkout + "/.jig/trees/a"} {
		w.at.Root = root
		w.expect(allow, "@write a")
		w.expect(deny, "@write jig.toml", "@write ../../settings.json", "touch ../../a")
	}
}

func TestAnAgentStartedInHomeCannotClearItOut(t *testing.T) {
	w := newWorld(t)
	w.at = Place{Root: w.home}
	w.expect(allow, "@write notes.md")
	w.expect(ask, "rm -rf Documents")
	w.at = Place{Root: "/"}
	w.expect(ask, "@write etc/hosts")
}

func TestSymlinksAreFollowed(t *testing.T) {
	w := newWorld(t)
	root := w.at.Root
	testkit.Write(t, w.home+"/dotfiles/ssh/id", "")
	w.link(w.home+"/.ssh", "dotfiles/ssh")
	w.link(w.home+"/.aws/credentials", root+"/plain")
	w.link(root+"/keys", "../../.ssh")
	w.link(root+"/dangling", w.machine.ConfigDir+"/not-yet.toml")
	w.link(root+"/out", w.home+"/code")
	w.link(root+"/loop", "loop")
	w.link(root+"/settings", ".env")
	w.link(root+"/jig.toml", "conf/policy.toml")
	testkit.Write(t, root+"/conf/user.toml", "")
	w.link(w.machine.ConfigDir+"/config.toml", root+"/conf/user.toml")
	w.load()
	w.expect(deny,
		"cat keys/id", "@read keys/id", "cat ~/dotfiles/ssh/id", "cat ~/.aws/credentials", "cat out/../.netrc", "@read out/../.netrc",
		"@read out/../../../.netrc", "@write dangling", "echo x > dangling", "rm -r keys/", "@write conf/policy.toml", "@write conf/user.toml",
	)
	w.expect(ask, "@write out/a", "touch out/../a", "cat settings")
	w.expect(allow, "rm keys dangling out", "cat loop/a")
}

func TestAWorktreeReachedThroughALinkIsTheWorktree(t *testing.T) {
	w := newWorld(t)
	w.link(w.home+"/alias", "trees")
	w.at.Root = w.home + "/alias/api"
	w.expect(allow, "touch a", "@write ~/trees/api/a")
	w.expect(ask, "rm -rf ~/trees/api")
}
