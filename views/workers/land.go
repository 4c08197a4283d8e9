package workers

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// Landings is what this pane uses of the engine's part of that name.
type Landings interface {
	Plan(ctx context.Context, ids []string, strategy models.Strategy) (models.Landing, error)
	Land(ctx context.Context, plan models.Landing, report models.Reporter) (models.LandResult, error)
	Commit(ctx context.Context, c models.Candidate, message string, report models.Reporter) error
	MessageProblem(repo models.Repo, message string) string
}

// landKeys act on the selected worker, which is zero if there is none.
func (p *Pane) landKeys(w models.Worker) []ui.Key {
	return []ui.Key{
		ui.Bind(action.Land, "land", func() tea.Cmd { return p.openLanding([]models.Worker{w}) }).
			Unless(w.AgentState == models.Queued && p.bulk.landing == nil, "It has not started, so it has nothing to land.").
			Unless(p.engine.Landings == nil, "Nothing can land from here."),
	}
}

// landDialog shows what would land where, and asks.
type landDialog struct {
	ui.Scroll
	pane    *Pane
	workers []models.Worker
	// plan is nil while it is being worked out, or if that failed with err.
	plan *models.Landing
	err  error
	// problems says, by worker, why a message will not do.
	problems map[string]string
	consent  consent
	drawnAt  ui.Size
}

// openLanding returns to a landing that is under way, or else plans one.
func (p *Pane) openLanding(workers []models.Worker) tea.Cmd {
	if p.bulk.landing != nil {
		p.dialog = p.bulk.landing
		return nil
	}
	d := &landDialog{pane: p, workers: workers}
	p.dialog = d
	return d.load()
}

func (d *landDialog) load() tea.Cmd {
	p, edited := d.pane, maps.Clone(d.pane.bulk.messages)
	d.plan, d.err, d.drawnAt = nil, nil, ui.Size{}
	var ids []string
	for _, w := range d.workers {
		ids = append(ids, w.ID)
	}
	return func() tea.Msg {
		plan, err := p.engine.Landings.Plan(p.Ctx, ids, "")
		problems := map[string]string{}
		for i := range plan.Candidates {
			c := &plan.Candidates[i]
			c.Message = cmp.Or(edited[c.Change.Head], c.Message)
			if hasOwnMessage(*c) && c.Target.Strategy == models.Squash {
				problems[c.ID] = p.engine.Landings.MessageProblem(c.Repo, c.Message)
			}
		}
		return done(func(p *Pane) tea.Cmd {
			d.err, d.problems, d.drawnAt = err, problems, ui.Size{}
			if err == nil {
				d.plan = &plan
			}
			d.consent.unsettle(p.Now())
			return nil
		})
	}
}

// first returns the first candidate that is wanted, or nil.
func (d *landDialog) first(wanted func(models.Candidate) bool) *models.Candidate {
	if i := slices.IndexFunc(d.plan.Candidates, wanted); i >= 0 {
		return &d.plan.Candidates[i]
	}
	return nil
}

func isReady(c models.Candidate) bool   { return c.Refusal == "" }
func isUnread(c models.Candidate) bool  { return isReady(c) && c.Unread() != "" }
func isGuarded(c models.Candidate) bool { return isReady(c) && len(c.Guarded) > 0 }
func isDirty(c models.Candidate) bool   { return c.Uncommitted }
func hasOwnMessage(c models.Candidate) bool {
	return isReady(c) && c.Commits > 0 && c.Target.Strategy != models.Rebase
}

func (d *landDialog) keys() []ui.Key {
	p := d.pane
	cancel := ui.Do(action.Back, "cancel", func() { p.dialog = nil }).Or(action.No)
	if untrusted, is := errors.AsType[*models.UntrustedError](d.err); is {
		return append([]ui.Key{ui.Bind(action.Trust, "trust", d.consent.to(p, d, func() tea.Cmd { return d.trust(untrusted) })), cancel}, d.Keys()...)
	}
	if d.plan == nil {
		return append([]ui.Key{cancel}, d.Keys()...)
	}
	var keys []ui.Key
	dirty, ready := d.first(isDirty), d.first(isReady) != nil
	if dirty != nil {
		commit := ui.Do(action.Submit, "commit "+dirty.Name, func() { d.askCommit(*dirty) })
		if !ready {
			commit = commit.Or(action.Yes)
		}
		keys = append(keys, commit)
	}
	if shown := cmp.Or(d.first(isUnread), dirty, d.first(isReady)); shown != nil {
		keys = append(keys, ui.Bind(action.ReviewChange, "review", func() tea.Cmd {
			p.dialog = nil
			return ui.Send(ui.ShowChange{Worker: shown.ID})
		}))
	}
	if ready && dirty == nil && d.first(isUnread) == nil {
		keys = slices.Insert(keys, 0, d.landKey())
	} else if ready {
		keys = append(keys, d.landKey())
	}
	if d.first(hasOwnMessage) != nil {
		keys = append(keys, ui.Do(action.Edit, "edit message", func() { d.editFrom(0) }))
	}
	for i, k := range keys {
		keys[i] = p.inDialog(k)
	}
	return slices.Concat(keys, []ui.Key{cancel}, d.Keys())
}

// inDialog keeps the keys of actions that belong to other screens, such as the one that opens a review.
func (p *Pane) inDialog(k ui.Key) ui.Key {
	for _, id := range k.Actions {
		k.Names = append(k.Names, p.Keymap.Keys(id)...)
	}
	k.Actions = nil
	return k
}

// landKey takes more thought the more there is to agree to: Enter will do only if nothing is unread or guarded.
func (d *landDialog) landKey() ui.Key {
	land := d.consent.to(d.pane, d, d.land)
	key := ui.Bind(action.Submit, "land", land).Or(action.Yes)
	switch {
	case d.first(isGuarded) != nil:
		key = ui.Bind(action.Trust, "trust and land", land)
	case d.first(isUnread) != nil:
		key = ui.Bind(action.Yes, "land unread", land)
	case d.first(isDirty) != nil:
		key = ui.Bind(action.Yes, "land the others", land)
	}
	return key.Unless(d.first(func(c models.Candidate) bool { return d.problems[c.ID] != "" }) != nil, d.pane.Hint("A message breaks the rules; %s edits it.", action.Edit))
}

func (d *landDialog) land() tea.Cmd {
	plan := *d.plan
	plan.Candidates = slices.Clone(plan.Candidates)
	for i := range plan.Candidates {
		plan.Candidates[i].AcceptUnread, plan.Candidates[i].AcceptGuarded = true, true // both were on the screen
	}
	return d.pane.startLanding(plan)
}

func (d *landDialog) trust(untrusted *models.UntrustedError) tea.Cmd {
	p := d.pane
	return func() tea.Msg {
		if err := p.engine.Trust(untrusted.Repo, untrusted.Programs); err != nil {
			return ui.Outcome("", err)
		}
		return done(func(*Pane) tea.Cmd { return d.load() })
	}
}

// editFrom asks for the message of each candidate from the ith on.
func (d *landDialog) editFrom(i int) {
	p := d.pane
	at := slices.IndexFunc(d.plan.Candidates[i:], hasOwnMessage)
	if at < 0 {
		d.back()
		return
	}
	c := &d.plan.Candidates[i+at]
	d.ask("Message for "+c.Name, "save", c.Message, func(message string) error {
		if problem := p.engine.Landings.MessageProblem(c.Repo, message); problem != "" && c.Target.Strategy == models.Squash {
			return errors.New("that breaks the repository's rules: " + problem)
		}
		return nil
	}, func(message string) tea.Cmd {
		if p.bulk.messages == nil {
			p.bulk.messages = map[string]string{}
		}
		c.Message, p.bulk.messages[c.Change.Head], d.problems[c.ID] = message, message, ""
		d.editFrom(i + at + 1)
		return nil
	})
}

func (d *landDialog) askCommit(c models.Candidate) {
	p := d.pane
	subject, _, _ := strings.Cut(c.Message, "\n")
	d.ask("Commit all changes of "+c.Name, "commit", subject, func(message string) error {
		return p.engine.Landings.Commit(p.Ctx, c, message, nil)
	}, func(string) tea.Cmd {
		d.back()
		return d.load()
	})
}

func (d *landDialog) back() {
	d.pane.dialog, d.drawnAt = d, ui.Size{}
	d.consent.unsettle(d.pane.Now())
}

func (d *landDialog) field() *ui.Field { return nil }

func (d *landDialog) resize(size ui.Size) {
	if size != d.drawnAt {
		d.drawnAt = size
		d.Set(d.lines(d.pane.Theme, size.Width), size.Height)
	}
}

func (d *landDialog) view(ui.Size) (string, []string) {
	return "Land " + d.pane.several(d.workers) + "?", d.View(d.pane.Theme)
}

// several names one worker, and counts more.
func (p *Pane) several(workers []models.Worker) string {
	if len(workers) == 1 {
		return p.table.name(workers[0])
	}
	return ui.Count(len(workers), "worker")
}
