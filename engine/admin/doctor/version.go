package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/proc"
)

// askVersion runs a program in a home of its own, since some write to it even for this.
func (d Doctor) askVersion(ctx context.Context, argv ...string) (string, error) {
	home, err := os.MkdirTemp("", "jig-doctor")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(home) }()
	res, err := proc.Run(ctx, proc.Cmd{
		Argv: argv, Dir: home, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home},
		Timeout: ProgramLimit, Limit: 1 << 10, Distrust: d.Secrets.Distrust,
	})
	line, _, _ := strings.Cut(strings.TrimSpace(res.Text()), "\n")
	return line, err
}

// isShim tells a version manager's stand-in, which finds no program from another home.
func isShim(path string) bool {
	return filepath.Base(filepath.Dir(path)) == "shims" || strings.Contains(path, "/.volta/bin/")
}

// version is the first dotted number in a text, or nil.
type version []int

func versionIn(text string) version {
	for word := range strings.FieldsSeq(text) {
		v := make(version, 3)
		if n, _ := fmt.Sscanf(strings.TrimPrefix(word, "v"), "%d.%d.%d", &v[0], &v[1], &v[2]); n >= 2 {
			return v
		}
	}
	return nil
}

func (v version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }
