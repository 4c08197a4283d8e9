package gemini_test

import (
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/models"
)

func TestTheScreenSaysWhetherTypingIsSafe(t *testing.T) {
	const (
		earlier = "▄▄▄▄▄\n > an earlier prompt\n   > quoted\n▀▀▀▀▀\n"
		output  = "╭────╮\n│ ✓  Shell ls │\n│ ⠋ (esc to cancel │\n╰────╯\n✦ ok\n"
		choice  = "╭────╮\n│ Apply this change? │\n│ ● 1. Allow once │\n│   2. No │\n╰────╯\n"
		spinner = " ⠦ Thinking...\n"
		rule    = "──────\n Shift+Tab to accept edits\n\n▄▄▄▄▄\n"
		empty   = " \x1b[35m> \x1b[7m \x1b[0m Type your message or @path/to/file\n"
		footer  = "▀▀▀▀▀\n workspace (/directory)   branch\n ~/shop   api\n"
	)
	waiting, busy, dialog := agent.Reading{Activity: models.Waiting}, agent.Reading{Activity: models.Busy}, agent.Reading{Activity: models.InDialog}
	typed := agent.Reading{Activity: models.Waiting, Typed: true}
	for _, c := range []struct {
		screen string
		want   agent.Reading
	}{
		{"", agent.Reading{}},
		{earlier, agent.Reading{}},
		{earlier + output + rule + empty + footer, waiting},
		{earlier + choice + "✦ ok\n" + rule + empty + footer, waiting},
		{earlier + spinner + rule + empty + footer, busy},
		{earlier + spinner + rule + " > half\n" + footer, agent.Reading{Activity: models.Busy, Typed: true}},
		{earlier + rule + " > one\n   │ two\n   * three\n" + footer, typed},
		{earlier + rule + " >\n   after an empty line\n" + footer, typed},
		{rule + " !   Type your shell command\n" + footer, typed},
		{rule + " >   Press 'i' for INSERT mode.\n" + footer, typed},
		{earlier + choice, dialog},
		{earlier + choice + spinner + rule + empty + footer, dialog},
		{" ╭────╮\n │ ● 1. Trust folder │\n ╰────╯\n", dialog},
	} {
		if got := adapter.Read(models.Screen{Lines: strings.Split(c.screen, "\n")}); got != c.want {
			t.Errorf("got %+v, want %+v, for\n%s", got, c.want, c.screen)
		}
	}
}

func TestAMessageStaysText(t *testing.T) {
	for text, want := range map[string]string{
		`see @a, b@c and \@d`: `see \@a, b\@c and \@d  `,
		" /quit":              ">  /quit",
		"!ls":                 "!ls",
		`C:\`:                 `C:\  `,
	} {
		if got := adapter.Plain(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
