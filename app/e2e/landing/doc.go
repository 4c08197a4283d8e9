// Package landing tests, in the built binary, the way from a change to its landing.
package landing
