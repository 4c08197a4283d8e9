package config

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp/syntax"
	"slices"
	"strings"

	"jig/models"
)

const (
	carriedVersion = 1
	// maxCarried holds all the files that a policy is read from, each at its largest.
	maxCarried = 16 * MaxFileSize
)

// Carried is a person's policy for one repository, and the settings that its workers
// need, as they go to a host. It is a stored format. Carry copies field by field, so
// that a new setting stays at home until it is added here.
type Carried struct {
	V int `json:"v"`
	// Withheld, if set, says why the rest is out of date. It breaks the policy.
	Withheld string `json:"withheld,omitempty"`

	User       Layer             `json:"user"`
	Company    Layer             `json:"company"`
	Repo       Layer             `json:"repository"`
	Always     []Rule            `json:"always"`
	Tables     map[string]string `json:"tables"`
	Sandbox    Sandbox           `json:"sandbox"`
	MaskFields []string          `json:"maskFields"`
	Plugin     carriedPlugin     `json:"plugin"`
	Settings   carriedSettings   `json:"settings"`
	// Programs are the repository's, among Settings.
	Programs []carriedProgram `json:"programs"`
	// Trusted holds a digest of each trusted program that the host reads in the mirror's own files.
	Trusted []string `json:"trusted"`
}

// carriedPlugin names the active company. Its programs do not travel.
type carriedPlugin struct {
	Name         string       `json:"name"`
	ByRemote     bool         `json:"byRemote"`
	Instructions Instructions `json:"instructions"`
	Gated        bool         `json:"gated"`
	// Declares is a digest of what its gates and tools mean for a decision.
	Declares string `json:"declares"`
}

type carriedProgram struct {
	models.Program
	Trusted bool `json:"trusted"`
}

type carriedSettings struct {
	WaitSeconds    int                             `json:"waitSeconds"`
	Base           string                          `json:"base"`
	Copy           []string                        `json:"copy"`
	OnCreate       string                          `json:"onCreate"`
	Agent          string                          `json:"agent"`
	Agents         map[string]AgentDefaults        `json:"agents"`
	Land           Land                            `json:"land"`
	Commits        Commits                         `json:"commits"`
	SilenceSeconds int                             `json:"silenceSeconds"`
	Nudges         map[models.NudgeType]NudgeLimit `json:"nudges"`
	CleanupMerged  bool                            `json:"cleanupMerged"`
	CleanupClosed  bool                            `json:"cleanupClosed"`
	IssueProvider  string                          `json:"issueProvider"`
	IssueFolder    string                          `json:"issueFolder"`
	IssueTeam      string                          `json:"issueTeam"`
	TicketPattern  string                          `json:"ticketPattern"`
	Recall         Recall                          `json:"recall"`
	Tools          Tools                           `json:"tools"`
}

func (c *Config) carriedSettings() carriedSettings {
	s := carriedSettings{
		WaitSeconds: c.Approvals.WaitSeconds, Base: c.Worktree.Base, Copy: c.Worktree.Copy, OnCreate: c.Worktree.OnCreate,
		Agent: c.Spawn.Agent, Agents: c.Spawn.Agents, Land: c.Land, Commits: c.Commits,
		SilenceSeconds: c.Health.SilenceThresholdSeconds, Nudges: map[models.NudgeType]NudgeLimit{},
		CleanupMerged: c.GitHub.AutoCleanupMerged, CleanupClosed: c.GitHub.AutoCleanupClosed,
		IssueProvider: c.Issues.Provider, IssueFolder: c.Issues.Folder, IssueTeam: c.Issues.Team,
		TicketPattern: c.Memory.TicketPattern, Recall: c.Memory.Recall, Tools: c.Tools,
	}
	for _, kind := range models.NudgeTypes() {
		s.Nudges[kind] = c.Health.Limit(kind)
	}
	return s
}

func (s carriedSettings) applyTo(c *Config) {
	c.Approvals.WaitSeconds, c.Worktree.Base, c.Worktree.Copy, c.Worktree.OnCreate = s.WaitSeconds, s.Base, s.Copy, s.OnCreate
	c.Spawn.Agent, c.Spawn.Agents, c.Land, c.Commits = s.Agent, s.Agents, s.Land, s.Commits
	c.GitHub.AutoCleanupMerged, c.GitHub.AutoCleanupClosed = s.CleanupMerged, s.CleanupClosed
	c.Issues.Provider, c.Issues.Folder, c.Issues.Team = s.IssueProvider, s.IssueFolder, s.IssueTeam
	// The person's own jig starts workers for issues, and a host would start each again.
	c.Issues.AutoSpawnLabels = nil
	c.Memory.TicketPattern, c.Memory.Recall, c.Tools = s.TicketPattern, s.Recall, s.Tools
	c.Health = Health{SilenceThresholdSeconds: s.SilenceSeconds}
	for i, kind := range models.NudgeTypes() {
		if l, ok := s.Nudges[kind]; ok {
			c.Health.limits[i] = limit{&l.Max, new(int(l.Cooldown.Seconds()))}
		}
	}
}

// Carry returns the document for a config that was loaded for a checkout. trusted holds
// the repository's programs that may run. The same inputs give the same bytes.
func (c Config) Carry(home, checkout string, trusted []models.Program) ([]byte, error) {
	p := c.Policy
	if p.Broken != nil {
		return nil, fmt.Errorf("your policy is broken, so it cannot go to a host: %s", p.Broken)
	}
	draft := Carried{
		V: carriedVersion, User: p.User, Company: p.Company, Repo: p.Repo, Tables: map[string]string{},
		Sandbox: c.Sandbox, MaskFields: c.MaskFields, Settings: c.carriedSettings(),
		Plugin: carriedPlugin{c.Profile.Plugin, c.Profile.ByRemote, c.Instructions, len(p.Gates) > 0, p.declares()},
	}
	from := placesOf(home, checkout)
	for _, r := range p.Always {
		if r.Repository == "" || from.isCheckout(r.Repository) {
			draft.Always = append(draft.Always, r)
		}
	}
	for file, text := range p.Tables {
		draft.Tables[from.label(file)] = string(text)
	}
	draft.addPrograms(c.Programs, trusted)
	// The copy shares no list with c, so its texts can be rewritten.
	var doc Carried
	data, _ := json.Marshal(draft)
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, err
	}
	doc.leave(from)
	data = doc.Bytes()
	if _, err := ParseCarried(data); err != nil {
		return nil, fmt.Errorf("your policy cannot go to a host, since it %w", err)
	}
	return data, nil
}

// addPrograms leaves out the variables, whose values may be secrets. The host
// reads those of a committed file in the mirror, and needs only a digest of each.
func (doc *Carried) addPrograms(named, trusted []models.Program) {
	for _, p := range named {
		if p.Key != AutoSpawnKey && !isVariable(p) {
			doc.Programs = append(doc.Programs, carriedProgram{p, slices.Contains(trusted, p)})
		}
	}
	for _, p := range trusted {
		if isVariable(p) && filepath.Base(p.File) == RepoFile || !slices.Contains(named, p) {
			doc.Trusted = append(doc.Trusted, digest(p.Key, p.Text))
		}
	}
}

func isVariable(p models.Program) bool { return strings.HasPrefix(p.Key, EnvKey) }

// Trusts reports whether the person has trusted a program on their own machine. If it is
// one that they sent, that answer is final: the mirror's files say nothing about it.
func (doc *Carried) Trusts(p models.Program) (trusted, final bool) {
	if doc == nil {
		return false, false
	}
	if i := slices.IndexFunc(doc.Programs, func(sent carriedProgram) bool { return sent.Program == p }); i >= 0 {
		return doc.Programs[i].Trusted, true
	}
	return slices.Contains(doc.Trusted, digest(p.Key, p.Text)), false
}

func digest(values ...any) string {
	data, _ := json.Marshal(values)
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// declares sums up the gates and tools as far as the gate reads them.
func (p Policy) declares() string {
	var all []any
	for _, g := range p.Gates {
		all = append(all, g.Name, g.When)
	}
	for _, t := range p.Tools {
		all = append(all, t.Name, t.Environment, t.EnvironmentFrom, t.Effect, t.Actions, t.AtLeast, t.AlwaysAsk, t.SelfMasks)
	}
	return digest(all...)
}

// Bytes returns the document as it is sent and stored.
func (doc *Carried) Bytes() []byte {
	data, _ := json.Marshal(doc)
	return append(data, '\n')
}

// NothingCarried returns the document of a person with no config.
func NothingCarried() *Carried {
	c := defaults()
	return &Carried{V: carriedVersion, Sandbox: c.Sandbox, Settings: c.carriedSettings()}
}

// ParseCarried reads and checks a document. Its error is a predicate.
func ParseCarried(data []byte) (*Carried, error) {
	if len(data) > maxCarried {
		return nil, fmt.Errorf("is larger than %d MiB; shorten your rules and command tables", maxCarried>>20)
	}
	// A field that this jig does not know may be policy.
	doc, strict := &Carried{}, json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	err := strict.Decode(doc)
	switch {
	case doc.V > carriedVersion:
		return nil, fmt.Errorf("has format version %d, and this jig reads up to %d; upgrade jig on the host", doc.V, carriedVersion)
	case err == nil && len(bytes.TrimSpace(data[strict.InputOffset():])) > 0:
		err = errors.New("text follows its end")
	case err == nil:
		err = doc.check()
	}
	if err != nil {
		return nil, fmt.Errorf("is damaged (%w); run the same jig on both machines, and connect again", err)
	}
	return doc, nil
}

// check refuses the values that no file could have given, and that would be taken for no policy at all.
func (doc *Carried) check() error {
	if doc.V < 1 || doc.Settings.WaitSeconds < 1 || strictness(doc.Sandbox.Network.Mode) < 0 {
		return errors.New("a part is missing")
	}
	patterns, rules := []string{doc.Settings.TicketPattern}, slices.Clone(doc.Always)
	for _, layer := range doc.layers() {
		rules = append(rules, layer.Rules...)
		for _, entry := range layer.Classify {
			patterns = append(patterns, entry.Pattern)
		}
	}
	var err error
	for _, pattern := range patterns {
		_, bad := syntax.Parse(pattern, syntax.Perl)
		err = cmp.Or(err, bad)
	}
	for _, r := range rules {
		if r.Tool == "" || r.Decision != models.Allow && r.Decision != models.Ask && r.Decision != models.Deny {
			return errors.New("a rule has no tool or no decision")
		}
	}
	if slices.ContainsFunc(doc.Settings.Copy, func(path string) bool { return !filepath.IsLocal(path) }) {
		return errors.New("a path to copy leaves the checkout")
	}
	return err
}

func (doc *Carried) layers() []*Layer { return []*Layer{&doc.User, &doc.Company, &doc.Repo} }
