package link

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	"jig/engine/sys/store"
)

// Parts holds what can be called, by name: each exported method that returns at most a value and an error.
type Parts map[string]any

// Serve answers the calls that come over a stream, until that or ctx ends.
// It returns once each call has, so that the process does not end before they have tidied up.
func (p Parts) Serve(ctx context.Context, stream io.ReadWriteCloser) {
	var calls sync.RWMutex
	defer calls.Lock()
	serve(ctx, stream, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !calls.TryRLock() {
			panic(http.ErrAbortHandler)
		}
		defer calls.RUnlock()
		out := &reply{w: w}
		results, err := p.call(r, out)
		out.send(frame{Done: true, Values: encodeAll(results), Failure: failureOf(err)})
	}))
}

func (p Parts) call(r *http.Request, out *reply) (results []reflect.Value, err error) {
	part, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), ".")
	var method reflect.Value
	if p[part] != nil {
		method = reflect.ValueOf(p[part]).MethodByName(name)
	}
	if !method.IsValid() {
		return nil, fmt.Errorf("this jig has no %s.%s", part, name)
	}
	args, err := argumentsFor(method.Type(), r, out)
	if err != nil {
		return nil, fmt.Errorf("%s.%s: %w", part, name, err)
	}
	defer func() {
		if bug := recover(); bug != nil {
			results, err = nil, fmt.Errorf("internal failure in %s.%s: %v", part, name, bug)
		}
	}()
	results = method.Call(args)
	if last := len(results) - 1; last >= 0 && results[last].Type() == reflect.TypeFor[error]() {
		err, _ = results[last].Interface().(error)
		results = results[:last]
	}
	return results, err
}

func argumentsFor(method reflect.Type, r *http.Request, out *reply) (args []reflect.Value, err error) {
	body := bufio.NewReader(r.Body)
	line, _ := body.ReadBytes('\n')
	var given []json.RawMessage
	if err := json.Unmarshal(line, &given); err != nil {
		return nil, err
	}
	if method.NumIn() > 0 && method.In(0) == reflect.TypeFor[context.Context]() {
		args = append(args, reflect.ValueOf(r.Context()))
	}
	if len(args)+len(given) != method.NumIn() {
		return nil, errors.New("the call has the wrong number of arguments")
	}
	for i, data := range given {
		var arg reflect.Value
		switch t := method.In(len(args)); {
		case t == reflect.TypeFor[io.Reader]():
			arg = reflect.ValueOf(body)
		case t == reflect.TypeFor[io.Writer]():
			arg = reflect.ValueOf(writer{out, i})
		case t.Kind() == reflect.Func:
			arg = reflect.MakeFunc(t, func(values []reflect.Value) []reflect.Value {
				out.send(frame{Arg: i, Values: encodeAll(values)})
				return nil
			})
		default:
			if arg, err = decodeAs(t, data); err != nil {
				return nil, err
			}
		}
		args = append(args, arg)
	}
	return args, nil
}

// reply sends frames for any goroutine, until the last.
type reply struct {
	mu    sync.Mutex
	w     http.ResponseWriter
	ended bool
}

func (r *reply) send(f frame) (sent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return false
	}
	_, err := r.w.Write(append(store.Marshal(f), '\n'))
	r.ended = f.Done || err != nil || http.NewResponseController(r.w).Flush() != nil
	return !r.ended
}

type writer struct {
	*reply
	arg int
}

func (w writer) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, 1<<20) {
		if !w.send(frame{Arg: w.arg, Data: chunk}) {
			return 0, ErrBroken
		}
	}
	return len(data), nil
}
