package mcp

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"jig/engine/sys/testkit"
)

func TestAServerOverHTTPWorksAsOneOnStdio(t *testing.T) {
	ctx := t.Context()
	shop := sdk.NewServer(&sdk.Implementation{Name: "shop"}, nil)
	sdk.AddTool(shop, &sdk.Tool{Name: "slow"}, func(_ context.Context, r *sdk.CallToolRequest, _ struct{}) (*sdk.CallToolResult, any, error) {
		r.Extra.CloseSSEStream(sdk.CloseSSEStreamArgs{RetryAfter: 1e6})
		h := r.Extra.Header
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: h.Get("Authorization") + h.Get("X-A") + h.Get("X-B") + h.Get(versionHeader) + h.Get("User-Agent")}}}, nil, nil
	})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return shop }, &sdk.StreamableHTTPOptions{EventStore: sdk.NewMemoryEventStore(nil)})
	var down atomic.Bool
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "back soon", http.StatusBadGateway)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer web.Close()

	t.Setenv("SHOP_TOKEN", "t")
	t.Setenv("SHOP_B", "b")
	file := filepath.Join(t.TempDir(), "shop.json")
	testkit.Write(t, file, fmt.Sprintf(`{"version":1,"url":%q,"headers":{"X-A":"a"},"variables":{"X-B":"SHOP_B"},"bearer":"SHOP_TOKEN","client":"c/1"}`, web.URL))
	s, err := dial(file)
	testkit.Must(t, err)
	defer s.Stop(ctx, 0)
	client, err := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil).Connect(ctx,
		&sdk.IOTransport{Reader: s.Out, Writer: s.In.(io.WriteCloser)}, &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	testkit.Must(t, err)
	call := func() string {
		result, err := client.CallTool(ctx, &sdk.CallToolParams{Name: "slow"})
		if err != nil {
			return err.Error()
		}
		return result.Content[0].(*sdk.TextContent).Text
	}

	const headers = "Bearer tab2025-11-25c/1"
	testkit.Equal(t, "a call whose stream is taken up again", call(), headers)
	down.Store(true)
	testkit.Contains(t, call(), "502", "back soon")
	down.Store(false)
	for session := range shop.Sessions() {
		testkit.Must(t, session.Close())
	}
	testkit.Equal(t, "a call after a failure, and after the session's end", call(), headers)
}

func TestACancelledCallLetsGoOfItsConnection(t *testing.T) {
	var open atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); raw(body).Get("id") != nil {
			open.Add(1)
			<-r.Context().Done()
			open.Add(-1)
		}
	}))
	defer web.Close()
	file := filepath.Join(t.TempDir(), "shop.json")
	testkit.Write(t, file, fmt.Sprintf(`{"version":1,"url":%q}`, web.URL))
	s, err := dial(file)
	testkit.Must(t, err)
	defer s.Stop(t.Context(), 0)
	for i, message := range []string{`"id":7,"method":"tools/call"`, `"method":"notifications/cancelled","params":{"requestId":7}`} {
		_, _ = fmt.Fprintf(s.In, `{"jsonrpc":"2.0",%s}`+"\n", message)
		testkit.Eventually(t, func() error {
			if n := int(open.Load()); n != 1-i {
				return fmt.Errorf("%d requests are open after %s", n, message)
			}
			return nil
		})
	}
}
