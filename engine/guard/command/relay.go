package command

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"jig/engine/guard/admission"
	"jig/engine/guard/sandbox/lend"
	"jig/engine/sys/socket"
	"jig/models"
)

// envRelay holds a password and a folder with a socket. In the sandbox jig can
// neither write its state nor ask a person, so `jig watch` hands its request to
// the wrapper. The password keeps out other workers' commands.
const envRelay = "JIG_RELAY"

// RelayHandler carries out a request from within the admitted command's sandbox.
type RelayHandler func(ctx context.Context, admitted *admission.Admitted, request json.RawMessage) (string, error)

type relayRequest struct {
	Password string
	Request  json.RawMessage
}

type relayReply struct{ Text, Error string }

// serveRelay listens, if the line has a use for it, until stop is called. It
// returns what to add to the line's environment.
func (r Runner) serveRelay(ctx context.Context, admitted *admission.Admitted) (env []string, stop func()) {
	if r.Relay == nil || !slices.ContainsFunc(admitted.Verdict.Loans, func(l models.Loan) bool { return strings.HasPrefix(l.Action, "jig watch") }) {
		return nil, func() {}
	}
	password := rand.Text()
	folder, listener, err := lend.Listen(r.Dirs.Sandbox())
	if err != nil {
		return nil, func() {} // the command then says that it cannot store its watch
	}
	ctx, cancel := context.WithCancel(ctx)
	var serving sync.WaitGroup
	serving.Go(func() {
		socket.Serve(ctx, listener, func(conn *socket.Conn) { r.handleRelay(ctx, admitted, conn, password) })
	})
	return []string{envRelay + "=" + password + ":" + folder}, func() {
		cancel()
		serving.Wait()
		_ = os.RemoveAll(folder)
	}
}

func (r Runner) handleRelay(ctx context.Context, admitted *admission.Admitted, conn *socket.Conn, password string) {
	var e relayRequest
	if conn.Receive(&e) != nil || subtle.ConstantTimeCompare([]byte(e.Password), []byte(password)) != 1 {
		return
	}
	text, err := r.Relay(ctx, admitted, e.Request)
	reply := relayReply{Text: text}
	if err != nil {
		reply.Error = err.Error()
	}
	_ = conn.Send(reply)
}

// Relay hands a request to this command's wrapper. sent is false if none listens.
func Relay(ctx context.Context, request json.RawMessage) (text string, sent bool, err error) {
	password, folder, ok := strings.Cut(os.Getenv(envRelay), ":")
	if !ok {
		return "", false, nil
	}
	conn, err := lend.Dial(folder)
	if err != nil {
		return "", true, fmt.Errorf("jig is out of reach, since the command that started this one has ended: %w", err)
	}
	defer conn.CloseWith(ctx)()
	var reply relayReply
	if err = conn.Send(relayRequest{password, request}); err == nil {
		err = conn.Receive(&reply)
	}
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply.Text, true, err
}
