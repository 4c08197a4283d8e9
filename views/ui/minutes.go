package ui

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// ParseMinutes reads a duration such as 90s, 2h or 3d, or a bare number of minutes.
func ParseMinutes(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		n, bad := strconv.ParseFloat(days, 64)
		d, err = time.Duration(min(n, 1e5)*float64(24*time.Hour)), bad
	} else if err != nil {
		d, err = time.ParseDuration(text + "m")
	}
	if err != nil || d <= 0 {
		return 0, errors.New("give a time above zero, such as 90s, 45m, 2h or 3d")
	}
	return d, nil
}
