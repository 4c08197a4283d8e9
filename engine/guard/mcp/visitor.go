package mcp

import (
	"strings"

	"jig/engine/sys/rawjson"
)

// resultVisitor visits what a model may read in a tool's result, in order: every
// string but the protocol's own words, so that unknown fields are covered too.
type resultVisitor struct {
	text    func(string) string
	picture func()
}

func (p resultVisitor) result(result raw) raw {
	return result.Edit(func(key string, value raw) raw {
		switch {
		case key == "content" && value.IsArray():
			return value.Edit(func(_ string, block raw) raw { return p.block(block) })
		case key == "structuredContent" || key == "inputRequests" || isHandle(key):
			return value
		}
		return p.value(key, value)
	})
}

func (p resultVisitor) block(block raw) raw {
	if data, ok := decodeBase64(block.Get("resource", "blob")); isMedia(block) || ok && !isText(data) {
		p.picture()
		return block
	}
	return p.value("", block)
}

func (p resultVisitor) value(key string, value raw) raw {
	switch {
	case strings.HasPrefix(key, protocolKey):
		return value
	case !value.IsString():
		return value.Edit(p.value)
	case isProtocolWord(key) && len(value) <= maxName:
		return value
	}
	if key == "blob" {
		if data, ok := decodeBase64(value); ok && isText(data) {
			return p.change(value, string(data), encodeBase64)
		}
	}
	return p.change(value, value.Text(), rawjson.Quote)
}

// change leaves a value where it is unless its text changes, so that a visit that only reads copies nothing.
func (p resultVisitor) change(value raw, text string, write func(string) raw) raw {
	if changed := p.text(text); changed != text {
		return write(strings.ToValidUTF8(changed, "\uFFFD"))
	}
	return value
}

func isProtocolWord(key string) bool {
	switch key {
	case "type", "mimeType", "resultType", "taskId", "status", "createdAt", "lastUpdatedAt", "lastModified":
		return true
	}
	return false
}
