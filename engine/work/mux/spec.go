package mux

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/proc"
)

// Checked returns s with an absolute Dir and a usable size, or says why it
// cannot run. A multiplexer would report none of this before the program ran.
func (s Spec) Checked() (Spec, error) {
	if len(s.Argv) == 0 {
		return s, errors.New("no program to run")
	}
	if _, err := proc.Look(s.Argv[0]); err != nil {
		return s, err
	}
	if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
		return s, fmt.Errorf("cannot start a terminal in %s: there is no such folder", s.Dir)
	}
	var err error
	s.Dir, err = filepath.Abs(s.Dir)
	s.Cols, s.Rows = Fit(s.Cols, s.Rows)
	return s, err
}

// Fit returns the nearest size that an agent can draw in and that costs little
// memory. A size that is not known becomes 80 by 24.
func Fit(cols, rows int) (int, int) {
	if cols <= 0 || rows <= 0 {
		return 80, 24
	}
	return min(max(cols, 20), 1000), min(max(rows, 5), 500)
}

const tokenDigits = 16

// NewToken returns a random word that tells a terminal from every other,
// including earlier ones of the same worker.
func NewToken() string {
	var random [tokenDigits / 2]byte
	_, _ = rand.Read(random[:]) // never fails
	return hex.EncodeToString(random[:])
}

// IsToken reports whether NewToken could have returned word, which is then
// safe in a file name or a command.
func IsToken(word string) bool {
	return len(word) == tokenDigits && strings.Trim(word, "0123456789abcdef") == ""
}
