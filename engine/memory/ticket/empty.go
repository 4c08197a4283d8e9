package ticket

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"jig/engine/memory/recall/terms"
)

const (
	emptyAge   = 7 * 24 * time.Hour
	emptyNamed = 10
	// mostListed bounds a walk of a ticket's folder, where an agent may have
	// unpacked anything.
	mostListed = 2000
)

type emptyFile struct {
	name    string
	changed time.Time
}

// EmptyNotice names the files that were lately left with no content, which is
// how a crash or a full disk loses one. It returns "" if there are none.
func (t Ticket) EmptyNotice() string {
	var found []emptyFile
	budget := mostListed
	_ = t.in(func(d dir) error { // a folder that cannot be read is reported by whoever needs it
		found = d.emptyFiles("", &budget)
		return nil
	})
	if len(found) == 0 {
		return ""
	}
	slices.SortFunc(found, func(a, b emptyFile) int { return cmp.Or(b.changed.Compare(a.changed), cmp.Compare(a.name, b.name)) })
	var names []string
	for _, f := range found[:min(len(found), emptyNamed)] {
		names = append(names, terms.OneLine(f.name))
	}
	list := strings.Join(names, ", ")
	if more := len(found) - len(names); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("Empty files in %s, changed in the last 7 days: %s. An interrupted write may have lost their content; jig has not repaired them.", t.Key, list)
}

func (d dir) emptyFiles(prefix string, budget *int) (found []emptyFile) {
	all, _ := d.list(*budget)
	*budget -= len(all)
	for _, item := range all {
		name := path.Join(prefix, item.Name())
		switch {
		case name == EvidenceDir || name == asideFile || strings.HasSuffix(name, tempSuffix):
		case !item.IsDir():
			if e, _ := d.stat(item.Name()); e.plain && e.size == 0 && time.Since(e.changed) < emptyAge {
				found = append(found, emptyFile{name, e.changed})
			}
		case *budget > 0:
			if sub, err := d.sub(item.Name()); err == nil {
				found = append(found, sub.emptyFiles(name, budget)...)
				sub.close()
			}
		}
	}
	return found
}
