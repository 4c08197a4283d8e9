package lend

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/proc"
)

// words is a list with white space between its items. An item that ends in a
// star stands for all that start like it.
type words string

func (w words) all() []string { return strings.Fields(string(w)) }

func (w words) has(word string) bool {
	for item := range strings.FieldsSeq(string(w)) {
		if prefix, open := strings.CutSuffix(item, "*"); item == word || open && strings.HasPrefix(word, prefix) {
			return true
		}
	}
	return false
}

// access is what one program may borrow, and on what terms.
type access struct {
	// paths are absolute, or start with ~, with $CONFIG, $CACHE or $RUN for an
	// XDG folder, or with a variable of the wrapper's. A space in one is %20.
	paths words
	// variables are kept from the wrapper. If the line changes one, the program
	// gets no loan, since it would act somewhere else than the line means.
	variables words
	// targets are the variables that the line may set, if it shows their values.
	targets words
	// with names the helpers that the program logs in through, whose access it also gets.
	with words
	// commands, if set, are the only first operands that get a loan.
	commands words
	// never are options that run a program or swap the config. seen are those
	// that can print a credential or send it elsewhere.
	never, seen words
	// runsProject is set if it cannot help running the project's code.
	runsProject bool
	// walks is set if it follows links below a folder that it is given.
	walks bool
}

// whole returns the access with its helpers' paths and variables added.
func (k access) whole() access {
	for _, name := range k.with.all() {
		helper := helperAccess(name)
		k.paths += " " + helper.paths
		k.variables += " " + helper.variables
	}
	return k
}

// revealed returns the access's paths on this machine.
func (k access) revealed(home string, env []string) (paths []string) {
	usual := map[string][2]string{
		"CONFIG": {"XDG_CONFIG_HOME", home + "/.config"}, "CACHE": {"XDG_CACHE_HOME", home + "/.cache"}, "RUN": {"XDG_RUNTIME_DIR"},
	}
	for _, path := range k.whole().paths.all() {
		first, rest, _ := strings.Cut(strings.ReplaceAll(path, "%20", " "), "/")
		name := strings.TrimPrefix(first, "$")
		roots := filepath.SplitList(socketPath(proc.Getenv(env, name)))
		if xdg, ok := usual[name]; ok {
			roots = []string{proc.Getenv(env, xdg[0]), xdg[1]}
		} else if first == "~" {
			roots = []string{home}
		} else if first == "" {
			roots = []string{"/"}
		}
		for _, root := range roots {
			// A variable that names home would reveal everything.
			if path := filepath.Join(root, rest); filepath.IsAbs(root) && !within(home, path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// socketPath takes the path out of an address of Docker's or D-Bus's.
func socketPath(value string) string {
	if path, ok := strings.CutPrefix(value, "unix:path="); ok {
		path, _, _ = strings.Cut(path, ",")
		return path
	}
	return strings.TrimPrefix(value, "unix://")
}

// targetsOf returns the targets that the line has set.
func (k access) targetsOf(line, wrapper []string) (targets []string, err error) {
	variables := k.whole().variables
	for _, entry := range line {
		switch name, value, _ := strings.Cut(entry, "="); {
		case value == proc.Getenv(wrapper, name), isHarmless(name, value), name == "AWS_PAGER", name == "SSH_AUTH_SOCK":
		case k.targets.has(name):
			targets = append(targets, entry)
		case variables.has(name):
			return nil, fmt.Errorf("the line sets %s, so it ran as the line has it; leave that out to use the user's login", name)
		}
	}
	return targets, nil
}

// isHarmless reports whether a lent program takes a variable from the line.
func isHarmless(name, value string) bool {
	if words("GIT_TRACE GIT_TRACE_PERFORMANCE").has(name) {
		// Any other value is a file to write.
		return words("0 1 2 true false").has(value)
	}
	const harmless words = `NO_COLOR CLICOLOR CLICOLOR_FORCE FORCE_COLOR COLUMNS CI GH_FORCE_TTY AWS_DEFAULT_OUTPUT GIT_AUTHOR_*
		GIT_COMMITTER_* GIT_LFS_SKIP_SMUDGE PGCONNECT_TIMEOUT PGAPPNAME TF_IN_AUTOMATION TF_INPUT`
	return harmless.has(name)
}
