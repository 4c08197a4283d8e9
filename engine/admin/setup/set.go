package setup

// SetInTOML gives a key of a TOML file a text, and leaves every other byte as it is.
func SetInTOML(file string, key []string, text string) (string, error) {
	return setTOML(file, Change{Key: key, Text: text})
}
