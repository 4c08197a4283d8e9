package doctor

import (
	"context"

	"jig/models"
)

// Machine is a host that runs workers, as it last stood.
type Machine struct {
	models.Host
	// Examine connects to it, and returns the findings of its own doctor.
	Examine func(context.Context) ([]models.Checkup, error)
}

func (d Doctor) machineChecks() (checks []check) {
	for _, m := range d.Machines {
		checks = append(checks, check{"machine", m.Name, func(ctx context.Context) findings { return d.machine(ctx, m) }})
	}
	return checks
}

func (d Doctor) machine(ctx context.Context, m Machine) (all findings) {
	const otherwise = "see `jig docs hosts`"
	switch {
	case d.Network:
	case m.Connected:
		return ok("the daemon has a link to it; " + d.jig("doctor --network") + " runs its doctor too")
	case m.Problem != "":
		return warn(split("at the last try, "+m.Problem, otherwise))
	default:
		return skip(d.jig("doctor --network") + " connects to it")
	}
	theirs, err := m.Examine(ctx)
	if err != nil {
		return fail(split(err.Error(), otherwise))
	}
	for _, f := range theirs {
		if f.Fix != "" {
			f.Fix = "on " + m.Name + ", " + f.Fix
		}
		all = append(all, models.Checkup{Level: f.Level, Detail: f.Name() + ": " + f.Detail, Fix: f.Fix})
	}
	return all
}
