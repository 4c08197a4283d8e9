package mcp

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"jig/engine/agent"
	"jig/engine/guard/admission"
	"jig/engine/sys/rawjson"
	"jig/models"
)

// A client rejects a success that does not fit the tool's output schema, and
// accepts any error.
const (
	misfitNote = "[The call succeeded, so do not repeat it. It is marked as an error only because, once jig had cleaned it, its result no longer fitted the tool's output schema.]"
	failedNote = "[The call failed.]"
)

// call is an admitted call. All that the server says about it is cleaned as
// its verdict demands.
type call struct {
	admitted *admission.Admitted
	// schema is the tool's output schema, if it has one.
	schema   raw
	progress jsonrpc.ID

	mu       sync.Mutex
	recorded bool
}

// done records the first outcome. Like cleanProgress, it may be called on nil.
func (c *call) done(failed bool) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.recorded {
		c.recorded = true
		c.admitted.Done(failed)
	}
}

func (c *call) clean(result models.Result) agent.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.admitted.Clean(result)
}

// cleanProgress cleans a line about the call's progress.
func (c *call) cleanProgress(line raw) raw {
	if c == nil {
		return line
	}
	return c.cleanError(raw(nil).With("message", line)).Get("message")
}

// cleanError cleans a JSON-RPC error.
func (c *call) cleanError(body raw) raw {
	message, data := body.Get("message").Text(), body.Get("data")
	reply := c.clean(models.Result{Texts: []string{message}, Data: json.RawMessage(data)})
	switch {
	case reply.Instead != "":
		message, data = reply.Instead, nil
	case reply.Result != nil:
		message, data = strings.Join(reply.Result.Texts, "\n"), raw(reply.Result.Data)
	}
	return raw(nil).With("code", body.Get("code")).With("message", encode(message)).With("data", data)
}

// result cleans a tool's result.
func (c *call) result(result raw) raw {
	found := models.Result{Data: json.RawMessage(result.Get("structuredContent"))}
	resultVisitor{
		text:    func(text string) string { found.Texts = append(found.Texts, text); return text },
		picture: func() { found.Images++ },
	}.result(result)

	reply := c.clean(found)
	if reply.Instead != "" {
		return c.replace(result, reply.Instead)
	}
	if reply.Result == nil {
		return result.With("structuredContent", raw(found.Data)) // so that there is only the one that was checked
	}
	clean := *reply.Result
	if len(clean.Texts) != len(found.Texts) || clean.Images != found.Images {
		return c.replace(result, strings.Join(clean.Texts, "\n"))
	}
	result = resultVisitor{
		text:    func(string) (text string) { text, clean.Texts = clean.Texts[0], clean.Texts[1:]; return text },
		picture: func() {},
	}.result(result).With("structuredContent", raw(clean.Data))
	if c.schema == nil || bytes.Equal(clean.Data, found.Data) || fits(c.schema, raw(clean.Data), raw(found.Data)) {
		return result
	}
	return c.unstructured(addText(result, string(clean.Data)))
}

// replace returns a result that shows nothing but text.
func (c *call) replace(result raw, text string) raw {
	result = result.Edit(func(key string, value raw) raw {
		if isHandle(key) || key == "resultType" || key == "isError" {
			return value
		}
		return nil
	})
	return c.unstructured(addText(result, text))
}

// unstructured returns a result in a form that needs no structured content.
// The note comes first, since one client takes a first text that is JSON for
// the structured content.
func (c *call) unstructured(result raw) raw {
	result = result.With("structuredContent", nil)
	if c.schema == nil {
		return result
	}
	note := misfitNote
	if result.Get("isError").IsTrue() {
		note = failedNote
	}
	return result.With("content", rawjson.Join(textContent(note), result.Get("content"))).With("isError", raw("true"))
}

// failed returns the result that tells a model why its call came to nothing.
func failed(params raw, message string) raw {
	result := addText(nil, message).With("isError", raw("true"))
	if params.Get("_meta", protocolKey+"protocolVersion") != nil {
		result = result.With("resultType", encode("complete"))
	}
	return result
}

func addText(result raw, text string) raw {
	return result.With("content", rawjson.Join(result.Get("content"), textContent(text)))
}

// textContent returns content that is one text.
func textContent(text string) raw {
	return encode([]raw{raw(`{"type":"text"}`).With("text", encode(text))})
}
