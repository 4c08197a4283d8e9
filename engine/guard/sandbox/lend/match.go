package lend

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/guard/shell"
	"jig/engine/sys/proc"
	"jig/models"
)

// maxUses bounds how many different commands one computed write may become.
const maxUses = 100

var errNoLoan = errors.New("it is not a command that the line showed when it was allowed; run it as a command of its own")

// account is a loan and the use made of it.
type account struct {
	models.Loan
	called bool
	// spent holds the commands that succeeded, or that still run.
	spent []string
	// running counts the calls under way, so that LFS's pre-push hook can share a push's loan.
	running int
}

// describe says what a call would do, by the built-in table.
func (b *Broker) describe(c call) shell.Part {
	words := make([]string, len(c.argv))
	for i, word := range c.argv {
		words[i] = proc.Quote(strings.ToValidUTF8(word, "?"))
	}
	parts, _ := shell.Parse(strings.Join(words, " "), shell.Scope{Cwd: c.dir, Home: b.options.Spec.Home, Temp: b.options.Spec.Temp}, b.table)
	for _, part := range parts {
		if len(part.Argv) > 0 && part.Argv[0] == c.argv[0] {
			return part
		}
	}
	return shell.Part{Action: c.argv[0], External: true, Risk: "cannot be read"}
}

// borrow finds the loan for a call. finish must be told how the call went.
func (b *Broker) borrow(c call, part shell.Part) (loan models.Loan, finish func(succeeded bool), err error) {
	err = errNoLoan
	for _, a := range b.accounts {
		if filepath.Base(a.Argv[0]) != c.argv[0] {
			continue
		}
		if b.isLFSPrePush(a, c) {
			return a.Loan, func(bool) {}, nil
		}
		if !fits(a.Loan, c.argv) || a.Dir != "" && resolve(a.Dir) != resolve(part.Dir) {
			continue
		}
		if err = b.covers(a.Loan, c, part); err == nil {
			if finish, err = b.spend(a, strings.Join(c.argv, "\x00")); err == nil {
				return a.Loan, finish, nil
			}
		}
	}
	return loan, nil, err
}

// isLFSPrePush reports whether c is what Git LFS's pre-push hook runs during a push.
func (b *Broker) isLFSPrePush(a *account, c call) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return a.running > 0 && strings.HasPrefix(a.Action, "git push") && (a.Dir == "" || within(resolve(a.Dir), c.dir)) &&
		len(c.argv) == 5 && c.argv[1] == "lfs" && c.argv[2] == "pre-push"
}

// spend lets a write that a person allowed succeed once. It may be tried again
// after a failure. What was allowed unasked would be allowed again, so is free.
func (b *Broker) spend(a *account, command string) (finish func(bool), err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.Seen && a.Effect == models.Write {
		if slices.Contains(a.spent, command) || len(a.spent) >= maxUses {
			return nil, errors.New("it was allowed once and has already run; run it again as a command of its own")
		}
		a.spent = append(a.spent, command)
	}
	a.called = true
	a.running++
	return func(succeeded bool) {
		b.mu.Lock()
		defer b.mu.Unlock()
		a.running--
		if !succeeded {
			a.spent = slices.DeleteFunc(a.spent, func(s string) bool { return s == command })
		}
	}, nil
}

// covers checks what matching the words cannot: the call's variables, and what its computed words do.
func (b *Broker) covers(loan models.Loan, c call, part shell.Part) error {
	if part.Risk != "" && !loan.Seen {
		return fmt.Errorf("it %s, and %w", part.Risk, errUnseen)
	}
	targets, err := accessOf(c.argv[0]).targetsOf(c.env, b.options.Env)
	if err != nil {
		return err
	}
	for _, target := range targets {
		if name, value, _ := strings.Cut(target, "="); !strings.Contains(b.options.Line+" "+loan.Text, value) {
			return fmt.Errorf("the line does not show the value of %s; write it in front of the command", name)
		}
	}
	if loan.Literal && len(targets) == 0 {
		return nil
	}
	judge := func(argv []string) models.Finding {
		if len(targets) > 0 {
			argv = slices.Concat([]string{"env"}, targets, argv)
		}
		return b.options.Judge(argv, c.dir)
	}
	now := judge(c.argv)
	if now.Action != loan.Action || now.Decision == models.Deny || now.Decision != models.Allow && !loan.Seen ||
		now.Effect == models.Write && loan.Effect != models.Write ||
		now.Kind == models.Production && judge(loan.Argv).Kind != now.Kind {
		return errors.New("its computed words make it more than what was allowed; write them out")
	}
	return nil
}

// fits reports whether argv can be what a loan's words expand to.
func fits(loan models.Loan, argv []string) bool {
	written, argv := loan.Argv[1:], argv[1:]
	if slices.Equal(written, argv) {
		return true
	}
	// reach[n] is set if the words so far can give the first n arguments.
	reach := make([]bool, len(argv)+1)
	reach[0] = true
	for _, word := range written {
		next := make([]bool, len(reach))
		head, many, computed := shape(word)
		computed = computed && !loan.Literal
		// A glob comes here as a literal word.
		glob := strings.ContainsAny(word, "*?[") && !computed
		repeats := computed && many || glob
		for n := range next {
			next[n] = computed && many && head == "" && reach[n]
			if n == 0 || !reach[n-1] && (!next[n-1] || !repeats) {
				continue
			}
			arg := argv[n-1]
			// No one agreed to an option that a write's words do not show.
			hidden := isOption(arg) && !strings.HasPrefix(head, "-") && loan.Effect == models.Write
			matched, _ := filepath.Match(word, arg)
			next[n] = next[n] || arg == word || !hidden && (computed && strings.HasPrefix(arg, head) || glob && matched)
		}
		reach = next
	}
	return reach[len(argv)]
}

// shape returns the fixed start of a word as written, whether the shell may
// make several arguments of it, and whether it is computed at all. What xargs
// adds is written {}.
func shape(word string) (head string, many, computed bool) {
	end := strings.IndexAny(word, "$`{<~\\")
	if end < 0 && word != "*" {
		return word, false, false
	}
	head = word[:max(end, 0)]
	many = !strings.Contains(head, `"`) || strings.Contains(word, "@")
	if glob := strings.IndexAny(head, "*?["); glob >= 0 {
		head = head[:glob]
	}
	return strings.NewReplacer(`"`, "", `'`, "").Replace(head), many, true
}

// isOption tells an option from text that starts with a list's dash or a rule.
func isOption(arg string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-")
	return name != arg && name != "" && name[0] > ' ' && name[0] != '-'
}
