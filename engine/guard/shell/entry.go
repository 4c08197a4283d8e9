package shell

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// key is a key of a table file. The manual's shell page explains each.
type key string

const (
	keyName        key = "name"
	keyWhen        key = "when"
	keyDoes        key = "does"
	keyRisk        key = "risk"
	keyDiscards    key = "discards"
	keyAction      key = "action"
	keySubcommands key = "subcommands"
	keyValues      key = "values"
	keyGlobal      key = "global"
	keyDashes      key = "dashes"
	keyShortest    key = "shortest"
	keySynonyms    key = "synonyms"
	keyStops       key = "stops"
	keyRuns        key = "runs"
	keyRecursive   key = "recursive"
	keyRemote      key = "remote"
	keyPrints      key = "prints"
	keyLists       key = "lists"
	keyMentions    key = "mentions"
	keyReads       key = "reads"
	keyWrites      key = "writes"
	keyReplaces    key = "replaces"
	keyDeletes     key = "deletes"
	keyReverts     key = "reverts"
	keyMounts      key = "mounts"
	keyInto        key = "into"
	keyDir         key = "dir"
	keyTargets     key = "targets"
	keyChooses     key = "chooses"
	keyHosts       key = "hosts"
	keyURLs        key = "urls"
	keySignals     key = "signals"
	keyPorts       key = "ports"
	keyTasks       key = "tasks"
	keyScript      key = "script"
	keyExecutes    key = "executes"
	keyCode        key = "code"
	keySQL         key = "sql"
)

// picks reports whether the key's value is a list of selectors.
func (k key) picks() bool {
	switch k {
	case keyLists, keyMentions, keyReads, keyWrites, keyReplaces, keyDeletes, keyReverts, keyMounts, keyInto, keyDir,
		keyTargets, keyChooses, keyHosts, keyURLs, keySignals, keyPorts, keyTasks, keyScript, keyExecutes, keyCode, keySQL:
		return true
	}
	return false
}

// The values of "does".
const (
	doesRead        = "read"
	doesWrite       = "write"
	doesRemoteRead  = "remote-read"
	doesRemoteWrite = "remote-write"
)

// program is one entry of the table.
type program struct {
	settings settings
	// rules are tried in order, the user's before the built-in ones.
	rules []rule
	// broken names a file that mentions the program but cannot be used.
	broken string
}

// rule changes a program's settings for the calls that match any of its patterns.
type rule struct {
	when     []string
	settings settings
}

// settings are keys with their values. The first of a key counts.
type settings []setting

type setting struct {
	key   key
	value string
}

func (s settings) find(k key) (string, bool) {
	for _, one := range s {
		if one.key == k {
			return one.value, true
		}
	}
	return "", false
}

func (s settings) get(k key) string {
	value, _ := s.find(k)
	return value
}

// over returns p laid over base: its rules come first, its lists add to those
// of base, and its other settings replace them.
func (p program) over(base *program) *program {
	if base == nil {
		return &p
	}
	own := slices.Clone(p.settings)
	for i, one := range own {
		if one.key.picks() || one.key == keyGlobal || one.key == keyRemote || one.key == keyRecursive {
			own[i].value += " " + base.settings.get(one.key)
		}
	}
	return &program{slices.Concat(own, base.settings), slices.Concat(p.rules, base.rules), cmp.Or(p.broken, base.broken)}
}

// over returns the settings for a call that matches r. A rule that says what
// the call does has only the risk that it names itself.
func (r rule) over(base settings) settings {
	if _, ok := r.settings.find(keyDoes); ok {
		return slices.Concat(r.settings, settings{{keyRisk, ""}}, base)
	}
	return slices.Concat(r.settings, base)
}

// list is words with white space between them.
type list string

func (l list) all() iter.Seq[string] { return strings.FieldsSeq(string(l)) }

func (l list) has(item string) bool {
	// The first test is much the quicker, and a long line makes it for every word.
	return strings.Contains(string(l), item) && slices.Contains(strings.Fields(string(l)), item)
}
