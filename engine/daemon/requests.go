package daemon

import (
	"context"
	"path/filepath"
	"strings"

	"jig/config"
	"jig/engine/daemon/approval"
	"jig/engine/sys/browser"
	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/models"
)

// Requests previews and answers the calls that wait for a person. It goes
// through the socket even when this process is the daemon.
type Requests struct {
	Dirs   store.Dirs
	Client ipc.Client
}

// Preview says what a waiting request would do.
func (r *Requests) Preview(ctx context.Context, request string) (models.Preview, error) {
	return r.Client.Preview(ctx, request)
}

// Answer settles a request. No command calls it: only a key in the app does.
func (r *Requests) Answer(ctx context.Context, answer models.Answer) error {
	return r.Client.Answer(ctx, answer)
}

// Browse serves a page on loopback until ctx ends, and opens it in the browser.
func (r *Requests) Browse(ctx context.Context, page string) (string, error) {
	url, err := approval.ServePage(ctx, page)
	if err != nil {
		return "", err
	}
	return url, browser.Open(url)
}

// RuleText returns what an "allow always" would write, and where.
func (r *Requests) RuleText(rules []models.Rule) (text, file string) {
	texts := make([]string, len(rules))
	for i, rule := range rules {
		texts[i] = strings.TrimSpace(config.FormatRule(rule))
	}
	return strings.Join(texts, "\n\n"), filepath.Join(r.Dirs.Config, config.AlwaysFile)
}
