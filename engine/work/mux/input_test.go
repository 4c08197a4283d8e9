package mux_test

import (
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/engine/work/mux"
)

const askForBrackets = "\x1b[?2004h"

func bracketed(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func TestCleanPasteKeepsOnlyText(t *testing.T) {
	for text, want := range map[string]string{
		"a\tb\r\nc":              "a\tb\nc",
		"\x00\x03\x04\x1b[A\x7f": "[A",
		"\u009b201~\u0085":       "201~",
		"\x9b":                   "\ufffd",
		"\xc2\x1b\x9b":           "\ufffd\ufffd",
		"日本語 ✳ 👩\u200d💻":         "日本語 ✳ 👩\u200d💻",
	} {
		testkit.Must(t, same(mux.CleanPaste(text), want))
	}
}

func TestPasteIsBracketedOnlyIfAsked(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		p := r.probe("api")
		testkit.Must(t, r.Paste(t.Context(), p.handle, "-bare\nlines;"))
		p.print(askForBrackets, "ready")
		testkit.Must(t, r.Paste(t.Context(), p.handle, "\x1b"))
		testkit.Must(t, r.Paste(t.Context(), p.handle, "one\r\n\x1b[201~\x03\t日本 #{pid}"))
		testkit.Must(t, r.Enter(t.Context(), p.handle))
		p.await("input", "-bare\nlines;"+bracketed("one\n[201~\t日本 #{pid}")+"\r")
	})
}

func TestLargePasteArrivesWhole(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		p := r.probe("api")
		p.print(askForBrackets, "ready")
		text := strings.Repeat("0123456789 é\n", 40_000)
		testkit.Must(t, r.Paste(t.Context(), p.handle, text))
		testkit.Must(t, r.Enter(t.Context(), p.handle))
		p.await("input", bracketed(text)+"\r")
	})
}

func TestQueryIsAnsweredOnceAttachedOrNot(t *testing.T) {
	eachBackEnd(t, func(_ *testing.T, r *rig) {
		p := r.probe("api")
		p.print("\x1b[3;5H\x1b[6n", "alone")
		p.await("input", "\x1b[3;5R")
		w := p.attach(80, 24)
		p.print("\x1b[4;7H\x1b[6n", "watched")
		w.awaitText("watched")
		p.await("input", "\x1b[3;5R\x1b[4;7R")
		w.press(".")
		p.await("input", "\x1b[3;5R\x1b[4;7R.")
	})
}
