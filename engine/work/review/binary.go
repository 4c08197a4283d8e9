package review

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"jig/engine/sys/git"
	"jig/models"
	"jig/models/diff"
)

// mediaEndings are those of files that are expected to be binary, and whose bytes nobody reads.
const mediaEndings = " .png .jpg .jpeg .gif .webp .avif .ico .icns .pdf .woff .woff2 .ttf .otf .mp3 .mp4 .mov .wav .ogg .webm .zip .gz .tgz .xz .zst .jar "

func isMedia(f models.FileDiff) bool {
	return f.NewMode != "100755" && strings.Contains(mediaEndings, " "+strings.ToLower(path.Ext(f.Path))+" ")
}

// openBinaries gives hunks to the wanted files that git calls binary. One NUL byte, an attribute
// or 4 MiB of padding is enough for git, and a script still runs with any of them.
// A file that lies beyond maxPatch gets none.
func openBinaries(ctx context.Context, h *git.Handle, from, to string, context int, files []models.FileDiff, wanted func(models.FileDiff) bool) error {
	const atOnce = 200
	var closed []int
	for i, f := range files {
		if f.Binary && len(f.Hunks) == 0 && wanted(f) {
			closed = append(closed, i)
		}
	}
	room := maxPatch
	for some := range slices.Chunk(closed, atOnce) {
		args := git.DiffArgs(from, to, "--patch", "--text", "--unified="+strconv.Itoa(context))
		for _, i := range some {
			args = append(args, files[i].Path, cmp.Or(files[i].OldPath, files[i].Path))
		}
		res, err := h.Run(ctx, git.Cmd{Args: args, Limit: room})
		if err != nil {
			return err
		}
		parsed := diff.Parse(string(res.Stdout))
		if res.Truncated {
			parsed = parsed[:max(len(parsed)-1, 0)]
		}
		for _, text := range parsed {
			if i, found := find(files, text.Path); found && files[i].Binary && sameHeader(files[i], text) {
				files[i].Hunks = text.Hunks
			}
		}
		if room -= len(res.Stdout); room <= 0 {
			break
		}
	}
	return nil
}

func sameHeader(a, b models.FileDiff) bool {
	return a.OldPath == b.OldPath && a.OldMode == b.OldMode && a.NewMode == b.NewMode
}

// readable reports whether a binary file's hunks are nearly all text, or were before the change.
func readable(f models.FileDiff) bool {
	var before, added textShare
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			switch line[0] {
			case '+':
				added.count(line[1:])
			case '-', ' ':
				before.count(line[1:])
			}
		}
	}
	return before.mostly() || added.mostly()
}

// textShare counts characters, and those among them that no text has.
type textShare struct{ all, odd int }

func (s *textShare) count(line string) {
	s.all++ // the line feed
	for _, r := range line {
		if s.all++; r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			s.odd++
		}
	}
}

func (s textShare) mostly() bool { return s.odd*10 < s.all }

// unreadIn is editsIn, with the lines of each binary file of which d shows some.
func unreadIn(ctx context.Context, h *git.Handle, d models.ReviewDiff, read, to string, only []models.FileDiff) ([]models.FileDiff, bool, error) {
	unread, cut, err := editsIn(ctx, h, read, to, only)
	if err != nil {
		return nil, false, err
	}
	return unread, cut, openBinaries(ctx, h, read, to, 0, unread, func(u models.FileDiff) bool {
		i, found := find(d.Files, u.Path)
		return found && len(d.Files[i].Hunks) > 0
	})
}
