package hosts

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/sys/chars"
	"jig/engine/sys/proc"
	"jig/engine/sys/self"
	"jig/engine/work/person"
	"jig/models"
)

// List says how each host stands now.
func (hs *Hosts) List(ctx context.Context) []models.Host {
	all := []models.Host{}
	for _, s := range hs.survey(ctx, true) {
		all = append(all, s.Host)
	}
	return all
}

// MissingError reports a host that needs a copy of this program, and can run one.
type MissingError struct{ error }

// Examine connects to a host, which need not be in the config, and returns what its doctor says of all that a worker needs.
func (hs *Hosts) Examine(ctx context.Context, name string, entry config.Host) (findings []models.Checkup, err error) {
	if err := person.Only(hs.Dirs); err != nil {
		return nil, err
	}
	c, err := hs.dial(ctx, name, entry)
	if refused, is := errors.AsType[*dialError](err); is && refused.needsJig {
		if !samePlatform(c.platform) {
			problem, _, _ := strings.Cut(err.Error(), "; ")
			return nil, fmt.Errorf("%s, and this one cannot run on %s; build jig %s for that, and put it in ~/.local/bin there", problem, c.platform, self.Version())
		}
		return nil, MissingError{err}
	}
	if err != nil {
		return nil, err
	}
	defer c.Close()
	var diagnosis models.Diagnosis
	if err := c.Call(ctx, "Admin.Doctor", &diagnosis, false); err != nil {
		return nil, explain(name, err)
	}
	disarm(reflect.ValueOf(&diagnosis))
	findings = []models.Checkup{{Check: "link", Level: models.LevelOK, Detail: "jig " + self.Version() + " on " + c.platform}}
	if c.banner != "" {
		findings = append(findings, models.Checkup{
			Check: "login script", Level: models.LevelWarn, Detail: fmt.Sprintf("it prints %q, which jig skips", c.banner),
			Fix: "have it print only in an interactive shell, as with `case $- in *i*) echo hello;; esac`",
		})
	}
	for _, f := range diagnosis.Findings[:min(len(diagnosis.Findings), 100)] {
		needed := slices.Contains([]string{"git", "sandbox", "agent", "login", "terminals"}, f.Check) && f.Level != models.LevelSkip
		if needed || f.Level == models.LevelFail {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

func samePlatform(uname string) bool {
	system, machine, _ := strings.Cut(strings.ToLower(uname), " ")
	return system == runtime.GOOS && cmp.Or(map[string]string{"x86_64": "amd64", "aarch64": "arm64"}[machine], machine) == runtime.GOARCH
}

// installScript puts its input in place only once that is whole, and runs.
const installScript = `to=` + installedAt + `; mkdir -p "${to%%/*}" || exit; trap "rm -f \"\$to.$$\"" EXIT; trap "exit 1" HUP PIPE TERM; ` +
	`cat > "$to.$$" && [ $(wc -c < "$to.$$") -eq %d ] && chmod 755 "$to.$$" && "$to.$$" version && mv -f "$to.$$" "$to"`

// Install copies this program to a host.
func (hs *Hosts) Install(ctx context.Context, name string, entry config.Host) error {
	path, err := os.Executable()
	if err := cmp.Or(person.Only(hs.Dirs), err); err != nil {
		return err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	c := hs.command(entry, fmt.Sprintf(installScript, len(program)))
	c.Stdin, c.Timeout, c.Limit = bytes.NewReader(program), 15*time.Minute, mostBanner
	switch _, err = proc.Run(ctx, c); {
	case err == nil || ctx.Err() != nil:
		return err
	case isDiskFull(err.Error()):
		return diskFull(name)
	}
	return fmt.Errorf("jig was not copied to %s (%s); if this build cannot run there, make one with CGO_ENABLED=0", name, spelled(chars.ClipStart(err.Error(), 300)))
}

// CheckUnused returns an error if a host has workers. With force, one that does not answer has none.
func (hs *Hosts) CheckUnused(ctx context.Context, name string, force bool) error {
	if err := person.Only(hs.Dirs); err != nil {
		return err
	}
	s := hs.recall(name)
	var unreached error
	if _, faulty := hs.entry(name); faulty == nil {
		s, unreached = hs.look(ctx, name)
	}
	var names []string
	for _, w := range s.Rows {
		names = append(names, w.Name)
	}
	listed := chars.Clip(strings.Join(names, ", "), 200)
	switch {
	case s.Connected && names != nil:
		return fmt.Errorf("%s has the workers %s; land or remove them first", name, listed)
	case force:
	case names != nil:
		return fmt.Errorf("%s does not answer, and last had the workers %s; remove them once it is back, or if it is gone for good, give --force", name, listed)
	case unreached != nil && len(hs.Sent(name)) > 0:
		return fmt.Errorf("%s does not answer, so it may have workers; try again once it is back, or if it is gone for good, give --force", name)
	}
	return nil
}
