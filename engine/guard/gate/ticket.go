package gate

import (
	"path"
	"slices"
	"strings"

	"jig/engine/guard/shell"
	"jig/models"
)

// OwnTicketFiles lists, with spaces between them, the files in a ticket's folder that only jig writes.
const OwnTicketFiles = "ticket.json checks.json card.md evidence/index.md"

// ticketDir returns the real folder of the active ticket, or "". A command can
// make links on the way there, so none may lead into a guarded folder, and the
// ticket's own folder may not be one.
func (s *fileSystem) ticketDir() string {
	if s.ticket != nil {
		return *s.ticket
	}
	s.ticket = new(string)
	var named string
	if s.at.Ticket != nil {
		named = s.at.Ticket()
	}
	if named == "" {
		return ""
	}
	dir := path.Join(s.real(path.Dir(named)), path.Base(named))
	guarded := func(name string) bool {
		_, how := s.findGuarded(touch{names: []string{name}})
		return how == inside
	}
	if dir == named || guarded(named) || !guarded(dir) {
		*s.ticket = dir
	}
	return *s.ticket
}

// inTicket reports whether a file is certain to lie in the active ticket's folder.
func (s *fileSystem) inTicket(t touch) bool {
	return !t.Computed && !slices.ContainsFunc(t.reals, func(name string) bool { return !within(name, s.ticketDir()) })
}

// guardTicket judges a change in the ticket's folder, where only what is guarded
// within that folder counts, and nothing that is guarded round it.
func (s *fileSystem) guardTicket(t touch) concern {
	dir := s.ticketDir()
	guards := slices.DeleteFunc(slices.Clone(s.allGuarded()), func(p protected) bool { return !within(p.path, dir) })
	p, how := t.find(guards)
	for _, name := range t.reals {
		if named, r := s.guardedName(name[len(dir):], false); r == inside {
			p, how = protected{path: dir + named.path}, r
		}
	}
	if how == inside || how == above && t.Access == shell.Deletes {
		return firmly(models.Deny, p, s.touches(t, p)+" is guarded: an agent may only read it")
	}
	if t.Access != shell.Writes {
		return asks(t.verb() + " " + s.short(t.reals[0]) + ", which is part of the ticket's memory")
	}
	for name := range strings.FieldsSeq(OwnTicketFiles) {
		if p, how := t.find([]protected{{path: path.Join(dir, name)}}); how == inside {
			return firmly(models.Deny, p, s.touches(t, p)+" is jig's to write: use its ticket tool")
		}
	}
	return concern{}
}
