package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"
)

// Secret is an address in a secret store.
type Secret interface {
	Value(context.Context) (string, error)
	// Drop has the next Value read the store again.
	Drop()
}

func (s Sender) webhook(ctx context.Context, address string, payload []byte) error {
	if s.Stored == nil {
		return s.post(ctx, address, payload)
	}
	address, err := s.Stored.Value(ctx)
	if err != nil {
		return err
	}
	if err = s.post(ctx, address, payload); err != nil {
		s.Stored.Drop() // it may have been replaced
	}
	return err
}

func (s Sender) post(ctx context.Context, address string, payload []byte) error {
	limited, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(limited, http.MethodPost, address, bytes.NewReader(payload))
	if err != nil || req.URL.Host == "" || req.URL.Scheme != "https" && req.URL.Scheme != "http" {
		return errors.New("it is not an http or https address")
	}
	req.Header.Set("Content-Type", "application/json")
	web := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := web.Do(req)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("no answer within %s", s.timeout)
	default:
		return anonymous(err)
	}
	defer res.Body.Close()
	switch res.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("HTTP %d, and jig follows no redirect; give the final address", res.StatusCode)
	}
	return fmt.Errorf("HTTP %d", res.StatusCode)
}

// anonymous keeps only the kind of a failure. The library's own words quote
// the address, in which even the host's name may be the secret.
func anonymous(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("its host's name could not be looked up")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("its certificate is not trusted")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return errors.New("the connection failed")
}
