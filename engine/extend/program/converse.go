package program

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"jig/models"
)

// maxQuestions is how many a tool may ask before it reads an answer.
const maxQuestions = 100

// Converse is Call for a tool whose stdin stays open. A printed line for which
// asks returns true is a request: it is left out of the result, and answer's
// reply is written to the tool as one line. Replies keep the requests' order.
func (t Tool) Converse(ctx context.Context, args json.RawMessage, asks func(line []byte) bool,
	answer func(ctx context.Context, line []byte) json.RawMessage,
) (models.ToolResult, error) {
	answering, stop := context.WithCancel(ctx)
	answers, to := io.Pipe()
	questions := make(chan []byte, maxQuestions)
	var server sync.WaitGroup
	server.Go(func() {
		for line := range questions {
			if answering.Err() == nil {
				_, _ = to.Write(append(answer(answering, line), '\n')) // a tool need not read it
			}
		}
	})
	defer func() {
		stop()
		close(questions)
		_ = answers.Close()
		server.Wait()
	}()

	var start, searched int // of the last line in stdout, and how much of it has no end
	t.more, t.sift = answers, func(stdout []byte) ([]byte, error) {
		for {
			n := bytes.IndexByte(stdout[searched:], '\n')
			if n < 0 {
				searched = len(stdout)
				return stdout, nil
			}
			end := searched + n + 1
			if line := stdout[start:end]; asks(line) {
				select {
				case questions <- bytes.Clone(line):
				default:
					return stdout, fmt.Errorf("made over %d requests without reading a reply", maxQuestions)
				}
				stdout, end = append(stdout[:start], stdout[end:]...), start
			}
			start, searched = end, end
		}
	}
	return t.Call(ctx, args)
}
