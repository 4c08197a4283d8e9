package assets

import _ "embed" // for the directives below

// The files of the shell command table are strings, not an embed.FS, so that a
// hook can search them where they lie without copying them.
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

// Commands returns the text of each file in commands/, the most used first.
func Commands() []string {
	return []string{
		shellCommands, gitCommands, languagesCommands, forgesCommands, networkCommands,
		containersCommands, cloudCommands, databasesCommands, systemCommands,
	}
}
