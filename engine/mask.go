package engine

import "io"

// Mask copies in to out, redacted and masked as a production result is. After
// an error, out holds only lines that were cleaned.
func (e *Engine) Mask(in io.Reader, out io.Writer) error {
	stream := e.guard().CleanerFor(true).Stream(out)
	if _, err := io.Copy(stream, in); err != nil {
		return err
	}
	return stream.Close()
}
