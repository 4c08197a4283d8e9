package link

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"

	"jig/engine/sys/store"
)

// Call calls a method, as "Part.Method", with the arguments that follow its context.
// Its first result, if it has one beside an error, goes into result. That may come with an error.
func (l *Link) Call(ctx context.Context, method string, result any, args ...any) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	body := bodyOf(args)
	context.AfterFunc(ctx, func() { _ = body.Close() })
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://host/"+method, body)
	if err != nil {
		return err
	}
	response, err := l.conn.RoundTrip(request)
	if err != nil {
		return cmp.Or(ctx.Err(), ErrBroken)
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(nil, maxFrame); lines.Scan(); {
		var f frame
		if decode(lines.Bytes(), &f) != nil {
			break
		}
		if f.Done {
			if result != nil && len(f.Values) > 0 && decode(f.Values[0], result) != nil {
				return errMalformed
			}
			return f.Failure.err()
		}
		if err := f.deliver(args); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("its answer is over %d MiB", maxFrame>>20)
	}
	return cmp.Or(ctx.Err(), ErrBroken)
}

var errMalformed = errors.New("its answer is not one that jig gives")

// bodyOf is a line of the arguments, and then the one that is a stream.
func bodyOf(args []any) io.ReadCloser {
	plain := make([]any, len(args))
	var stream io.Reader
	for i, arg := range args {
		switch arg := arg.(type) {
		case Input:
			stream = arg.Reader
		case Output:
		default:
			if reflect.ValueOf(arg).Kind() != reflect.Func {
				plain[i] = arg
			}
		}
	}
	line := bytes.NewReader(append(store.Marshal(plain), '\n'))
	if stream == nil {
		return io.NopCloser(line)
	}
	// A call ends only once its body does, and a pipe can be closed while a keyboard is still being read.
	from, to := io.Pipe()
	go func() {
		_, err := io.Copy(to, io.MultiReader(line, stream))
		_ = to.CloseWithError(err)
	}()
	return from
}

// Input is the argument for a method's io.Reader, of which it may have one.
type Input struct{ io.Reader }

// Output is the argument for an io.Writer. Without a Writer, what comes is dropped.
type Output struct{ io.Writer }

func (f frame) deliver(args []any) error {
	if f.Arg < 0 || f.Arg >= len(args) {
		return errMalformed
	}
	if out, ok := args[f.Arg].(Output); ok {
		_, err := cmp.Or(out.Writer, io.Discard).Write(f.Data)
		return err
	}
	function := reflect.ValueOf(args[f.Arg])
	if function.Kind() != reflect.Func || function.Type().NumIn() != len(f.Values) {
		return errMalformed
	}
	values := make([]reflect.Value, len(f.Values))
	for i, data := range f.Values {
		var err error
		if values[i], err = decodeAs(function.Type().In(i), data); err != nil {
			return errMalformed
		}
	}
	if !function.IsNil() {
		function.Call(values)
	}
	return nil
}
