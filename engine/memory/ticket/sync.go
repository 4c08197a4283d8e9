package ticket

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket/page"
)

// What another machine may add to one ticket, and how much goes in one call.
const (
	mostFiles, mostBytes   = 10_000, 64 << 20
	batchFiles, batchBytes = 500, 4 << 20
)

// ErrNotGiven reports a ticket that holds something which a host was never given.
var ErrNotGiven = errors.New("it was not given to that host")

// Shared is what two copies of a ticket last had in common. It is a stored format.
type Shared struct {
	// Given is set once the person has sent the ticket. Until then nothing goes there, and
	// files come only while the folder here holds nothing but what came from there.
	Given bool `json:"given"`
	Here  Mark `json:"here"`
	There Mark `json:"there"`
	// Files has the hash of each.
	Files map[string]string `json:"files"`
	// Left names some of what was not copied.
	Left string `json:"left,omitempty"`
}

// Sync copies to each side what the other has changed, and believes nothing of there. Where both
// have changed a file, both versions stay. No deletion is copied, but that of a draft. With whole it
// looks at every file, and sends those that are missing there. After an error s is still true.
func (s *Shared) Sync(here, there Copy, whole bool) error {
	again, err := s.pass(here, there, whole)
	if again && err == nil { // to copy what was set aside
		_, err = s.pass(here, there, false)
	}
	return err
}

// plan is the files to copy one way, each with the version that it replaces.
type plan struct {
	from, to Copy
	files    []File
	// filed is set if the draft has gone.
	filed bool
}

func (s *Shared) pass(here, there Copy, whole bool) (conflict bool, err error) {
	ours, theirs, err := s.list(here, there, whole)
	if err != nil {
		return false, err
	}
	push, pull := &plan{from: here, to: there}, &plan{from: there, to: here}
	left := slices.Concat(ours.Left, theirs.Left)
	mine, yours := s.versions(ours, whole, left), s.versions(theirs, whole, left)
	names := slices.Concat(slices.Collect(maps.Keys(mine)), slices.Collect(maps.Keys(yours)), []string{page.DraftFile})
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		conflict = s.choose(name, mine[name], yours[name], whole && s.Given, push, pull) || conflict
	}
	if !s.Given && (push.files != nil || conflict) {
		return false, ErrNotGiven
	}
	left = append(left, pull.bound(ours)...)
	if err = s.carry(pull, theirs.Index); err == nil && s.Given {
		err = s.carry(push, ours.Index)
	}
	if err != nil {
		return false, err
	}
	s.Here, s.There = ours.Mark, theirs.Mark
	slices.Sort(left)
	if whole || left != nil || !strings.Contains(s.Left, "/") { // a file below the top is listed only once
		s.Left = terms.Shorten(terms.OneLine(strings.Join(slices.Compact(left), ", ")), 200)
	}
	return conflict, nil
}

// list starts afresh if either folder is another than last time.
func (s *Shared) list(here, there Copy, whole bool) (ours, theirs Listing, err error) {
	from, to := s.Here, s.There
	if whole {
		from, to = Mark{}, Mark{}
	}
	if theirs, err = there.Changes(to); err == nil {
		ours, err = here.Changes(from)
	}
	switch {
	case err != nil:
	case len(theirs.Mark.ID) > idLength || len(theirs.Left) > 2*mostLeft:
		err = errors.New("its list of files is not one that jig gives")
	case s.Files == nil || ours.Mark.ID != s.Here.ID || theirs.Mark.ID != s.There.ID:
		if s.Files, s.Here, s.There = map[string]string{}, (Mark{ID: ours.Mark.ID}), (Mark{ID: theirs.Mark.ID}); from != (Mark{}) || to != (Mark{}) {
			return s.list(here, there, true)
		}
	}
	return ours, theirs, err
}

// versions returns what one side has. A file below the top that is not listed has not changed.
func (s *Shared) versions(l Listing, whole bool, left []string) map[string]File {
	files := map[string]File{}
	for name, hash := range s.Files {
		if !whole && strings.Contains(name, "/") {
			files[name] = File{Name: name, Hash: hash}
		}
	}
	for _, f := range l.Files {
		if travels(f.Name) && len(f.Hash) == hashLength && f.Size > 0 && f.Size <= largestFile {
			files[f.Name] = f
		}
	}
	maps.DeleteFunc(files, func(name string, _ File) bool {
		return slices.Contains(left, name) || slices.Contains(left, path.Dir(name))
	})
	return files
}

// choose decides which way one file goes, and reports whether both sides have changed it.
func (s *Shared) choose(name string, ours, theirs File, resend bool, push, pull *plan) (conflict bool) {
	base := s.Files[name]
	ours.Replaces, theirs.Replaces = base, base
	switch {
	case ours.Hash == "" && theirs.Hash == "":
		delete(s.Files, name)
	case ours.Hash == theirs.Hash:
		s.Files[name] = ours.Hash
	case name == page.DraftFile && ours.Hash == base && theirs.Hash == "":
		pull.filed = true
	case name == page.DraftFile && theirs.Hash == base && ours.Hash == "":
		push.filed = true
	case theirs.Hash == "" && ours.Hash == base && !resend, ours.Hash == "" && theirs.Hash == base: // deleted on one side
	case theirs.Hash == "", theirs.Hash == base:
		push.files = append(push.files, ours)
	case ours.Hash == "", ours.Hash == base:
		pull.files = append(pull.files, theirs)
	case base == "": // the agent is to start with what is known here
		push.files, conflict = append(push.files, ours), true
	default: // the agent is at work in its version, and only a person is told of the other
		pull.files, conflict = append(pull.files, theirs), true
	}
	return conflict
}

// carry copies the oldest first, and then the lines of the index.
func (s *Shared) carry(p *plan, index []byte) (err error) {
	slices.SortStableFunc(p.files, func(a, b File) int { return a.Modified.Compare(b.Modified) })
	for rest := p.files; len(rest) > 0; {
		n, size := 0, 0
		for ; n < min(len(rest), batchFiles) && size < batchBytes; n++ {
			size += rest[n].Size
		}
		if err := s.batch(p, rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	var last []File
	if len(index) > 0 {
		last = append(last, File{Name: indexPath, Data: index})
	}
	if p.filed {
		last = append(last, File{Name: page.DraftFile})
	}
	if last != nil {
		err = p.to.Write(last)
	}
	if p.filed && err == nil {
		delete(s.Files, page.DraftFile)
	}
	return err
}

// isPage reports whether a file is one of the few that have room when others have none.
func isPage(name string) bool {
	return slices.Contains([]string{page.NotesFile, page.CardFile, page.DraftFile, planFile, checksFile}, name)
}

// bound takes out the files that a folder has no room for, and names them.
func (p *plan) bound(folder Listing) (refused []string) {
	count, size := folder.count, folder.size
	slices.SortStableFunc(p.files, func(a, b File) int { return b.Modified.Compare(a.Modified) })
	p.files = slices.DeleteFunc(p.files, func(f File) bool {
		room := 1
		if isPage(f.Name) {
			room = 2
		}
		if count >= room*mostFiles || size+f.Size > room*mostBytes {
			refused = append(refused, f.Name)
			return true
		}
		count, size = count+1, size+f.Size
		return false
	})
	return refused
}

func (s *Shared) batch(p *plan, wanted []File) error {
	asked, names := map[string]File{}, []string{}
	for _, f := range wanted {
		asked[f.Name], names = f, append(names, f.Name)
	}
	files, err := p.from.Read(names)
	if err != nil {
		return err
	}
	var taken []File
	for _, f := range files {
		// One that has grown since it was listed will be listed again.
		if listed := asked[f.Name]; hashOf(f.Data) != "" && (len(f.Data) <= listed.Size || listed.Size > 0 && isPage(f.Name) && len(f.Data) <= largestFile) {
			f.Replaces = listed.Replaces
			taken = append(taken, f)
		}
		delete(asked, f.Name)
	}
	if err := p.to.Write(taken); err != nil {
		return err
	}
	for _, f := range taken {
		s.Files[f.Name] = hashOf(f.Data)
	}
	return nil
}
