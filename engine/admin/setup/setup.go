// Package setup asks a newcomer where their credentials live, and writes the
// answers into their config. It takes references and never a value, repeats no
// answer that it refuses, and touches nothing before the last yes.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"jig/config"
	"jig/engine/guard/secret"
	"jig/models"
)

// MaxAnswer is the most bytes in one answer.
const MaxAnswer = 1024

// ErrCancelled reports a set-up that ended with everything as it was.
var ErrCancelled = errors.New("cancelled; nothing was changed")

// Person answers questions, a line each.
type Person interface {
	Say(text string)
	// Ask fails if no answer will come.
	Ask(ctx context.Context, prompt string) (string, error)
}

// Setup holds what the questions are about.
type Setup struct {
	// Dir is the user's config folder.
	Dir     string
	Plugins []models.Plugin
	// Misfit, if set, says why some answers to a plugin's questions will not do.
	Misfit  func(plugin string, answers map[string]string) string
	Secrets secret.Resolver
	// Ungoverned lists the settings files of the agents that lack jig's hooks, which InstallHooks adds.
	Ungoverned   []string
	InstallHooks func() error
}

const introduction = `jig keeps no secret itself. Tell it where each one lives, as one of:

  pass:ENTRY    op://VAULT/ITEM/FIELD       file:PATH
  env:NAME      keychain:SERVICE/ACCOUNT    cmd:NAME

Never type the secret. Enter leaves a setting as it is, Ctrl-C cancels, and nothing is written until you have seen it.`

// interview is one run of a Setup.
type interview struct {
	Setup
	Person
	draft
	// backends are those that the answers need and the user has yet to enable.
	backends []string
}

// Run asks, shows what it would write, and writes it after a yes.
func (s Setup) Run(ctx context.Context, person Person) error {
	d, err := readDraft(s.Dir)
	if err != nil {
		return err
	}
	i := &interview{Setup: s, Person: person, draft: d}
	i.Say(introduction)
	for _, q := range i.questions() {
		if err := i.put(ctx, q); err != nil {
			return err
		}
	}
	if i.backends != nil {
		have := i.own.Secrets.With(config.Secrets{}).Backends
		if err := i.apply(Change{Key: []string{"secrets", "backends"}, Have: have, Add: i.backends}); err != nil {
			return err
		}
	}
	hooks := false
	if len(s.Ungoverned) > 0 {
		i.Say("\njig governs the agents that it starts. It can also govern the sessions that you start yourself. " +
			"Their risky calls are then denied while jig is not open.")
		if hooks, err = i.agree(ctx, "Govern those too?"); err != nil {
			return err
		}
	}
	return i.finish(ctx, hooks)
}

// question is about one key, whose value is now current.
type question struct {
	key                 []string
	ask, current, shown string
	secret              bool
	// misfit says why a plugin cannot use an answer that is no reference.
	misfit func(answer string) string
}

func (i *interview) questions() []question {
	webhook := i.own.Notify.Webhook
	if webhook != "" && !config.IsReference(webhook) {
		webhook = "the address in your config"
	}
	all := []question{
		{[]string{"issues", "linear_key"}, "If you take issues from Linear: where is its API key?", i.own.Issues.LinearKey, i.own.Issues.LinearKey, true, nil},
		{[]string{"notify", "webhook"}, "If you want notifications by webhook: where is its address?", i.own.Notify.Webhook, webhook, true, nil},
	}
	for _, p := range i.Plugins {
		if p.State != models.PluginReady {
			i.Say(fmt.Sprintf("\nThe plugin %s is %s, so its questions are left out. `jig doctor` says what to do.", p.Name, p.State))
			continue
		}
		given := map[string]string{}
		for _, q := range p.Questions {
			misfit := func(answer string) (why string) {
				given[q.Key] = answer
				if i.Misfit != nil {
					why = i.Misfit(p.Name, given)
				}
				if why != "" {
					delete(given, q.Key)
				}
				return why
			}
			all = append(all, question{[]string{answersSection, p.Name, q.Key}, p.Name + ": " + q.Ask, q.Answer, cmp.Or(q.Answer, q.Default), q.Secret, misfit})
		}
	}
	return all
}

// put asks until the answer will do.
func (i *interview) put(ctx context.Context, q question) error {
	i.Say("\n" + q.ask)
	prompt := "Answer"
	if q.secret {
		prompt = "Reference"
	}
	prompt += " [" + cmp.Or(q.shown, "none") + "]: "
	for {
		answer, err := i.Ask(ctx, prompt)
		if err != nil {
			return ErrCancelled
		}
		answer = strings.TrimSpace(answer)
		if answer == "" || answer == q.current {
			return nil
		}
		if why := i.objection(q, answer); why != "" {
			i.Say("That " + why + ".")
			continue
		}
		if q.secret {
			i.look(ctx, answer)
		}
		return i.apply(Change{Key: q.key, Text: answer})
	}
}

func (i *interview) objection(q question, answer string) string {
	if len(answer) > MaxAnswer || !utf8.ValidString(answer) || strings.ContainsFunc(answer, unicode.IsControl) {
		return fmt.Sprintf("is not a short line; write at most %d bytes of plain text", MaxAnswer)
	}
	if !q.secret {
		return q.misfit(answer)
	}
	ref, err := config.ParseReference(answer)
	switch {
	case err != nil:
		return err.Error()
	case slices.Contains(i.own.Secrets.Disabled, ref.Backend):
		return "is in " + ref.Backend + ", which secrets.disabled_backends switches off; name another store"
	}
	return ""
}

// look says whether a secret is there. One that is not is still taken: it may be added later.
func (i *interview) look(ctx context.Context, reference string) {
	ref, _ := config.ParseReference(reference)
	if !i.own.Secrets.Enabled(ref.Backend) && !slices.Contains(i.backends, ref.Backend) {
		i.backends = append(i.backends, ref.Backend)
	}
	resolver := i.Secrets
	resolver.Config = resolver.Config.With(config.Secrets{Backends: i.backends})
	switch f := resolver.Check(ctx, reference); f.State {
	case secret.Found:
		i.Say("Found.")
	case secret.NotChecked:
		i.Say("Not checked: " + f.Detail + ".")
	default:
		i.Say("Noted, but " + f.Error() + ".")
	}
}

func (i *interview) agree(ctx context.Context, question string) (bool, error) {
	for {
		answer, err := i.Ask(ctx, question+" [y/N] ")
		if err != nil {
			return false, ErrCancelled
		}
		switch strings.ToLower(strings.TrimSpace(answer)) {
		case "y", "yes":
			return true, nil
		case "", "n", "no":
			return false, nil
		}
		i.Say("Answer y or n.")
	}
}

func (i *interview) finish(ctx context.Context, hooks bool) error {
	if len(i.changed()) == 0 && !hooks {
		i.Say("\nThere is nothing to change. `jig doctor` checks this machine, and `jig` opens the app.")
		return nil
	}
	if err := i.check(); err != nil {
		return err
	}
	for _, f := range i.changed() {
		if f.exists {
			i.Say("\nIn " + f.path + ", after a backup:")
		} else {
			i.Say("\nIn " + f.path + ", which is new:")
		}
		for _, c := range f.changes {
			i.Say("  " + c.String())
		}
	}
	if hooks {
		i.Say("\njig's hooks, as `jig hooks install` adds them, in:\n  " + strings.Join(i.Ungoverned, "\n  "))
	}
	i.Say("")
	if yes, err := i.agree(ctx, "Write this?"); err != nil || !yes || ctx.Err() != nil {
		return ErrCancelled
	}
	backups, err := i.write(time.Now())
	for _, backup := range backups {
		i.Say("The old file is now " + backup)
	}
	if err != nil {
		return err
	}
	if hooks {
		if err := i.InstallHooks(); err != nil {
			return fmt.Errorf("any other answers were written, but not all the hooks: %w", err)
		}
	}
	if now := config.Load(config.Sources{UserDir: i.Dir}).Issues; now.LinearKey != i.own.Issues.LinearKey && now.Provider != "linear" {
		i.Say("For a repository to use Linear, put `issues.provider = \"linear\"` in its jig.toml.")
	}
	i.Say("Done. `jig doctor` checks this machine, and `jig` opens the app.")
	return nil
}
