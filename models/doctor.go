package models

// Level is how a check came out.
type Level string

// The levels. LevelSkip is for what does not apply, or cannot be told by reading.
const (
	LevelOK   Level = "ok"
	LevelWarn Level = "warn"
	LevelFail Level = "fail"
	LevelSkip Level = "skip"
)

// Checkup is one result of `jig doctor`.
type Checkup struct {
	// Check is the kind of check, and Subject the agent, key or host that it was made on.
	Check   string `json:"check"`
	Subject string `json:"subject,omitempty"`
	Level   Level  `json:"level"`
	Detail  string `json:"detail"`
	// Fix is set on each warning and failure. A command in it stands in backticks.
	Fix string `json:"fix,omitempty"`
}

// Name says what was checked.
func (f Checkup) Name() string {
	if f.Subject == "" {
		return f.Check
	}
	return f.Check + " " + f.Subject
}

// DiagnosisSchema changes only if a reader of Diagnosis could be misled.
const DiagnosisSchema = 1

// Diagnosis is all that `jig doctor` found, in a fixed order.
type Diagnosis struct {
	Schema  int    `json:"schema"`
	Version string `json:"version"`
	// OK is set if nothing failed.
	OK       bool      `json:"ok"`
	Findings []Checkup `json:"findings"`
}

// At returns the findings of one level.
func (d Diagnosis) At(level Level) (found []Checkup) {
	for _, f := range d.Findings {
		if f.Level == level {
			found = append(found, f)
		}
	}
	return found
}
