package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"jig/config"
	"jig/engine/plugin/tunnel"
	"jig/engine/plugin/web"
	"jig/models"
)

// Runner runs plugins' programs. It keeps OAuth tokens and tunnels between
// calls, and is safe for concurrent use.
type Runner struct {
	Shelf Shelf
	// Secrets reads references as a config says.
	Secrets func(config.Config) web.Secrets
	Tunnels tunnel.Pool

	clients sync.Map
}

// Company is the active plugin, just found to be as approved. Get one for each call.
type Company struct {
	*Plugin
	runner  *Runner
	cfg     config.Config
	answers map[string]string
}

// Active returns the plugin that is the profile in cfg, or why it cannot run.
func (r *Runner) Active(ctx context.Context, cfg config.Config) (Company, error) {
	p, err := r.Shelf.Ready(ctx, cfg.Profile.Plugin)
	return Company{p, r, cfg, cfg.Answers[cfg.Profile.Plugin]}, err
}

// unanswered is a question that the user has yet to answer.
type unanswered struct{ plugin, question string }

func (u unanswered) Error() string {
	return fmt.Sprintf("the plugin %s has a question with no answer; run `jig setup`, or set %s under [answers.%[1]s] in jig's config", u.plugin, u.question)
}

// answer puts the user's answers into the texts.
func (c Company) answer(texts ...*string) error {
	for _, text := range texts {
		var missing string
		if *text, missing = c.Manifest.Answered(*text, c.answers); missing != "" {
			return unanswered{c.Name, missing}
		}
	}
	return nil
}

// lent is the part of every program's input that its declaration asks for.
type lent struct {
	Secrets map[string]string `json:"secrets,omitempty"`
	// Tunnels holds the local host:port of each.
	Tunnels map[string]string `json:"tunnels,omitempty"`
}

func (l *lent) loan() *lent { return l }

// message is a program's input: a struct that embeds lent.
type message interface{ loan() *lent }

// run runs a program by its whole name, with its secrets, tunnels and services.
func (c Company) run(ctx context.Context, name string, in message) (models.ToolResult, error) {
	t, err := c.resolved.Check(c.approved, name)
	if err != nil {
		return models.ToolResult{}, err
	}
	all := programs(c.Manifest)
	p := all[slices.IndexFunc(all, func(p config.Program) bool { return p.Name == name })]
	l := in.loan()
	l.Secrets, l.Tunnels = map[string]string{}, map[string]string{}
	for key, reference := range p.Secrets {
		if err = c.answer(&reference); err == nil {
			l.Secrets[key], err = c.runner.Secrets(c.cfg).Resolve(ctx, reference)
		}
		if err != nil {
			return models.ToolResult{}, err
		}
	}
	for _, key := range p.Tunnels {
		spec, err := c.tunnel(key)
		if err != nil {
			return models.ToolResult{}, err
		}
		address, release, err := c.runner.Tunnels.Open(ctx, spec)
		if err != nil {
			return models.ToolResult{}, err
		}
		defer release()
		l.Tunnels[key] = address
	}
	if p.Services == nil {
		return t.Call(ctx, encode(in))
	}
	return t.Converse(ctx, encode(in), isHTTP, func(ctx context.Context, line []byte) json.RawMessage {
		return encode(c.serve(ctx, p.Services, line))
	})
}

// encode leaves <, > and & as they are, for programs that match on text.
func encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data always encodes
	return bytes.TrimSpace(text.Bytes())
}

// decode reads a program's answer, in which an unknown key is a mistake.
func decode(result models.ToolResult, into any) error {
	if result.JSON == nil {
		return errors.New("its answer is not a JSON object; see `jig docs plugins`")
	}
	decoder := json.NewDecoder(bytes.NewReader(result.JSON))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("its answer is not one that jig reads (%.200s); see `jig docs plugins`", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
