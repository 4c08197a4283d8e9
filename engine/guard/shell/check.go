package shell

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const allKeys = "name, when, does, risk, discards, action, subcommands, values, global, dashes, shortest, synonyms, stops, runs, recursive, remote, prints, " +
	"lists, mentions, reads, writes, replaces, deletes, reverts, mounts, into, dir, targets, chooses, hosts, urls, signals, ports, tasks, script, executes, code or sql"

// checkSetting says what is wrong with one key of a table file.
func checkSetting(k key, values []string, inRule bool) error {
	value := strings.Join(values, " ")
	switch k {
	case keyName:
		if inRule {
			return errors.New(`a rule has no "name"; put [[program]] above this line`)
		}
		return checkEach(k, value, "a program's name without its directory", func(s string) bool { return !strings.Contains(s, "/") })
	case keyWhen:
		if !inRule {
			return errors.New(`"when" belongs to a rule; put [[program.rule]] above this line`)
		}
		return checkPatterns(values)
	case keyDoes:
		return checkOneOf(k, value, doesRead, doesWrite, doesRemoteRead, doesRemoteWrite)
	case keyDiscards:
		return checkOneOf(k, value, string(DiscardsChanges), string(DiscardsIgnored))
	case keyDashes:
		return checkOneOf(k, value, "1", "2")
	case keyPrints:
		return checkOneOf(k, value, printsName, printsJob, printsPaths, printsInput, printsLines, printsRoot, printsSettings, printsUnknown)
	case keySubcommands, keyShortest, keyStops, keyRuns:
		if n, err := strconv.Atoi(value); err != nil || n < 0 {
			return fmt.Errorf("%s = %q is not a count; write a whole number such as 1", k, value)
		}
	case keyValues, keyGlobal, keySynonyms:
		return checkEach(k, value, "an option such as -o or --output", func(s string) bool { return len(s) > 1 && (s[0] == '-' || s[0] == '+') })
	case keyRecursive:
		return checkEach(k, value, `an option such as -r, or "always"`, func(s string) bool { return s == "always" || s[0] == '-' })
	case keyRisk, keyAction, keyRemote:
	default:
		if !k.picks() {
			return fmt.Errorf("unknown key %q; use %s", k, allKeys)
		}
		return checkEach(k, value, "an option (-o), a position (1, 2.., last), a prefix (of=), a variable ($NAME), stdin or a dot", isSelector)
	}
	return nil
}

func checkOneOf(k key, value string, valid ...string) error {
	if !list(strings.Join(valid, " ")).has(value) {
		return fmt.Errorf("%s = %q is not known; use one of: %s", k, value, strings.Join(valid, ", "))
	}
	return nil
}

func checkEach(k key, value, want string, valid func(string) bool) error {
	for item := range list(value).all() {
		if !valid(item) {
			return fmt.Errorf("%q cannot stand in %q; write %s", item, k, want)
		}
	}
	return nil
}

func checkPatterns(patterns []string) error {
	for _, pattern := range patterns {
		skips := 0
		for term := range list(pattern).all() {
			if term == skipTerm {
				skips++
			}
			if term == "!" || term[0] == '|' || term[len(term)-1] == '|' {
				return fmt.Errorf("the pattern %q has a stray %q; leave no space after ! or beside a bar", pattern, term)
			}
		}
		if skips > 1 {
			return fmt.Errorf("the pattern %q has ... more than once; split it into two patterns", pattern)
		}
		if strings.TrimSpace(pattern) == "" {
			return errors.New(`a pattern is empty; write "..." for any call, or "$" for one without operands`)
		}
	}
	return nil
}
