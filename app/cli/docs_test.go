package cli

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualIsListedAsInTheReadme(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	for _, row := range regexp.MustCompile(`(?m)^\| (.+) \| (\[.+) \|$`).FindAllStringSubmatch(string(readme), -1) {
		table.WriteString(row[1] + ":")
		for _, link := range regexp.MustCompile(`assets/docs/([a-z-]+)\.md`).FindAllStringSubmatch(row[2], -1) {
			table.WriteString(" " + link[1])
		}
		table.WriteString("\n")
	}
	if table.String() != contents {
		t.Errorf("contents in docs.go differs from the README's table, which has:\n%s", &table)
	}
	eachPage(func(name, _ string) {
		if !regexp.MustCompile(" " + name + `\s`).MatchString(contents) {
			t.Errorf("contents in docs.go lacks the page %s", name)
		}
	})
}

func TestEveryNameThatAPageHasHadStillPrintsIt(t *testing.T) {
	const names = `agents app approvals changelog checkpoints claude code codex commands
		compatibility config credentials daemon doctor faults gemini github http install issues
		keys masking mcp notes notifications nudges ownership panels performance pi
		plugin-programs plugins profiles recall recipes records removing rules sandbox secrets
		security service settings setup shell start terminals tickets trust watches workers`
	for name := range strings.FieldsSeq(names) {
		if _, err := readPage(name); err != nil {
			t.Errorf("add %s to formerPages: %v", name, err)
		}
	}
	for name, heading := range map[string]string{
		"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "pi": "Pi",
		"faults": "After a crash", "http": "Services", "install": "1. Install",
		"notes": "What the agent is told", "profiles": "Profiles", "service": "As a service",
		"setup": "Guided setup", "trust": "Trusting a repository",
	} {
		if page, _ := readPage(name); !strings.Contains(string(page), "\n## "+heading+"\n") {
			t.Errorf("`jig docs %s` has no section %q", name, heading)
		}
	}
	eachPage(func(name, _ string) {
		if now := formerPages[name]; now != "" {
			t.Errorf("formerPages hides the page %s behind %s", name, now)
		}
	})
}

func TestAWrongPageNameLeadsToTheRightOne(t *testing.T) {
	for word, want := range map[string]string{"worker": "workers", "rm": "removing", "spawn": "spawning", "Notif": "notifications", "zebra": ""} {
		if got := pageMeant(rootCommand(), word); got != want {
			t.Errorf("%s leads to %q, want %q", word, got, want)
		}
	}
}

func TestTheHelpGroupsEveryCommand(t *testing.T) {
	if root := rootCommand(); !root.AllChildCommandsHaveGroup() {
		t.Errorf("some have no group:\n%s", root.UsageString())
	}
}

func TestAnotherToolsWordLeadsToTheCommand(t *testing.T) {
	for word, want := range map[string]string{"new": "spawn", "list": "ps", "stop": "kill", "remove": "rm"} {
		if got := rootCommand().SuggestionsFor(word); !slices.Contains(got, want) {
			t.Errorf("%s leads to %q, want %s", word, got, want)
		}
	}
}
