package web

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	defaultTimeout = 30 * time.Second
	defaultReply   = 4 << 20
	maxReply       = 64 << 20
	maxBody        = 64 << 20
	maxAddress     = 64 << 10
)

// MaxTimeout is the longest that a request can wait.
const MaxTimeout = 10 * time.Minute

// Request is a call to a service. Path is below the base URL, and may have a query.
type Request struct {
	Method     string              `json:"method,omitempty"`
	Path       string              `json:"path"`
	Query      map[string][]string `json:"query,omitempty"`
	Header     map[string]string   `json:"header,omitempty"`
	Body       string              `json:"body,omitempty"`
	BodyBase64 []byte              `json:"bodyBase64,omitempty"`
	TimeoutMs  int                 `json:"timeoutMs,omitempty"`
	MaxBytes   int                 `json:"maxBytes,omitempty"`
}

// Check returns an error for a request that no service would be sent.
func (r Request) Check() error {
	_, err := (&Client{base: &url.URL{}}).prepare(r)
	return err
}

// call is a checked request.
type call struct {
	method  string
	url     url.URL
	header  http.Header
	body    []byte
	timeout time.Duration
	limit   int
	// direct keeps the call out of the service's tunnel.
	direct bool
	// credentials are taken out of the reply.
	credentials []string
}

func (c *Client) prepare(r Request) (call, error) {
	out := call{
		method: strings.ToUpper(cmp.Or(r.Method, http.MethodGet)), header: http.Header{}, body: bytesOf(r.Body, r.BodyBase64),
		timeout: cmp.Or(time.Duration(r.TimeoutMs)*time.Millisecond, defaultTimeout), limit: cmp.Or(r.MaxBytes, defaultReply),
	}
	switch {
	case !knownMethod(out.method):
		return out, invalid("the method is not allowed; use GET, HEAD, POST, PUT, PATCH, DELETE or OPTIONS")
	case r.TimeoutMs < 0 || int64(r.TimeoutMs) > MaxTimeout.Milliseconds():
		return out, invalid("timeoutMs is out of range; ask for at most 10 minutes")
	case r.MaxBytes < 0 || r.MaxBytes > maxReply:
		return out, invalid("maxBytes is out of range; ask for at most 64 MiB")
	case r.Body != "" && len(r.BodyBase64) > 0:
		return out, invalid("the request has both body and bodyBase64; keep one")
	case len(out.body) > maxBody:
		return out, invalid("the body is over 64 MiB; send it in parts")
	}
	for name, value := range r.Header {
		switch {
		case !validHeader(name, value):
			return out, invalid("a header has a line break or another character that HTTP forbids; remove it")
		case framing(name) || c.reserved(name):
			return out, invalid("a header is one that only jig sets, for the credential, the destination or the encoding; remove it")
		case out.header.Values(name) != nil:
			return out, invalid("a header is given twice, since names ignore case; keep one")
		}
		out.header.Set(name, value)
	}
	var err error
	out.url, err = c.locate(r)
	return out, err
}

// locate builds the address from the base's own scheme and host, so no path can change them.
func (c *Client) locate(r Request) (url.URL, error) {
	u := *c.base
	path, query, _ := strings.Cut(r.Path, "?")
	first, _, _ := strings.Cut(path, "/")
	switch {
	case len(r.Path) > maxAddress:
		return u, invalid("the path is over 64 KiB; send long values in the body")
	case strings.HasPrefix(path, "//") || strings.HasSuffix(first, ":") || climbs(path):
		return u, invalid("the path leaves the service; give one below its base URL, with no host and no dot segment")
	case strings.Contains(r.Path, "#") || strings.ContainsFunc(r.Path, unicode.IsControl):
		return u, invalid("the path has a # or a control character; percent-encode it")
	}
	if path != "" {
		u.RawPath = strings.TrimSuffix(u.EscapedPath(), "/") + "/" + escape(strings.TrimPrefix(path, "/"))
		var err error
		if u.Path, err = url.PathUnescape(u.RawPath); err != nil {
			return u, invalid("the path has a stray %; write it as %25")
		}
	}
	inPath, err := url.ParseQuery(query)
	if err != nil {
		return u, invalid("the path's query cannot be read; percent-encode it, or give it as query")
	}
	if a := c.service.Auth; a.Type == AuthQuery {
		names := slices.AppendSeq(slices.Collect(maps.Keys(inPath)), maps.Keys(r.Query))
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, a.Name) }) {
			return u, invalid("the query has the parameter that carries the credential; remove it")
		}
	}
	u.RawQuery = joinQuery(escape(query), url.Values(r.Query).Encode())
	return u, nil
}

// escape encodes what an address cannot hold, and leaves alone what is encoded already.
func escape(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' || strings.IndexByte("\"<>\\^`{|}", b) >= 0 {
			out.WriteString(url.PathEscape(string([]byte{b})))
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

func joinQuery(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "&" + b
}

// climbs reports whether any server could read a dot segment into a path. Some
// decode more than once, take a backslash for a slash, or drop ";parameters".
func climbs(path string) bool {
	undo := strings.NewReplacer("%25", "%", "%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", "%3b", ";", "%3f", ";", "%23", ";",
		"%00", ";", "%20", "", "%09", "", " ", "", "%32", "2", "%35", "5", "%63", "c", "%43", "c", "%65", "e", "%45", "e", "%66", "f", "%46", "f")
	path = strings.ToLower(path)
	for range 8 {
		plainer := undo.Replace(path)
		if plainer == path {
			return slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool {
				segment, _, _ = strings.Cut(segment, ";")
				return segment == "." || segment == ".."
			})
		}
		path = plainer
	}
	return true
}

func knownMethod(method string) bool {
	return slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}, method)
}

func validHeader(name, value string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	}) && !strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) })
}

// folded normalises a header's name, since some servers read _ as -.
func folded(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// framing names the headers that shape the exchange. With Accept-Encoding, an
// echoed credential could come back compressed and go unseen.
func framing(name string) bool {
	return slices.Contains([]string{
		"host", "content-length", "transfer-encoding", "connection", "keep-alive", "upgrade", "te", "trailer", "expect", "accept-encoding",
	}, folded(name))
}

// reserved names the headers that carry the credential, or that servers obey over the request line.
func (c *Client) reserved(name string) bool {
	name = folded(name)
	return c.service.Auth.Type == AuthHeader && name == folded(c.service.Auth.Name) ||
		strings.HasPrefix(name, "proxy-") || strings.HasPrefix(name, "x-forwarded-") || slices.Contains([]string{
		"authorization", "forwarded", "x-original-url", "x-rewrite-url", "x-http-method-override", "x-http-method", "x-method-override",
	}, name)
}

func (c call) outgoing() Outgoing {
	out := Outgoing{Method: c.method, URL: c.url.String(), Header: flatten(c.header)}
	out.Body, out.BodyBase64 = textOrBytes(c.body)
	return out
}

func flatten(header http.Header) map[string]string {
	flat := make(map[string]string, len(header))
	for name, values := range header {
		flat[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return flat
}

func bytesOf(text string, data []byte) []byte {
	if text != "" {
		return []byte(text)
	}
	return data
}

func textOrBytes(data []byte) (string, []byte) {
	if utf8.Valid(data) {
		return string(data), nil
	}
	return "", slices.Clone(data)
}
