package engine

import (
	"io"
	"time"

	"jig/engine/mask"
)

// Mask copies in to out, redacted and masked as a production result is. After
// an error, out holds only lines that were cleaned.
func (e *Engine) Mask(in io.Reader, out io.Writer) error {
	stream := mask.New(mask.Options{
		Personal: true,
		Key:      func() ([]byte, error) { return mask.DayKey(e.dirs, time.Now()) },
	}).Stream(out)
	if _, err := io.Copy(stream, in); err != nil {
		return err
	}
	return stream.Close()
}
