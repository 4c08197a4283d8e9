package checkpoint

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/testkit"
)

// A few names, so that changes collide: a file becomes a folder, an ignored path a tracked one.
var (
	someNames    = []string{"a", "b", "src", "data", ".env", "x y", "run.log", "a.go"}
	someCommands = []string{
		"git add -A", "git add -f .", "git add -N .", "git commit -qm Step", "git commit -qam Step", "git commit -q --amend -m Again",
		"git reset -q", "git reset -q --hard", "git reset -q --soft HEAD~", "git checkout -q .", "git clean -qfd", "git clean -qfdx",
		"git stash -qu", "git rm -rq --cached .", "git switch -q --detach", "git switch -q fix",
		"echo a >> .gitignore", "echo '!data/' >> .gitignore", "rm -f .gitignore",
	}
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func somePath(r *rand.Rand) string {
	path := pick(r, someNames...)
	for r.IntN(3) == 0 {
		path += "/" + pick(r, someNames...)
	}
	return path
}

// change does one thing at random. Many fail, as a file is in the way, and that is no fault.
func (s *sample) change(r *rand.Rand) {
	root, err := os.OpenRoot(s.root)
	testkit.Must(s.t, err)
	defer root.Close()
	path := somePath(r)
	switch r.IntN(10) {
	case 0, 1, 2:
		_ = root.MkdirAll(filepath.Dir(path), 0o755)
		_ = root.WriteFile(path, fmt.Appendf(nil, "%02d\x00\r\n", r.IntN(100))[:pick(r, 0, 2, 5)], 0o644)
	case 3:
		_ = root.RemoveAll(path)
	case 4:
		_ = root.Rename(path, somePath(r))
	case 5:
		_ = root.Symlink(somePath(r), path)
	case 6:
		_ = root.Chmod(path, pick[os.FileMode](r, 0o700, 0o755, 0o775))
	case 7:
		_ = root.MkdirAll(path, 0o755)
	default:
		s.sh(pick(r, someCommands...) + " || true")
	}
}

// edit writes as a file tool does, after a checkpoint of that file alone. Like
// the gate, it gives up on a path with a link in it.
func (s *sample) edit(r *rand.Rand) (id string) {
	path := somePath(r)
	full := filepath.Join(s.root, path)
	for at := full; at != s.root; at = filepath.Dir(at) {
		if info, err := os.Lstat(at); err == nil && (info.Mode()&os.ModeSymlink != 0 || info.IsDir() == (at == full)) {
			return ""
		}
	}
	_, err := s.SaveFiles(s.t.Context(), "Write", []string{path})
	testkit.Must(s.t, err)
	testkit.Write(s.t, full, fmt.Sprint(r.Int()))
	all, err := s.List()
	testkit.Must(s.t, err)
	return all[len(all)-1].ID
}

func TestEveryCheckpointRestoresByteForByte(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, r := newSample(t), rand.New(rand.NewPCG(seed, 1))
			var ids []string
			want := map[string]snapshot{}
			keep := func(id string, state snapshot) {
				if id != "" {
					ids = append(ids, id)
					want[id] = state
				}
			}
			for range 10 {
				for range 1 + r.IntN(8) {
					s.change(r)
				}
				keep(s.save(pick(r, BeforeCall, TurnEnd)).ID, s.snapshot())
				for r.IntN(2) == 0 {
					before := s.snapshot()
					keep(s.edit(r), before)
				}
				s.save(BeforeCall)
			}
			collectGarbage(t, s.main)
			r.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
			for _, id := range ids {
				s.undo(id)
				s.mustMatch("at "+id, want[id])
			}
		})
	}
}
