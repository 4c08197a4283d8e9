package mcp

import (
	"bytes"
	"encoding/base64"
	"errors"
	"unicode/utf8"
)

// isHandle reports whether a top-level key holds something that the client
// only hands back. It may look like a token, and is useless once changed.
func isHandle(key string) bool {
	switch key {
	case "nextCursor", "requestState", "progressToken", "requestId", "taskId", "elicitationId":
		return true
	}
	return false
}

// redact takes the secrets out of any result, error or parameters. Handles and
// base64 are set aside meanwhile, where a chance match would only do damage.
func (s *session) redact(body raw) (raw, error) {
	if body == nil {
		return nil, nil
	}
	var (
		aside  []raw
		failed error
	)
	body = swapOpaque(body, true, func(value raw, encoded bool) raw {
		value, err := s.redactOpaque(value, encoded)
		aside, failed = append(aside, value), errors.Join(failed, err)
		return raw("null")
	})
	body, err := s.cleaner.JSON(body)
	if err = errors.Join(failed, err); err != nil {
		return nil, err
	}
	places := 0
	body = swapOpaque(body, true, func(value raw, _ bool) raw {
		if places++; places > len(aside) {
			return value
		}
		return aside[places-1]
	})
	if places != len(aside) {
		return nil, errors.New("it lost its shape when it was redacted")
	}
	return body, nil
}

func (s *session) redactOpaque(value raw, encoded bool) (raw, error) {
	if !encoded && value.IsString() {
		return value, nil
	}
	data, ok := decodeBase64(value)
	if !ok {
		return s.cleaner.JSON(value)
	}
	// An agent may save a blob to a file, or decode it for the model.
	if !isText(data) {
		return value, nil
	}
	text, err := s.cleaner.Text(string(data))
	return encodeBase64(text), err
}

// swapOpaque passes a body's handles and base64 fields through swap, in order.
func swapOpaque(body raw, top bool, swap func(value raw, encoded bool) raw) raw {
	if !top && !bytes.Contains(body, []byte(`"blob"`)) && !bytes.Contains(body, []byte(`"data"`)) {
		return body
	}
	media := isMedia(body)
	return body.Edit(func(key string, value raw) raw {
		switch {
		case top && isHandle(key):
			return swap(value, false)
		case key == "blob" || key == "data" && media:
			return swap(value, true)
		}
		return swapOpaque(value, false, swap)
	})
}

func isMedia(block raw) bool {
	if !block.IsObject() {
		return false
	}
	kind := block.Get("type").Text()
	return kind == "image" || kind == "audio"
}

func decodeBase64(value raw) ([]byte, bool) {
	data, err := base64.StdEncoding.DecodeString(value.Text())
	return data, err == nil && value.IsString()
}

func encodeBase64(text string) raw { return encode([]byte(text)) }

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }
