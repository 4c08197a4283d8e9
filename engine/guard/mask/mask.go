// Package mask cleans what a tool returns before a model reads it. Redacting
// takes secrets out of any text and leaves every other byte alone. Masking also
// takes out personal data. Both take time in proportion to their input, change
// nothing in their own output, and return nothing when they fail.
package mask

import (
	"encoding/json"
	"errors"
	"strings"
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
	if !c.personal {
		if err := c.refresh(); err != nil {
			return "", err
		}
		return c.redact(text), nil
	}
	if len(text) > maxBytes {
		return "", errTooLarge
	}
	var out strings.Builder
	s := c.Stream(&out)
	_, _ = s.Write([]byte(text)) // Close repeats its error
	if err := s.Close(); err != nil {
		return "", err
	}
	return out.String(), nil
}

// JSON cleans one document. Keys keep their order, and values with nothing to
// take out keep their bytes.
func (c *Cleaner) JSON(data []byte) ([]byte, error) {
	if c.personal && len(data) > maxBytes {
		return nil, errTooLarge
	}
	if !json.Valid(data) {
		return nil, errNotJSON
	}
	if err := c.refresh(); err != nil {
		return nil, err
	}
	text := c.redactJSON(string(data))
	if !c.personal {
		return []byte(text), nil
	}
	m := newMasker(c)
	if text = m.document(text); m.err != nil {
		return nil, m.err
	}
	return []byte(text), nil
}

// Result cleans each text and the structured content. Images are the caller's to drop.
func (c *Cleaner) Result(r models.Result) (models.Result, error) {
	clean := models.Result{Images: r.Images}
	for _, text := range r.Texts {
		text, err := c.Text(text)
		if err != nil {
			return models.Result{}, err
		}
		clean.Texts = append(clean.Texts, text)
	}
	if len(r.Data) > 0 {
		var err error
		if clean.Data, err = c.JSON(r.Data); err != nil {
			return models.Result{}, err
		}
	}
	return clean, nil
}
