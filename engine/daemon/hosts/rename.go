package hosts

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"strings"
	"time"
	"unicode"

	"jig/engine/work/mirror"
	"jig/models"
)

// renamer turns what a host says into this machine's terms.
type renamer struct {
	host string
	// sent holds the repositories that have gone there, by their mirror's key. It can name no other of ours.
	sent map[string]models.Repo
	// skew is how far this machine's clock is ahead of the host's.
	skew time.Duration
}

func (hs *Hosts) renamer(name string) renamer {
	r := renamer{host: name, sent: map[string]models.Repo{}}
	for _, repo := range hs.Sent(name) {
		r.sent[mirror.Key(hs.Dirs, repo)] = repo
	}
	return r
}

// isID refuses any that could also be a path.
func isID(id string) bool {
	return id != "" && len(id) <= 128 && strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

// path can hold no "..", by which it would climb over the host's name.
func (r renamer) path(theirs string) string { return models.OnHost(r.host, path.Clean("/"+theirs)) }

func (r renamer) repo(theirs models.Repo) models.Repo {
	if ours, sent := r.sent[mirror.KeyOf(theirs.Checkout)]; sent || theirs == (models.Repo{}) {
		return ours
	}
	return models.Repo{GitDir: r.path(theirs.GitDir), Checkout: r.path(theirs.Checkout), Name: theirs.Name}
}

func (r renamer) worker(w models.Worker) (_ models.Worker, ok bool) {
	ok = isID(w.ID)
	w.Host, w.ID, w.Stale, w.Since = r.host, models.OnHost(r.host, w.ID), time.Time{}, w.Since.Add(r.skew)
	w.Worktree, w.Repo = r.path(w.Worktree), r.repo(cmp.Or(w.Repo, models.Repo{Name: "?"}))
	if w.Group != "" {
		w.Group += "@" + r.host
	}
	return w, ok
}

func (r renamer) workers(theirs []models.Worker) (ours []models.Worker) {
	for _, w := range theirs[:min(len(theirs), mostWorkers)] {
		if w, ok := r.worker(w); ok {
			ours = append(ours, w)
		}
	}
	return ours
}

func (r renamer) request(q models.Request) (_ models.Request, ok bool) {
	ok = isID(q.ID) && (q.WorkerID == "" || isID(q.WorkerID))
	q.Host, q.ID, q.WorkerID, q.Stale = r.host, models.OnHost(r.host, q.ID), models.OnHost(r.host, q.WorkerID), time.Time{}
	q.Root, q.Repo, q.Since = r.path(q.Root), r.repo(q.Repo), q.Since.Add(r.skew)
	return q, ok
}

// disarm spells out, in every text that v leads to, the characters that a terminal would obey. No result has a map.
func disarm(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		disarm(v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				disarm(v.Field(i))
			}
		}
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		for i := range v.Len() {
			disarm(v.Index(i))
		}
	case kind == reflect.String && strings.ContainsFunc(v.String(), obeyed):
		v.SetString(spelled(v.String()))
	}
}

func obeyed(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' && r != '\r' }

func spelled(text string) string {
	var out strings.Builder
	for _, r := range text {
		if obeyed(r) {
			fmt.Fprintf(&out, `\x%02x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
