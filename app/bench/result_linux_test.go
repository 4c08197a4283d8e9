package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/extend/plugin/plugintest"
	"jig/engine/sys/testkit"
)

const (
	resultToken = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	resultEmail = "u00000@mail.org"
	// resultRules has a call masked if its argument says so.
	resultRules = `classify = [
  {tool = "mcp__db__query", param = "at", value = "live", environment = "production", effect = "read"},
  {tool = "mcp__db__query", param = "at", value = "staging", environment = "staging", effect = "read"},
]
environments.staging.kind = "test"
`
	// resultPlugin prints the file $HOME/result.
	resultPlugin = `[environments.staging]
kind = "test"
[tools.query]
description = "Lists rows"
environment = "{{at}}"
effect = "read"
input = { type = "object", properties = { at = { type = "string" } } }
command = ["sh", "./query.sh"]
`
	// resultServer is an MCP server that answers a call with that file.
	resultServer = `while read -r line; do id=${line#*'"id":'}; printf '{"jsonrpc":"2.0","id":%s,"result":' "${id%%,*}"
case $line in *tools/call*) cat "$HOME/result" ;; *) printf '{"tools":[]}' ;; esac; echo '}'; done`
	// usageProgram runs a program, and writes its peak memory and CPU time to a file. A child's
	// peak starts at its parent's, so the parent cannot be the benchmark.
	usageProgram = `package main

import ("fmt"; "os"; "os/exec"; "syscall")

func main() {
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Run()
	used := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	os.WriteFile(os.Args[1], fmt.Append(nil, used.Maxrss<<10, used.Utime.Nano()+used.Stime.Nano()), 0o600)
}
`
)

// resultPath is one way by which a result reaches the cleaner.
type resultPath struct {
	name string
	args []string
	// form holds the result at ROWS, or as a string at TEXT, and its environment at AT.
	form string
	// mb is its size, where a limit keeps that under 20.
	mb int
}

func resultPaths() []resultPath {
	const (
		call      = `"session_id":"s","cwd":"CWD","tool_name":"mcp__db__query","tool_use_id":"c","tool_input":{"at":"AT"},"tool_response":`
		post      = `{"hook_event_name":"PostToolUse",` + call
		gemini    = `{"hook_event_name":"AfterTool","mcp_context":{"server_name":"db","tool_name":"query"},` + call
		pi        = `{"hook_event_name":"tool_result","session_id":"s","cwd":"CWD","event":{"toolName":"mcp__db__query","toolCallId":"c","input":{"at":"AT"},`
		text      = `[{"type":"text","text":TEXT}]`
		structure = `"content":[],"structuredContent":{"rows":ROWS}`
	)
	hook := func(agent string) []string { return []string{"hook", agent} }
	proxy := []string{"mcp", "wrap", "--name", "db", "--", "sh", "-c", resultServer}
	return []resultPath{
		{"claude/list", hook("claude"), post + `ROWS}`, 20},
		{"claude/structure", hook("claude"), post + `{"rows":ROWS}}`, 20},
		{"claude/text", hook("claude"), post + text + `}`, 20},
		{"codex/structure", hook("codex"), post + `{` + structure + `}}`, 20},
		{"codex/text", hook("codex"), post + `{"content":` + text + `}}`, 20},
		{"gemini/text", hook("gemini"), gemini + `{"llmContent":` + text + `}}`, 20},
		{"pi/structure", hook("pi"), pi + structure + `}}`, 20},
		{"pi/text", hook("pi"), pi + `"content":` + text + `}}`, 20},
		{"proxy/structure", proxy, `{` + structure + `}`, 14},
		{"proxy/text", proxy, `{"content":` + text + `}`, 14},
		{"plugin/structure", []string{"mcp"}, `{"result":ROWS}`, 8},
		{"plugin/text", []string{"mcp"}, `{"result":TEXT}`, 8},
		{"shell/line", []string{"_filter", "MODE"}, `ROWS`, 20},
	}
}

// jsonRows returns a list of 25-byte rows, of which each has an email address and the first a token.
func jsonRows(size int) string {
	rows := []byte(`[{"a":"` + resultToken + `"}`)
	for i := 0; len(rows) < size; i++ {
		rows = fmt.Appendf(rows, `,{"to":"u%05d@mail.org"}`, i%100_000)
	}
	return string(rows) + "]"
}

// resultMeter runs jig under usageProgram.
type resultMeter struct {
	*rig.Machine
	program string
}

type resultCost struct {
	size, peak int
	cpu        time.Duration
	output     string
}

func newResultMeter(b *testing.B) resultMeter {
	m, dir := rig.Bare(b), testkit.Dir(b)
	testkit.Write(b, filepath.Join(dir, "go.mod"), "module usage\n")
	testkit.Write(b, filepath.Join(dir, "main.go"), usageProgram)
	rig.Build(b, dir, filepath.Join(dir, "usage"))
	plugintest.Install(b, plugintest.DirsIn(m.Home), "shop", plugintest.Files{"plugin.toml": resultPlugin, "query.sh": `cat "$HOME/result"`})
	m.Configure(resultRules + "[[profiles]]\nplugin = 'shop'\nwhen = {folders = ['" + m.Repo + "']}\n")
	return resultMeter{m, filepath.Join(dir, "usage")}
}

func (m resultMeter) measure(b *testing.B, path resultPath, at, rows string) (cost resultCost) {
	result := strings.NewReplacer("ROWS", rows, "TEXT", strconv.Quote(rows), "AT", at, "CWD", m.Dir).Replace(path.form)
	report := filepath.Join(m.Root, "usage")
	cmd := exec.Command(m.program, report, m.Bin("jig"))
	for _, arg := range path.args {
		cmd.Args = append(cmd.Args, strings.Replace(arg, "MODE", map[string]string{"staging": "redact", "live": "mask"}[at], 1))
	}
	cmd.Dir, cmd.Env, cmd.Stderr = m.Dir, m.Env, os.Stderr
	if path.args[0] == "mcp" {
		testkit.Write(b, filepath.Join(m.Home, "result"), result)
		cost.output = callOnce(b, cmd, at)
	} else {
		cmd.Stdin = strings.NewReader(result)
		output, err := cmd.Output()
		testkit.Must(b, err)
		cost.output = string(output)
	}
	_, err := fmt.Sscan(testkit.Read(b, report), &cost.peak, &cost.cpu)
	testkit.Must(b, err)
	testkit.Must(b, os.RemoveAll(m.State("spill")))
	cost.size = len(result)
	return cost
}

// callOnce starts an MCP server, and returns its answer to one call.
func callOnce(b *testing.B, cmd *exec.Cmd, at string) (answer string) {
	in, err := cmd.StdinPipe()
	testkit.Must(b, err)
	out, err := cmd.StdoutPipe()
	testkit.Must(b, err)
	testkit.Must(b, cmd.Start())
	lines := bufio.NewReader(out)
	for id, request := range []string{
		`"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`,
		`"tools/call","params":{"name":"query","arguments":{"at":"` + at + `"}}`,
	} {
		_, err = io.WriteString(in, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%s}`+"\n", id, request))
		testkit.Must(b, err)
		answer, err = lines.ReadString('\n')
		testkit.Must(b, err)
	}
	testkit.Must(b, in.Close())
	testkit.Must(b, cmd.Wait())
	return answer
}

// BenchmarkLargeResult gives the peak memory of cleaning a JSON result, as a multiple
// of its size, and its CPU time as a multiple of that for a tenth of it. Ten is linear.
func BenchmarkLargeResult(b *testing.B) {
	m := newResultMeter(b)
	for _, path := range resultPaths() {
		b.Run(path.name+"/redacted", func(b *testing.B) { m.compare(b, path, "staging", path.mb*1e6) })
		b.Run(path.name+"/masked", func(b *testing.B) { m.compare(b, path, "live", min(path.mb, 14)*1e6) })
	}
	b.Run("jig mask", func(b *testing.B) { m.compare(b, resultPath{args: []string{"mask"}, form: "ROWS"}, "live", 14e6) })
}

func (m resultMeter) compare(b *testing.B, path resultPath, at string, size int) {
	var small, large resultCost
	for b.Loop() {
		small, large = m.measure(b, path, at, jsonRows(size/10)), m.measure(b, path, at, jsonRows(size))
	}
	if out := large.output; !strings.Contains(out, "[redacted:github]") || strings.Contains(out, resultEmail) == (at == "live") {
		b.Fatalf("it was not cleaned as %s is: %.300s", at, out)
	}
	multiple, ratio := float64(large.peak)/float64(large.size), float64(large.cpu)/float64(small.cpu)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(large.size)/1e6, "MB")
	b.ReportMetric(float64(large.peak)/1e6, "peak-MB")
	b.ReportMetric(multiple, "x-size")
	b.ReportMetric(large.cpu.Seconds(), "cpu-s")
	b.ReportMetric(ratio, "x-tenth")
	// jig takes 25 MB with any result, which is much beside a smaller one.
	if budget := max(5*large.size, 125e6); large.peak > budget || ratio > 20 {
		b.Errorf("it took %d MB, and %.1f times as long as a tenth; the budgets are %d and 20", large.peak/1e6, ratio, budget/1e6)
	}
}

// BenchmarkHugeResult sends a list of 30 million numbers, 60 MB, down each path.
func BenchmarkHugeResult(b *testing.B) {
	m, numbers := newResultMeter(b), "[1"+strings.Repeat(",1", 30e6)+"]"
	for _, path := range resultPaths() {
		for name, at := range map[string]string{"redacted": "staging", "masked": "live"} {
			b.Run(path.name+"/"+name, func(b *testing.B) {
				var cost resultCost
				for b.Loop() {
					cost = m.measure(b, path, at, numbers)
				}
				cleaned := strings.Contains(cost.output, "jig kept the first") || path.args[0] == "_filter" && cost.output == numbers
				if refused := strings.Contains(cost.output, " less"); !refused && (!cleaned || at == "live") || cost.peak > 5*cost.size {
					b.Errorf("it took %d MB, and gave %.300s", cost.peak/1e6, cost.output)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(cost.peak)/1e6, "peak-MB")
				b.ReportMetric(cost.cpu.Seconds(), "cpu-s")
			})
		}
	}
}
