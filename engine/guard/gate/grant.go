package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"jig/engine/guard/shell"
	"jig/models"
)

// grant is what "allow for the session" would remember of a subject. Two
// subjects with equal grants are ones that a person would answer alike.
func (c *evaluation) grant(s *subject, users []class, files concern) models.Grant {
	var environments, scope []string
	for _, cl := range users {
		environments = append(environments, cl.environment)
	}
	for _, t := range files.files {
		if t.Computed {
			scope = append(scope, c.exactLine())
		} else {
			scope = append(scope, t.verb()+" "+strings.Join(t.reals, " and ")+recursiveSuffix(t.File))
		}
	}
	switch {
	case s.need:
		scope = []string{s.joined}
	case s.outside:
		scope = []string{hashedScope(s.Dir + argSep + s.Text)}
	case s.tool == models.ToolBash:
		scope = append(scope, c.commandScope(s, len(files.files) > 0)...)
	}
	if s.foreign != "" {
		scope = append(scope, hashedScope(s.foreign))
	}
	// origin is where git goes when it is told nothing.
	if len(s.Targets) > 0 && (!strings.HasPrefix(s.Action, "git ") || !slices.Equal(s.Targets, []string{"origin"})) {
		scope = append(scope, "on "+targetNames(s.Targets))
	}
	if s.Repository != "" {
		scope = append(scope, "to "+targetNames([]string{s.Repository}))
	}
	// A person who let a tool read has not let it write.
	if users[0].effect == models.Read && len(files.files) == 0 {
		scope = append(scope, "reads")
	}
	return models.Grant{
		Tool: s.tool, Action: s.Action, Environment: strings.Join(environments, "+"),
		Scope: strings.Join(slices.Compact(scope), "; "),
	}
}

func recursiveSuffix(file shell.File) string {
	if file.Recursive {
		return " and all below"
	}
	return ""
}

// commandScope narrows a grant where program and subcommand say too little.
func (c *evaluation) commandScope(s *subject, byFiles bool) (scope []string) {
	hasSubcommand := s.hasSubcommand()
	switch {
	case s.unparsed || s.Dir == "":
		return []string{c.exactLine()}
	case s.Risk != "" || s.vague || s.External && !hasSubcommand && len(s.Targets) == 0:
		if s.Literal && len(s.Argv) > 1 {
			scope = append(scope, hashedScope(s.Dir+argSep+s.joined))
		} else {
			scope = append(scope, c.exactLine())
		}
	case s.External && !s.Literal && (!hasSubcommand || s.Repository != ""):
		// Another host may hide in the word that is not known.
		scope = append(scope, c.exactLine())
	case byFiles && !s.External:
		return nil
	}
	if dir := c.fs.otherRepository(s.Dir); dir != "" {
		scope = append(scope, "in "+dir)
	}
	return scope
}

// hasSubcommand tells "gh pr merge", which says what is done, from "curl send"
// and "gh api POST", with which anything can be.
func (s *subject) hasSubcommand() bool {
	words := strings.Fields(s.Action)
	return len(words) > 1 && words[1][0] >= 'a' && words[1] != "api" && slices.Contains(s.Argv, words[1])
}

// exactLine hashes once, since each of a long line's parts may need it.
func (c *evaluation) exactLine() string {
	if c.lineHash == "" {
		c.lineHash = hashedScope(c.call.Cwd + argSep + c.call.Command)
	}
	return c.lineHash
}

// hashedScope stands for a text by its hash, since grants are stored and a command
// can hold a token.
func hashedScope(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "exactly " + hex.EncodeToString(sum[:16])
}

func targetNames(targets []string) string {
	names := slices.Compact(slices.Sorted(slices.Values(targets)))
	for i, name := range names {
		if !isPlainWord(name) {
			names[i] = hashedScope(name)
		}
	}
	return strings.Join(names, ", ")
}
