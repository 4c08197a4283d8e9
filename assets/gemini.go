package assets

import _ "embed" // for the directive below

// GeminiPreload is the script through which Gemini CLI has jig clean each
// request to a model. It lacks only the constant that holds its settings.
//
//go:embed gemini/preload.cjs
var GeminiPreload string
