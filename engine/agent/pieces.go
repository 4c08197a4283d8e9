package agent

import (
	"errors"

	"jig/engine/sys/rawjson"
)

// MaxPieces is the most texts that a result may have. Each takes some memory, however short it is.
const MaxPieces = 2_000_000

// ErrTooManyPieces refuses a result with more.
var ErrTooManyPieces = errors.New("it has over 2 million pieces")

// CheckPieces returns an error unless a result's content is a list of at most MaxPieces, or null.
func CheckPieces(content rawjson.Value) error {
	if !content.IsArray() && string(content) != "null" {
		return errors.New("its content is not a list")
	}
	pieces := 0
	for range content.Members() {
		if pieces++; pieces > MaxPieces {
			return ErrTooManyPieces
		}
	}
	return nil
}
