// Package mask cleans what a tool returns before a model reads it. Redacting
// takes secrets out of any text and leaves every other byte alone. Masking also
// takes out personal data. Both take time in proportion to their input, change
// nothing in their own output, and return nothing when they fail.
package mask

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"jig/models"
)

// What masking refuses. Redacting has no limits.
const (
	maxBytes  = 16 << 20
	maxValues = 2_000_000
	maxDepth  = 64
)

var (
	errTooLarge = errors.New("cannot mask more than 16 MiB in one piece; ask for less, or for one record a line")
	errTooMany  = errors.New("cannot mask JSON with more than 2 million values; ask for fewer")
	errTooDeep  = errors.New("cannot mask JSON nested more than 64 deep; ask for a part of it")
	errNotJSON  = errors.New("cannot clean structured content that is not JSON, or is nested too deep to read")
)

// Options say what a Cleaner takes out.
type Options struct {
	// Secrets are known values, redacted raw and encoded. One shorter than
	// MinSecret is ignored.
	Secrets []string
	// Learned, if set, returns more of them. It is called at most once, when the first text comes.
	Learned func() []string
	// FingerprintFile, if set, is the file that Remember writes. It is followed as it changes.
	FingerprintFile string
	// Personal masks as well as redacts.
	Personal bool
	// Key returns the key for hashes. It is called at most once, when the first is needed.
	Key func() ([]byte, error)
	// Fields names a company's personal fields.
	Fields []string
}

// Cleaner is safe for concurrent use.
type Cleaner struct {
	personal        bool
	fields          []string
	known           func() *known
	key             func() ([]byte, error)
	fingerprintFile string
	loading         sync.Mutex
	prints          atomic.Pointer[fingerprintIndex]
}

// New returns a Cleaner. It does no work until it is used.
func New(o Options) *Cleaner {
	return &Cleaner{
		personal: o.Personal, fields: o.Fields, fingerprintFile: o.FingerprintFile,
		known: sync.OnceValue(func() *known {
			if o.Learned == nil {
				return newKnown(o.Secrets)
			}
			return newKnown(append(o.Learned(), o.Secrets...))
		}),
		key: sync.OnceValues(func() ([]byte, error) {
			if o.Key == nil {
				return nil, errors.New("masking was given no key")
			}
			return o.Key()
		}),
	}
}

// Text cleans any text, as a Stream would.
func (c *Cleaner) Text(text string) (string, error) {
	clean, err := c.Result(models.Result{Texts: []string{text}})
	if err != nil {
		return "", err
	}
	return clean.Texts[0], nil
}

// JSON cleans one document. Keys keep their order, and values with nothing to
// take out keep their bytes. If that is all of them, it returns data itself.
func (c *Cleaner) JSON(data []byte) ([]byte, error) {
	if c.refuses(len(data)) {
		return nil, errTooLarge
	}
	if !json.Valid(data) {
		return nil, errNotJSON
	}
	if err := c.refresh(); err != nil {
		return nil, err
	}
	if data = c.redactJSON(data); !c.personal {
		return data, nil
	}
	m := newMasker(c)
	text := m.document(string(data))
	if m.err != nil {
		return nil, m.err
	}
	return []byte(text), nil
}

// Result cleans each text and the structured content. Images are the caller's to
// drop. What has nothing to take out may be shared with r.
func (c *Cleaner) Result(r models.Result) (models.Result, error) {
	if c.refuses(len(r.Data)) || slices.ContainsFunc(r.Texts, func(text string) bool { return c.refuses(len(text)) }) {
		return models.Result{}, errTooLarge
	}
	var err error
	if len(r.Texts) > 0 {
		r.Texts, err = c.texts(r.Texts)
	}
	if len(r.Data) > 0 && err == nil {
		r.Data, err = c.JSON(r.Data)
	}
	if err != nil {
		return models.Result{}, err
	}
	return r, nil
}

func (c *Cleaner) refuses(size int) bool { return c.personal && size > maxBytes }

// texts cleans each text by itself. A result can have millions, so all that can be done once is.
func (c *Cleaner) texts(texts []string) ([]string, error) {
	if err := c.refresh(); err != nil {
		return nil, err
	}
	clean := make([]string, len(texts))
	if !c.personal {
		for i, text := range texts {
			clean[i] = c.redact(text)
		}
		return clean, nil
	}
	m := newMasker(c)
	for i, text := range texts {
		if clean[i] = m.text(text); m.err != nil {
			return nil, m.err
		}
	}
	return clean, nil
}
