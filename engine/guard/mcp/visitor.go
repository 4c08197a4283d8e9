package mcp

import "strings"

// resultVisitor visits what a model may read in a tool's result, in order: every
// string but the protocol's own words, so that unknown fields are covered too.
type resultVisitor struct {
	text    func(string) string
	picture func()
}

func (p resultVisitor) result(result raw) raw {
	return result.edit(func(key string, value raw) raw {
		switch {
		case key == "content" && value.isArray():
			return value.edit(func(_ string, block raw) raw { return p.block(block) })
		case key == "structuredContent" || key == "inputRequests" || isHandle(key):
			return value
		}
		return p.value(key, value)
	})
}

func (p resultVisitor) block(block raw) raw {
	if data, ok := decodeBase64(block.get("resource", "blob")); isMedia(block) || ok && !isText(data) {
		p.picture()
		return block
	}
	return p.value("", block)
}

func (p resultVisitor) value(key string, value raw) raw {
	switch {
	case strings.HasPrefix(key, protocolKey):
		return value
	case !value.isString():
		return value.edit(p.value)
	case isProtocolWord(key) && len(value) <= maxName:
		return value
	}
	if key == "blob" {
		if data, ok := decodeBase64(value); ok && isText(data) {
			return encode([]byte(p.text(string(data))))
		}
	}
	return encode(p.text(value.text()))
}

func isProtocolWord(key string) bool {
	switch key {
	case "type", "mimeType", "resultType", "taskId", "status", "createdAt", "lastUpdatedAt", "lastModified":
		return true
	}
	return false
}
