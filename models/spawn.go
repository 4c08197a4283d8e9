package models

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Origin is what is fixed about a worker when it is spawned.
type Origin struct {
	Name     string `json:"name"`
	Repo     Repo   `json:"repo"`
	Branch   string `json:"branch"`
	Worktree string `json:"worktree"`
	Base     string `json:"base"`
	// Agent names an adapter. It is empty for a worker that runs Command.
	Agent   string   `json:"agent,omitempty"`
	Command []string `json:"command,omitempty"`
	Task    string   `json:"task,omitempty"`
	// Issue is the key of the issue that the task came from, and IssueURL its address.
	Issue    string `json:"issue,omitempty"`
	IssueURL string `json:"issueUrl,omitempty"`
	// Model is the one that was asked for. It is empty for the agent's default.
	Model string `json:"model,omitempty"`
	// Plan is set if the agent starts in plan mode. AgentArgs are more flags for it.
	Plan      bool     `json:"plan,omitempty"`
	AgentArgs []string `json:"agentArgs,omitempty"`
	// Adopted is set if the branch was there before the worker, and so outlives it.
	Adopted bool `json:"adopted,omitempty"`
	// PullNumber is the pull request that it took over, if any.
	PullNumber int `json:"pullNumber,omitempty"`
	// After names the worker whose work had to merge before this one could start.
	After string `json:"after,omitempty"`
	// Group is what it shares with its siblings, and with no other worker: see NewGroup.
	Group string `json:"group,omitempty"`
	// OnForge is set if the repository can have pull requests.
	OnForge bool `json:"onForge,omitempty"`
	// Subfolder is where in the checkout it was spawned, unless that was the top.
	Subfolder string `json:"subfolder,omitempty"`
	// Port is the first of the worker's ten ports, or 0 if it has none.
	Port int `json:"port,omitempty"`
}

// Spawn asks for a new worker. Empty fields take their defaults.
type Spawn struct {
	Name, Task, Base string
	// Agent may name several, with commas between. Each then gets a worker of its own.
	Agent   string
	Command []string
	// Model and Plan replace the agent's defaults in the config, and AgentArgs add to its flags there.
	Model     string
	Plan      *bool
	AgentArgs []string
	// Branch or Pull names existing work to take over, and gives a default name.
	Branch string
	Pull   int
	// After names a worker. The new one is queued until that one's work has merged.
	After string
	// ForkHead is the commit of a pull request from a fork that a person has agreed to run.
	ForkHead string
	// Report, if set, hears how the spawn goes.
	Report Reporter `json:"-"`
	// Host names the machine to run it on, or is AnyHost. Empty is this one.
	Host string
	// Issue, if set, gives the task, which Task then adds to, and a default name.
	Issue *Issue
	// Dir is a folder inside the repository; the default is where jig started.
	Dir string
	// Remember is set if the next form should start with this agent and its choices.
	Remember bool
	// Sent is set on a host, for a spawn whose base another machine has fetched and sent.
	Sent bool
	// Auto is set if no person asked for it, so it does not track the repository.
	Auto bool
}

// Agents returns the names in Agent. The one name is empty for the default.
func (s Spawn) Agents() []string {
	agents := strings.Split(s.Agent, ",")
	for i, name := range agents {
		agents[i] = strings.TrimSpace(name)
	}
	return agents
}

// SiblingNames names the workers that a spawn makes. With one agent, that is the name as it is.
func SiblingNames(name string, agents []string) (names []string) {
	if len(agents) < 2 {
		return []string{name}
	}
	seen := map[string]int{}
	for _, agent := range agents {
		seen[agent]++
		own := name + "-" + agent
		if seen[agent] > 1 {
			own += fmt.Sprint("-", seen[agent])
		}
		names = append(names, own)
	}
	return names
}

// NewGroup returns the Group of siblings that were spawned under a name. The
// random text tells them from later ones of that name.
func NewGroup(name, random string) string { return name + "@" + random }

// GroupName is the name under which it was spawned with its siblings, or "".
func (o Origin) GroupName() string {
	name, _, _ := strings.Cut(o.Group, "@")
	return name
}

// AgentChoice is what a person has chosen for an agent, over its defaults.
type AgentChoice struct {
	Model string   `json:"model,omitempty"`
	Plan  *bool    `json:"plan,omitempty"`
	Args  []string `json:"args,omitempty"`
}

// SpawnDefaults is what the form for a new worker starts with.
type SpawnDefaults struct {
	// Agent is the one that a spawn gets if it names none, and LastAgent the one last named.
	Agent, LastAgent string
	// Last has each agent's last choice, and Configured what holds without one.
	Last, Configured map[string]AgentChoice
}

// Reporter hears how a spawn goes. A nil one hears nothing.
type Reporter func(kind ReportKind, text string)

// ReportKind says what a Reporter is told.
type ReportKind int

// A step has begun, set-up has printed a line, or something was left undone.
const (
	StepBegun ReportKind = iota
	StepOutput
	StepWarning
)

// Tell formats a report and passes it on.
func (r Reporter) Tell(kind ReportKind, format string, args ...any) {
	if r != nil {
		r(kind, fmt.Sprintf(format, args...))
	}
}

// PullSource is where the commits of a pull request come from.
type PullSource struct {
	Number int
	// Branch has its commits, the last of which is Head. It merges into Base.
	Branch, Head, Base string
	// Remote is the git remote that has the pull request, and BranchRemote the one that has Branch.
	Remote, BranchRemote string
	// Fork names the owner of Branch, if that is in someone else's repository.
	Fork string
}

// ForkError refuses a pull request from a fork until a person has agreed to run its code.
type ForkError struct {
	Number      int
	Owner, Head string
	// Guarded names the guarded files that it changes, and Diff shows how. Others counts the rest.
	Guarded []string
	Diff    string
	Others  int
}

// Summary says what a person is asked to agree to.
func (e *ForkError) Summary() string {
	guarded := "no guarded file"
	if len(e.Guarded) > 0 {
		guarded = "the guarded " + strings.Join(e.Guarded, ", ")
	}
	return fmt.Sprintf("Pull request #%d comes from a fork by %s. Set-up and the agent's hooks would run its code as you, outside the sandbox. "+
		"It changes %s, and %d more.", e.Number, e.Owner, guarded, e.Others)
}

func (e *ForkError) Error() string {
	return fmt.Sprintf("%s\nRead it, and then spawn it with --trust-fork %s", e.Summary(), e.Head)
}

// SuggestName makes a worker's name of an issue's key, if there is one, and the
// first telling words of a text.
func SuggestName(key, text string) string {
	split := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s[:min(len(s), 200)]), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	own := split(key)
	words := slices.DeleteFunc(split(text), func(word string) bool {
		return slices.Contains(strings.Fields("a an the to of in on for and please"), word) || slices.Contains(own, word)
	})
	name := []rune(cmp.Or(strings.Join(append(own, words[:min(len(words), 3)]...), "-"), "worker"))
	return strings.TrimRight(string(name[:min(len(name), 48)]), "-")
}

// Branch is a branch that a worker can start from, or take over.
type Branch struct {
	// Remote is empty for a local one.
	Name, Remote string
	CheckedOut   bool
}
