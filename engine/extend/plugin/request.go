package plugin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"jig/config"
	"jig/engine/extend/plugin/web"
	"jig/engine/sys/store"
	"jig/models"
)

// withContent gives a request its query, where a list repeats its name, and its
// body, which is sent as JSON unless it is text.
func withContent(r web.Request, query Input, body json.RawMessage) web.Request {
	r.Query = map[string][]string{}
	for name, value := range query {
		var items []json.RawMessage
		if json.Unmarshal(value, &items) != nil {
			items = []json.RawMessage{value}
		}
		for _, item := range items {
			if text, given := (Input{name: item}).text(name); given {
				r.Query[name] = append(r.Query[name], text)
			}
		}
	}
	if body == nil || json.Unmarshal(body, &r.Body) == nil {
		return r
	}
	header := map[string]string{"Content-Type": "application/json"}
	for name, value := range r.Header {
		header[http.CanonicalHeaderKey(name)] = value
	}
	r.Body, r.Header = string(body), header
	return r
}

// filler puts a call's parameters into a declared request.
type filler struct {
	in  Input
	err error
}

// fillRequest keeps each value in its place: one step of the path, one value of
// the query, or one value of the body.
func fillRequest(declared *config.Request, in Input) (service string, _ web.Request, err error) {
	f := &filler{in: in}
	r := web.Request{Method: declared.Method, Header: map[string]string{}}
	r.Path = config.Fill(declared.Path, func(name string) string {
		step := f.needed(name)
		// Some servers decode a slash, or fold a dot, before they route.
		if f.err == nil && (strings.Trim(step, ".") == "" || strings.ContainsAny(step, `/\`)) {
			f.err = fmt.Errorf("%s is one step of a path, so it cannot be empty, only dots, or hold a slash", name)
		}
		return url.PathEscape(step)
	})
	query := Input{}
	for name, text := range declared.Query {
		if value := f.value(store.Marshal(text)); value != nil {
			query[name] = value
		}
	}
	for name, text := range declared.Header {
		if value, given := (Input{name: f.value(store.Marshal(text))}).text(name); given && value != "" {
			r.Header[name] = value
		}
	}
	return config.Fill(declared.Service, f.needed), withContent(r, query, f.value(declared.Body)), f.err
}

func (f *filler) needed(name string) string {
	text, given := f.in.text(name)
	if !given {
		f.err = fmt.Errorf("the input lacks %s", name)
	}
	return text
}

// value fills in JSON. A text that is one {{name}} becomes that parameter with its
// type, and is left out, as nil, if the call does not give it.
func (f *filler) value(declared json.RawMessage) json.RawMessage {
	var (
		text   string
		fields Input
		items  []json.RawMessage
	)
	switch {
	case json.Unmarshal(declared, &text) == nil:
		if name, whole := config.Placeholder(text); whole {
			return f.in[name]
		}
		return store.Marshal(config.Fill(text, f.needed))
	case json.Unmarshal(declared, &fields) == nil:
		for name, field := range fields {
			if fields[name] = f.value(field); fields[name] == nil {
				delete(fields, name)
			}
		}
		return store.Marshal(fields)
	case json.Unmarshal(declared, &items) == nil:
		for i, item := range items {
			items[i] = f.value(item)
		}
		return store.Marshal(slices.DeleteFunc(items, func(item json.RawMessage) bool { return item == nil }))
	}
	return declared
}

// requestPreview shows all that would be sent, but the credential.
func requestPreview(service string, r web.Request) models.Preview {
	p := models.Preview{Summary: "send " + r.Method + " " + r.Path + " to " + service}
	for _, name := range slices.Sorted(maps.Keys(r.Query)) {
		p.Facts = append(p.Facts, models.Fact{Label: "query " + name, Value: strings.Join(r.Query[name], ", ")})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		p.Facts = append(p.Facts, models.Fact{Label: name, Value: r.Header[name]})
	}
	var body bytes.Buffer
	if json.Indent(&body, []byte(r.Body), "", "  ") != nil {
		body.WriteString(r.Body)
	}
	if r.Body != "" {
		p.Facts = append(p.Facts, models.Fact{Label: "body", Value: body.String()})
	}
	return p
}

// responseResult is a plain request's result: the body, and a failure for any
// status but a success.
func responseResult(r web.Response) (Result, error) {
	result := Result{Text: r.Body, Facts: models.Facts{"status": r.Status}}
	switch {
	case r.BodyBase64 != nil:
		result.Text = fmt.Sprintf("[%d bytes that are not text]", len(r.BodyBase64))
	case r.Truncated:
		result.Text += "\n[The reply goes on past jig's limit. Ask for less.]"
	}
	status := strings.TrimSpace(strconv.Itoa(r.Status) + " " + http.StatusText(r.Status))
	if r.Status/100 != 2 {
		return Result{Facts: result.Facts}, fmt.Errorf("the service answered %s\n%s", status, result.Text)
	}
	if result.Text == "" {
		result.Text = status
	}
	return result, nil
}
