package gate

// Protects reports whether an absolute path is secret or guarded in a place, under any name that it has.
func (p *Policy) Protects(at Place, path string) (secret, guarded bool) {
	s := &fileSystem{Policy: p, disk: newDisk(p.machine.Readlink), at: at, cwd: at.Root}
	t := touch{names: s.trace(path, false)}
	_, secrecy := t.find(s.allSecret())
	_, guard := s.findGuarded(t)
	// A file in the place of a folder above a guarded path replaces that too.
	return secrecy == inside, guard != apart
}
