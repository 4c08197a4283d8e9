package cli

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jig/assets"
	"jig/models/action"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the manual")

// generated checks a page from the first heading of text on. What stands above is prose.
func generated(t *testing.T, page, text string) {
	file := "../../assets/docs/" + page + ".md"
	old, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	heading, _, _ := strings.Cut(text[1:], "\n")
	prose, _, _ := strings.Cut(string(old), "\n"+heading+"\n")
	switch {
	case *update:
		if err := os.WriteFile(file, []byte(prose+text), 0o644); err != nil {
			t.Fatal(err)
		}
	case prose+text != string(old):
		t.Errorf("%s.md is behind the code; run `go test ./app/cli -update`", page)
	}
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func head(cells ...string) string {
	return "\n" + row(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

func code(words ...string) string { return "`" + strings.Join(words, "`, `") + "`" }

func TestTheKeyReferenceIsCurrent(t *testing.T) {
	var text, group string
	for id := range action.Count {
		a := id.Action()
		if a.Group != group {
			group = a.Group
			text += "\n## keys." + group + "\n" + head("Action", "Keys", "")
		}
		text += row(code(a.Name), code(strings.Fields(a.Default)...), a.Meaning)
	}
	generated(t, "keys", text)
}

func withExamples() *cobra.Command {
	root := rootCommand()
	addExamples(root)
	return root
}

// The page has a section with examples for each command, and a list item for
// each of its subcommands and flags.
func TestTheCommandReferenceIsCurrent(t *testing.T) {
	var text string
	walk(withExamples(), func(cmd *cobra.Command) {
		if cmd.HasParent() && cmd.Parent().Name() == "completion" {
			return
		}
		about := cmd.Long
		if about == "" || cmd.Name() == "completion" || cmd.Name() == "help" {
			about = cmd.Short + "."
		}
		about = strings.Join(strings.Fields(about), " ")
		use := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		if cmd.HasParent() && cmd.Parent().HasParent() {
			text += "- " + code(use) + ": " + about + "\n" + flagItems(cmd, "  ")
			return
		}
		if page := cmd.Annotations[pageKey]; page != "commands" {
			about += fmt.Sprintf(" See [%s](%[1]s.md).", page)
		}
		text += "\n## " + use + "\n\n" + about + "\n\n"
		for line := range strings.Lines(cmd.Example + "\n") {
			text += "  " + line
		}
		if flags := flagItems(cmd, ""); flags != "" || cmd.HasSubCommands() && cmd.Name() != "completion" {
			text += "\n" + flags
		}
	})
	generated(t, "commands", text)
}

func flagItems(cmd *cobra.Command, indent string) (items string) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, about := pflag.UnquoteUsage(f)
		names := []string{strings.TrimSpace("--" + f.Name + " " + value)}
		if f.Shorthand != "" {
			names = []string{"-" + f.Shorthand, names[0]}
		}
		if !slices.Contains([]string{"", "false", "0", "[]"}, f.DefValue) {
			about += " (default: " + f.DefValue + ")"
		}
		items += indent + "- " + code(names...) + ": " + about + "\n"
	})
	return items
}

// arguments is what a shell would pass to jig in an example.
func arguments(example string) (args []string) {
	_, call, _ := strings.Cut(example, "jig")
	for _, word := range regexp.MustCompile(`'[^']*'|[^ )]+`).FindAllString(call, -1) {
		if word == "|" || word == ">" || word == "<" {
			break
		}
		args = append(args, strings.Trim(word, "'"))
	}
	return args
}

func TestEveryCommandHasAnExampleAndAPage(t *testing.T) {
	walk(withExamples(), func(cmd *cobra.Command) {
		_, err := fs.Stat(assets.Docs, "docs/"+cmd.Annotations[pageKey]+".md")
		if cmd.Short == "" || cmd.Example == "" || err != nil {
			t.Errorf("%s needs a Short, and a line in help.go under the name of its page (%v)", cmd.CommandPath(), err)
		}
	})
}

func TestEveryExampleIsGoodUsage(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(examples)) {
		if line[0] == '#' {
			continue
		}
		cmd, args, err := rootCommand().Find(arguments(strings.TrimSpace(line)))
		for _, check := range []func() error{
			func() error { return cmd.ParseFlags(args) },
			func() error { return cmd.ValidateArgs(cmd.Flags().Args()) },
			func() error { return cmd.ValidateFlagGroups() },
		} {
			if err == nil {
				err = check()
			}
		}
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestCompletionNamesOnlyCommandsThatExist(t *testing.T) {
	left := firstArguments()
	walk(rootCommand(), func(cmd *cobra.Command) { delete(left, cmd.CommandPath()) })
	for path := range left {
		t.Errorf("there is no command %s", path)
	}
}
