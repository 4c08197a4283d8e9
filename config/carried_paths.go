package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// In a carried text, these stand for the two folders that differ between machines.
const (
	homeMark     = "<jig:home>"
	checkoutMark = "<jig:checkout>"
)

// sentFrom starts the name of a file on the person's machine, where a host says that a rule comes from it.
const sentFrom = "your machine's "

// quoting writes a folder as it must stand in one kind of text.
type quoting func(folder string) string

func asIs(folder string) string { return folder }

func inGlob(folder string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "<", `\<`, `"`, `\"`, "'", `\'`, " ", `\ `).Replace(folder)
}

// rewrite replaces each text in which a path can stand.
func (doc *Carried) rewrite(change func(text string, quote quoting) string) {
	each := func(texts []string) {
		for i := range texts {
			texts[i] = change(texts[i], asIs)
		}
	}
	rules := func(rules []Rule) {
		for i := range rules {
			rules[i].Command, rules[i].Repository = change(rules[i].Command, inGlob), change(rules[i].Repository, asIs)
		}
	}
	rules(doc.Always)
	for _, layer := range doc.layers() {
		rules(layer.Rules)
		for i, entry := range layer.Classify {
			layer.Classify[i].Value, layer.Classify[i].Pattern = change(entry.Value, asIs), change(entry.Pattern, regexp.QuoteMeta)
		}
		for _, env := range layer.Environments {
			for i, target := range env.Targets {
				env.Targets[i] = change(target, inGlob)
			}
		}
		for _, paths := range [][]Path{layer.Secret, layer.Guarded} {
			for i := range paths {
				paths[i].Path = change(paths[i].Path, asIs)
			}
		}
	}
	each(doc.Sandbox.Share)
	each(doc.Sandbox.Hide)
	each(doc.Sandbox.Lock)
	s := &doc.Settings
	s.OnCreate, s.Land.Check = change(s.OnCreate, asIs), change(s.Land.Check, asIs)
	for _, agent := range s.Agents {
		each(agent.Args)
	}
	for i := range doc.Programs {
		doc.Programs[i].Text = change(doc.Programs[i].Text, asIs)
	}
}

// leave takes the person's folders out of a document.
func (doc *Carried) leave(from places) {
	for i := range doc.Always {
		if doc.Always[i].Repository != "" {
			doc.Always[i].Repository = checkoutMark
		}
		from.relabel(&doc.Always[i].Origin)
	}
	for _, layer := range doc.layers() {
		layer.eachOrigin(from.relabel)
	}
	for i := range doc.Programs {
		doc.Programs[i].File = from.label(doc.Programs[i].File)
	}
	doc.rewrite(from.mark)
}

// arrive puts a host's folders in.
func (doc *Carried) arrive(home, checkout string) {
	doc.rewrite(func(text string, quote quoting) string {
		if !strings.Contains(text, "<jig:") {
			return text
		}
		return strings.NewReplacer(homeMark, quote(home), checkoutMark, quote(checkout)).Replace(text)
	})
}

func (l *Layer) eachOrigin(visit func(*Origin)) {
	for i := range l.Environments {
		visit(&l.Environments[i].Origin)
	}
	for i := range l.Classify {
		visit(&l.Classify[i].Origin)
	}
	for i := range l.Rules {
		visit(&l.Rules[i].Origin)
	}
	for _, paths := range [][]Path{l.Secret, l.Guarded} {
		for i := range paths {
			visit(&paths[i].Origin)
		}
	}
	if l.AskUnknown != nil {
		visit(l.AskUnknown)
	}
}

// places holds the ways in which a person may have written their home and the checkout.
type places struct{ homes, checkouts []string }

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func placesOf(home, checkout string) places {
	p := places{[]string{home, resolved(home)}, []string{checkout, resolved(checkout)}}
	for _, known := range p.homes {
		if rest, ok := strings.CutPrefix(resolved(checkout), known+"/"); ok {
			p.checkouts = append(p.checkouts, home+"/"+rest, "~/"+rest)
		}
	}
	return p
}

func (p places) isCheckout(path string) bool { return slices.Contains(p.checkouts, resolved(path)) }

func (p places) relabel(o *Origin) { o.File = p.label(o.File) }

func (p places) label(file string) string {
	if slices.Contains(p.checkouts, filepath.Dir(file)) {
		return sentFrom + filepath.Base(file)
	}
	for _, home := range p.homes {
		if rest, ok := strings.CutPrefix(file, home+"/"); ok {
			return sentFrom + "~/" + rest
		}
	}
	return sentFrom + file
}

// mark puts the marks in a text. The checkout comes first, since it is usually in home.
func (p places) mark(text string, quote quoting) string {
	for _, group := range []struct {
		folders []string
		mark    string
	}{{p.checkouts, checkoutMark}, {p.homes, homeMark}} {
		for _, folder := range group.folders {
			// A person seldom escapes the dots of a path in a pattern.
			text = replaceFolder(replaceFolder(text, quote(folder), group.mark), folder, group.mark)
		}
	}
	return text
}

// replaceFolder passes over a longer name, and a path that only ends like the folder.
func replaceFolder(text, folder, mark string) string {
	inName := func(s string) bool { return s != "" && (s[0] > 127 || plainName(s[:1], "._-")) }
	var out strings.Builder
	for len(folder) > 1 {
		before, after, found := strings.Cut(text, folder)
		if !found {
			break
		}
		out.WriteString(before)
		sofar := out.String()
		word := sofar[strings.LastIndexAny(sofar, " \t\"'=:")+1:]
		// An option may run into its value, as in -I/home/me/include.
		option := len(word) == 2 && word[0] == '-'
		if inName(after) || inName(word[max(len(word)-1, 0):]) && !option || strings.HasSuffix(word, checkoutMark) || strings.HasSuffix(word, homeMark) {
			out.WriteString(folder)
		} else {
			out.WriteString(mark)
		}
		text = after
	}
	return out.String() + text
}
