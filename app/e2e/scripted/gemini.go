package scripted

import "net/http"

func (m *Model) serveGemini(*http.ServeMux) {}
