package demo

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/pelletier/go-toml/v2"

	"jig/assets"
	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/models"
)

// Script is what one scripted worker is told, and what it then does.
type Script struct {
	Name, Task, Ticket string
	// Steps follow the task, Nudged the first nudge, and Reviewed the first comments.
	Steps, Nudged, Reviewed []step
	// Pulls holds its pull request as it stands with one commit pushed, with two,
	// and so on. The last holds for any more.
	Pulls []models.PullRequest
	// Watch is one that the person keeps on its work.
	Watch struct{ Title, Command string }
}

// step pauses, says something, and makes at most one call.
type step struct {
	Pause          float64
	Say            string
	Run            string
	Read           string
	Write, Content string
	Ask            []models.Question
	Plan           string
	// Refused ends the turn as an error of the model's API would.
	Refused string
}

// Scenario is the demo: a repository's files, its workers, and the script of
// any worker that the person adds.
type Scenario struct {
	Files   map[string]string
	Workers []Script
	Added   Script
}

// Load reads the built-in scenario.
func Load() (s Scenario, err error) {
	err = toml.Unmarshal(assets.Demo, &s)
	return s, err
}

// Of returns a worker's script.
func (s Scenario) Of(worker string) Script {
	for _, script := range s.Workers {
		if script.Name == worker {
			return script
		}
	}
	return s.Added
}

type player struct {
	// ctx ends the player's hooks and commands with it, so that none writes to
	// a folder that the demo has deleted.
	ctx               context.Context
	jig, session, cwd string
}

// Play is the agent's program. It plays the worker's script if asked to, and
// then takes messages until ctx ends.
func Play(ctx context.Context, worker string, withScript bool) error {
	scenario, err := Load()
	if err != nil {
		return err
	}
	script := scenario.Of(worker)
	p := player{ctx: ctx, session: worker}
	if p.jig, err = os.Executable(); err != nil {
		return err
	}
	if p.cwd, err = os.Getwd(); err != nil {
		return err
	}
	fmt.Print(faint("A scripted agent. No model is behind it.") + "\n\n")
	p.hook(agent.Report{Kind: agent.SessionBegan})
	if withScript {
		fmt.Println(promptSign, cmp.Or(script.Task, "(your task)"))
		p.turn(script.Task, script.Steps)
	}
	p.converse(map[string][]step{"[from jig]": script.Nudged, "I have reviewed": script.Reviewed})
	return nil
}

// converse plays each of replies once, at the first message that holds its key.
func (p player) converse(replies map[string][]step) {
	messages, read := bufio.NewScanner(os.Stdin), make(chan bool, 1)
	for {
		fmt.Print(ansi.SetWindowTitle(waitingTitle), "\n", promptSign, " ")
		go func() { read <- messages.Scan() }()
		select {
		case <-p.ctx.Done():
			return
		case more := <-read:
			if !more {
				return
			}
		}
		fmt.Print(ansi.SetWindowTitle("working"))
		steps := []step{{Pause: 1, Say: "A real agent would act on that. I only follow my script."}}
		for key, reply := range replies {
			if reply != nil && strings.Contains(messages.Text(), key) {
				steps, replies[key] = reply, nil
				// Its echo would be cut when the terminal is made narrower.
				fmt.Print(ansi.EraseEntireScreen, ansi.CursorHomePosition, ansi.Wordwrap(promptSign+" "+messages.Text(), 60, ""), "\n")
			}
		}
		p.turn(messages.Text(), steps)
	}
}

func faint(text string) string { return ansi.Style{}.Faint().Styled(text) }

func (p player) turn(prompt string, steps []step) {
	p.hook(agent.Report{Kind: agent.Prompted, Prompt: prompt})
	end := agent.Report{Kind: agent.TurnEnded, Window: 200_000}
	defer func() { p.hook(end) }()
	for _, s := range steps {
		select {
		case <-p.ctx.Done():
			return
		case <-time.After(time.Duration(s.Pause * float64(time.Second))):
		}
		if s.Say != "" {
			fmt.Println("\n●", s.Say)
		}
		usage := models.Usage{Model: "scripted", Input: 900, Output: int64(40 + len(s.Say+s.Content)/4), CacheRead: int64(14_000 + 900*len(end.Turns))}
		end.Said, end.Error, end.Turns = s.Say, s.Refused, append(end.Turns, agent.Turn{ID: rand.Text(), Usage: usage})
		call := s.call(p.cwd)
		if call.Tool == "" {
			continue
		}
		fmt.Println("\n"+ansi.Style{}.Bold().Styled("● "+call.Tool), cmp.Or(call.Command, call.Path))
		reply := p.hook(agent.Report{Kind: agent.BeforeCall, Call: call})
		if reply.Decision != models.Allow {
			end.Said = "That call was not allowed, so I'll stop here."
			fmt.Print(faint("  ⎿ "+reply.Reason), "\n\n● ", end.Said, "\n")
			return
		}
		began, after := time.Now(), agent.Report{Kind: agent.AfterCall, Call: call}
		output, err := p.do(call, reply.Command)
		after.Duration = time.Since(began)
		if err != nil {
			output, after.Error = err.Error(), "the tool failed"
		}
		for line := range strings.Lines(output + strings.Join(reply.Replies, "\n")) {
			fmt.Println(faint("  ⎿ " + strings.ReplaceAll(strings.TrimSpace(line), os.Getenv("HOME")+"/", "~/")))
		}
		after.Shown = output
		p.hook(after)
	}
}

func (s step) call(cwd string) models.Call {
	call := models.Call{ID: rand.Text(), Cwd: cwd, Input: json.RawMessage("{}")}
	switch {
	case s.Run != "":
		call.Tool, call.Command = models.ToolBash, s.Run
	case s.Read != "":
		call.Tool, call.Path = models.ToolRead, s.Read
	case s.Write != "":
		call.Tool, call.Path, call.Content = models.ToolWrite, s.Write, s.Content
	case s.Plan != "":
		call.Tool, call.Plan = models.ToolPlan, s.Plan
	case s.Ask != nil:
		call.Tool, call.Questions = models.ToolQuestion, s.Ask
	}
	return call
}

// do carries a call out. wrapped is what jig would have run for its command.
func (p player) do(call models.Call, wrapped string) (string, error) {
	switch call.Tool {
	case models.ToolBash:
		res, err := proc.Run(p.ctx, proc.Cmd{Argv: []string{"/bin/sh", "-c", cmp.Or(wrapped, call.Command)}, Env: append(os.Environ(), GitEnv()...)})
		return string(res.Stdout) + string(res.Stderr), err
	case models.ToolRead:
		data, err := os.ReadFile(call.Path)
		return fmt.Sprintf("%d lines", bytes.Count(data, []byte("\n"))), err
	case models.ToolWrite:
		err := cmp.Or(os.MkdirAll(filepath.Dir(call.Path), 0o755), os.WriteFile(call.Path, []byte(call.Content), 0o644))
		return fmt.Sprintf("%d lines", strings.Count(call.Content, "\n")), err
	default:
		return "", nil
	}
}

// GitEnv keeps the user's git config, with its hooks and signing keys, out of the demo.
func GitEnv() []string {
	return append(proc.BaseEnv(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=jig demo", "GIT_AUTHOR_EMAIL=demo@example.com",
		"GIT_COMMITTER_NAME=jig demo", "GIT_COMMITTER_EMAIL=demo@example.com")
}

// hook runs jig's real hook. A reply that cannot be read allows nothing.
func (p player) hook(report agent.Report) (reply agent.Reply) {
	report.Session = p.session
	payload, _ := json.Marshal(report)
	res, _ := proc.Run(p.ctx, proc.Cmd{
		Argv: []string{p.jig, "hook", name}, Env: os.Environ(), Stdin: bytes.NewReader(payload), Timeout: agent.HookTimeout,
	})
	_ = json.Unmarshal(res.Stdout, &reply)
	return reply
}
