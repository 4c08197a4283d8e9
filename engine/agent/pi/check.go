package pi

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
)

const (
	npmPackage = "@earendil-works/pi-coding-agent"
	npmInstall = "`npm install -g " + npmPackage + "@latest`"
)

// Check implements agent.Agent. Under an old Node, npm silently installs a Pi
// that lacks events which the bridge needs. Starting Pi to ask would take a
// second, so this reads npm's manifest, and passes any other kind of install.
func (Agent) Check() error {
	if err := agent.Installed(name, "install it with "+npmInstall); err != nil {
		return err
	}
	program, _ := proc.Look(name)
	program = fspath.Real(program)
	version := packageVersion(program)
	if version == "" {
		return nil
	}
	if older(version, 1, 0) {
		return fmt.Errorf("pi is version %s, and jig needs 1.0 or later; with Node 22.19 or later, run %s", version, npmInstall)
	}
	if filepath.Ext(program) != ".js" {
		return nil
	}
	node, _ := proc.Run(context.Background(), proc.Cmd{Argv: []string{"node", "--version"}, Env: proc.BaseEnv(), Timeout: 5 * time.Second})
	if older(node.Text(), 22, 19) {
		return fmt.Errorf("pi needs Node 22.19 or later, and the one in PATH is %s; install a newer Node", node.Text())
	}
	return nil
}

func packageVersion(program string) string {
	dir := program
	for range 3 { // dist/bundle/cli.js
		dir = filepath.Dir(dir)
		var manifest struct{ Name, Version string }
		data, _ := os.ReadFile(filepath.Join(dir, "package.json"))
		if json.Unmarshal(data, &manifest) == nil && strings.HasSuffix(manifest.Name, "/pi-coding-agent") {
			return manifest.Version
		}
	}
	return ""
}

// older is false for a version that it cannot read.
func older(version string, wantMajor, wantMinor int) bool {
	var major, minor int
	_, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "%d.%d", &major, &minor)
	return err == nil && (major < wantMajor || major == wantMajor && minor < wantMinor)
}
