package shell

import (
	"slices"
	"strings"
	"unicode"
)

const (
	shippingWords list = "deploy redeploy undeploy deployment publish republish unpublish release"
	// checkingWords, beside a shipping word, name a task that only looks.
	checkingWords list = "test tests spec check lint validate verify dry dryrun notes changelog status logs plan diff"
	// buildingWords, beside "release", name a kind of build.
	buildingWords list = "build assemble bundle compile install run bench"
)

// isNamedToShip reports whether a script or task is named for deploying,
// publishing or releasing: "deploy.sh", "release:patch", "publishToCentral".
func isNamedToShip(name string) bool {
	if strings.HasPrefix(name, "-") || strings.Contains(name, "=") || len(name) > 1024 {
		return false
	}
	name = display(name)
	base := baseName(name)
	words := NameWords(base)
	// Compilers put their output in "release", so that directory says nothing.
	if dir := baseName(strings.TrimSuffix(name, base)); dir == "deploy" || dir == "publish" {
		words = slices.Insert(words, 0, dir)
	}
	joined := slices.Contains(words, "and") || slices.Contains(words, "then")
	if !joined && len(words) > 1 && list("test check lint validate verify").has(words[0]) {
		return false
	}
	for i, word := range words {
		switch {
		case !shippingWords.has(word):
		case joined:
			return true
		case i+1 < len(words) && checkingWords.has(words[i+1]) && (words[i+1] != "test" || strings.Contains(base, ".")):
		case word == "release" && slices.ContainsFunc(words, buildingWords.has):
		case word == "publish" && words[len(words)-1] == "local":
		default:
			return true
		}
	}
	return false
}

// NameWords splits a name into lower-case words, at all but letters and where camelCase starts a word.
func NameWords(name string) []string {
	var b strings.Builder
	afterLower := false
	for _, r := range name {
		if !unicode.IsLetter(r) || afterLower && unicode.IsUpper(r) {
			b.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			b.WriteRune(unicode.ToLower(r))
		}
		afterLower = unicode.IsLower(r)
	}
	return strings.Fields(b.String())
}
