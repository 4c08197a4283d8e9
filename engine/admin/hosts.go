package admin

import (
	"context"
	"errors"
	"fmt"

	"jig/config"
	"jig/engine/admin/setup"
	"jig/engine/daemon/hosts"
	"jig/engine/sys/store"
	"jig/models"
)

// AddHost examines a host, and if workers can run there, puts it in the user's config.
// With install it first copies this program there, if need be. A host that is there already is only examined.
func (ad *Admin) AddHost(ctx context.Context, name string, entry config.Host, install bool, report models.Reporter) ([]models.Checkup, error) {
	if err := config.CheckHostName(name); err != nil {
		return nil, fmt.Errorf("%q %w", name, err)
	}
	if err := config.CheckDestination(entry.SSH); err != nil && entry.Command == nil {
		return nil, fmt.Errorf("the destination %q %w", entry.SSH, err)
	}
	known, has := ad.Settings.Of("").Hosts[name]
	if has && hosts.Via(known) != hosts.Via(entry) {
		return nil, fmt.Errorf("there is a host %s already, at %s; choose another name, or run `jig hosts remove %[1]s`", name, hosts.Via(known))
	}
	if has && entry.Copy && !known.Copy {
		return nil, fmt.Errorf("there is a host %s already; set copy = true under [hosts.%[1]s] in your config", name)
	}
	report.Tell(models.StepBegun, "connecting to %s", name)
	findings, err := ad.Hosts.Examine(ctx, name, entry)
	if errors.As(err, new(hosts.MissingError)) && install {
		report.Tell(models.StepBegun, "copying jig to ~/.local/bin on %s", name)
		if err = ad.Hosts.Install(ctx, name, entry); err == nil {
			findings, err = ad.Hosts.Examine(ctx, name, entry)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, f := range findings {
		if f.Level == models.LevelFail && (f.Check == "git" || f.Check == "folder") {
			return findings, fmt.Errorf("no worker can run on %s until that is mended", name)
		}
	}
	if has {
		return findings, nil
	}
	return findings, setup.AddHost(ad.Dirs, name, entry)
}

// RemoveHost takes a host that has no workers out of the config. Nothing is deleted there.
func (ad *Admin) RemoveHost(ctx context.Context, name string, force bool) error {
	if err := config.CheckHostName(name); err != nil {
		return fmt.Errorf("%q %w", name, err)
	}
	if err := ad.Hosts.CheckUnused(ctx, name, force); err != nil {
		return err
	}
	if err := setup.RemoveHost(ad.Dirs, name); err != nil {
		return err
	}
	return store.RemoveAll(ad.Hosts.Folder(name))
}
