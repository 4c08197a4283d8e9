package approvals

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"jig/models"
	"jig/models/diff"
	"jig/views/ui"
)

const pageStyle = `
body { margin: 2rem auto; max-width: 68rem; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif;
  background: light-dark(#fff, #16161e); color: light-dark(#1f2330, #dde1ee); overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: 0 } h2 { font-size: 1.1rem; margin: 2rem 0 0 }
h3 { font: 600 14px ui-monospace, monospace; margin: 1rem 0 .3rem }
pre, td, .line { font: 13px/1.55 ui-monospace, monospace; white-space: pre-wrap; unicode-bidi: plaintext }
pre { margin: 1rem 0 .3rem; padding: .7rem .9rem; border-radius: 6px; background: light-dark(#f3f2fa, #232638) }
p { margin: .3rem 0 } table { margin: 1rem 0; border-collapse: collapse } td { padding: 0 1.2rem 0 0; vertical-align: top }
td:first-child, td.added, td.removed { white-space: nowrap }
.dim { color: light-dark(#626a7c, #8b93a7) } .hunk { color: light-dark(#0969a8, #6cc7e8) }
.warning { color: light-dark(#9a5b00, #f5c363); font-weight: 600 }
.added { color: light-dark(#1a7f37, #7fd88f) } .removed { color: light-dark(#c4262e, #ff7b86) }
.line { padding: 0 .5rem } .line.added { background: #2ea04322 } .line.removed { background: #f8514922 }
`

// page writes HTML in which every argument is text, whatever it holds.
type page struct{ strings.Builder }

func (p *page) add(markup string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = html.EscapeString(ui.CleanLines(text))
	}
	fmt.Fprintf(p, markup+"\n", escaped...)
}

// Page draws a request for the browser. It has no script, link or form.
func Page(r models.Request, look ui.Look, theme string) string {
	if theme != "light" && theme != "dark" {
		theme = "light dark"
	}
	var p page
	p.add(`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">`)
	p.add(`<meta name="color-scheme" content="%s"><title>%s · jig</title><style>`+pageStyle+`</style>`, theme, r.Asker())
	p.add(`<h1>%s %s</h1><p class="dim">%s in %s. This page only shows: answer in jig.</p>`, r.Asker(), ui.Wants(r, look), r.Agent, r.Root)
	if r.Subject != "" {
		p.add(`<pre>%s</pre>`, r.Subject)
	}
	for _, ask := range r.Asks {
		p.add(`<p>%s<br><span class="dim">%s</span></p>`, ask.Part, ui.Because(ask))
	}
	if look.Err != nil {
		p.add(`<p class="warning">No preview: %s</p>`, look.Err.Error())
	}
	for _, warning := range look.Warnings {
		p.add(`<p class="warning">! %s</p>`, warning)
	}
	if look.Page != "" {
		p.add(`<pre>%s</pre>`, look.Page)
	}
	p.add(`<table>`)
	for _, c := range look.Commits {
		p.add(`<tr><td class="dim">%.7s<td>%s<td class="added">+%s<td class="removed">-%s`, c.Hash, c.Subject, fmt.Sprint(c.Added), fmt.Sprint(c.Removed))
	}
	p.add(`</table><table>`)
	for _, fact := range look.Facts {
		p.add(`<tr><td class="dim">%s<td>%s`, fact.Label, fact.Value)
	}
	p.add(`</table>`)
	for _, f := range diff.Parse(look.Diff) {
		p.file(f)
	}
	return p.String()
}

func (p *page) file(f models.FileDiff) {
	if f.Commit != "" {
		p.add(`<h2>%s</h2>`, f.Commit)
	}
	if f.Path != "" {
		p.add(`<h3>%s <span class="dim">%s</span></h3>`, ui.Clean(f.Path), strings.Join(ui.FileFacts(f), " · "))
	}
	classes := map[byte]string{'+': "added", '-': "removed"}
	for _, note := range f.Notes {
		p.add(`<div class="line %s">%s</div>`, cmp.Or(classes[ui.NoteSign(note)], "dim"), note)
	}
	for _, hunk := range f.Hunks {
		place := "@@"
		if hunk.NewStart > 0 {
			place = fmt.Sprintf("@@ -%d,%d +%d,%d @@", hunk.OldStart, hunk.OldCount, hunk.NewStart, hunk.NewCount)
		}
		p.add(`<div class="line hunk">%s %s</div>`, place, hunk.Heading)
		for _, line := range hunk.Lines {
			p.add(`<div class="line %s">%s</div>`, classes[line[0]], line)
		}
	}
}
