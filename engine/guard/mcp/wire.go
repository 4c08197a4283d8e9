package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"jig/engine/sys/rawjson"
	"jig/engine/sys/store"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// What one message may be. The SDK's own transport ends the session at a line
// that it cannot take, which would lose a server for one large result.
const (
	maxMessage = 16 << 20
	maxDepth   = 100
	maxValues  = 2_000_000
)

// raw is how the proxy holds every part of a message.
type raw = rawjson.Value

func encode(value any) raw { return store.Marshal(value) }

// wire carries JSON-RPC messages, one a line.
type wire struct {
	in    *bufio.Reader
	batch raw // what is left of one

	mu  sync.Mutex
	out io.Writer
}

func newWire(in io.Reader, out io.Writer) *wire {
	return &wire{in: bufio.NewReaderSize(in, 64<<10), out: out}
}

// badMessage is a line that was skipped. Its reason quotes nothing of it.
type badMessage struct {
	reason string
	// id is set if the line could be told to be a request or a response.
	id      jsonrpc.ID
	request bool
}

func (b *badMessage) Error() string { return b.reason }

// read returns the next message. After a *badMessage, reading can go on. A
// batch is taken apart.
func (w *wire) read() (jsonrpc.Message, error) {
	var next raw
	for next, w.batch = rawjson.Cut(w.batch); len(next) == 0; {
		line, err := w.line()
		if err != nil {
			return nil, err
		}
		if next = line; line.IsArray() {
			next, w.batch = rawjson.Cut(line[1:])
		}
	}
	message, err := decode(next)
	if err != nil {
		var e envelope
		e.scan(next)
		return nil, e.bad("it is not a JSON-RPC 2.0 message")
	}
	return message, nil
}

// decode keeps a result from the SDK's decoder, which would copy it three times.
func decode(data raw) (jsonrpc.Message, error) {
	result := data.Get("result")
	if !result.IsObject() {
		return jsonrpc.DecodeMessage(data)
	}
	message, err := jsonrpc.DecodeMessage(data.With("result", nil))
	if response, ok := message.(*jsonrpc.Response); ok {
		response.Result = json.RawMessage(result)
	}
	return message, err
}

// line returns the JSON on the next line, or nothing for a blank one.
func (w *wire) line() (raw, error) {
	var (
		chunks [][]byte
		e      envelope
		size   int
	)
	for err := bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var chunk []byte
		chunk, err = w.in.ReadSlice('\n')
		if size += len(chunk); size == 0 {
			return nil, err
		}
		e.scan(chunk)
		if size <= maxMessage {
			chunks = append(chunks, bytes.Clone(chunk))
		}
	}
	if size > maxMessage {
		return nil, e.bad(fmt.Sprintf("it is over %d MiB; ask for less", maxMessage>>20))
	}
	line := bytes.TrimSpace(bytes.TrimPrefix(bytes.Join(chunks, nil), []byte("\ufeff")))
	switch {
	case !utf8.Valid(line):
		return nil, e.bad("it is not UTF-8 text")
	case e.deepest > maxDepth:
		return nil, e.bad(fmt.Sprintf("it is nested more than %d deep", maxDepth))
	case e.commas >= maxValues:
		return nil, e.bad(fmt.Sprintf("it has over %d values; ask for fewer", maxValues))
	case len(line) > 0 && !json.Valid(line):
		return nil, e.bad("it is not valid JSON")
	}
	return line, nil
}

func (w *wire) write(message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err = w.out.Write(append(data, '\n'))
	return err
}

// refuse answers a bad message from a client, which has a null id if it has none.
func (w *wire) refuse(bad *badMessage) {
	problem := &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "jig refused this message: " + bad.reason}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = fmt.Fprintf(w.out, `{"jsonrpc":"2.0","id":%s,"error":%s}`+"\n", encode(bad.id.Raw()), encode(problem))
}

func failure(id jsonrpc.ID, message string) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: message}}
}
