package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/guard/secret"
	"jig/models"
)

// ConfigCheck is the check whose findings are the config's own problems.
const ConfigCheck = "config"

func (d Doctor) config(context.Context) (found findings) {
	for _, p := range d.Problems {
		if d.ofPlugin(p) {
			continue
		}
		bad := fail
		if strings.HasPrefix(p.Message, "has no effect") {
			bad = warn
		}
		var fix string
		p.Message, fix = split(p.Message, "change or remove it")
		found = append(found, bad(p.String(), fix)...)
	}
	switch {
	case found != nil:
		if d.Config.Policy.Broken != nil {
			found[0].Detail += " (the policy is broken, so everything but a local read asks)"
		}
		return found
	case len(d.Config.Files) == 0:
		return ok("there is none, so the defaults hold")
	}
	return ok("every section is valid in " + strings.Join(d.Config.Files, ", "))
}

// ofPlugin reports whether a problem is why a plugin is not ready, which its own finding says.
func (d Doctor) ofPlugin(problem config.Problem) bool {
	return slices.ContainsFunc(d.Plugins, func(p models.Plugin) bool {
		return p.State != models.PluginReady && strings.HasPrefix(problem.File+"/", p.Folder+"/")
	})
}

func (d Doctor) plugins(context.Context) (found findings) {
	for _, p := range d.Plugins {
		found = append(found, about(p.Name, d.plugin(p))...)
	}
	return found
}

func (d Doctor) plugin(p models.Plugin) (found findings) {
	bad := warn
	if p.Active {
		bad = fail
	}
	for _, problem := range p.Problems {
		found = append(found, bad(split(problem, "mend it, and add it again"))...)
	}
	if p.Misfit != "" {
		detail, fix := split("an answer "+p.Misfit, "correct it")
		found = append(found, bad(detail, "run "+d.jig("setup")+", and "+fix)...)
	}
	var open []string
	for _, q := range p.Questions {
		switch {
		case q.Answer != "":
		case d.Config.Answers[p.Name][q.Key] != "": // the listing drops what may be a value
			found = append(found, bad("the answer for "+q.Key+" is not a reference to a secret", "keep the value in a store, and say where with "+d.jig("setup"))...)
		case q.Default == "":
			open = append(open, q.Key)
		}
	}
	switch {
	case found != nil:
		return found
	case open != nil:
		return bad("has no answer for "+strings.Join(open, ", "), "run "+d.jig("setup"))
	case p.Active:
		return ok("active here: " + d.Config.Profile.Why)
	}
	return ok("ready, and dormant here, so its secrets and hosts were not checked")
}

// Credential is a reference in use, and the key that holds it.
type Credential struct{ Key, Reference string }

// Credentials lists the references that the config and the active plugin use.
func Credentials(cfg config.Config, plugins []models.Plugin) (all []Credential) {
	if cfg.Issues.LinearKey != "" {
		all = append(all, Credential{"issues.linear_key", cfg.Issues.LinearKey})
	}
	if config.IsReference(cfg.Notify.Webhook) {
		all = append(all, Credential{"notify.webhook", cfg.Notify.Webhook})
	}
	for _, p := range plugins {
		for _, s := range p.Secrets {
			if p.Active && p.State == models.PluginReady && s.Reference != "" {
				all = append(all, Credential{p.Name + "." + s.For, s.Reference})
			}
		}
	}
	return all
}

func (d Doctor) secretChecks() (checks []check) {
	if issues := d.Config.Issues; issues.Provider == "linear" && issues.LinearKey == "" {
		checks = append(checks, check{"secret", "issues.linear_key", func(context.Context) findings {
			if firstSet("LINEAR_API_KEY") != "" {
				return ok("found: LINEAR_API_KEY is set")
			}
			return fail("missing: issues come from Linear, and there is no key", "say where it lives with "+d.jig("setup"))
		}})
	}
	for _, c := range Credentials(d.Config, d.Plugins) {
		checks = append(checks, check{"secret", c.Key, func(ctx context.Context) findings { return ofSecret(d.Secrets.Check(ctx, c.Reference)) }})
	}
	return checks
}

// ofSecret only warns of a locked store, since that is its normal state between uses.
func ofSecret(f secret.Finding) findings {
	detail := strings.TrimSuffix(fmt.Sprintf("%s: %s", f.State, f.Detail), ": ")
	switch f.State {
	case secret.Found:
		return ok(detail)
	case secret.Locked:
		return warn(detail, f.Fix)
	case secret.Missing:
		return fail(detail, f.Fix)
	}
	return skip(detail)
}
