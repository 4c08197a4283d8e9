package service

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

func TestInstallAndUninstallCanBeRepeated(t *testing.T) {
	for _, c := range []struct {
		goos               string
		user               bool
		install, uninstall string
	}{
		{"linux", false, "daemon-reload; enable FILE; restart jig-ann.service", "stop jig-ann.service; disable jig-ann.service; daemon-reload"},
		{
			"linux", true, "--user daemon-reload; --user enable FILE; --user restart jig.service",
			"--user stop jig.service; --user disable jig.service; --user daemon-reload",
		},
		{"darwin", false, "bootout " + job() + "; enable " + job() + "; bootstrap " + domain() + " FILE", "bootout " + job()},
	} {
		m, o := newMachine(t, c.goos), Options{Jig: jig, User: c.user}
		want := m.plan(t, o)
		for range 2 {
			unit, err := m.Install(t.Context(), o)
			if err != nil || unit.Path != want.Path || testkit.Read(t, want.Path) != want.Text {
				t.Fatalf("%+v, %v", unit, err)
			}
		}
		for _, there := range []bool{true, false} {
			if path, removed, err := m.Uninstall(t.Context(), Options{User: c.user}); path != want.Path || removed != there || err != nil {
				t.Errorf("%s, %v, %v", path, removed, err)
			}
		}
		if got := strings.ReplaceAll(strings.Join(m.calls, "; "), want.Path, "FILE"); got != c.install+"; "+c.install+"; "+c.uninstall {
			t.Errorf("calls: %s", got)
		}
	}
}

func TestAUnitThatIsNotJigsIsLeftAlone(t *testing.T) {
	for _, place := range []func(path string) error{
		func(path string) error { return os.WriteFile(path, []byte("[Service]\n"), 0o644) },
		func(path string) error { return os.Symlink("/dev/null", path) },
	} {
		m, o := newMachine(t, "linux"), Options{Jig: jig}
		path := m.plan(t, o).Path
		testkit.Must(t, place(path))
		before := testkit.Read(t, path)
		_, err := m.Install(t.Context(), o)
		testkit.Contains(t, fmt.Sprint(err), "not written by jig")
		_, _, err = m.Uninstall(t.Context(), o)
		testkit.Contains(t, fmt.Sprint(err), "not written by jig")
		if testkit.Read(t, path) != before || len(m.calls) > 0 {
			t.Errorf("it was touched: %q", m.calls)
		}
	}
}

func TestWithoutAManagerNothingIsWritten(t *testing.T) {
	m, o := newMachine(t, "linux"), Options{Jig: jig}
	m.broken = "--property"
	_, err := m.Install(t.Context(), o)
	testkit.Contains(t, fmt.Sprint(err), "cannot reach systemd", "jig daemon start")
	if there, _ := installed(m.plan(t, o).Path); there {
		t.Error("a unit was left")
	}
}

func TestAServiceThatWillNotStopKeepsItsUnit(t *testing.T) {
	m, o := newMachine(t, "linux"), Options{Jig: jig}
	unit, err := m.Install(t.Context(), o)
	testkit.Must(t, err)
	m.broken = "stop"
	if _, removed, err := m.Uninstall(t.Context(), o); removed || err == nil || testkit.Read(t, unit.Path) != unit.Text {
		t.Errorf("%v, %v", removed, err)
	}
}

func TestTheSudoCommandCarriesWhatSudoWouldDrop(t *testing.T) {
	m, o := newMachine(t, "linux"), Options{Jig: jig, Env: []string{"A=b c"}}
	m.env["JIG_STATE_DIR"] = "/srv/state"
	unit, who, err := m.choose(o)
	testkit.Must(t, err)
	testkit.Contains(t, advise(fs.ErrPermission, unit, m.sudoInstall(who, o)).Error(),
		"sudo /opt/bin/jig daemon install --env 'PATH=/opt/bin:/usr/bin' --env 'JIG_STATE_DIR=/srv/state' --env 'A=b c'")
}

func TestMissingPermissionGivesTheFix(t *testing.T) {
	testkit.ObeyFileModes(t)
	m, o := newMachine(t, "linux"), Options{Jig: jig}
	unit, err := m.Install(t.Context(), o)
	testkit.Must(t, err)
	testkit.Must(t, os.Chmod(filepath.Dir(unit.Path), 0o555))
	t.Cleanup(func() { _ = os.Chmod(filepath.Dir(unit.Path), 0o755) })
	_, err = m.Install(t.Context(), o)
	testkit.Contains(t, fmt.Sprint(err), "sudo /opt/bin/jig daemon install")
	_, _, err = m.Uninstall(t.Context(), o)
	testkit.Contains(t, fmt.Sprint(err), "sudo /opt/bin/jig daemon uninstall")
}
