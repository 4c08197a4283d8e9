package gate

import "jig/models"

// Owners tells what is the agent's own. Each method returns "" if all is, and
// otherwise why the part asks, to complete a sentence that starts with it.
type Owners interface {
	// ForeignRef takes the folder that git runs in, or "" if that is not known.
	ForeignRef(dir string, change models.RefChange) string
	ForeignProcess(target models.Signalled) string
}

// foreign returns why a subject asks for touching a ref or a process of someone else's.
func (s *fileSystem) foreign(sub *subject) string {
	if s.at.Owners == nil {
		return ""
	}
	for _, change := range sub.Refs {
		if why := s.at.Owners.ForeignRef(sub.Dir, change); why != "" {
			return why
		}
	}
	for _, target := range sub.Signals {
		if why := s.at.Owners.ForeignProcess(target); why != "" {
			return why
		}
	}
	return ""
}
