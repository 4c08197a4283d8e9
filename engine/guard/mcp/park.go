package mcp

import (
	"encoding/json"
	"errors"
	"os"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
)

// An agent holds jig's server for as long as it lives, and seldom calls it. So an
// idle server becomes a shell, which has a twentieth of its memory. The shell waits
// for one byte of the next message, and becomes the server again.
const (
	parkAfter = 5 * time.Second
	// envSession carries the client's handshake across, and envByte the byte.
	envSession, envByte = "JIG_MCP_SESSION", "JIG_MCP_BYTE"
	byteReader          = "/bin/dd"
	parkScript          = envByte + `=$(exec ` + byteReader + ` bs=1 count=1 2>/dev/null) exec "$0" "$@"`
)

// parked is what envSession holds. After an upgrade, a later jig reads it.
type parked struct {
	Version int                     `json:"version"`
	Session *sdk.ServerSessionState `json:"session"`
}

const parkedVersion = 1

// parking is a server's input, which parks the process when it has been silent for parkAfter.
type parking struct {
	stdin *os.File
	// argv starts the server again.
	argv []string
	// state returns the session's, or nil while it has work in hand.
	state func() *sdk.ServerSessionState
	// midLine is set while part of a message has been read.
	midLine bool
}

// unparked returns what the process had when it parked, if it did.
func unparked() (state *sdk.ServerSessionState, unread string) {
	unread = os.Getenv(envByte)
	var kept parked
	if json.Unmarshal([]byte(os.Getenv(envSession)), &kept) == nil && kept.Version == parkedVersion {
		state = kept.Session
	}
	_, _ = os.Unsetenv(envByte), os.Unsetenv(envSession)
	return state, unread
}

func (p *parking) Read(buffer []byte) (int, error) {
	for !p.midLine {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(p.stdin.Fd()), Events: unix.POLLIN}}, int(parkAfter.Milliseconds()))
		if n > 0 || err != nil && !errors.Is(err, unix.EINTR) {
			break
		}
		if state := p.state(); n == 0 && state != nil && fspath.Exists(byteReader) {
			// If this fails, the server only keeps its memory.
			_ = proc.Become(proc.Cmd{
				Argv: append([]string{"/bin/sh", "-c", parkScript}, p.argv...), Dir: ".", Env: append(os.Environ(), envSession+"="+string(encode(parked{parkedVersion, state}))),
			})
		}
	}
	n, err := p.stdin.Read(buffer)
	p.midLine = n == 0 || buffer[n-1] != '\n'
	return n, err
}

func stateOf(session *sdk.ServerSession) *sdk.ServerSessionState {
	state := &sdk.ServerSessionState{InitializeParams: session.InitializeParams()}
	if state.InitializeParams != nil {
		state.InitializedParams = &sdk.InitializedParams{}
	}
	return state
}
