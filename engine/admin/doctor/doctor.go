// Package doctor finds what keeps jig from working, and gives one fix for each.
// It only reads: logins and secrets are judged by metadata, and a program that
// may write when asked for its version gets a throw-away home.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/guard/secret"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	// checkLimit bounds each check, and so the whole run.
	checkLimit = 15 * time.Second
	// ProgramLimit is less, so that a program's own check can say what hung.
	ProgramLimit = 10 * time.Second
	// grace lets a check that was cut short remove its scratch folder.
	grace = time.Second
)

// Doctor holds what is examined. Whatever may be slow is a function, and is called under a time limit.
type Doctor struct {
	Dirs store.Dirs
	// Self is this program's path, and Version its version.
	Self, Version string
	Config        config.Config
	Problems      []config.Problem
	Plugins       []models.Plugin
	Agents        []Agent
	Machines      []Machine
	Secrets       secret.Resolver
	// Network lets it connect to the hosts that the config and the plugins name.
	Network bool

	// Terminals names the multiplexer that a new worker would get.
	Terminals func() (string, error)
	// Repository is nil outside one.
	Repository func() (Repository, error)
	// Engine also counts the live workers that no engine is there to answer.
	Engine func(context.Context) (status models.DaemonStatus, unattended int, err error)
}

// Repository is what the doctor needs to know of the one that jig was started in.
type Repository struct {
	Checkout  string
	Remotes   []string
	Untrusted []models.Program
}

type findings = []models.Checkup

// check gives its name and subject to each finding that has none.
type check struct {
	name, subject string
	run           func(context.Context) findings
}

// Examine runs every check at once.
func (d Doctor) Examine(ctx context.Context) models.Diagnosis {
	checks := []check{
		{"system", "", system}, {"git", "", d.git}, {"terminals", "", d.terminals}, {"sandbox", "", confinement},
		{"folder", "", d.folders}, {"repository", "", d.repository}, {ConfigCheck, "", d.config},
		{"copies", "", d.copies}, {"engine", "", d.engine}, {"storage", "", d.storage},
	}
	checks = slices.Concat(checks, d.agentChecks(), []check{{"login", "", d.forgeLogins}, {"plugin", "", d.plugins}},
		d.secretChecks(), []check{{"host", "", d.hosts}}, d.machineChecks())
	diagnosis := models.Diagnosis{Schema: models.DiagnosisSchema, Version: d.Version, Findings: runAll(ctx, checks)}
	diagnosis.OK = diagnosis.At(models.LevelFail) == nil
	return diagnosis
}

// runAll keeps the order of the checks, and leaves behind one that does not end.
func runAll(ctx context.Context, checks []check) (all findings) {
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	results := make([]chan findings, len(checks))
	for i, c := range checks {
		results[i] = make(chan findings, 1)
		go func() { results[i] <- c.run(ctx) }()
	}
	over := make(chan struct{})
	context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { close(over) }) })
	for i, c := range checks {
		found := warn(fmt.Sprintf("the check did not end within %s", checkLimit), "see what it starts by running `JIG_LOG=debug jig doctor`")
		select {
		case found = <-results[i]:
		case <-over:
			if len(results[i]) > 0 {
				found = <-results[i]
			}
		}
		for _, f := range found {
			f.Check, f.Subject = cmp.Or(f.Check, c.name), cmp.Or(f.Subject, c.subject)
			all = append(all, f)
		}
	}
	return all
}

func ok(detail string) findings   { return findings{{Level: models.LevelOK, Detail: detail}} }
func skip(detail string) findings { return findings{{Level: models.LevelSkip, Detail: detail}} }

func warn(detail, fix string) findings {
	return findings{{Level: models.LevelWarn, Detail: detail, Fix: fix}}
}

func fail(detail, fix string) findings {
	return findings{{Level: models.LevelFail, Detail: detail, Fix: fix}}
}

func about(subject string, found findings) findings {
	for i := range found {
		found[i].Subject = subject
	}
	return found
}

// split divides one of jig's messages into what is wrong and its fix, which
// follows the first semicolon outside brackets and quotes.
func split(message, otherwise string) (detail, fix string) {
	depth, quoted := 0, false
	for i, c := range message {
		switch {
		case c == '"' && !strings.HasSuffix(message[:i], `\`):
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth <= 0 && strings.HasPrefix(message[i:], "; "):
			return message[:i], message[i+2:]
		}
	}
	// What it quotes of a file or a program need not be balanced.
	if i := strings.LastIndex(message, "; "); i >= 0 {
		return message[:i], message[i+2:]
	}
	return message, otherwise
}

// jig returns a command line in backticks that runs this very program.
func (d Doctor) jig(command string) string {
	program := proc.Quote(d.Self)
	if first, err := proc.Look("jig"); err == nil && fspath.Same(first, d.Self) {
		program = "jig"
	}
	return "`" + program + " " + command + "`"
}

func readSmall(path string) []byte { return store.ReadSmall(path, 4<<20) }
