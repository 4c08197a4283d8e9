package plugin

import (
	"context"
	"encoding/binary"
	"hash/adler32"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"jig/config"
	"jig/engine/sys/store"
	"jig/models"
)

// digestVersion starts the digest. It is a cache: any other is made anew.
const digestVersion = "jig plugins 1\n"

func (s Store) digestFile() string { return filepath.Join(s.state(), "digest") }

// Installed returns what config.Load needs of the plugins. Every hook calls it,
// so it reads one digest, and parses and hashes only if a file's stat has changed.
// With save, it then writes the digest anew.
func (s Store) Installed(save bool) []config.Installed {
	data, err := os.ReadFile(s.digestFile())
	if err != nil && stampOf(s.plugins()) == (stamp{}) && stampOf(s.approvals()) == (stamp{}) {
		return nil
	}
	if plugins, fresh := s.readDigest(string(data)); fresh {
		return plugins
	}
	began := time.Now()
	self, _ := os.Executable() // another jig may read a manifest differently
	var plugins []config.Installed
	watched := []string{s.plugins(), s.approvals(), self}
	for _, name := range s.Names() {
		p := s.Open(context.Background(), name)
		plugins = append(plugins, p.installed())
		watched = append(append(watched, p.Manifest.File, s.approvedCopy(name)), p.files()...)
	}
	if digest, settled := s.digest(plugins, watched, began); settled && save {
		_ = store.WriteFile(s.digestFile(), digest) // without it, hooks are only slower
	}
	return plugins
}

func (p *Plugin) installed() config.Installed {
	i := config.Installed{Name: p.Name, File: p.Manifest.File, State: p.State, Approved: p.was != nil, Packs: []config.Pack{p.Manifest.Pack()}}
	if p.was != nil && p.was != p.Manifest {
		i.Packs = append(i.Packs, p.was.Pack())
	}
	if p.Problems != nil {
		i.Problem = p.Problems[0]
	}
	return i
}

// files lists what the approved fingerprint covers.
func (p *Plugin) files() (paths []string) {
	for _, mark := range p.approved.Tools {
		paths = append(paths, mark.Program.Path)
		for _, file := range mark.Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// stamp changes whenever a file does, since no program can set its change time.
// It is zero for a file that is not there.
type stamp struct{ inode, size, changed int64 }

func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return stamp{}
	}
	return stamp{int64(info.Ino), info.Size, info.Ctim.Nano()}
}

func (st stamp) text() string {
	data := make([]byte, 0, 24)
	for _, number := range []int64{st.inode, st.size, st.changed} {
		data = binary.LittleEndian.AppendUint64(data, uint64(number))
	}
	return string(data)
}

// settledBy reports whether a write after t would have to change the stamp. A
// file system's clock ticks coarsely, and some keep only whole seconds.
func (st stamp) settledBy(t time.Time) bool {
	tick := 50 * time.Millisecond
	if st.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return st.changed < t.Add(-tick).UnixNano()
}

// texts is a list of texts, each after its length.
type texts string

func textsOf(all ...string) string {
	var data []byte
	for _, text := range all {
		data = config.AppendText(data, text)
	}
	return string(data)
}

func (t *texts) next() string {
	text, rest := config.CutText(string(*t))
	*t = texts(rest)
	return text
}

// digest encodes the plugins after the stamps of the files that they came from.
// It is settled unless one of those was changing while it was read.
func (s Store) digest(plugins []config.Installed, watched []string, began time.Time) (data []byte, settled bool) {
	var stamps, list string
	seen := map[string]bool{}
	for _, path := range watched {
		if st := stampOf(path); !st.settledBy(began) {
			return nil, false
		} else if !seen[path] {
			stamps, seen[path] = stamps+textsOf(path, st.text()), true
		}
	}
	for _, p := range plugins {
		fields := []string{
			p.Name, p.File, string(p.State), strconv.FormatBool(p.Approved),
			p.Problem.File, strconv.Itoa(p.Problem.Line), p.Problem.Key, p.Problem.Message,
		}
		for _, pack := range p.Packs {
			fields = append(fields, pack.Dormant, pack.Active)
		}
		list += textsOf(textsOf(fields...))
	}
	body := textsOf(s.plugins(), stamps, list)
	return []byte(textsOf(digestVersion, checksum(body), body)), true
}

// checksum keeps a damaged digest from passing for a looser policy.
func checksum(body string) string {
	return strconv.FormatUint(uint64(adler32.Checksum([]byte(body))), 16)
}

func (s Store) readDigest(data string) (plugins []config.Installed, fresh bool) {
	file := texts(data)
	version, sum, body := file.next(), file.next(), texts(file.next())
	if version != digestVersion || sum != checksum(string(body)) || body.next() != s.plugins() {
		return nil, false
	}
	for stamps := texts(body.next()); stamps != ""; {
		if stampOf(stamps.next()).text() != stamps.next() {
			return nil, false
		}
	}
	for list := texts(body.next()); list != ""; {
		f := texts(list.next())
		p := config.Installed{Name: f.next(), File: f.next(), State: models.PluginState(f.next()), Approved: f.next() == "true"}
		p.Problem.File = f.next()
		p.Problem.Line, _ = strconv.Atoi(f.next())
		p.Problem.Key, p.Problem.Message = f.next(), f.next()
		for f != "" {
			p.Packs = append(p.Packs, config.Pack{Dormant: f.next(), Active: f.next()})
		}
		plugins = append(plugins, p)
	}
	return plugins, true
}
