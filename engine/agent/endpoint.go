package agent

// EndpointCommand and the path of a file that holds an Endpoint take the place of
// a server's command in `jig mcp wrap`. Its address and headers may be secret,
// so they stay out of the arguments.
const EndpointCommand = "_http"

// EndpointVersion is that of the file's format.
const EndpointVersion = 1

// Endpoint is an MCP server that is reached over HTTP.
type Endpoint struct {
	Version int               `json:"version"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	// Variables name the environment variable that holds each further header, and Bearer the one with a token.
	Variables map[string]string `json:"variables,omitempty"`
	Bearer    string            `json:"bearer,omitempty"`
	// Client is the User-Agent, unless a header sets one. A server may admit only clients that it knows.
	Client string `json:"client,omitempty"`
}
