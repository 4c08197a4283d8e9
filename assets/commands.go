package assets

import (
	"embed"
	"slices"
)

// commandFiles is the shell command table. A new file needs no change here.
//
//go:embed commands/*.toml
var commandFiles embed.FS

// An embed.FS only hands out copies. These files are strings as well, so that a
// hook can search them where they lie. The linker keeps one copy of each.
var (
	//go:embed commands/shell.toml
	shellCommands string
	//go:embed commands/git.toml
	gitCommands string
	//go:embed commands/forges.toml
	forgesCommands string
	//go:embed commands/languages.toml
	languagesCommands string
	//go:embed commands/network.toml
	networkCommands string
	//go:embed commands/containers.toml
	containersCommands string
	//go:embed commands/cloud.toml
	cloudCommands string
	//go:embed commands/databases.toml
	databasesCommands string
	//go:embed commands/system.toml
	systemCommands string
)

// Commands yields the text of each file in commands/, the most used first.
func Commands(yield func(string) bool) {
	type table struct{ name, text string }
	inPlace := []table{
		{"shell.toml", shellCommands}, {"git.toml", gitCommands}, {"languages.toml", languagesCommands},
		{"forges.toml", forgesCommands}, {"network.toml", networkCommands}, {"containers.toml", containersCommands},
		{"cloud.toml", cloudCommands}, {"databases.toml", databasesCommands}, {"system.toml", systemCommands},
	}
	for _, file := range inPlace {
		if !yield(file.text) {
			return
		}
	}
	// Reading what is built in cannot fail.
	files, _ := commandFiles.ReadDir("commands")
	for _, file := range files {
		if !slices.ContainsFunc(inPlace, func(t table) bool { return t.name == file.Name() }) {
			if text, _ := commandFiles.ReadFile("commands/" + file.Name()); !yield(string(text)) {
				return
			}
		}
	}
}
