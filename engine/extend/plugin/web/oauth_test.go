package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"jig/config"
	"jig/engine/sys/testkit"
)

func TestATokenIsHeldUntilAMinuteBeforeItExpiresAndRenewedOnceOnA401(t *testing.T) {
	var issued, valid atomic.Int32
	id := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user == "jig" && password == url.QueryEscape(key) && r.FormValue("grant_type") == GrantClient {
			fmt.Fprintf(w, `{"access_token":"token-number-%d","expires_in":"600"}`, issued.Add(1))
		}
	})
	a := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer token-number-", valid.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
		}
		echo(w, r)
	})
	secrets, now := &vault{}, time.Now()
	c, err := New(Service{BaseURL: a.URL, Auth: config.Auth{Type: AuthOAuth, TokenURL: id.URL, ClientID: "jig", ClientSecret: "env:KEY"}}, secrets)
	testkit.Must(t, err)
	c.now = func() time.Time { return now }
	valid.Store(1)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { _, _ = c.Do(t.Context(), Request{}) })
	}
	all.Wait()
	for _, step := range []struct {
		what                        string
		later                       time.Duration
		valid, status, issued, sent int32
	}{
		{"held", 539 * time.Second, 1, 200, 1, 1},
		{"about to expire", time.Second, 2, 200, 2, 1},
		{"revoked", 0, 3, 200, 3, 2},
		{"refused twice", 0, 0, 401, 4, 2},
		{"refused when new", time.Hour, 0, 401, 5, 1},
	} {
		now = now.Add(step.later)
		valid.Store(step.valid)
		a.hits.Store(0)
		res := do(t, c, Request{Method: "POST", Body: "hello"})
		if res.Status != int(step.status) || issued.Load() != step.issued || a.hits.Load() != step.sent ||
			strings.Contains(fmt.Sprint(res), "token-number") || !strings.Contains(res.Body, "hello") {
			t.Errorf("%s: %d tokens, %d requests, %+v", step.what, issued.Load(), a.hits.Load(), res)
		}
	}
	if len(secrets.remembered) != 5 {
		t.Errorf("remembered %v", secrets.remembered)
	}
	now, secrets.broken = now.Add(time.Hour), errors.New("the disk is full")
	_, err = c.Do(t.Context(), Request{})
	wantError(t, err, AuthFailed, true)
}

func TestARefusedGrantRepeatsOnlyItsCode(t *testing.T) {
	forms := make(chan string, 1)
	id := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		forms <- r.PostForm.Encode()
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":"invalid_grant","error_description":%q}`, key)
	})
	oauth := config.Auth{Type: AuthOAuth, TokenURL: id.URL, Grant: GrantPassword, ClientID: "jig", User: "ann", Password: "env:KEY", Scope: "read"}
	_, err := client(t, Service{BaseURL: id.URL, Auth: oauth}).Do(t.Context(), Request{})
	wantError(t, err, AuthFailed, true)
	if form := <-forms; form != "client_id=jig&grant_type=password&password="+url.QueryEscape(key)+"&scope=read&username=ann" ||
		!strings.Contains(err.Error(), "HTTP 400, invalid_grant") {
		t.Errorf("sent %s, and got %v", form, err)
	}
}
