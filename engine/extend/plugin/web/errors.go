package web

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"syscall"
)

// The codes of an Error.
const (
	InvalidRequest   = "invalid_request"
	AuthFailed       = "auth_failed"
	NoTransport      = "no_transport"
	ConnectFailed    = "connect_failed"
	TLSFailed        = "tls_failed"
	ConnectionReset  = "connection_reset"
	TransportFailed  = "transport_failed"
	TransportRefused = "transport_refused"
	Timeout          = "timeout"
	Aborted          = "aborted"
)

const maxMessage = 500

// Error is a request that got no reply. It holds neither the URL nor a header.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// NotSent is set only when the service cannot have acted, so that it is safe to try again.
	NotSent bool `json:"notSent"`
}

func (e *Error) Error() string { return e.Message }

func invalid(message string) error { return &Error{InvalidRequest, message, true} }

// authFailed is for anything that goes wrong before the request has its credential.
func authFailed(ctx context.Context, message string) error {
	if ctx.Err() != nil {
		return interrupted(ctx, true)
	}
	return &Error{AuthFailed, message, true}
}

func interrupted(ctx context.Context, notSent bool) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Error{Timeout, "the service did not answer in time; check the network, or raise timeoutMs", notSent}
	}
	return &Error{Aborted, "the request was cancelled", notSent}
}

// dialError is a failure of the service's own Dial.
type dialError struct{ error }

// failure turns an error of net/http into an Error, without the URL in its text.
func (c call) failure(ctx context.Context, err error, reached stage) error {
	if ctx.Err() != nil {
		return interrupted(ctx, reached < connected)
	}
	if reached == connected {
		return &Error{ConnectionReset, "the connection broke before a whole reply came; the service may have acted, so check before trying again", false}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Error{TLSFailed, "the service's certificate is not trusted, has expired or is for another name; install its authority's certificate, or correct the base URL", true}
	}
	if reached == shakingHands {
		return &Error{TLSFailed, "the TLS handshake failed; check that the service speaks https on that port", true}
	}
	why := "check the network, the proxy and the base URL"
	if own, ok := errors.AsType[dialError](err); ok {
		why = c.quote(own.Error())
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		why = "its name is not known; " + why
	} else if errno, ok := errors.AsType[syscall.Errno](err); ok {
		why = errno.Error() + "; " + why
	}
	return &Error{ConnectFailed, "cannot connect to the service: " + why, true}
}

// quote makes the words of a company's code fit for an Error.
func (c call) quote(text string) string {
	for _, address := range []string{c.url.String(), c.url.RequestURI(), c.url.RawQuery} {
		if len(address) >= minCredential {
			text = strings.ReplaceAll(text, address, "[url]")
		}
	}
	hidden := append([]string{}, c.credentials...)
	for _, values := range c.header {
		hidden = append(hidden, values...)
	}
	text = Scrub(text, hidden)
	return strings.ToValidUTF8(text[:min(len(text), maxMessage)], "")
}
