package mcp

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"jig/engine/sys/testkit"
)

func TestAHugeLineIsSkippedInBoundedMemoryAndItsIdFound(t *testing.T) {
	parts := []io.Reader{strings.NewReader(`{"result":{"id":1,"text":"`)}
	for chunk := strings.Repeat("x", 1<<20); len(parts) <= 200; {
		parts = append(parts, strings.NewReader(chunk))
	}
	w := newWire(io.MultiReader(append(parts, strings.NewReader(`\""} , "id" : "a,}" }`+"\n"+`{"jsonrpc":"2.0","method":"next"}`))...), nil)
	var err error
	took := testkit.Allocated(func() { _, err = w.read() })
	var bad *badMessage
	if !errors.As(err, &bad) || bad.id.Raw() != "a,}" || bad.request {
		t.Fatalf("got %#v", err)
	}
	if took > 2*maxMessage {
		t.Errorf("allocated %d MiB", took>>20)
	}
	if next, err := w.read(); err != nil || next.(*jsonrpc.Request).Method != "next" {
		t.Errorf("then got %v, %v", next, err)
	}
}

func TestAResultIsReadAndVisitedWhereItLies(t *testing.T) {
	line := `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"rows"}],"structuredContent":[` + strings.Repeat("[1,2],", 200_000) + `0]}}`
	var texts []string
	took := testkit.Allocated(func() {
		message, err := newWire(strings.NewReader(line), nil).read()
		testkit.Must(t, err)
		resultVisitor{text: func(text string) string { texts = append(texts, text); return text }}.result(raw(message.(*jsonrpc.Response).Result))
	})
	if len(texts) != 1 || took > 3*len(line) {
		t.Errorf("found %q, and allocated %d bytes for %d", texts, took, len(line))
	}
}

func TestBatchesAndBlankLinesAreTakenApart(t *testing.T) {
	w := newWire(strings.NewReader("\r\n[]\n"+`[{"jsonrpc":"2.0","method":"a"} , 5,{"jsonrpc":"2.0","method":"b"}]`+"\r\n"+`{"jsonrpc":"2.0","method":"c"}`), nil)
	var got string
	for message, err := w.read(); !errors.Is(err, io.EOF); message, err = w.read() {
		if r, ok := message.(*jsonrpc.Request); ok {
			got += r.Method
		} else {
			got += "!"
		}
	}
	if got != "a!bc" {
		t.Errorf("got %q", got)
	}
}

func FuzzEditingNothingChangesNothing(f *testing.F) {
	f.Add(`{ "a" : [1, "\\\"]", {}, [ ], -1e5] , "a":null,"":{"b\u0022":true}}`)
	var rebuild func(string, raw) raw
	rebuild = func(_ string, value raw) raw { return value.Edit(rebuild) }
	f.Fuzz(func(t *testing.T, text string) {
		w := newWire(strings.NewReader(text), nil)
		line, err := w.line()
		var want, got any
		if err != nil || json.Unmarshal(line, &want) != nil {
			return
		}
		testkit.Must(t, json.Unmarshal(rebuild("", line), &got))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s became %s", line, rebuild("", line))
		}
	})
}
