package models

import "encoding/json"

// Result is what a tool returned, as the pieces that a model would read.
type Result struct {
	Texts []string `json:"texts,omitempty"`
	// Data is structured content, as JSON.
	Data json.RawMessage `json:"data,omitempty"`
	// Images counts the pictures and other pieces that are not text.
	Images int `json:"images,omitempty"`
}
