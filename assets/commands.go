package assets

import "embed"

//go:embed commands/*.toml
var commandFiles embed.FS

// Commands yields the text of each file of the shell command table.
func Commands(yield func(string) bool) {
	files, _ := commandFiles.ReadDir("commands") // reading what is built in cannot fail
	for _, file := range files {
		if text, _ := commandFiles.ReadFile("commands/" + file.Name()); !yield(string(text)) {
			return
		}
	}
}
