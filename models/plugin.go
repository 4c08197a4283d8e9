package models

// PluginState says whether a plugin may run and loosen.
type PluginState string

// The states. In all but the first, a plugin runs nothing and only tightens.
const (
	PluginReady      PluginState = "ready"
	PluginUnapproved PluginState = "unapproved"
	PluginChanged    PluginState = "changed"
	PluginBroken     PluginState = "broken"
)

// The profiles that are not a plugin's name.
const (
	ProfileAuto = "auto"
	ProfileNone = "none"
)

// Profile says which company's plugin is active in a place.
type Profile struct {
	// Plugin is empty if none is.
	Plugin string `json:"plugin"`
	Why    string `json:"why"`
	// ByRemote is set if it holds only as long as origin's address does.
	ByRemote bool `json:"-"`
}

// Plugin is all that an installed plugin declares. Its lists are never nil.
type Plugin struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Folder      string      `json:"folder"`
	State       PluginState `json:"state"`
	// Active is set if it is the profile where jig was started.
	Active bool `json:"active"`
	// Problems is empty only if it is ready. Each ends with its fix.
	Problems     []string            `json:"problems"`
	Environments []PluginEnvironment `json:"environments"`
	Tools        []PluginTool        `json:"tools"`
	Gates        []string            `json:"gates"`
	Watches      []string            `json:"watches"`
	Programs     []PluginProgram     `json:"programs"`
	Secrets      []PluginSecret      `json:"secrets"`
	Hosts        []PluginHost        `json:"hosts"`
	Questions    []PluginQuestion    `json:"questions"`
	// Misfit, if set, says why the user's answers will not do.
	Misfit string `json:"misfit,omitempty"`
	// Tightens and Loosens word its policy, a line for each entry. Defaults are
	// the settings that it gives, each as "key = value".
	Tightens []string `json:"tightens"`
	Loosens  []string `json:"loosens"`
	Defaults []string `json:"defaults"`
	// Instructions is what agents are told.
	Instructions string `json:"instructions"`
	// Sum is a short hash of the manifest, which has more than is listed here.
	Sum string `json:"sum"`
}

// PluginEnvironment is an environment that a plugin defines.
type PluginEnvironment struct {
	Name    string   `json:"name"`
	Kind    Kind     `json:"kind"`
	Targets []string `json:"targets,omitempty"`
}

// PluginTool is a tool by the name that rules know it by.
type PluginTool struct {
	Name        string `json:"name"`
	Environment string `json:"environment"`
	// Effect is Write if any of its actions writes.
	Effect Effect `json:"effect"`
	// Request is what a tool with no program sends: "GET /orders/{{id}} to shop".
	Request string `json:"request,omitempty"`
}

// PluginProgram is a command of a plugin's, and the file that it would run.
type PluginProgram struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	Program string `json:"program"`
	// Sum is a short hash of the program and of the files that the command names.
	Sum string `json:"sum"`
}

// PluginSecret is a reference, never a value. For is the key that uses it, and
// Reference is empty while its question has no answer.
type PluginSecret struct {
	For       string `json:"for"`
	Reference string `json:"reference"`
}

// PluginHost is a host:port that a service or tunnel reaches. Direct is false
// if this machine need not be able to reach it, or only ssh can resolve it.
type PluginHost struct {
	For     string `json:"for"`
	Address string `json:"address"`
	Direct  bool   `json:"direct"`
}

// PluginQuestion is something that a plugin needs to know of each user. The
// answer goes under [answers.PLUGIN] in the user's config, by Key.
type PluginQuestion struct {
	Key     string `json:"key"`
	Ask     string `json:"ask"`
	Default string `json:"default"`
	// Secret is set if the answer is a reference to a secret.
	Secret bool   `json:"secret"`
	Answer string `json:"answer"`
}
