package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"jig/assets"
	"jig/engine"
)

func docsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "docs [TOPIC]", Short: "List the manual's pages, or print one", Args: takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				listPages()
				return nil
			}
			page, err := assets.Docs.ReadFile("docs/" + strings.TrimSuffix(args[0], ".md") + ".md")
			if err != nil {
				return failure(fmt.Errorf("the manual has no page %q; `jig docs` lists them", args[0]))
			}
			fmt.Print(string(page))
			return nil
		},
	}
}

func listPages() {
	var t table
	eachPage(func(topic, title string) { t.add("jig docs "+topic, title) })
	t.print("")
}

func eachPage(visit func(topic, title string)) {
	pages, _ := assets.Docs.ReadDir("docs") // they are built in
	for _, entry := range pages {
		page, _ := assets.Docs.ReadFile("docs/" + entry.Name())
		title, _, _ := strings.Cut(string(page), "\n")
		visit(strings.TrimSuffix(entry.Name(), ".md"), strings.TrimPrefix(title, "# "))
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print jig's version", Args: takes(0, 0),
		Run: func(*cobra.Command, []string) { printf("jig %s", engine.Version()) },
	}
}
