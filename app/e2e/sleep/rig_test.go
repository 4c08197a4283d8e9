package sleep

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/ram"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

// machine is a rig.Machine whose memory a test can make short.
type machine struct {
	*rig.Machine
	t *testing.T
}

func newMachine(t *testing.T, m *rig.Machine, config string) machine {
	m.Setenv(ram.StandIn, m.Root)
	m.Configure("daemon.interval_seconds = 1\n" + config)
	return machine{m, t}
}

func (m machine) free(megabytes int) {
	testkit.Must(m.t, store.WriteFile(filepath.Join(m.Root, "proc", "meminfo"), fmt.Appendf(nil, "MemTotal: 8192000 kB\nMemAvailable: %d kB\n", megabytes<<10)))
}

func (m machine) short()  { m.free(100) }
func (m machine) plenty() { m.free(6000) }

type row struct {
	rig.Row
	Asleep bool
}

func (m machine) await(name string, wanted func(row) bool) (found row) {
	m.t.Helper()
	testkit.Eventually(m.t, func() error {
		var rows []row
		testkit.Must(m.t, json.Unmarshal([]byte(m.Jig("ps", "--json")), &rows))
		for _, found = range rows {
			if found.Name == name && wanted(found) {
				return nil
			}
		}
		return fmt.Errorf("%s is not as wanted in %+v\n%s", name, rows, m.logs())
	})
	return found
}

func asleep(r row) bool { return r.Asleep && r.State == "idle" }
func awake(r row) bool  { return !r.Asleep && r.State == "idle" }

// logs returns what the daemon has said, but for its ticks.
func (m machine) logs() (text string) {
	var status models.DaemonStatus
	if _ = json.Unmarshal(m.Run("", "daemon", "status", "--json").Stdout, &status); status.Log == "" {
		return ""
	}
	for line := range strings.Lines(testkit.Read(m.t, status.Log)) {
		if !strings.Contains(line, "tick") {
			text += line
		}
	}
	return text
}

// logged waits until the daemon's log holds a text.
func (m machine) logged(reason string) {
	m.t.Helper()
	testkit.Eventually(m.t, func() error {
		if text := m.logs(); !strings.Contains(text, reason) {
			return fmt.Errorf("the daemon has not said %q:\n%s", reason, text)
		}
		return nil
	})
}

func (m machine) events(name string, kind models.EventType) (found []models.Event) {
	files, _ := filepath.Glob(m.State("events", "shop-"+name+"-*", store.EventLog))
	testkit.Equal(m.t, "the logs of "+name, len(files), 1)
	_, err := store.Scan(files[0], 0, func(e models.Event) {
		if e.Type == kind {
			found = append(found, e)
		}
	})
	testkit.Must(m.t, err)
	return found
}

// turn sends a message, and waits until the agent has ended its turn with the answer.
func (m machine) turn(model *scripted.Model, name, message, answer string, steps ...scripted.Step) {
	m.t.Helper()
	before := len(m.events(name, models.EventIdle))
	model.Then(append(steps, scripted.Say(answer))...)
	m.Jig("send", name, message)
	m.await(name, func(r row) bool {
		return len(m.events(name, models.EventIdle)) > before && strings.Contains(r.Said, answer)
	})
}

// heardOnce checks that the model's latest request has each text once.
func heardOnce(t *testing.T, model *scripted.Model, texts ...string) {
	t.Helper()
	heard := model.Heard()
	for _, text := range texts {
		if n := strings.Count(heard[len(heard)-1], text); n != 1 {
			t.Errorf("the model heard %q %d times in\n%s", text, n, heard[len(heard)-1])
		}
	}
}
