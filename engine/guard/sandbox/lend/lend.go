// Package lend gives one part of a command line the credentials that the
// sandbox hides from all the rest.
//
// The line finds a stand-in, a link to jig, for each program that has a loan.
// The stand-in hands its call to the Broker, outside the sandbox, which runs a
// call that matches a loan in a sandbox of its own. Whatever the line says is
// a claim: it can get the loan carried out, and nothing else.
//
// A program that walks the agent's files (git, scp, sftp, rsync) never sees a
// credential, since one planted link would have it print a key. It has
// stand-ins too, and only the ssh or credential helper behind them has any.
// What such a program would run of the agent's code is handed back to the line.
package lend

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"jig/engine/guard/sandbox"
	"jig/engine/guard/shell"
	"jig/engine/sys/proc"
	"jig/engine/sys/socket"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	// folderSuffix marks a folder of stand-ins. The socket is beside it.
	folderSuffix = ".lend"
	socketName   = "s" // on macOS its whole path may have only 103 bytes
	maxNotes     = 5
)

// Options is what a Broker works from.
type Options struct {
	Loans []models.Loan
	// Line is the whole command line, as it was judged.
	Line string
	// Spec is the line's sandbox. The Broker's folder is below its Scratch.
	Spec sandbox.Spec
	// Env is the wrapper's whole environment, secrets included.
	Env []string
	// Judge is the gate on a concrete command.
	Judge func(argv []string, dir string) models.Finding
}

// Broker serves the loans of one command line, to descendants of this process.
type Broker struct {
	options  Options
	table    *shell.Table
	folder   string
	listener *net.UnixListener
	stop     context.CancelFunc
	serving  sync.WaitGroup
	// before is git's config as it was before the line could change it.
	before []setting
	signs  bool
	// execPath is what the line runs first in a partial clone.
	execPath string

	// isOpen reports whether the line can change a path. path is the wrapper's
	// PATH without such folders.
	isOpen func(string) bool
	path   []string

	mu       sync.Mutex
	accounts []*account
	leases   map[string]*lease
	notes    []string
}

// Open starts a Broker. It returns nil if no loan needs credentials. It must be
// called before the line starts.
func Open(ctx context.Context, options Options) (*Broker, error) {
	b := &Broker{options: options}
	var names []string
	for _, loan := range options.Loans {
		if len(loan.Argv) == 0 {
			continue
		}
		if options.Spec.Switches && Switches(loan.Action) {
			names = append(names, "git")
		}
		if Signs(loan.Action) {
			b.signs, names = true, append(names, "gpg", "ssh-keygen")
		} else if name := filepath.Base(loan.Argv[0]); loan.External && accessOf(name) != nil {
			b.accounts, names = append(b.accounts, &account{Loan: loan}), append(names, name)
		}
	}
	lazy := options.fetchesLazily()
	if len(names) == 0 && !lazy {
		return nil, nil
	}
	if err := b.listen(names); err != nil {
		return nil, fmt.Errorf("prepare to lend credentials: %w", err)
	}
	b.isOpen = options.Spec.Open(options.Env)
	b.path = slices.DeleteFunc(filepath.SplitList(proc.Getenv(options.Env, "PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || b.isOpen(dir)
	})
	b.table, b.leases, b.before = shell.NewTable(nil), map[string]*lease{}, b.snapshot(ctx)
	if lazy {
		b.execPath, _ = b.copyExecFolder(ctx) // else such a fetch says that it has no login
	}
	ctx, b.stop = context.WithCancel(ctx)
	b.serving.Go(func() { socket.Serve(ctx, b.listener, func(conn *socket.Conn) { b.serve(ctx, wire{conn}) }) })
	return b, nil
}

func (b *Broker) listen(names []string) (err error) {
	if !filepath.IsAbs(b.options.Spec.Scratch) || !filepath.IsAbs(b.options.Spec.Self) {
		return errors.New("the sandbox has no scratch folder, or does not know jig's path")
	}
	b.folder, b.listener, err = Listen(b.options.Spec.Scratch)
	if err != nil {
		return err
	}
	if _, err := b.standIns("line", names); err != nil {
		return errors.Join(err, b.listener.Close(), os.RemoveAll(b.folder))
	}
	return nil
}

// standIns makes a folder of links to jig, and returns it.
func (b *Broker) standIns(folder string, names []string) (string, error) {
	folder = filepath.Join(b.folder, folder+folderSuffix)
	if err := store.MakeDir(folder); err != nil {
		return "", err
	}
	for _, name := range names {
		if err := os.Symlink(b.options.Spec.Self, filepath.Join(folder, name)); err != nil && !errors.Is(err, os.ErrExist) {
			return "", err
		}
	}
	return folder, nil
}

// Prefix returns the text that puts the stand-ins first in a POSIX shell's
// PATH. It is a whole statement, and empty for a nil Broker.
func (b *Broker) Prefix() string {
	if b == nil {
		return ""
	}
	return "export PATH=" + proc.Quote(filepath.Join(b.folder, "line"+folderSuffix)) + `:"$PATH"; ` + b.execPath
}

// Close ends the lent programs that still run, and returns a line for each
// call that went without its credentials.
func (b *Broker) Close() (notes []string) {
	if b == nil {
		return nil
	}
	b.stop()
	_ = b.listener.Close()
	b.serving.Wait()
	_ = os.RemoveAll(b.folder) // what stays holds only links to jig
	for _, a := range b.accounts {
		if name := filepath.Base(a.Argv[0]); name != a.Argv[0] && !a.called {
			b.refuse(a.Action, fmt.Errorf("it was started by its path; write plain %s", name))
		}
	}
	return b.notes
}

func (b *Broker) refuse(action string, why error) {
	b.note(fmt.Sprintf("%q got no credentials: %v.", action, why))
}

func (b *Broker) note(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.notes) < maxNotes && !slices.Contains(b.notes, text) {
		b.notes = append(b.notes, text)
	}
}
