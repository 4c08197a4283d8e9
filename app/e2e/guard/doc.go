// Package guard tests, in the built binary, the gate, the sandbox and what extends them.
package guard
