package policy

import (
	"maps"
	"os"
	"slices"

	"jig/config"
	"jig/engine/sys/fspath"
)

// hideReferred keeps from agents the variables and files in which the user's config says that a secret lives.
func (l *Loader) hideReferred(cfg *config.Config) {
	references := []string{cfg.Issues.LinearKey, cfg.Notify.Webhook}
	for _, answers := range cfg.Answers {
		references = slices.AppendSeq(references, maps.Values(answers))
	}
	slices.Sort(references)
	for _, text := range slices.DeleteFunc(references, func(text string) bool { return !config.IsReference(text) }) {
		switch ref, _ := config.ParseReference(text); ref.Backend {
		case config.BackendEnv:
			cfg.Sandbox.Env.Remove = append(slices.Clip(cfg.Sandbox.Env.Remove), ref.Name)
		case config.BackendFile:
			if info, err := os.Stat(fspath.Expand(ref.Name, l.Dirs.Home)); err == nil && info.Mode().IsRegular() {
				cfg.Policy.User.Secret = append(slices.Clip(cfg.Policy.User.Secret), config.Path{Path: ref.Name, Origin: config.Origin{File: config.UserTOML}})
			}
		}
	}
}
