package lend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"jig/engine/sys/proc"
	"jig/models"
)

var errUnseen = errors.New("no person saw this call; ask to run it outside the sandbox, or have the user add a rule that asks")

// checkCall refuses a call that would have its program run the agent's code, or
// give a credential away.
func (l *lease) checkCall(ctx context.Context, k access, c call) error {
	program, args := c.argv[0], c.argv[1:]
	if end := slices.Index(args, "--"); end >= 0 && program == "kubectl" && slices.Contains(args[:end], "exec") {
		args = args[:end] // the rest runs in a container
	}
	if k.runsProject && !l.loan.Seen {
		return fmt.Errorf("%s runs the project's code, and %w", program, errUnseen)
	}
	if k.commands != "" && !k.commands.has(firstOperand(args)) {
		return fmt.Errorf("an alias or extension of %s could be anyone's code; use a built-in command, or run it outside the sandbox", program)
	}
	f := newCredentialPaths(k.revealed(l.options.Spec.Home, l.options.Env))
	if err := f.checkWord(".", c.dir, nil); err != nil {
		return err
	}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--kubeconfig" && i+1 < len(args) {
			i++
			arg += "=" + args[i]
		}
		if err := cmp.Or(l.checkOption(k, arg), l.checkFiles(ctx, k, f, arg, c.dir)); err != nil {
			return err
		}
	}
	return cmp.Or(l.checkScripts(program, args), l.checkForgeHost(ctx, c))
}

func (l *lease) checkOption(k access, arg string) error {
	name, _, _ := strings.Cut(arg, "=")
	names := []string{strings.ReplaceAll(name, "_", "-")}
	if isOption(name) && name[1] != '-' {
		// These take no value in some program, so another option may follow.
		const flags = "ABNRfimpqstvw"
		for i := 1; i < len(name) && (i == 1 || strings.Contains(flags, name[i-1:i])); i++ {
			names = append(names, "-"+name[i:i+1])
		}
	}
	for _, name := range names {
		switch {
		case k.never.has(name):
			return fmt.Errorf("%s can start a program or replace the user's settings; leave it out, or run it outside the sandbox", name)
		case k.seen.has(name) && !l.loan.Seen:
			return fmt.Errorf("%s can show a credential or send it elsewhere, and %w", name, errUnseen)
		}
	}
	return nil
}

func (l *lease) checkFiles(ctx context.Context, k access, f *credentialPaths, arg, dir string) error {
	if file, ok := strings.CutPrefix(arg, "--kubeconfig="); ok {
		if !l.isUsers(file) {
			return errors.New("a kubeconfig that an agent can write could run a program; use the user's, with --context")
		}
		return nil
	}
	if err := f.checkWord(arg, dir, l.options.Env); err != nil || !k.walks {
		return err
	}
	for _, piece := range pieces(arg) {
		// In a read, a lone slash is a key's prefix or a delimiter.
		if strings.Trim(piece, "/") == "" && l.loan.Effect != models.Write {
			continue
		}
		if err := f.checkTree(ctx, from(dir, piece)); err != nil {
			return err
		}
	}
	return nil
}

// checkScripts covers the programs whose arguments are programs themselves.
func (l *lease) checkScripts(program string, args []string) error {
	if l.loan.Seen {
		return nil
	}
	some := func(test func(string) bool) bool { return slices.ContainsFunc(args, test) }
	given := func(options words) bool { return some(options.has) }
	switch program {
	case "gh":
		if given("-q* --jq*") && some(readsEnvironment) {
			return fmt.Errorf("its --jq can read the token from the environment, and %w", errUnseen)
		}
	case "psql", "pg_dump", "pg_dumpall":
		// Unlike a line of ~/.pgpass, the variable is not tied to a host.
		namesHost := func(arg string) bool {
			return strings.Contains(arg, "://") || hasWord(arg, "host hostaddr") && strings.Contains(arg, "=")
		}
		if proc.Getenv(l.options.Env, "PGPASSWORD") != "" && (given("-h* --ho*") || some(namesHost)) {
			return fmt.Errorf("PGPASSWORD would go to the host that it names, and %w", errUnseen)
		}
		if program != "psql" {
			return nil
		}
		if !given("-c* --command* -l --list") || given("-f* --fil* -o* --ou* -v* --set* --va*") || some(hasClientCommand) {
			return fmt.Errorf("a script or a backslash command can start a program, and %w", errUnseen)
		}
	case "mysql", "mariadb":
		escapes := func(arg string) bool {
			return strings.Contains(strings.ReplaceAll(arg, `\G`, ""), `\`) || hasWord(strings.ToLower(arg), "system source pager edit tee connect")
		}
		if !given("-e* --execute*") || some(escapes) {
			return fmt.Errorf("a script or a client command can start a program, and %w", errUnseen)
		}
	}
	return nil
}

// readsEnvironment finds jq's env and $ENV, but not a field such as .env.
func readsEnvironment(arg string) bool {
	return hasWord(strings.ReplaceAll(strings.TrimPrefix(arg, "-q"), ".env", ""), "env ENV") && arg != "--env"
}

// hasClientCommand passes psql's commands that describe things, such as \dt.
func hasClientCommand(arg string) bool {
	for _, command := range strings.Split(arg, `\`)[1:] {
		if !words("d* l l+ x").has(strings.SplitN(command, " ", 2)[0]) || strings.Contains(command, "`") {
			return true
		}
	}
	return false
}

func hasWord(text string, list words) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' }), list.has)
}

func firstOperand(args []string) string {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !words("-R --repo").has(args[i-1])) {
			return arg
		}
	}
	return ""
}
