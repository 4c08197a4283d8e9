package shell

import (
	"slices"
	"strconv"
	"strings"

	"jig/models"
)

// job stands for the process ids that a call prints. It adds the pid file or port
// that they come from to w.jobs, and returns someJob followed by that index.
func (w *walker) job(a *arguments, part Part) string {
	var source models.Signalled
	if len(part.Files) > 0 {
		source.PidFile = part.Files[0].Path
	}
	words := texts(a.operands)
	for _, o := range a.options {
		words = append(words, o.name)
	}
	for _, text := range words {
		if port := text[strings.LastIndexByte(text, ':')+1:]; isNumber(port) && port != text {
			source.Lookup = portLookup(port, slices.ContainsFunc(words, func(text string) bool { return strings.HasSuffix(text, ":LISTEN") }))
		}
	}
	w.jobs = append(w.jobs, source)
	return someJob + strconv.Itoa(len(w.jobs)-1)
}

func portLookup(port string, listening bool) []string {
	if listening {
		return []string{"lsof", "-t", "-i:" + port, "-sTCP:LISTEN"}
	}
	return []string{"lsof", "-t", "-i:" + port}
}

// signalled lists the processes that a call names, other than the shell's own jobs.
func (w *walker) signalled(a *arguments) (all []models.Signalled) {
	for _, target := range a.pick(keySignals) {
		text := strings.TrimSpace(plain(target.text))
		number, isJob := strings.CutPrefix(text, someJob)
		switch n, err := strconv.Atoi(number); {
		case err != nil:
		case !isJob:
			all = append(all, models.Signalled{Pid: n})
		case n < len(w.jobs):
			all = append(all, w.jobs[n])
		}
	}
	for _, target := range a.pick(keyPorts) {
		if port, isFuser := strings.CutSuffix(target.text, "/tcp"); isNumber(port) && isFuser {
			all = append(all, models.Signalled{Lookup: []string{"fuser", target.text}})
		} else if isNumber(port) {
			all = append(all, models.Signalled{Lookup: portLookup(port, true)})
		}
	}
	return all
}
