package config

import (
	"errors"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// The places where a secret can live.
const (
	BackendPass     = "pass"
	BackendEnv      = "env"
	BackendKeychain = "keychain"
	BackendOp       = "op"
	BackendCmd      = "cmd"
	BackendFile     = "file"
)

// Backends returns the name of every backend.
func Backends() []string {
	return []string{BackendPass, BackendEnv, BackendKeychain, BackendOp, BackendCmd, BackendFile}
}

const maxReference = 1024

// Reference says where a secret lives. Name is what follows the colon.
type Reference struct{ Backend, Name string }

// ParseReference checks the form of a reference. Its error is a predicate, and
// never quotes the text, which may be a secret pasted by mistake.
func ParseReference(text string) (Reference, error) {
	backend, name, _ := strings.Cut(text, ":")
	if !slices.Contains(Backends(), backend) {
		return Reference{}, errors.New("is not a reference to a secret; keep the value in a store, and write pass:ENTRY, " +
			"env:NAME, keychain:SERVICE/ACCOUNT, op://VAULT/ITEM/FIELD, cmd:NAME or file:PATH")
	}
	ok, form := wellFormed(backend, name)
	if !ok || len(text) > maxReference || strings.ContainsFunc(name, unicode.IsControl) {
		return Reference{}, errors.New("is not a valid reference; write " + form)
	}
	return Reference{backend, name}, nil
}

func wellFormed(backend, name string) (ok bool, form string) {
	switch backend {
	case BackendPass:
		return filepath.IsLocal(name) && filepath.Clean(name) == name && name != "." && name[0] != '-',
			"pass:ENTRY, as `pass show` takes it"
	case BackendEnv:
		return plainName(name, "_") && !unicode.IsDigit(rune(name[0])), "env:NAME, with no $"
	case BackendKeychain:
		// A service is often an address, so the account starts at the last slash.
		cut := strings.LastIndexByte(name, '/')
		return cut > 0 && cut < len(name)-1 && name[0] != '-' && name[cut+1] != '-', "keychain:SERVICE/ACCOUNT"
	case BackendOp:
		path, rooted := strings.CutPrefix(name, "//")
		parts := strings.Split(path, "/")
		return rooted && (len(parts) == 3 || len(parts) == 4) && !slices.Contains(parts, "") && parts[0][0] != '-' && parts[1][0] != '-',
			"op://VAULT/ITEM/FIELD or op://VAULT/ITEM/SECTION/FIELD"
	case BackendCmd:
		return plainName(name, "_-."), "cmd:NAME, with a name from secrets.commands"
	}
	return filepath.IsAbs(name) || strings.HasPrefix(name, "~/"), "file:PATH, starting with / or ~/"
}

// plainName reports whether name is ASCII letters, digits and the given marks.
func plainName(name, marks string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}

// IsReference reports whether text is meant as a reference, where an address could also stand.
func IsReference(text string) bool {
	backend, _, found := strings.Cut(text, ":")
	return found && slices.Contains(Backends(), backend)
}

// Private reports whether a credential can be sent to u: nobody on the network can
// read the request. A proxy would be used for any other spelling of localhost.
func Private(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() != "" && u.User == nil &&
		(u.Scheme == "https" || u.Scheme == "http" && (address.IsLoopback() || u.Hostname() == "localhost"))
}

func (d *decoder) reference(n *node) string {
	text := d.word(n)
	if _, err := ParseReference(text); text != "" && err != nil {
		d.fault(n, "%v", err)
		return ""
	}
	return text
}
