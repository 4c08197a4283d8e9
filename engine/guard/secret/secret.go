// Package secret turns a reference from the config into its value. A value is
// never stored or logged, and is handed out only once every process will redact
// it. No error holds a reference, a value or what a store's program printed.
package secret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/guard/mask"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

const (
	// timeout leaves a person time to type a passphrase.
	timeout = 60 * time.Second
	// checkTimeout is for programs that ask nobody.
	checkTimeout = 10 * time.Second
	// How long a value is redacted after its last use, and a token that was got with one.
	keepValue = 30 * 24 * time.Hour
	keepToken = 24 * time.Hour
)

// State is what is known of a secret without reading it.
type State string

// The states of a secret.
const (
	Found      State = "found"
	Missing    State = "missing"
	Locked     State = "locked"
	NotChecked State = "not checked"
)

// Finding says how a secret stands. One that is Missing or Locked has a Fix,
// and is also the error of resolving it.
type Finding struct {
	State  State  `json:"state"`
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix,omitempty"`
}

func (f Finding) Error() string { return f.Detail + "; " + f.Fix }

func missing(detail, fix string) Finding { return Finding{Missing, detail, fix} }

// Resolver reads secrets. It keeps none, and is safe for concurrent use.
type Resolver struct {
	Config config.Secrets
	Dirs   store.Dirs
	// AgentDirs belong to agents, so no secret is read from a file in one.
	AgentDirs []string
	// Distrust lists folders that an agent can write. No program in one is run.
	Distrust []string

	// Tests set these.
	goos    string
	timeout time.Duration
}

// backend is one kind of store.
type backend struct {
	read  func(Resolver, context.Context, string) (string, error)
	check func(Resolver, context.Context, string) Finding
	// prompts is set where reading may ask a person to unlock the store.
	prompts bool
}

var backends = map[string]backend{
	config.BackendPass:     {Resolver.readPass, Resolver.checkPass, true},
	config.BackendKeychain: {Resolver.readKeychain, Resolver.checkKeychain, true},
	config.BackendOp:       {Resolver.readOp, Resolver.checkOp, true},
	config.BackendCmd:      {Resolver.readCommand, Resolver.checkCommand, true},
	config.BackendEnv:      {Resolver.readEnv, Resolver.checkEnv, false},
	config.BackendFile:     {Resolver.readFile, Resolver.checkFile, false},
}

func (r Resolver) parse(text string) (config.Reference, Finding) {
	ref, err := config.ParseReference(text)
	switch {
	case err != nil:
		detail, fix, _ := strings.Cut(err.Error(), "; ")
		return ref, missing("the setting "+detail, fix)
	case slices.Contains(r.Config.Disabled, ref.Backend):
		return ref, missing("the "+ref.Backend+" backend is switched off", "take it out of secrets.disabled_backends")
	case !r.Config.Enabled(ref.Backend):
		return ref, missing("the "+ref.Backend+" backend is not enabled", fmt.Sprintf("add %q to secrets.backends", ref.Backend))
	}
	return ref, Finding{State: Found}
}

// Resolve returns the value that a reference names, without the space around it.
func (r Resolver) Resolve(ctx context.Context, reference string) (string, error) {
	ref, f := r.parse(reference)
	if f.State != Found {
		return "", f
	}
	value, err := r.read(ctx, ref)
	if err != nil {
		return "", err
	}
	if value = strings.TrimSpace(value); value == "" {
		return "", missing("the secret in "+ref.Backend+" is empty", "put its value on the first line")
	}
	if err := r.remember(keepValue, value); err != nil {
		return "", err
	}
	return value, nil
}

// Remember has values redacted that came some other way, such as a token from
// signing in. If it fails, they must not be used.
func (r Resolver) Remember(values ...string) error {
	for _, value := range values {
		if err := r.remember(keepToken, value); err != nil {
			return err
		}
	}
	return nil
}

func (r Resolver) remember(keep time.Duration, value string) error {
	err := mask.Remember(r.Dirs, time.Now(), keep, value)
	switch {
	case errors.Is(err, mask.ErrTooShort):
		return missing("the secret is too short to be told from ordinary text, so it cannot be redacted",
			fmt.Sprintf("use one of at least %d characters", mask.MinSecret))
	case err != nil:
		return fmt.Errorf("the secret was not used, since it could not be marked for redaction: %w", err)
	}
	return nil
}

// Check says whether Resolve would find a secret. It goes by metadata alone,
// so it decrypts nothing and prompts nobody.
func (r Resolver) Check(ctx context.Context, reference string) Finding {
	ref, f := r.parse(reference)
	if f.State != Found {
		return f
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	f = backends[ref.Backend].check(r, ctx, ref.Name)
	if ctx.Err() != nil {
		return Finding{State: NotChecked, Detail: ref.Backend + " did not answer in time"}
	}
	return f
}

// installed looks for a store's program, and says how to get it.
func (r Resolver) installed(program, install string) Finding {
	_, err := proc.Look(program, r.Distrust...)
	switch {
	case errors.Is(err, proc.ErrNotFound):
		return missing("the program that reads this secret is not installed", install)
	case err != nil:
		return missing("the program that reads this secret is where an agent can change it", "move it, or take that folder out of PATH")
	}
	return Finding{State: Found}
}

// run starts a store's program, by default from the home folder: in a project, an agent could supply its settings.
func (r Resolver) run(ctx context.Context, c proc.Cmd) (proc.Result, error) {
	c.Dir, c.Distrust, c.Limit = cmp.Or(c.Dir, r.Dirs.Home), r.Distrust, cmp.Or(c.Limit, maxFile)
	return proc.Run(ctx, c)
}

// promptEnv adds what a program needs to put a prompt before a person.
func promptEnv(names ...string) []string {
	return proc.BaseEnv(append(names, "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "GPG_TTY", "TERM")...)
}

func firstLine(data []byte) string {
	line, _, _ := strings.Cut(strings.TrimPrefix(string(data), "\ufeff"), "\n")
	return line
}

func tooLong(what string, limit int) Finding {
	return missing(fmt.Sprintf("%s is over %d KiB", what, limit>>10), "keep only the secret in it")
}
