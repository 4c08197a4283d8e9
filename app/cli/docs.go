package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"jig/assets"
	"jig/engine/sys/self"
)

// contents has the manual's pages by topic, in the order to read them. A test
// holds the README's table to it.
const contents = `First steps: start recipes install setup doctor
Daily use: app workers approvals terminals checkpoints removing
The gate: rules shell ownership trust records security
Secrets: masking sandbox credentials mcp secrets
Agents: agents claude codex gemini pi
Memory: tickets notes recall
Extending: watches panels
Companies: plugins plugin-programs profiles http
Unattended work: daemon issues github nudges notifications service
Reference: commands keys config settings compatibility changelog faults performance code
`

func docsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "docs [TOPIC]", Short: "List the manual's pages, or print one", Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				listPages()
				return nil
			}
			name := strings.TrimSuffix(args[0], ".md")
			if page, err := assets.Docs.ReadFile("docs/" + name + ".md"); err == nil {
				fmt.Print(string(page))
				return nil
			}
			if meant := pageMeant(cmd.Root(), name); meant != "" {
				return failure(fmt.Errorf("the manual has no page %q; try `jig docs %s`", name, meant))
			}
			return failure(fmt.Errorf("the manual has no page %q; `jig docs` lists them", name))
		},
	}
}

// pageMeant takes a word for a command, or else for the start of a page's name.
func pageMeant(root *cobra.Command, word string) (meant string) {
	addExamples(root)
	if cmd, _, err := root.Find([]string{word}); err == nil && cmd != root {
		meant = cmd.Annotations[pageKey]
	}
	eachPage(func(name, _ string) {
		if meant == "" && strings.HasPrefix(name, strings.ToLower(word)) {
			meant = name
		}
	})
	return meant
}

func listPages() {
	printf("`jig docs NAME` prints a page. If you are new, begin with `jig docs start`.")
	for line := range strings.Lines(contents) {
		topic, names, _ := strings.Cut(line, ":")
		printf("\n%s", topic)
		for name := range strings.FieldsSeq(names) {
			printf("  %-16s %s", name, pageTitle(name))
		}
	}
}

func eachPage(visit func(name, title string)) {
	pages, _ := assets.Docs.ReadDir("docs") // they are built in
	for _, entry := range pages {
		name := strings.TrimSuffix(entry.Name(), ".md")
		visit(name, pageTitle(name))
	}
}

func pageTitle(name string) string {
	page, _ := assets.Docs.ReadFile("docs/" + name + ".md")
	title, _, _ := strings.Cut(string(page), "\n")
	return strings.TrimPrefix(title, "# ")
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print jig's version", Args: takes(0, 0),
		Run: func(*cobra.Command, []string) { printf("jig %s", self.Version()) },
	}
}
