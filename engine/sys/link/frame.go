package link

import (
	"encoding/json"
	"errors"
	"reflect"

	"jig/engine/sys/chars"
	"jig/engine/sys/store"
	"jig/models"
)

// maxFrame has room for the largest review.
const maxFrame = 64 << 20

// frame is one line of a reply: some output, a call of a function, or the end.
type frame struct {
	// Arg is the index of the writer that gets Data, or of the function that gets Values.
	Arg    int               `json:"arg,omitempty"`
	Data   []byte            `json:"data,omitempty"`
	Values []json.RawMessage `json:"values,omitempty"`
	// Done is set on the last, whose Values are the method's results.
	Done    bool     `json:"done,omitempty"`
	Failure *failure `json:"failure,omitempty"`
}

// failure is an error. Only one that a pane acts on keeps its type. None that names a
// repository or a program does, since the other end could name one of this machine's.
type failure struct {
	Text    string               `json:"text"`
	Unsaved *models.UnsavedError `json:"unsaved,omitempty"`
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	unsaved, _ := errors.AsType[*models.UnsavedError](err)
	return &failure{err.Error(), unsaved}
}

// Refusal is an error that the other end has returned.
type Refusal struct {
	Text  string
	cause error
}

func (r *Refusal) Error() string { return r.Text }
func (r *Refusal) Unwrap() error { return r.cause }

func (f *failure) err() error {
	const longest = 20_000
	if f == nil {
		return nil
	}
	refusal := &Refusal{Text: chars.Clip(f.Text, longest)}
	if f.Unsaved != nil {
		refusal.cause = f.Unsaved
	}
	return refusal
}

func encodeAll(values []reflect.Value) (encoded []json.RawMessage) {
	for _, v := range values {
		encoded = append(encoded, store.Marshal(v.Interface()))
	}
	return encoded
}

func decodeAs(t reflect.Type, data json.RawMessage) (reflect.Value, error) {
	value := reflect.New(t)
	return value.Elem(), decode(data, value.Interface())
}
