package git

import "slices"

// Filters returns the commands of the content filters, each with the text that holds.
func (s Settings) Filters() Settings {
	return slices.DeleteFunc(slices.Clone(s), func(f Setting) bool {
		section, _, name := splitKey(f.Key)
		return section != "filter" || name != "clean" && name != "smudge" && name != "process" || f.Value == "" || f.Value != s.Get(f.Key)
	})
}
