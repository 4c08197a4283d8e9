package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/guard/secret/passtest"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// ailment is something to break, what the doctor must say of it, and its cure.
type ailment struct {
	name string
	// finding is the level and the name, and says is text in the detail or the fix.
	finding, says string
	cause         func(*patient)
	// cure gets the command in the fix. If it is nil, that is run as printed.
	cure func(p *patient, command string)
}

const neverShown = "made-up-entry-4711"

func configured(text string) func(*patient) { return func(p *patient) { p.Configure(text) } }

func byHand(do func(*patient)) func(*patient, string) { return func(p *patient, _ string) { do(p) } }

func answering(answers string) func(*patient, string) {
	return func(p *patient, command string) {
		p.Program(p.Bin("sh"), "-c", `printf "$1" | `+command, "sh", answers)
	}
}

func machineAilments() []ailment {
	restoring := func(name string) func(*patient, string) { return byHand(func(p *patient) { p.restore(name) }) }
	removing := func(name string) func(*patient) { return func(p *patient) { p.must(os.Remove(p.Bin(name))) } }
	return []ailment{
		{"no temporary folder", "fail system", "set TMPDIR", func(p *patient) { p.Setenv("TMPDIR", p.Root+"/gone") },
			byHand(func(p *patient) { p.Setenv("TMPDIR", p.Root+"/tmp") })},
		{"no git", "fail git", "install git", removing("git"), restoring("git")},
		{"an old git", "warn git", "2.30.1", func(p *patient) { p.program("git", "#!/bin/sh\necho git version 2.30.1") }, restoring("git")},
		{"a git that crashes", "fail git", "install git", func(p *patient) { p.program("git", "#!/bin/sh\nexit 3") }, restoring("git")},
		{"worktrees on a read-only disk", "fail folder worktrees", "set worktree.dir", func(p *patient) {
			p.readOnly = p.home(".local")
			p.must(os.Mkdir(p.readOnly, 0o700))
		}, byHand(configured("worktree.dir = '~/trees'"))},
		{"the chosen terminal is absent", "fail terminals", "install tmux",
			func(p *patient) { removing("tmux")(p); p.Configure("[spawn]\nmux = 'tmux'") }, restoring("tmux")},
		{"no sandbox", "warn sandbox", "install the package bubblewrap", removing("bwrap"), restoring("bwrap")},
		{"records are read-only", "fail folder records", "chmod", func(p *patient) {
			p.must(os.MkdirAll(p.State(), 0o700))
			p.must(os.Mkdir(p.State("records"), 0o500))
		}, nil},
		{"the state is a file", "fail folder records", "is not a folder", func(p *patient) { p.write(p.State(), "") }, nil},
		{"the state is public", "warn folder records", "other users", func(p *patient) {
			p.must(os.MkdirAll(p.State(), 0o700))
			p.must(os.Chmod(p.State(), 0o755))
		}, nil},
		{"worktrees have nowhere to go", "fail folder worktrees", "is not a folder", func(p *patient) { p.write(p.home(".local"), "") }, nil},
		{"worktrees in a folder that cannot be entered", "fail folder worktrees", "chmod", func(p *patient) { p.must(os.Mkdir(p.home(".local"), 0o600)) }, nil},
		{"a damaged repository", "fail repository", "git status", func(p *patient) { p.write(p.Repo+"/.git/config", "[core") },
			byHand(func(p *patient) { p.write(p.Repo+"/.git/config", "[core]\n") })},
		{"an untrusted command", "warn repository", "worktree.on_create", func(p *patient) { p.write(p.Repo+"/jig.toml", "[worktree]\non_create = 'make'") }, nil},
		{"a misspelt key", "fail config", "did you mean theme?", configured("[ui]\nthem = 'dark'"), byHand(configured("[ui]\ntheme = 'dark'"))},
		{"a config that is not TOML", "fail config", "everything but a local read asks", configured("[ui\n"), byHand(configured("[ui]\n"))},
		{"a key with no effect", "warn config", `set mode = "ask"`, configured("[sandbox.network]\nallow = ['a.example']"),
			byHand(configured("[sandbox.network]\nallow = ['a.example']\nmode = 'ask'"))},
	}
}

func agentAilments() []ailment {
	current := byHand(func(p *patient) { p.agent("99.0.0") })
	forge := func(name, file, content string) func(*patient) {
		return func(p *patient) {
			p.program(name, fmt.Sprintf("#!/bin/sh\n[ \"$1 $2\" = 'auth login' ] && mkdir -p ~/.config/%s && printf '%s' \"$4\" >~/.config/%s", filepath.Dir(file), content, file))
		}
	}
	gh, glab := forge("gh", "gh/hosts.yml", `%s:\n  user: ada\n`), forge("glab", "glab-cli/config.yml", `hosts:\n  %s:\n    user: ada\n`)
	return []ailment{
		{"no agent", "warn agent", "npm install", func(p *patient) { p.must(os.Remove(p.Bin("claude"))) }, current},
		{"the chosen agent is absent", "fail agent gemini", "npm install", configured("[spawn]\nagent = 'gemini'"), byHand(func(p *patient) {
			p.program("gemini", "#!/bin/sh\necho 99.0.0")
			p.Setenv("GEMINI_API_KEY", neverShown)
		})},
		{"the chosen agent is unknown", "fail agent", "one of claude", configured("[spawn]\nagent = 'cloud'"), byHand(configured("[spawn]\nagent = 'claude'"))},
		{"an old agent", "warn agent claude", "1.0.3", func(p *patient) { p.agent("1.0.3") }, current},
		{"an agent that jig cannot govern", "warn agent pi", "1.0 or later", func(p *patient) {
			p.program("pi", "#!/bin/sh\necho 99.0.0")
			p.write(p.Bin("package.json"), `{"name": "@made-up/pi-coding-agent", "version": "0.9.0"}`)
		}, byHand(func(p *patient) {
			p.write(p.Bin("package.json"), `{"name": "@made-up/pi-coding-agent", "version": "99.0.0"}`)
		})},
		{"an agent that crashes", "warn agent claude", "install Claude Code again", func(p *patient) { p.program("claude", "#!/bin/sh\nexit 3") }, current},
		{"an agent with no interpreter", "fail agent claude", "install node", func(p *patient) { p.program("claude", "#!/usr/bin/env node") },
			byHand(func(p *patient) { p.program("node", "#!/bin/sh\necho 99.0.0") })},
		{"no login to the model", "warn login claude", "ANTHROPIC_API_KEY", func(p *patient) { p.Env = proc.Without(p.Env, "ANTHROPIC_API_KEY") }, nil},
		{"no login to GitHub", "warn login gh", "--hostname github.com", func(p *patient) { gh(p); p.remote("git@github.com:acme/shop.git") }, nil},
		{"issues on GitHub and no gh", "fail login gh", "install gh", func(p *patient) {
			p.remote("https://github.com/acme/shop")
			p.Configure("[issues]\nprovider = 'github'")
		}, func(p *patient, command string) { gh(p); p.Program(p.Bin("sh"), "-c", command) }},
		{"no login to GitLab", "warn login glab", "gitlab.com", func(p *patient) { glab(p); p.remote("git@gitlab.com:acme/shop.git") }, nil},
	}
}

func copyAilments() []ailment {
	host := func(p *patient, jig string) {
		p.Open(80, 24, jig, "daemon", "start")
		testkit.Eventually(p.T, func() error {
			_, err := proc.Run(p.T.Context(), proc.Cmd{Argv: []string{p.Bin("jig"), "daemon", "status"}, Env: p.Env})
			return err
		})
	}
	return []ailment{
		{"another jig in PATH", "warn copies", "v0.0.10", func(p *patient) { p.Setenv("PATH", filepath.Dir(p.olderJig())+":"+p.Bin("")) }, nil},
		{"hooks of another jig", "warn hooks claude", "v0.0.10", func(p *patient) { p.Program(p.olderJig(), "hooks", "install") }, nil},
		{"hooks of a jig that is gone", "fail hooks pi", "every call is blocked", func(p *patient) {
			p.program("pi", "#!/bin/sh\necho 99.0.0")
			old := p.olderJig()
			p.Program(old, "hooks", "install")
			p.must(os.Remove(old))
		}, nil},
		{"hooks that are switched off", "warn hooks claude", "switched off", func(p *patient) {
			p.Jig("hooks", "install")
			file := p.home(".claude/settings.json")
			p.write(file, `{"disableAllHooks":true,`+testkit.Read(p.T, file)[1:])
		}, func(p *patient, command string) {
			file := p.home(".claude/settings.json")
			p.write(file, strings.Replace(testkit.Read(p.T, file), `"disableAllHooks":true,`, "", 1))
			p.Program(p.Bin("sh"), "-c", command)
		}},
		{"an engine of another version", "warn engine", "v0.0.10", func(p *patient) { host(p, p.olderJig()) }, nil},
		{"an engine that hangs", "fail engine", "does not answer", func(p *patient) {
			host(p, "jig")
			rig.SignalDaemon(p.T.(*testing.T), p.Machine, syscall.SIGSTOP)
		}, nil},
		{"workers and no engine", "warn engine", "are denied", func(p *patient) { p.Sleeper("api") }, func(p *patient, command string) {
			p.Open(80, 24, "sh", "-c", command).Await("started")
		}},
	}
}

func secretAilments() []ailment {
	const inFile, service = "[secrets]\nbackends = ['file']\n", "[services.api]\nurl = 'http://%s'\n"
	const key, question = "[issues]\nlinear_key = 'file:~/" + neverShown + "'\n", "[questions.token]\nask = 'Token?'\nsecret = true\n"
	store := func(p *patient) { p.write(p.home(neverShown), "made-up-value\n") }
	listening := byHand((*patient).listen)
	return []ailment{
		{"Linear with no key", "fail secret issues.linear_key", "jig setup", func(p *patient) { store(p); p.Configure("[issues]\nprovider = 'linear'") },
			answering(`file:~/` + neverShown + `\n\nn\ny\n`)},
		{"a missing secret", "fail secret issues.linear_key", "missing: ", configured(inFile + key), byHand(store)},
		{"a locked secret", "warn secret issues.linear_key", "locked: ", func(p *patient) {
			store(p)
			p.must(os.Chmod(p.home(neverShown), 0))
			p.Configure(inFile + key)
		}, byHand(func(p *patient) { p.must(os.Chmod(p.home(neverShown), 0o600)) })},
		{"a backend that is off", "fail secret notify.webhook", `add "file" to secrets.backends`, func(p *patient) {
			store(p)
			p.Configure("[notify]\nwebhook = 'file:~/" + neverShown + "'\n")
		}, byHand(configured(inFile + "[notify]\nwebhook = 'file:~/" + neverShown + "'\n"))},
		{"a changed plugin", "fail plugin acme", "jig plugin add acme", func(p *patient) { p.plugin(""); p.write(p.manifest(), "name = 'acme'\n# more") },
			(*patient).approve},
		{"a broken plugin", "fail plugin acme", "did you mean rules?", func(p *patient) { p.plugin(""); p.write(p.manifest(), "name = 'acme'\nrulez = []") },
			byHand(func(p *patient) { p.write(p.manifest(), "name = 'acme'\n") })},
		{"an open question", "fail plugin acme", "no answer for token", func(p *patient) { p.plugin(question) }, answering(`\n\npass:a\nn\ny\n`)},
		{"a value for an answer", "fail plugin acme", "not a reference", func(p *patient) {
			p.plugin(question)
			p.Configure("[answers.acme]\ntoken = '" + neverShown + "'")
		}, answering(`\n\npass:a\nn\ny\n`)},
		{"a plugin's missing secret", "fail secret acme.services.api.auth.secret", "create it", func(p *patient) {
			p.plugin(inFile + fmt.Sprintf(service, "127.0.0.1:1") + "auth = { type = 'bearer', secret = 'file:~/" + neverShown + "' }")
		}, byHand(store)},
		{"a start check", "fail host VPN", "start the VPN", func(p *patient) {
			p.Configure("[[start_checks]]\nname = 'VPN'\nhint = 'start the VPN'\ntcp = '" + p.closedPort() + "'")
		}, listening},
		{"a plugin's host", "fail host acme.services.api", "refused", func(p *patient) { p.plugin(fmt.Sprintf(service, p.closedPort())) }, listening},
		{"the webhook's host", "fail host notify.webhook", "its host", func(p *patient) {
			p.Configure("[notify]\nwebhook = 'http://" + p.closedPort() + "/" + neverShown + "'")
		}, listening},
		{"Linear's host", "fail host Linear", "refused", func(p *patient) {
			p.Setenv("LINEAR_API_KEY", neverShown)
			p.Configure("[issues]\nprovider = 'linear'\nlinear_url = 'http://" + p.closedPort() + "'")
		}, listening},
		{"the proxy", "fail host Linear", "start the proxy", func(p *patient) {
			p.Setenv("LINEAR_API_KEY", neverShown)
			p.Setenv("HTTPS_PROXY", "http://"+p.closedPort())
			p.Configure("[issues]\nprovider = 'linear'\nlinear_url = 'https://linear.invalid'")
		}, listening},
		{"GitHub's host", "fail host GitHub", "refused", func(p *patient) {
			p.Setenv("GH_TOKEN", neverShown)
			p.remote("https://github.com/acme/shop")
			p.Configure("[github]\napi_url = 'http://" + p.closedPort() + "'")
		}, listening},
	}
}

// storeAilments has each way in which a store can lack the Linear key.
func storeAilments() []ailment {
	const missing = "fail secret issues.linear_key"
	keyIn := func(reference, more string) func(*patient) {
		return configured("issues.linear_key = '" + reference + "'\nsecrets.backends = ['env', 'cmd', 'file', 'pass']\n" + more)
	}
	file := keyIn("file:~/"+neverShown, "")
	stored := byHand(func(p *patient) {
		p.must(os.RemoveAll(p.home(neverShown)))
		p.write(p.home(neverShown), "made-up-value\n")
		file(p)
	})
	holding := func(text string) func(*patient) {
		return func(p *patient) { p.write(p.home(neverShown), text); file(p) }
	}
	vault := keyIn("cmd:"+neverShown, "secrets.commands."+neverShown+" = ['vault']")
	// A store that is mended is still locked, until a person has opened it.
	inPass := func(name, says string, cause func(*patient, *passtest.Store)) ailment {
		var store *passtest.Store
		var config string
		return ailment{name, missing, says, func(p *patient) {
			store, config = rig.WithPass(p.T.(*testing.T), p.Machine)
			keyIn("pass:"+neverShown, config)(p)
			cause(p, store)
		}, byHand(func(p *patient) {
			p.restore("pass")
			store.Insert(neverShown, "made-up-value")
			keyIn("pass:"+neverShown, config)(p)
			p.Program(testkit.Need(p.T, "env", "install coreutils"), "PATH="+os.Getenv("PATH"), "GNUPGHOME="+store.GnupgHome, "PASSWORD_STORE_DIR="+store.Dir, "pass", "show", neverShown)
		})}
	}
	return []ailment{
		{"an unset variable", missing, "export it", keyIn("env:MADE_UP", ""), byHand(func(p *patient) { p.Setenv("MADE_UP", "made-up-value") })},
		{"a disabled backend", missing, "disabled_backends", keyIn("file:~/"+neverShown, "secrets.disabled_backends = ['file']"), stored},
		{"an undeclared command", missing, "add it to secrets.commands", func(p *patient) { p.program("vault", "#!/bin/sh"); keyIn("cmd:"+neverShown, "")(p) }, byHand(vault)},
		{"an absent command", missing, "install it", vault, byHand(func(p *patient) { p.program("vault", "#!/bin/sh") })},
		{"an empty file", missing, "on its first line", holding(""), stored},
		{"a huge file", missing, "keep only the secret", holding(strings.Repeat("x", 65<<10)), stored},
		{"a folder for a file", missing, "name a plain file", func(p *patient) { p.must(os.Mkdir(p.home(neverShown), 0o700)); file(p) }, stored},
		{"a file of an agent's", missing, "a folder of its own", func(p *patient) {
			p.write(p.home(".claude/"+neverShown), "made-up-value")
			keyIn("file:~/.claude/"+neverShown, "")(p)
		}, stored},
		inPass("no pass", "install pass", func(p *patient, _ *passtest.Store) { p.must(os.Remove(p.Bin("pass"))) }),
		inPass("no password store", "store_dir", func(p *patient, _ *passtest.Store) { keyIn("pass:"+neverShown, "")(p) }),
		inPass("no entry", "pass insert", func(*patient, *passtest.Store) {}),
		inPass("a damaged entry", "add the entry again", func(p *patient, s *passtest.Store) { p.write(s.Dir+"/"+neverShown+".gpg", "x") }),
		inPass("no key", "gnupg_home", func(p *patient, s *passtest.Store) {
			s.Insert(neverShown, "made-up-value")
			keyIn("pass:"+neverShown, "secrets.pass.store_dir = '"+s.Dir+"'")(p)
		}),
	}
}

func pluginAilments() []ailment {
	return []ailment{
		{"an unapproved plugin", "fail plugin acme", "is not approved", func(p *patient) { p.write(p.manifest(), "name = 'acme'") }, (*patient).approve},
		{"a plugin that is gone", "fail plugin acme", "is gone", func(p *patient) { p.plugin(""); p.must(os.RemoveAll(filepath.Dir(p.manifest()))) }, nil},
		{"a dormant plugin that has changed", "warn plugin acme", "has changed", func(p *patient) {
			p.plugin("")
			p.Configure("profile = 'none'")
			p.write(p.manifest(), "name = 'acme'\n# more")
		}, (*patient).approve},
		{"a profile with no plugin", "fail config", "is not installed", configured("profile = 'acme'"), byHand(func(p *patient) { p.plugin("") })},
		{"an answer that is no address", "fail plugin acme", "start it with https://", func(p *patient) {
			p.plugin("questions.api.ask = 'Where?'\nservices.api.url = '{{api}}'")
			p.Configure("answers.acme.api = '" + neverShown + "'")
		}, answering(`\n\nstill.not.one\nhttps://api.example\nn\ny\n`)},
	}
}
