package mcp

import (
	"testing"

	"jig/engine/sys/testkit"
)

func TestASessionParkedInVersion1GoesOn(t *testing.T) {
	t.Setenv(envByte, "{")
	t.Setenv(envSession, `{"version":1,"session":{"initializeParams":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"agent","version":"1"}},"initializedParams":{}}}`)
	state, unread := unparked()
	if state == nil || state.InitializeParams == nil || state.InitializedParams == nil {
		t.Fatalf("got %+v", state)
	}
	testkit.Equal(t, "the handshake", state.InitializeParams.ProtocolVersion+" "+state.InitializeParams.ClientInfo.Name, "2025-06-18 agent")
	testkit.Equal(t, "the byte", unread, "{")
}
