package chars

import "testing"

func TestClipCountsCharactersAndItsEllipsis(t *testing.T) {
	for text, want := range map[string]string{"": "", "日本語": "日本語", "日本語版": "日本…"} {
		if got := Clip(text, 3); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestDecodeReadsWhatEditorsSave(t *testing.T) {
	for _, saved := range []string{"é€", "\ufeffé€", "\xe9\x80", "\xff\xfe\xe9\x00\xac\x20", "\xfe\xff\x00\xe9\x20\xac"} {
		if got := Decode([]byte(saved)); got != "é€" {
			t.Errorf("%q gives %q", saved, got)
		}
	}
}
