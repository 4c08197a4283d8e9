package gate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"jig/models"
)

// Decide judges every part of a call, and the strictest part decides. granted
// is what the person has allowed for this agent session. Whatever goes wrong
// in here denies the call.
func (p *Policy) Decide(call models.Call, at Place, granted []models.Grant) models.Verdict {
	return p.decide(call, at, granted, p.gates)
}

// Recheck is Decide without the gates, for a call that they have already checked.
func (p *Policy) Recheck(call models.Call, at Place, granted []models.Grant) models.Verdict {
	return p.decide(call, at, granted, nil)
}

func (p *Policy) decide(call models.Call, at Place, granted []models.Grant, gates []Gate) (verdict models.Verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			verdict = refusal(fmt.Errorf("jig could not decide: %v", cause))
		}
	}()
	if call.Tool == "" {
		return refusal(errors.New("the call names no tool"))
	}
	at.Root = cmp.Or(at.Root, call.Cwd)
	c := &evaluation{Policy: p, call: call, granted: granted}
	c.fs = &fileSystem{Policy: p, disk: newDisk(p.machine.Readlink), at: at, cwd: filepath.Clean(call.Cwd)}
	subjects, err := c.subjects()
	if err != nil {
		return refusal(err)
	}
	preceded := false
	for i := range subjects {
		s := &subjects[i]
		f := c.judge(s)
		f.Preceded = preceded
		preceded = preceded || s.Effect == models.Write
		if i == 0 || outranks(f, verdict.Finding) {
			verdict.Finding = f
		}
		if f.Decision == models.Ask {
			verdict.Asks = append(verdict.Asks, f)
		}
		if s.reread {
			continue
		}
		opens, shows := c.exceptions(s)
		verdict.Writes = append(verdict.Writes, c.writes(s)...)
		verdict.Opens = append(verdict.Opens, opens...)
		verdict.Shows = append(verdict.Shows, shows...)
		verdict.Outside = verdict.Outside || s.outside
		if s.tool == models.ToolBash && len(s.Argv) > 0 && !s.Unknown && !s.outside {
			verdict.Loans = append(verdict.Loans, models.Loan{
				Text: s.Text, Argv: s.Argv, Literal: s.Literal, Action: s.Action, Dir: s.Dir, Effect: s.Effect, External: s.External,
			})
		}
	}
	verdict.Inert = call.Tool == models.ToolBash && !slices.ContainsFunc(subjects, func(s subject) bool { return !s.inert() })
	if verdict.Decision != models.Deny && call.Need == nil {
		verdict = c.consultGates(gates, verdict, subjects)
	}
	if verdict.Decision != models.Ask {
		verdict.Asks = nil
	}
	if declared := subjects[0].declared; declared != nil {
		verdict.Plugin, verdict.SelfMasked = p.profile.Plugin, c.mask && declared.SelfMasks
	}
	verdict.Mask = c.mask && !verdict.SelfMasked
	return verdict
}

// evaluation holds the state of deciding one call.
type evaluation struct {
	*Policy
	call     models.Call
	granted  []models.Grant
	fs       *fileSystem
	params   params
	lineHash string
	// mask is set once any part has had a class whose results are masked.
	mask bool
	// added is the placeholder that the call would write, once that is known.
	added *string
}

// refusal denies a call that could not be judged, and classes it as a masked external write.
func refusal(err error) models.Verdict {
	return models.Verdict{Mask: true, Finding: models.Finding{
		Decision: models.Deny, Environment: string(models.External), Kind: models.External, Effect: models.Write,
		Source: models.FromFloor, Origin: originFloor, Reason: err.Error(),
	}}
}

// outranks orders findings by decision, then by severity, so that the verdict on
// an allowed line still says that one part of it read production.
func outranks(a, b models.Finding) bool {
	if a.Decision != b.Decision {
		return a.Decision.Stricter(b.Decision)
	}
	return severity(a) > severity(b)
}

func severity(f models.Finding) (rank int) {
	switch f.Kind {
	case models.Production:
		rank = 12
	case models.Test:
		rank = 8
	case models.External:
		rank = 4
	}
	if f.Effect == models.Write {
		rank += 2
	}
	if f.Source != models.FromTable {
		rank++
	}
	return rank
}
