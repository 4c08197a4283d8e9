package assets

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

func TestEveryPageIsLinkedAndEveryLinkLeadsSomewhere(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{"README.md": strings.ReplaceAll(string(readme), "assets/docs/", "")}
	pages, _ := fs.Glob(Docs, "docs/*.md")
	for _, page := range pages {
		text, _ := Docs.ReadFile(page)
		if texts[path.Base(page)] = string(text); !strings.Contains(texts["README.md"], "("+path.Base(page)+")") {
			t.Errorf("the README does not link to %s", page)
		}
	}
	for from, text := range texts {
		for _, link := range regexp.MustCompile(`\]\(([a-z-]+\.md)(?:#([a-z-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target, heading := strings.ReplaceAll(strings.ToLower(texts[link[1]]), "'", ""), "# "+strings.ReplaceAll(link[2], "-", " ")
			if !strings.Contains(target, heading) {
				t.Errorf("%s links to %s, which is not there", from, link[0])
			}
		}
	}
}
