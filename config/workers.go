package config

import "time"

// Workers bounds what the workers of all repositories take of the machine. Zero sets no bound.
type Workers struct {
	SleepAfterMinutes int `config:"sleep_after_minutes,0-525600"`
	MaxRunning        int `config:"max_running,0-500"`
}

// SleepAfter is how long an agent may be idle before it is put to sleep.
func (w Workers) SleepAfter() time.Duration { return time.Duration(w.SleepAfterMinutes) * time.Minute }
