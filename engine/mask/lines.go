package mask

import (
	"errors"
	"io"
)

// Until personal data can be masked, whatever asks for it is withheld.
var errNoMasking = errors.New("this build cannot mask personal data")

type masker struct{ err error }

func newMasker(*Cleaner) *masker { return &masker{errNoMasking} }

func (m *masker) document(string) string { return "" }

type lineWriter struct {
	m   *masker
	out io.Writer
}

func (w *lineWriter) write(string) error { return w.m.err }
func (w *lineWriter) flush() error       { return w.m.err }
func (w *lineWriter) close() error       { return w.m.err }
