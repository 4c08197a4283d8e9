package supervisor

import (
	"time"
)

type postponed struct {
	until time.Time
	times int
}

// due reports whether work under this key may be tried now.
func (s *Supervisor) due(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !time.Now().Before(s.later[key].until)
}

// postpone puts work off: for first, then twice as long each time, up to most.
// It reports whether this is the first time.
func (s *Supervisor) postpone(key string, first, most time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.putOff(key, first, most)
}

// claim is due and postpone in one step, so that of two jobs only one goes on.
func (s *Supervisor) claim(key string, d time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	due := !time.Now().Before(s.later[key].until)
	if due {
		s.putOff(key, d, 4*d)
	}
	return due
}

func (s *Supervisor) putOff(key string, first, most time.Duration) bool {
	if s.later == nil {
		s.later = map[string]postponed{}
	}
	now, times := time.Now(), s.later[key].times
	for other, p := range s.later {
		if now.Sub(p.until) > 24*time.Hour {
			delete(s.later, other)
		}
	}
	s.later[key] = postponed{now.Add(min(first<<min(times, 10), most)), times + 1}
	return times == 0
}

// resume forgets that work was put off.
func (s *Supervisor) resume(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.later, key)
}
