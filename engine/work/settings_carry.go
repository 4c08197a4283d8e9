package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"jig/config"
	"jig/engine/sys/chars"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// maxWithheld keeps a reason short, since every request repeats it.
const maxWithheld = 500

// Carry returns the person's policy and settings for a main checkout, as a host's
// Accept takes them. The same inputs give the same bytes. It fails while the policy is broken.
func (s *Settings) Carry(checkout string) ([]byte, error) {
	cfg := s.Of(checkout)
	if cfg.Carried != nil {
		return nil, fmt.Errorf("%s is a copy that another machine has sent; spawn from that machine", checkout)
	}
	at, err := git.Locate(checkout)
	if err != nil {
		return nil, fmt.Errorf("the policy of %s cannot be read: %w", checkout, err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), copyPolicyTimeout)
	defer cancel()
	return cfg.Carry(s.Dirs.Home, checkout, s.Manager.Trusted(ctx, at.Repo, cfg))
}

// Accept checks what Carry made on the person's machine, and stores it for a mirror's
// checkout, which need not exist yet. A refusal withholds what was stored before, since that is out of date.
func (s *Settings) Accept(checkout string, carried []byte) error {
	file, err := s.carriedFile(checkout)
	if err != nil {
		return err
	}
	if err = s.vet(checkout, file, carried); err == nil {
		err = store.WriteFile(file, carried)
	}
	if err != nil && fspath.Exists(file) {
		return errors.Join(err, s.Withhold(checkout, err.Error()))
	}
	return err
}

func (s *Settings) vet(checkout, file string, carried []byte) error {
	doc, err := config.ParseCarried(carried)
	if err != nil {
		return fmt.Errorf("the policy that was sent %w", err)
	}
	src := s.sources(s.Plugins(false), Place{Checkout: checkout})
	src.Mirror = &config.Mirror{File: file, Home: s.Dirs.Home, Carried: doc}
	if unmet := config.Load(src).Unmet; unmet != "" {
		return errors.New(unmet)
	}
	return nil
}

// Withhold breaks a mirror's policy until the next Accept, for when the person's own
// cannot be carried. What was carried before still denies.
func (s *Settings) Withhold(checkout, why string) error {
	file, err := s.carriedFile(checkout)
	if err != nil {
		return err
	}
	doc := readCarried(file)
	doc.Withheld = "is out of date: " + chars.Clip(cmp.Or(why, "run `jig doctor` on your machine"), maxWithheld)
	return store.WriteFile(file, doc.Bytes())
}

func (s *Settings) carriedFile(checkout string) (string, error) {
	if file := s.Dirs.Carried(checkout); checkout != "" && file != "" {
		return file, nil
	}
	return "", fmt.Errorf("%q is not in %s, and only a repository there takes another machine's policy", checkout, s.Dirs.Mirrors())
}

// mirror returns nil for a checkout that no other machine has sent.
func (s *Settings) mirror(checkout string) *config.Mirror {
	if checkout == "" {
		return nil
	}
	file := s.Dirs.Carried(checkout)
	if file == "" {
		return nil
	}
	return &config.Mirror{File: file, Home: s.Dirs.Home, Carried: readCarried(file)}
}

// readCarried gives a document that is withheld in place of one that cannot be read.
func readCarried(file string) *config.Carried {
	const fix = "; open jig on your own machine, which sends it again"
	doc := config.NothingCarried()
	switch data, err := os.ReadFile(file); {
	case errors.Is(err, fs.ErrNotExist):
		doc.Withheld = "holds your policy for this repository, and is gone" + fix
	case err != nil:
		doc.Withheld = fmt.Sprintf("cannot be read (%v); check its owner and permissions", errors.Unwrap(err))
	default:
		stored, err := config.ParseCarried(data)
		if err == nil {
			return stored
		}
		doc.Withheld = err.Error()
	}
	return doc
}
