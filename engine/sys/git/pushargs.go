package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// pushArgs is a git push command line, read and never run.
type pushArgs struct {
	// settings come from -c.
	settings Settings
	// flags holds long options by full name. "--no-x" stores false under x.
	flags    map[string]bool
	remote   string
	refspecs []string
	warnings []string
	// noPreview says why the command cannot be previewed, if it cannot.
	noPreview string
}

var (
	harmlessGlobals = []string{
		"-p", "-P", "--paginate", "--no-pager", "--no-optional-locks", "--no-replace-objects", "--no-advice", "--no-lazy-fetch",
		"--literal-pathspecs", "--glob-pathspecs", "--noglob-pathspecs", "--icase-pathspecs",
	}
	valuedGlobals = []string{"--git-dir", "--work-tree", "--namespace", "--config-env", "--super-prefix", "--attr-source"}
	valuedOptions = []string{"repo", "receive-pack", "exec", "push-option", "recurse-submodules"}
	plainOptions  = []string{
		"all", "branches", "mirror", "tags", "follow-tags", "delete", "prune", "dry-run", "force", "force-with-lease",
		"force-if-includes", "set-upstream", "verify", "atomic", "signed", "thin", "porcelain", "progress", "quiet",
		"verbose", "ipv4", "ipv6",
	}
)

func parsePush(argv []string) (pushArgs, error) {
	a := pushArgs{flags: map[string]bool{}}
	rest := a.globals(argv[min(1, len(argv)):])
	if len(rest) == 0 || rest[0] != "push" {
		return a, errors.New("the command is not a git push")
	}
	var words []string
	for rest = rest[1:]; len(rest) > 0; {
		arg := rest[0]
		rest = rest[1:]
		switch {
		case arg == "--" || arg == "--end-of-options":
			words, rest = append(words, rest...), nil
		case strings.HasPrefix(arg, "--"):
			rest = a.long(arg[2:], rest)
		case len(arg) > 1 && arg[0] == '-':
			rest = a.short(arg[1:], rest)
		default:
			words = append(words, arg)
		}
	}
	if len(words) > 0 {
		a.remote, a.refspecs = words[0], words[1:]
	}
	return a, nil
}

// globals reads the options before the subcommand, and returns what follows.
func (a *pushArgs) globals(args []string) []string {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		option := args[0]
		args = args[1:]
		switch {
		case option == "-C":
			args = args[1:]
		case option == "-c":
			a.set(args[0])
			args = args[1:]
		case !slices.Contains(harmlessGlobals, option):
			name, _, _ := strings.Cut(option, "=")
			a.noPreview = "it does not follow git's option " + name
			if slices.Contains(valuedGlobals, option) {
				args = args[1:]
			}
		}
	}
	return args
}

func (a *pushArgs) set(assignment string) {
	key, value, found := strings.Cut(assignment, "=")
	if !found {
		value = "true"
	}
	section, sub, name := splitKey(key)
	key = joinKey(section, sub, name)
	if strings.HasPrefix(key, "include") {
		a.noPreview = "the command brings in another config file"
	}
	a.settings = append(a.settings, Setting{Key: key, Value: value})
	a.warnings = append(a.warnings, fmt.Sprintf("The command sets %s, which can change what the push does or runs.", hideCredentials(key)))
}

func (a *pushArgs) long(option string, rest []string) []string {
	typed, value, hasValue := strings.Cut(option, "=")
	name, negated := strings.CutPrefix(typed, "no-")
	if name = expandOption(name); name == "" {
		a.noPreview = "it does not know the option --" + typed
		return rest
	}
	if slices.Contains(valuedOptions, name) && !negated && !hasValue && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	a.flags[name] = !negated
	switch name {
	case "repo":
		a.remote = value
	case "recurse-submodules":
		a.settings = append(a.settings, Setting{Key: "push.recursesubmodules", Value: value}, Setting{Key: "submodule.recurse"})
	}
	return rest
}

// expandOption returns the option that name is, or is the only abbreviation of.
func expandOption(name string) string {
	options := slices.Concat(plainOptions, valuedOptions)
	if slices.Contains(options, name) {
		return name
	}
	options = slices.DeleteFunc(options, func(option string) bool { return !strings.HasPrefix(option, name) })
	if len(options) != 1 {
		return ""
	}
	return options[0]
}

func (a *pushArgs) short(letters string, rest []string) []string {
	for i, letter := range letters {
		switch letter {
		case 'f':
			a.flags["force"] = true
		case 'd':
			a.flags["delete"] = true
		case 'n':
			a.flags["dry-run"] = true
		case 'o':
			a.flags["push-option"] = true
			if i == len(letters)-1 && len(rest) > 0 {
				return rest[1:]
			}
			return rest
		case 'u', 'q', 'v', '4', '6':
		default:
			a.noPreview = "it does not know the option -" + string(letter)
		}
	}
	return rest
}
