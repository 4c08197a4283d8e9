package secret

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"jig/config"
	"jig/engine/sys/proc"
)

var errLockedKey = Finding{Locked, "the gpg key of the password store is locked", "unlock it by running `pass show` on any entry in a terminal"}

func (r Resolver) storeDir() string {
	return cmp.Or(r.Config.Pass.StoreDir, absolute("PASSWORD_STORE_DIR"), filepath.Join(r.Dirs.Home, ".password-store"))
}

// absolute passes over a relative folder, which the gate does not protect.
func absolute(variable string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return ""
}

func (r Resolver) entryFile(entry string) string { return filepath.Join(r.storeDir(), entry+".gpg") }

func (r Resolver) withGnupg(ctx context.Context, argv ...string) (proc.Result, error) {
	env := append(promptEnv("PASSWORD_STORE_GPG_OPTS"), "PASSWORD_STORE_DIR="+r.storeDir())
	if home := cmp.Or(r.Config.Pass.GnupgHome, absolute("GNUPGHOME")); home != "" {
		env = append(env, "GNUPGHOME="+home)
	}
	return r.run(ctx, proc.Cmd{Argv: argv, Env: env})
}

// findEntry comes first, since pass answers a folder's name with a listing and no error.
func (r Resolver) findEntry(entry string) Finding {
	if f := r.installed("pass", "install pass"); f.State != Found {
		return f
	}
	if _, err := os.Stat(r.storeDir()); err != nil {
		return missing("there is no password store", "run `pass init`, or set secrets.pass.store_dir")
	}
	if info, err := os.Stat(r.entryFile(entry)); err != nil || !info.Mode().IsRegular() {
		return missing("the password store has no such entry", "add it with `pass insert`, or correct the reference")
	}
	return Finding{State: Found}
}

func (r Resolver) readPass(ctx context.Context, entry string) (string, error) {
	if f := r.findEntry(entry); f.State != Found {
		return "", f
	}
	res, err := r.withGnupg(ctx, "pass", "show", "--", entry)
	if err != nil {
		if f := r.checkPass(ctx, entry); f.State == Missing {
			return "", f
		}
		return "", errLockedKey
	}
	if res.Truncated && !strings.Contains(res.Text(), "\n") {
		return "", tooLong("the first line of the entry", maxFile)
	}
	return firstLine(res.Stdout), nil
}

// checkPass reads whom the entry is encrypted to, and asks gpg-agent about those keys.
func (r Resolver) checkPass(ctx context.Context, entry string) Finding {
	if f := r.findEntry(entry); f.State != Found {
		return f
	}
	if _, err := proc.Look("gpg", r.Distrust...); err != nil {
		return Finding{State: NotChecked, Detail: "the entry exists, but there is no gpg to ask about its key"}
	}
	res, _ := r.withGnupg(ctx, "gpg", "--batch", "--pinentry-mode=error", "--status-fd=1", "--list-only", "--decrypt", "--", r.entryFile(entry))
	var recipients []string
	for line := range strings.Lines(res.Text()) {
		if words := strings.Fields(line); len(words) > 2 && words[1] == "ENC_TO" {
			recipients = append(recipients, words[2])
		}
	}
	if len(recipients) == 0 {
		return missing("gpg cannot read the entry", "check secrets.pass.gnupg_home, or add the entry again with `pass insert`")
	}
	best := missing("gpg has no key for the entry", "import your secret key, or set secrets.pass.gnupg_home")
	grips := r.keygrips(ctx)
	for _, id := range recipients {
		switch state := r.keyState(ctx, id, grips[id]); {
		case state == Found:
			return Finding{State: Found}
		case state == Locked:
			best = errLockedKey
		case state == NotChecked && best.State == Missing:
			best = Finding{State: NotChecked, Detail: "the entry exists, but gpg cannot say whether its key is unlocked"}
		}
	}
	return best
}

// keygrips maps the id of each secret key to gpg-agent's name for it.
func (r Resolver) keygrips(ctx context.Context) map[string]string {
	res, _ := r.withGnupg(ctx, "gpg", "--batch", "--no-auto-check-trustdb", "--with-colons", "--with-keygrip", "--list-secret-keys")
	grips, id := map[string]string{}, ""
	for line := range strings.Lines(res.Text()) {
		switch fields := strings.Split(line, ":"); {
		case len(fields) < 10:
		case fields[0] == "sec" || fields[0] == "ssb":
			id = fields[4]
		case fields[0] == "grp":
			grips[id] = fields[9]
		}
	}
	return grips
}

func (r Resolver) keyState(ctx context.Context, id, grip string) State {
	switch {
	case strings.Trim(id, "0") == "": // a hidden recipient
		return NotChecked
	case grip == "":
		return Missing
	}
	// The answer is: S KEYINFO grip type serial id cached protection ...
	res, _ := r.withGnupg(ctx, "gpg-connect-agent", "KEYINFO "+grip, "/bye")
	switch words := strings.Fields(res.Text()); {
	case len(words) < 8 || words[1] != "KEYINFO" || words[3] != "D": // not on disk, as with a smartcard
		return NotChecked
	case words[6] == "1" || words[7] == "C":
		return Found
	}
	return Locked
}

// Unlock decrypts and discards one pass entry, if unlock_at_start is set, so
// that gpg asks for its passphrase now and not in the middle of a task. It takes
// the first of the references that is in pass, or else the store's first entry.
func (r Resolver) Unlock(ctx context.Context, references ...string) error {
	if !r.Config.Pass.UnlockAtStart || !r.Config.Enabled(config.BackendPass) {
		return nil
	}
	entry := r.entryToUnlock(references)
	if entry == "" {
		return missing("the password store has no entry to unlock", "add one with `pass insert`, or remove secrets.pass.unlock_at_start")
	}
	_, err := r.read(ctx, config.Reference{Backend: config.BackendPass, Name: entry})
	return err
}

func (r Resolver) entryToUnlock(references []string) (entry string) {
	for _, text := range references {
		if ref, _ := config.ParseReference(text); ref.Backend == config.BackendPass && r.findEntry(ref.Name).State == Found {
			return ref.Name
		}
	}
	_ = fs.WalkDir(os.DirFS(r.storeDir()), ".", func(path string, file fs.DirEntry, err error) error {
		switch {
		case err != nil: // a folder that cannot be read has no entry to offer
		case file.IsDir() && path != "." && file.Name()[0] == '.':
			return fs.SkipDir
		case file.Type().IsRegular() && strings.HasSuffix(path, ".gpg"):
			entry = strings.TrimSuffix(path, ".gpg")
			return fs.SkipAll
		}
		return nil
	})
	return entry
}
