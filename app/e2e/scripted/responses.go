package scripted

import "net/http"

func (m *Model) serveResponses(*http.ServeMux) {}
