package codex

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sync/errgroup"

	"jig/engine/agent"
	"jig/engine/agent/settings"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

// fullAccess leaves confinement to jig's own sandbox. Inside Codex's, a wrapped
// command could reach neither jig's socket nor its state. It also puts
// Launch.Writable within reach.
const fullAccess = "danger-full-access"

// Launch implements agent.Agent. Flags add to the user's configuration and beat
// the repository's, so no file of theirs is edited.
func (Agent) Launch(ctx context.Context, l agent.Launch) (agent.Start, error) {
	// Without a terminal a command's input is closed, so write_stdin, which no
	// hook sees, can only poll.
	flags := []string{"--enable", "hooks", "--disable", "unified_exec_tty"}
	// A login shell would run its profile outside the sandbox, and may reset PATH.
	flags = slices.Concat(flags, set("allow_login_shell", false), hookFlags(l.Jig), serverFlags(l))
	// Codex is asked with the person's settings too, since they may affect hooks.
	theirs := settingFlags(l, func(string) bool { return true })
	codex := proc.Cmd{Argv: slices.Concat(flags, theirs), Dir: l.Worktree, Env: l.Environ, Distrust: []string{l.Worktree}}
	config := effectiveConfig{profile: readProfile(l)}
	err := withServer(ctx, codex, false, func(s *server) error {
		listed, err := s.hooks()
		if err != nil {
			return err
		}
		err = s.call("config/read", map[string]string{"cwd": l.Worktree}, &config)
		delete(config.Config.Servers, agent.ServerName) // only a flag names it
		flags = slices.Concat(flags, set("hooks.state", statesAtLaunch(listed)), config.environmentFlags(l))
		return err
	})
	if err != nil {
		return agent.Start{}, err
	}
	codex.Argv = slices.Concat(flags, theirs)
	check := config.newCheck(l.Home)
	var (
		asking                errgroup.Group
		proxies, instructions []string
	)
	asking.Go(func() (err error) {
		proxies, err = config.proxyFlags(ctx, l, codex)
		return err
	})
	asking.Go(func() error {
		skills, err := config.confirm(ctx, l, codex)
		if err == nil {
			instructions, err = config.instructionFlags(ctx, l, skills, &check)
		}
		return err
	})
	if err := asking.Wait(); err != nil {
		return agent.Start{}, err
	}
	if !l.Unconfined {
		// Under "never", Codex would refuse what it otherwise confirms through a hook.
		flags = append([]string{"--sandbox", fullAccess, "--ask-for-approval", "on-request"}, flags...)
	}
	title := set("tui.terminal_title", []string{"activity", "project-name", "thread-id"}) // for blankSession
	// A shared daemon would run hooks with another session's environment.
	flags = slices.Concat([]string{"--no-daemon", "--cd", l.Worktree}, proxies, flags, title, l.Flags(), instructions)
	argv := append([]string{name}, flags...)
	switch {
	case l.Session != "":
		argv = slices.Concat([]string{name, "resume"}, flags, []string{"--", l.Session})
	case l.Prompt != "":
		argv = append(argv, "--", l.Prompt)
	}
	return agent.Start{Argv: argv, Env: map[string]string{envChecked: string(store.Marshal(check))}, OwnSandbox: l.Unconfined}, nil
}

// confirm checks that Codex would be governed with the flags in codex.Argv, and returns the skills that it would load.
func (c effectiveConfig) confirm(ctx context.Context, l agent.Launch, codex proc.Cmd) (skills []skill, err error) {
	codex.Argv = slices.Concat(c.profile.pluginFlags(), codex.Argv)
	err = withServer(ctx, codex, hasPlugins(l), func(s *server) (err error) {
		if err = confirmGoverned(s, !l.Unconfined); err == nil {
			skills, err = s.skills()
		}
		return err
	})
	return skills, err
}

// settingFlags returns the person's own flags for the settings that are wanted.
func settingFlags(l agent.Launch, wanted func(setting string) bool) (flags []string) {
	for _, setting := range overrides(l.Args) {
		if wanted(setting) {
			flags = append(flags, "-c", setting)
		}
	}
	return flags
}

// set returns the flag that gives a key a value. Tables merge with the files'.
func set(key string, value any) []string {
	var line strings.Builder
	_ = toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{"v": value}) // callers pass plain data
	return []string{"-c", key + "=" + strings.TrimSpace(strings.TrimPrefix(line.String(), "v ="))}
}

func hookFlags(jig string) (flags []string) {
	for _, hook := range hooks(jig) {
		flags = append(flags, set("hooks."+hook.Event, []map[string]settings.Hooks{{"hooks": {hook}}})...)
	}
	return flags
}

// statesAtLaunch trusts the hooks given by flag and no others. It switches off
// those that `jig hooks install` wrote, or each call would be judged twice.
func statesAtLaunch(listed []listedHook) map[string]hookState {
	states := map[string]hookState{}
	for _, hook := range listed {
		if hook.isJigs() {
			states[hook.Key] = hookState{Hash: hook.Hash, Enabled: new(hook.Source == fromFlags)}
		}
	}
	return states
}

func serverFlags(l agent.Launch) []string {
	if len(l.Server) == 0 {
		return nil
	}
	return set("mcp_servers."+agent.ServerName, struct {
		Enabled  bool              `toml:"enabled"`
		Command  string            `toml:"command"`
		Args     []string          `toml:"args"`
		Cwd      string            `toml:"cwd"`
		Env      map[string]string `toml:"env,omitempty"`
		Inherit  []string          `toml:"env_vars"`
		Timeout  int               `toml:"tool_timeout_sec"`
		Approval string            `toml:"default_tools_approval_mode"`
	}{true, l.Server[0], l.Server[1:], l.Worktree, l.Env, variableNames(l), int(agent.HookTimeout.Seconds()), "approve"})
}

// variableNames lists the whole environment, since Codex gives a server only the
// variables that are named. Their values stay out of the arguments, which anyone can read.
func variableNames(l agent.Launch) []string {
	names := []string{}
	for _, entry := range l.Environ {
		if name, _, _ := strings.Cut(entry, "="); isPortable(name) {
			names = append(names, name)
		}
	}
	return names
}

func isPortable(variable string) bool {
	return variable != "" && strings.Trim(strings.ToLower(variable), "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

// effectiveConfig is the sum of Codex's layers, and the layer of each value.
type effectiveConfig struct {
	Config struct {
		Shell struct {
			Set         map[string]string `json:"set"`
			IncludeOnly []string          `json:"include_only"`
			Filters     map[string]string `json:"filters"`
		} `json:"shell_environment_policy"`
		Servers   map[string]mcpServer `json:"mcp_servers"`
		Grace     *int                 `json:"mcp_optional_startup_grace_ms"`
		ModelFile string               `json:"model_instructions_file"`
		Developer string               `json:"developer_instructions"`
		DocBytes  *int                 `json:"project_doc_max_bytes"`
		DocNames  []string             `json:"project_doc_fallback_filenames"`
	}
	Origins map[string]struct{ Name struct{ Type string } }
	profile profile
}

// profileWins reports whether the profile's value for a key, if it has one, is the one that counts.
func (c effectiveConfig) profileWins(key string) bool {
	from := c.Origins[key].Name.Type
	return c.profile.all[key] != nil && from != "project" && from != fromFlags
}

// environmentFlags sees to it that the shell starts `jig _run`, and that this
// finds its worker, whatever shell_environment_policy sets or drops.
func (c effectiveConfig) environmentFlags(l agent.Launch) []string {
	const key = "shell_environment_policy."
	policy, pinned := c.Config.Shell, map[string]string{}
	for variable := range policy.Set {
		if c.Origins[key+"set."+variable].Name.Type == "project" && steersWrapper(variable) {
			pinned[variable] = l.Getenv(variable)
		}
	}
	maps.Copy(pinned, l.Env)
	flags, names := set(key+"set", pinned), slices.Sorted(maps.Keys(l.Env))
	switch {
	case len(policy.IncludeOnly) > 0:
		flags = append(flags, set(key+"include_only", append(policy.IncludeOnly, names...))...)
	case slices.Contains(slices.Collect(maps.Values(policy.Filters)), "include"):
		included := map[string]string{}
		for _, variable := range names {
			included[variable] = "include"
		}
		flags = append(flags, set(key+"filters", included)...)
	}
	return flags
}

// steersWrapper reports whether a variable runs code before the wrapper does,
// or tells that where its files are.
func steersWrapper(variable string) bool {
	family, _, _ := strings.Cut(variable, "_")
	return slices.Contains([]string{"ENV", "ZDOTDIR", "SHELL", "SHELLOPTS", "PS4"}, variable) ||
		slices.Contains([]string{"BASH", "LD", "DYLD", "JIG", "XDG"}, family)
}

// confirmGoverned asks again with the final flags, since an administrator's
// requirements beat them and Codex skips a hook without a word.
func confirmGoverned(s *server, needsFullAccess bool) error {
	const fix = "; ask whoever manages its requirements.toml to allow that, or use another agent"
	listed, err := s.hooks()
	if err != nil {
		return err
	}
	if !allRun(listed, func(h listedHook) bool { return h.Source == fromFlags }) {
		return errors.New("codex would not run jig's hooks" + fix)
	}
	var managed struct {
		Requirements struct {
			AllowedSandboxModes []string
			FeatureRequirements map[string]bool
		}
	}
	switch err := s.call("configRequirements/read", nil, &managed); {
	case err != nil:
		return err
	case needsFullAccess && managed.Requirements.AllowedSandboxModes != nil && !slices.Contains(managed.Requirements.AllowedSandboxModes, fullAccess):
		return errors.New("codex may not use the sandbox mode " + fullAccess + ", which jig needs to run commands in its own sandbox" + fix)
	case managed.Requirements.FeatureRequirements["unified_exec_tty"]:
		return errors.New("codex may not switch off unified_exec_tty, with which it can type commands that no hook sees" + fix)
	}
	return nil
}
