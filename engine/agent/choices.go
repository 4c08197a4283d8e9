package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"jig/engine/sys/chars"
)

// Choices are what a person has picked for one worker's agent.
type Choices struct {
	Model string
	Plan  bool
	// Args are more flags for the agent's program.
	Args []string
}

// Flags returns the model's flag and the other ones. They must follow jig's
// own, since a last one that lacks its value would swallow the next argument.
func (c Choices) Flags() []string {
	if c.Model == "" {
		return c.Args
	}
	return append([]string{"--model=" + c.Model}, c.Args...)
}

// Mode returns the usual name of the mode to start in.
func (c Choices) Mode() string {
	if c.Plan {
		return "plan"
	}
	return "default"
}

// Configurable is an agent that takes Choices.
type Configurable interface {
	Options() Options
	// Models names the models to offer. It returns none if it cannot tell.
	Models(ctx context.Context, environ []string) []string
}

// Options says which Choices an agent can be given.
type Options struct {
	// Plans is set if it has a plan mode that works under jig.
	Plans bool
	// Reserved holds the flags that a person may not add, under the reason.
	Reserved map[Reason][]string
	// LongShorts is set if -ab is one flag, and not -a with -b.
	LongShorts bool
	// RefuseArgs, if set, refuses what the name of a flag does not show.
	RefuseArgs func(args []string) error
	// Finds, if set, reports whether the agent would find a model among all that it
	// lists. Otherwise its list is partial, and any full name may be right.
	Finds func(model string, listed []string) bool
}

// Reason says why a flag is reserved. It completes a sentence that starts with the flag.
type Reason string

// The reasons.
const (
	Ungoverns   Reason = "would switch off jig's hooks, or the prompts behind them; leave it out, and allow calls with jig's rules"
	Leaves      Reason = "would not run the agent in the worker's terminal and worktree; leave it out"
	SetsSession Reason = "chooses the conversation, which jig keeps track of; leave it out, and continue a worker with `jig resume`"
	SetsMode    Reason = "is set by jig; leave it out, and use --plan for plan mode"
	HoldsSecret Reason = "would put a secret in the worker's log; give it in the environment"
)

// CheckChoices refuses what an agent cannot start with under jig.
func CheckChoices(ctx context.Context, a Agent, c Choices, environ []string) error {
	configurable, ok := a.(Configurable)
	switch title := a.Traits().Title; {
	case c.Plan && (!ok || !configurable.Options().Plans):
		return fmt.Errorf("%s has no plan mode that works under jig; leave out --plan, and ask for a plan in the task", title)
	case !ok && len(c.Flags()) > 0:
		return fmt.Errorf("%s takes no model or flags; leave them out", title)
	case !ok:
		return nil
	}
	options := configurable.Options()
	if err := options.checkArgs(a.Name(), c); err != nil || c.Model == "" {
		return err
	}
	if c.Model[0] == '-' || len(c.Model) > 200 || strings.ContainsFunc(c.Model, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }) {
		return fmt.Errorf("%q cannot name a model; give one word, as the agent's own --model takes it", chars.Clip(c.Model, 60))
	}
	// A full name has a version or a provider in it, and only that provider can judge it.
	if options.Finds == nil && strings.ContainsAny(c.Model, "0123456789/:") {
		return nil
	}
	listed := configurable.Models(ctx, environ)
	if len(listed) == 0 || slices.Contains(listed, c.Model) || options.Finds != nil && options.Finds(c.Model, listed) {
		return nil
	}
	return fmt.Errorf("%s has no model %q; use %s or another full name, or pass it unchecked with --agent-arg=--model=NAME",
		a.Name(), c.Model, strings.Join(listed[:min(len(listed), 8)], ", "))
}

func (o Options) checkArgs(name string, c Choices) error {
	for i, arg := range c.Args {
		flag, _, _ := strings.Cut(arg, "=")
		switch isFlag := strings.HasPrefix(arg, "-"); {
		case arg == "--" || strings.ContainsRune(arg, 0) || i == 0 && !isFlag:
			return fmt.Errorf("%q is not a flag for %s; give one such as --agent-arg=--verbose, and the task with --prompt", arg, name)
		case !isFlag:
			continue
		case strings.Contains(flag, " "):
			return fmt.Errorf("%q is several arguments; give each its own --agent-arg, or write --FLAG=VALUE", arg)
		case c.Model != "" && (flag == "--model" || flag == "-m"):
			return fmt.Errorf("the model is given twice, as %s and by the flag %s; keep one", c.Model, flag)
		}
		for _, why := range slices.Sorted(maps.Keys(o.Reserved)) {
			if at := slices.IndexFunc(o.Reserved[why], func(reserved string) bool { return o.spells(flag, reserved) }); at >= 0 {
				return fmt.Errorf("%s's %s %s", name, o.Reserved[why][at], why)
			}
		}
	}
	if o.RefuseArgs != nil {
		return o.RefuseArgs(c.Args)
	}
	return nil
}

// spells reports whether an agent's parser may take flag for reserved. Some take
// --approvalMode for --approval-mode or --y for -y, and most take -dy for -d -y.
func (o Options) spells(flag, reserved string) bool {
	if name, _, _ := strings.Cut(flag, "."); name == "-"+reserved {
		return true
	}
	switch long := strings.HasPrefix(flag, "--"); {
	case long != strings.HasPrefix(reserved, "--"):
		return false
	case long:
		flag, _, _ = strings.Cut(flag, ".")
		return strings.EqualFold(strings.ReplaceAll(flag, "-", ""), strings.ReplaceAll(reserved, "-", ""))
	case o.LongShorts:
		return flag == reserved
	}
	letters := flag[1:]
	if strings.ContainsFunc(letters, func(r rune) bool { return !unicode.IsLetter(r) }) {
		letters = letters[:1] // the rest is its value
	}
	return strings.Contains(letters, reserved[1:])
}
