package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// MaxSize is the longest line, in bytes, that Parse reads.
	MaxSize = 1 << 20
	// MaxDepth is how far blocks, substitutions, wrappers and inner shells may nest.
	MaxDepth = 64

	// maxWork bounds the bytes that following one line may produce, so that
	// braces, loops and variables that double cannot multiply its cost.
	maxWork = 32 << 20
	// stepCost is the work charged for a statement, and wordCost for a word.
	stepCost, wordCost = 128, 32
	// fieldCost is charged for an argument, and fileCost for a path, which the
	// gate goes on to resolve. Both cost far more than their bytes.
	fieldCost, fileCost = 384, 1024
	// maxStatements stops the parser early on a line that would run out of work.
	maxStatements = maxWork / (stepCost + fieldCost)
	// searchCost is the work charged for trying a word as the name of a program.
	searchCost = 512
	// maxFrames is more stack than a line within MaxDepth needs.
	maxFrames = 48 * MaxDepth
)

// The errors for lines that are refused rather than put to a person.
var (
	ErrTooLarge = errors.New("the command is larger than 1 MiB, or expands to too much")
	ErrTooDeep  = errors.New("the command is nested more than 64 levels deep")
)

// Refused reports whether err is ErrTooLarge or ErrTooDeep.
func Refused(err error) bool { return errors.Is(err, ErrTooLarge) || errors.Is(err, ErrTooDeep) }

// Parse returns the parts that line can run, in the order in which they run.
//
// An error other than ErrTooLarge and ErrTooDeep means that the line cannot be
// parsed. It comes with the parts before the fault, since a shell may run those.
func Parse(line string, scope Scope, table *Table) ([]Part, error) {
	if len(line) > MaxSize {
		return nil, ErrTooLarge
	}
	stmts, err := parse(line)
	if Refused(err) {
		return nil, err
	}
	w := &walker{
		scope: scope, table: table, src: line,
		seen: map[partKey]int{}, functions: map[string][]*function{}, written: map[string]string{},
	}
	end := w.list(stmts, []state{{dir: scope.Cwd, status: either}})
	w.uncalledFunctions(end)
	if w.err != nil {
		return nil, w.err
	}
	return w.parts, err
}

// parse returns the statements of src, up to the first that is not valid.
func parse(src string) (stmts []*syntax.Stmt, err error) {
	in := &shallowReader{src: strings.NewReader(src)}
	for stmt, fault := range syntax.NewParser().StmtsSeq(in) {
		// The loop runs to its end, as the parser reports an error twice.
		if fault != nil {
			err = fault
		} else if err == nil {
			if stmts = append(stmts, stmt); len(stmts) > maxStatements {
				return nil, ErrTooLarge
			}
		}
	}
	if in.tooDeep {
		return nil, ErrTooDeep
	}
	if err != nil {
		return stmts, fmt.Errorf("not valid shell syntax: %w", err)
	}
	return stmts, nil
}

// shallowReader stops the parser, which has no limit of its own, from recursing
// without bound. The parser asks for input a kilobyte at a time, from however
// deep it is, so the height of the stack here measures the nesting exactly,
// with no second parser to disagree about quotes and heredocs.
type shallowReader struct {
	src     *strings.Reader
	started bool
	tooDeep bool
}

func (r *shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if r.started && runtime.Callers(maxFrames, frame[:]) > 0 {
		r.tooDeep = true
		return 0, ErrTooDeep
	}
	r.started = true
	return r.src.Read(p)
}
