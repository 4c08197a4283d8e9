package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

var errTooLong = fmt.Errorf("the server's answer is over %d MiB; ask for less", maxMessage>>20)

// events reads the messages in a server's HTTP replies, and remembers where to take up a stream that broke.
type events struct {
	last  string
	retry time.Duration
}

func isStream(reply *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(reply.Header.Get("Content-Type")), "text/event-stream")
}

// read gives each the messages in a reply, until it returns false. It skips what is not JSON.
func (s *events) read(reply *http.Response, each func(raw) bool) error {
	defer reply.Body.Close()
	if !isStream(reply) {
		body, err := io.ReadAll(io.LimitReader(reply.Body, maxMessage+1))
		if len(body) > maxMessage {
			return errTooLong
		}
		if json.Valid(body) {
			each(bytes.TrimSpace(body))
		}
		return err
	}
	var data []byte
	lines := bufio.NewScanner(reply.Body)
	for lines.Buffer(nil, maxMessage); len(data) <= maxMessage && lines.Scan(); {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); {
		case len(lines.Bytes()) == 0:
			if json.Valid(data) && !each(bytes.TrimSpace(data)) {
				return nil
			}
			data = nil
		case string(field) == "data":
			data = append(append(data, value...), '\n')
		case string(field) == "id":
			s.last = string(value)
		case string(field) == "retry":
			ms, _ := strconv.Atoi(string(value))
			s.retry = time.Duration(ms) * time.Millisecond
		}
	}
	if len(data) > maxMessage || errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errTooLong
	}
	return nil
}

// pause waits as long as the server has asked a client to before it comes back.
func (s *events) pause(ctx context.Context) {
	wait := time.Second
	if s.retry > 0 {
		wait = s.retry
	}
	waitAtMost(ctx.Done(), wait)
}
