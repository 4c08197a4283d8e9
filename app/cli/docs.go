package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"jig/assets"
	"jig/engine/agent/registry"
	"jig/engine/sys/self"
)

// contents has the manual's pages by topic, in the order to read them. A test
// holds the README's table to it.
const contents = `First steps: start recipes config doctor
Daily use: app spawning workers inbox agents approvals terminals checkpoints removing
Review and landing: review checks conflicts landing
The gate: rules shell ownership mcp records security
Secrets: masking sandbox credentials secrets
Memory: tickets recall
Unattended work: daemon sleep hosts issues github nudges watches notifications
Extending: panels plugins plugin-programs
Reference: commands keys settings compatibility changelog performance code
`

// formerPages maps the name of a page that was merged to the page that has its
// text now, so that `jig docs NAME` keeps working.
var formerPages = map[string]string{
	"faults":   "doctor",
	"http":     "plugin-programs",
	"install":  "start",
	"notes":    "tickets",
	"profiles": "plugins",
	"service":  "daemon",
	"setup":    "config",
	"trust":    "security",
}

func docsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "docs [TOPIC]", Short: "List the manual's pages, or print one", Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				listPages()
				return nil
			}
			name := strings.TrimSuffix(args[0], ".md")
			if page, err := readPage(name); err == nil {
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

// readPage returns a page by its present or former name. An agent's name finds the page on agents.
func readPage(name string) ([]byte, error) {
	if _, err := registry.Supported().Find(name); err == nil {
		name = "agents"
	}
	return assets.Docs.ReadFile("docs/" + cmp.Or(formerPages[name], name) + ".md")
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
	page, _ := readPage(name)
	title, _, _ := strings.Cut(string(page), "\n")
	return strings.TrimPrefix(title, "# ")
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print jig's version", Args: takes(0, 0),
		Run: func(*cobra.Command, []string) { printf("jig %s", self.Version()) },
	}
}
