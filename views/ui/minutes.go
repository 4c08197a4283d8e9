package ui

import (
	"errors"
	"time"
)

// ParseMinutes reads a duration such as 90s or 2h, or a bare number of minutes.
func ParseMinutes(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = time.ParseDuration(text + "m")
	}
	if err != nil || d <= 0 {
		return 0, errors.New("give a time above zero, such as 90s, 45m or 2h")
	}
	return d, nil
}
