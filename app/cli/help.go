package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// examples goes into the help and the manual, each line under the command that
// it runs. A line with # names the manual's page for those that follow.
const examples = `
# app
jig
jig -g
jig demo
# approvals
jig approvals
# spawning
jig spawn fix-login --prompt 'The login form loses its input on error'
jig spawn orders --model opus --plan --prompt 'Split the orders service'
jig spawn cache --agent claude,codex --prompt 'Cache the price lookups'
jig spawn --issue ENG-123
jig spawn docs --after orders --prompt 'Document the new API'
jig spawn --pr 412 --prompt 'Answer the review'
jig spawn server --base release -- npm run dev
# workers
jig relocate ~/code/shop
jig ps -g
jig ps --json | jq -r '.[] | select(.state == "idle") | .name'
jig ps --summary
jig path fix-login
jig exec fix-login -- go test ./...
jig kill fix-login
jig kill api web docs
jig resume fix-login
jig resume --all -g
jig send fix-login Run the tests again
git diff | jig send fix-login
jig send --all Rebase on main
# terminals
jig attach fix-login
jig attach shop/fix-login
# review
jig diff fix-login
jig diff fix-login --unread
# checks
jig check fix-login
jig check fix-login --send
# conflicts
jig conflicts
jig conflicts -g --json
# landing
jig land fix-login
jig land --yes --push api web docs
# checkpoints
jig checkpoints fix-login
jig undo fix-login
jig undo fix-login --to 3fa91c07 --dry-run
# removing
jig rm fix-login
jig rm --force old-spike
jig rm --merged
jig restore old-spike
# hosts
jig hosts add big dev@big.example.test
jig hosts add pod -- kubectl exec -i agents-0 --
jig hosts list
jig hosts remove big
# compatibility
jig prune
jig prune --dry-run
# tickets
jig ticket
jig ticket ENG-123 --worker fix-login
jig ticket off --worker fix-login
jig ticket close ENG-123
# recall
jig ticket recall connection pool exhausted
npm test 2>&1 | jig ticket recall -
# config
jig setup
jig schema > ~/.config/jig/schema.json
# doctor
jig status
jig doctor
jig doctor --network --quiet
# rules
jig rules
jig rules bash
jig rules check -- 'cd src && git push'
jig rules check --json -- kubectl get pods
# records
jig records
jig records --date 2026-03-02 --json
# security
jig trust --list
# sandbox
jig sandbox show fix-login
jig sandbox keep fix-login
jig sandbox off fix-login
jig sandbox on fix-login
# masking
kubectl logs deploy/api | jig mask
# mcp
jig mcp
jig mcp wrap -- npx -y @modelcontextprotocol/server-everything
# agents
jig hooks install
jig hooks uninstall
jig hook claude < event.json
# plugins
jig plugin add git@github.com:acme/jig-plugin.git
jig plugin list
jig plugin check ./acme
jig plugin remove acme
jig profile
jig profile acme --worker fix-login
# watches
jig watch add checks 42
jig watch add url http://localhost:3000/health --text ok
jig watch add command --timeout 2h --worker api -- kubectl rollout status deploy/api --timeout=5s
jig watch add pr 42
jig watch add port 5432
jig watch add file dist/app.js
jig watch add worker migrate --worker api
jig watch add tool .jig/panels/ci status
jig watch list
jig watch show 7h2kq9vd
jig watch poll 7h2kq9vd
jig watch resume 7h2kq9vd
jig watch stop 7h2kq9vd
# panels
jig panel new .jig/panels/branches
jig panel open .jig/panels/branches
jig panel check .jig/panels/branches
jig panel list
jig panel call .jig/panels/ci retry '{"id": 7}'
jig panel run .jig/panels/ci logs '{"id": 7}'
jig panel attach k2xq7mfa
jig panel cancel k2xq7mfa
jig panel forget
# daemon
jig daemon start
jig daemon start --once
jig daemon status --json
jig daemon logs -f
jig daemon stop
jig daemon repos
jig daemon track
jig daemon untrack ~/src/shop
jig daemon install --user
jig daemon install --user --print
jig daemon uninstall --user
# commands
jig docs
jig docs keys
jig help spawn
jig version
# start
source <(jig completion bash)
jig completion zsh > "${fpath[1]}/_jig"
jig completion fish > ~/.config/fish/completions/jig.fish
jig completion powershell | Out-String | Invoke-Expression
`

const pageKey = "page"

// addExamples gives each command its examples and its page. A command that has
// only subcommands gets the first of each.
func addExamples(root *cobra.Command) {
	page := ""
	add := func(cmd *cobra.Command, line string) {
		if cmd.Example == "" {
			cmd.Annotations = map[string]string{pageKey: page}
		}
		cmd.Example = strings.TrimPrefix(cmd.Example+"\n  "+line, "\n")
	}
	for line := range strings.SplitSeq(strings.TrimSpace(examples), "\n") {
		if name, ok := strings.CutPrefix(line, "# "); ok {
			page = name
			continue
		}
		_, call, _ := strings.Cut(line, "jig")
		cmd, _, _ := root.Find(strings.Fields(strings.TrimSuffix(call, ")")))
		for parent := cmd.Parent(); cmd.Example == "" && parent != root && parent != nil; parent = parent.Parent() {
			add(parent, line)
		}
		add(cmd, line)
	}
}

// teachHelp adds the examples only when help is asked for.
func teachHelp(root *cobra.Command) {
	plain := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		addExamples(root)
		plain(cmd, args)
		if page := cmd.Annotations[pageKey]; page != "" {
			fmt.Fprintf(cmd.OutOrStdout(), "\nMore in the manual: jig docs %s\n", page)
		}
	})
}
