package models

// Terminal names the terminal that a worker runs in.
type Terminal struct {
	// Mux is the multiplexer's name. Only that multiplexer can read Handle.
	Mux    string `json:"mux"`
	Handle string `json:"handle"`
}

// Screen is what a terminal shows now.
type Screen struct {
	// Lines holds one entry per row and may carry SGR colour sequences. It is
	// an agent's output, so it must be cleaned before it is drawn.
	Lines []string `json:"lines"`
	Cols  int      `json:"cols"`
	// Title is the window title that the program last set.
	Title string `json:"title,omitempty"`
	// Dead is set when the program has ended and this is its last screen.
	Dead bool `json:"dead,omitempty"`
}
