package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

// BenchmarkRequestCleaning times a step of a real agent with jig's installed
// hooks, late in a long conversation: with the code that looks at each request
// to the model, and without it.
func BenchmarkRequestCleaning(b *testing.B) {
	const reads, timed = 30, 25
	for _, d := range []rig.Driver{rig.GeminiDriver(), rig.ClaudeDriver()} {
		for _, cleaning := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/cleaning=%t", d.Agent, cleaning), func(b *testing.B) {
				m := rig.New(b)
				var script []scripted.Step
				for i := range reads + timed {
					file, lines := filepath.Join(m.Repo, fmt.Sprint("file", i)), 1
					if i < reads {
						lines = 500
					}
					testkit.Write(b, file, strings.Repeat(fmt.Sprintf("total = add(total, orders[%d].price) // in cents\n", i), lines))
					script = append(script, d.Read(file))
				}
				model := d.Start(b, m, script...)
				rig.SetInGemini(b, m, "model", `{"disableLoopDetection":true}`) // which wants JSON from the model
				m.Jig("hooks", "install")
				setRequestCleaning(b, m, d.Agent, cleaning)
				argv := d.Headless("go")
				m.Program(append([]string{m.Bin(argv[0])}, argv[1:]...)...)

				gaps, heard := model.Gaps(), model.Heard()
				testkit.Equal(b, "steps", len(gaps), reads+timed)
				b.ReportMetric(float64(slices.Sorted(slices.Values(gaps[reads:]))[timed/2])/float64(time.Millisecond), "ms/step")
				b.ReportMetric(float64(len(heard[len(heard)-1]))/1000, "kB/request")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

func setRequestCleaning(b *testing.B, m *rig.Machine, agent string, on bool) {
	switch {
	case agent == "gemini" && on:
		m.Setenv("NODE_OPTIONS", "--require "+m.Home+"/.gemini/jig-clean.cjs")
	case agent == "claude" && !on:
		mod := m.Home + "/.claude/skills/jig-hooks/hooks/register.js"
		text := testkit.Read(b, mod)
		testkit.Contains(b, text, `on("http.fetch", `)
		testkit.Must(b, os.WriteFile(mod, []byte(strings.Replace(text, `on("http.fetch", `, `on("http.fetch", { url: "none" }, `, 1)), 0o600))
	}
}
