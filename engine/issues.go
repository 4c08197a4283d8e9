package engine

import (
	"context"

	"jig/engine/issues"
	"jig/models"
)

func (e *Engine) provider(ctx context.Context, dir string) (issues.Provider, error) {
	at, err := e.locate(dir)
	if err != nil {
		return nil, err
	}
	return world{Engine: e}.Issues(ctx, at.Repo)
}

// Issues lists the unfinished issues of the repository that holds dir, or of this one.
func (e *Engine) Issues(ctx context.Context, dir string) ([]models.Issue, error) {
	provider, err := e.provider(ctx, dir)
	if err != nil {
		return nil, err
	}
	return provider.List(ctx, nil)
}

// Issue returns one of this repository's issues.
func (e *Engine) Issue(ctx context.Context, key string) (models.Issue, error) {
	provider, err := e.provider(ctx, "")
	if err != nil {
		return models.Issue{}, err
	}
	return provider.Get(ctx, key)
}
