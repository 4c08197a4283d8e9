package hook

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/guard/mask"
	"jig/engine/sys/store"
)

// These files are in a session's folder. The first two hold why its prompts are refused.
const (
	// loadedSecret lasts until the agent starts again, since it keeps what it has loaded.
	loadedSecret = "loaded-secret"
	// heardSecret lasts as long as the conversation.
	heardSecret = "heard-secret"
	// refusedTexts holds the digests of the texts behind the last refusal, and acceptedTexts of those that may be sent.
	refusedTexts, acceptedTexts = "refused-texts", "accepted-texts"
)

// sendIt overrules a refusal. It counts only at the very start of a prompt,
// which in every message that jig types is a word of its own.
const sendIt = "jig: send it"

const orSendIt = ` To send it as it is, begin a prompt with "` + sendIt + `".`

// refusal says why a session may not go on, if that would send its model a
// secret which jig has no way to take out.
func (e event) refusal() string {
	loading, ok := e.Agent.(agent.Loading)
	switch {
	case !ok:
	case e.Kind == agent.SessionBegan:
		e.forget(loadedSecret)
		if files := e.reloaded(); files != nil {
			e.findSecrets(agent.Loaded{Files: files, Heard: true}) // which the first prompt is told
		}
	case e.Kind == agent.AfterCall && e.Shown == "", !loading.Bare(e.Dirs.Home, e.Getenv):
	case e.Kind == agent.AfterCall && strings.HasPrefix(e.Call.Tool, "mcp__"):
		if cleaned, err := e.NewCleaner(e.Verdict().Mask).Text(e.Shown); err != nil || cleaned != e.Shown {
			// No reply to a failed call stops the agent, so its next event does.
			e.keep(heardSecret, fmt.Sprintf("the error of %q holds a secret or personal data, so jig has stopped this conversation. "+
				"Start another with /clear, and put that server behind `jig mcp wrap`.", e.Tool)+orSendIt)
		}
	case e.Kind == agent.Other:
		return e.kept(heardSecret)
	case e.Kind == agent.Prompted && strings.HasPrefix(strings.ToLower(e.Prompt), sendIt):
		e.findSecrets(loading.Loads(e.Report, e.Dirs.Home, e.Getenv)) // in case no prompt has been refused yet
		e.keep(acceptedTexts, e.kept(acceptedTexts)+e.kept(refusedTexts))
		e.forget(loadedSecret, heardSecret, refusedTexts)
	case e.Kind == agent.Prompted:
		if why := cmp.Or(e.kept(heardSecret), e.kept(loadedSecret)); why != "" {
			return why
		}
		return e.findSecrets(loading.Loads(e.Report, e.Dirs.Home, e.Getenv))
	}
	return ""
}

func (e event) reloaded() map[string]string {
	if reloading, ok := e.Agent.(agent.Reloading); ok {
		return reloading.Reloads(e.Report, e.Getenv)
	}
	return nil
}

// subagentRefusal says why a call may not start a subagent, if that would be sent a secret.
func (e event) subagentRefusal() error {
	files := e.reloaded()
	if files == nil {
		return nil
	}
	search := secretSearch{cleaner: e.NewCleaner(false), accepted: e.kept(acceptedTexts)}
	if places := search.places(files); places != nil && search.err == nil {
		return fmt.Errorf("a secret is in %s, which a subagent would be sent as it is. "+
			"Do the work without one, or ask the user to restart this worker", strings.Join(places, ", "))
	}
	return search.err
}

func (e event) kept(file string) string {
	return string(store.ReadSmall(filepath.Join(e.Records.Dir(), file), 1<<20))
}

func (e event) keep(file, text string) {
	_ = store.WriteFile(filepath.Join(e.Records.Dir(), file), []byte(text)) // if that fails, this event's reply still stands
}

func (e event) forget(files ...string) {
	for _, file := range files {
		_ = os.Remove(filepath.Join(e.Records.Dir(), file))
	}
}

// findSecrets words the secrets that a prompt would send, if there are any that a person has not accepted.
func (e event) findSecrets(loaded agent.Loaded) string {
	search := secretSearch{cleaner: e.NewCleaner(false), accepted: e.kept(acceptedTexts)}
	inFiles, inNamed := search.places(loaded.Files), search.places(loaded.Named)
	inNamed = slices.DeleteFunc(inNamed, func(place string) bool { return slices.Contains(inFiles, place) })
	if search.err != nil {
		return fmt.Sprintf("jig could not check this prompt for secrets (%s). Run `jig doctor`.", search.err)
	}
	if inFiles == nil && inNamed == nil {
		return ""
	}
	e.keep(refusedTexts, search.digests)

	why := "a secret is in " + strings.Join(append(inFiles, inNamed...), ", ") + ", so jig sent nothing. "
	standing := loadedSecret
	switch {
	case inFiles != nil && loaded.Heard:
		why += "Take it out, and start another conversation with /clear."
		standing = heardSecret
	case inFiles != nil:
		why += "Take it out, and start " + e.Agent.Traits().Title + " again."
	default:
		why += "Ask the model to read the file, and it gets a cleaned copy."
	}
	why += orSendIt
	if loaded.Restart != "" {
		why += " Or have jig clean it, by starting with: " + loaded.Restart
	}
	if inFiles != nil {
		e.keep(standing, why)
	}
	return why
}

// secretSearch collects the digests of the texts in which it has found a secret.
type secretSearch struct {
	cleaner           *mask.Cleaner
	accepted, digests string
	err               error
}

// places returns the name of each text that holds a secret, with the line of its first.
func (s *secretSearch) places(texts map[string]string) (places []string) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := texts[name]
		cleaned, err := s.cleaner.Text(text)
		s.err = cmp.Or(s.err, err)
		digest := store.ShortHash(text, 24) + "\n"
		if cleaned == text || strings.Contains(s.accepted, digest) {
			continue
		}
		same := 0
		for same < min(len(text), len(cleaned)) && text[same] == cleaned[same] {
			same++
		}
		s.digests += digest
		places = append(places, fmt.Sprintf("%q line %d", name, 1+strings.Count(text[:same], "\n")))
	}
	return places
}
