package chars

import "testing"

func TestClipCountsCharactersAndItsEllipsis(t *testing.T) {
	for text, want := range map[string]string{"": "", "日本語": "日本語", "日本語版": "日本…"} {
		if got := Clip(text, 3); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
