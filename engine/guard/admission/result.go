package admission

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/guard/mask"
	"jig/engine/guard/sandbox"
	"jig/engine/guard/spill"
	"jig/engine/sys/chars"
	"jig/models"
)

// NewCleaner redacts, and with personal set, masks.
func (e *Event) NewCleaner(personal bool) *mask.Cleaner { return e.cleaner(personal, e.learned) }

func (e *Event) cleaner(personal bool, learned func() []string) *mask.Cleaner {
	cfg, _ := e.Rules()
	return mask.New(mask.Options{
		Secrets: sandbox.SecretValues(e.Environ, cfg.Sandbox), FingerprintFile: mask.FingerprintFile(e.Dirs), Personal: personal, Fields: cfg.MaskFields,
		Learned: learned, Key: func() ([]byte, error) { return mask.DayKey(e.Dirs, time.Now()) },
	})
}

// learn reads the secrets in the files that a program could repeat them from.
func (e *Event) learn() []string {
	cfg, rules := e.Rules()
	spec := sandbox.Spec{
		Home: e.Dirs.Home, Root: e.Worktree, Checkout: e.Repo.Checkout, GitDir: e.Repo.GitDir, Scratch: e.Dirs.Sandbox(),
		Secret: rules.Confinement(e.place(), nil).Secret, Config: cfg.Sandbox,
	}
	if spec.GitDir == "" { // a folder that is no project may be of any size
		spec.Root = ""
	}
	return mask.Learn(spec.SecretFiles(context.Background(), e.Environ))
}

func (e *Event) spillFile() string { return spill.File(e.Dirs, e.Session, e.Call.ID) }

// Clean redacts, masks and caps a result. The reply is empty if that changed
// nothing. With an error, it withholds the result.
func (e *Event) Clean(raw models.Result, personal bool) (agent.Reply, error) {
	cleaned, err := e.NewCleaner(personal).Result(raw)
	var instead string
	if err == nil && !e.Bounded {
		instead, err = spill.Cap(e.spillFile(), cleaned)
	}
	switch {
	case err != nil:
		return Withheld(err), err
	case instead != "":
		spill.Trim(e.Dirs)
		return agent.Reply{Instead: instead}, nil
	case personal && raw.Images > 0:
		note := fmt.Sprintf("[jig removed %d image(s): personal data in a picture cannot be masked]", raw.Images)
		return agent.Reply{Instead: strings.Join(append(cleaned.Texts, note), "\n")}, nil
	case slices.Equal(raw.Texts, cleaned.Texts) && bytes.Equal(raw.Data, cleaned.Data):
		return agent.Reply{}, nil
	default:
		return agent.Reply{Result: &cleaned}, nil
	}
}

// Withheld is the reply in place of a result that could not be cleaned.
func Withheld(why error) agent.Reply {
	return agent.Reply{Instead: "[jig withheld this result, since it could not clean it: " + why.Error() + ". The call did run. Ask for less output.]"}
}

// Close records how the call ended. unclean is why its result was withheld, if it was.
func (e *Event) Close(unclean error) {
	e.Log(models.Event{Type: models.EventDone, Call: e.Call.ID, Text: e.Excerpt(e.Error)})
	e.Records.Close(e.Call.ID, func(call *models.CallRecord) {
		call.Outcome, call.DurationMs = models.OutcomeOK, e.Duration.Milliseconds()
		switch {
		case unclean != nil:
			call.Outcome, call.ErrorKind, call.Error = models.OutcomeError, models.ErrorWithheld, e.safe(unclean.Error())
		case call.ErrorKind == models.ErrorRefused:
			call.Outcome, call.Error = models.OutcomeError, e.safe(e.Error)
		case e.Error != "":
			call.Outcome, call.ErrorKind, call.Error = models.OutcomeError, models.ErrorTool, e.safe(e.Error)
		}
		// A proxy may have cut the result before the hook saw it.
		if _, err := os.Stat(e.spillFile()); err == nil {
			call.Spill = e.spillFile()
		}
	})
}

// safe makes an error's text fit for a record.
func (e *Event) safe(text string) string {
	text, _ = e.NewCleaner(false).Text(text)
	return chars.Clip(text, 200)
}
