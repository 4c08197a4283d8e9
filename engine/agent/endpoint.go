package agent

import (
	"context"

	"jig/engine/sys/rawjson"
)

// EndpointCommand with an agent's name and a target takes the place of a server's
// command in `jig mcp wrap`, for a server that only the agent can connect to.
const EndpointCommand = "_via"

// Connecting is an agent that connects to one of its MCP servers for jig's proxy,
// so that jig never holds the server's address or login.
type Connecting interface {
	// Endpoint returns the server that Launch described as target, as yet unconnected.
	Endpoint(target string, client Client) (Endpoint, error)
}

// Endpoint answers MCP requests, several at once.
type Endpoint interface {
	// Call returns a request's result. An *RPCError is passed on as it is.
	Call(ctx context.Context, method string, params rawjson.Value) (rawjson.Value, error)
	Close()
}

// Client is whom an Endpoint serves.
type Client interface {
	// Ask returns the result of a request, or nil if there is none.
	Ask(ctx context.Context, method string, params rawjson.Value) rawjson.Value
	Notify(method string)
}

// RPCError is a JSON-RPC error.
type RPCError struct {
	Code    int64         `json:"code"`
	Message string        `json:"message"`
	Data    rawjson.Value `json:"data,omitempty"`
}

func (e *RPCError) Error() string { return e.Message }
