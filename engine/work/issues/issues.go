// Package issues is the contract between jig and an issue tracker. Each
// provider is a package below this one.
package issues

import (
	"context"
	"errors"

	"jig/models"
)

// ErrNotFound is wrapped by the error for a key that names no issue.
var ErrNotFound = errors.New("no such issue")

// Provider reads one repository's issues. It never changes one.
type Provider interface {
	// List returns the unfinished issues that have all the labels, in any case.
	// If it cannot tell whether the list is whole, it returns an error.
	List(ctx context.Context, labels []string) ([]models.Issue, error)
	// Get returns one issue, by its key as a person would type it.
	Get(ctx context.Context, key string) (models.Issue, error)
}
