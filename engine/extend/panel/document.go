package panel

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"jig/config"
)

const maxProblems = 10

// document reads one JSON file, and collects what is wrong with it.
type document struct {
	file     string
	data     []byte
	problems []error
}

// value is a part of a document. Its text is nil if it is absent.
type value struct {
	// path is the whole way to it, and key the last step.
	path, key string
	offset    int
	text      json.RawMessage
}

func (d *document) fail(v value, format string, args ...any) {
	if len(d.problems) < maxProblems {
		problem := config.Problem{File: d.file, Key: v.path, Message: fmt.Sprintf(format, args...)}
		if d.data != nil {
			problem.Line = 1 + bytes.Count(d.data[:v.offset], []byte("\n"))
		}
		d.problems = append(d.problems, errors.New(problem.String()))
	}
}

// read returns the whole document, if it is JSON.
func (d *document) read() (root value, ok bool) {
	data, problem := config.ReadJSON(d.file)
	switch {
	case problem != nil:
		d.problems = append(d.problems, errors.New(problem.String()))
	case data == nil:
		d.fail(root, "is missing or empty; `jig panel new DIR` writes one to start from")
	default:
		d.data, root.text = data, bytes.TrimSpace(data)
		root.offset = bytes.Index(data, root.text)
	}
	return root, d.problems == nil
}

// parts returns an object's members or a list's items, in order. open is the
// bracket that v must begin with, and like is an example of what is wanted.
func (d *document) parts(v value, open byte, like string) (parts []value) {
	if v.text == nil {
		return nil
	}
	if v.text[0] != open {
		d.fail(v, "is %.40s; write it like %s", v.text, like)
		return nil
	}
	// The text has been found valid, so the decoder cannot fail.
	in := json.NewDecoder(bytes.NewReader(v.text))
	_, _ = in.Token()
	for seen := map[string]bool{}; in.More(); {
		part := value{path: fmt.Sprintf("%s[%d]", v.path, len(parts))}
		if open == '{' {
			key, _ := in.Token()
			part.key, _ = key.(string)
			part.path = strings.TrimPrefix(fmt.Sprintf("%s.%.60s", v.path, part.key), ".")
		}
		_ = in.Decode(&part.text)
		part.offset = v.offset + int(in.InputOffset()) - len(part.text)
		if open == '{' && seen[part.key] {
			d.fail(part, "appears twice; remove one")
		}
		seen[part.key], parts = true, append(parts, part)
	}
	return parts
}

// fields returns a value for each of keys. One that is absent or null has no text.
func (d *document) fields(v value, like string, keys ...string) map[string]value {
	fields := map[string]value{}
	for _, key := range keys {
		fields[key] = value{path: strings.TrimPrefix(v.path+"."+key, "."), key: key, offset: v.offset}
	}
	for _, part := range d.parts(v, '{', like) {
		switch {
		case part.key == "$schema", string(part.text) == "null" && slices.Contains(keys, part.key):
		case slices.Contains(keys, part.key):
			fields[part.key] = part
		default:
			d.fail(part, "is not a key here; use one of %s", strings.Join(keys, ", "))
		}
	}
	return fields
}

func (d *document) text(v value) (text string) {
	if v.text != nil && (v.text[0] != '"' || json.Unmarshal(v.text, &text) != nil) {
		d.fail(v, "is %.40s; write text in double quotes", v.text)
	}
	return text
}

func (d *document) texts(v value, like string) (texts []string) {
	for _, item := range d.parts(v, '[', like) {
		texts = append(texts, d.text(item))
	}
	return texts
}

func (d *document) flag(v value) (on bool) {
	if v.text != nil && json.Unmarshal(v.text, &on) != nil {
		d.fail(v, "is %.40s; write true or false", v.text)
	}
	return on
}

func (d *document) seconds(v value, least float64) time.Duration {
	const week = 7 * 24 * 3600
	if v.text == nil {
		return 0
	}
	n, err := strconv.ParseFloat(string(v.text), 64)
	if err != nil || n < least || n > week {
		d.fail(v, "is %.40s; write a number of seconds from %g to %d, without quotes, or leave it out", v.text, least, week)
		return 0
	}
	return time.Duration(n * float64(time.Second))
}
