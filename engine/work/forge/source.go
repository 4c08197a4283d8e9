package forge

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"jig/models"
)

// Source says where the commits of an open pull request come from.
func (c *Client) Source(ctx context.Context, repo Repo, number int) (models.PullSource, error) {
	var q Query
	alias := q.Field(`pullRequest(number:%s){state headRefName headRefOid baseRefName isCrossRepository headRepositoryOwner{login}}`, q.Var("Int!", number))
	var pull struct {
		State, HeadRefName, HeadRefOid, BaseRefName string
		IsCrossRepository                           bool
		HeadRepositoryOwner                         struct{ Login string }
	}
	reply, err := c.Ask(ctx, repo, &q)
	if err == nil {
		err = reply.Decode(alias, &pull)
	}
	source := models.PullSource{
		Number: number, Branch: pull.HeadRefName, Head: pull.HeadRefOid, Base: pull.BaseRefName, Remote: repo.Remote, BranchRemote: repo.Remote,
	}
	switch owner := pull.HeadRepositoryOwner.Login; {
	case err != nil:
		return source, fmt.Errorf("pull request #%d of %s: %w", number, repo, err)
	case source.Branch == "" || source.Head == "" || source.Base == "":
		return source, ErrPartial
	case pull.State != "OPEN":
		return source, fmt.Errorf("pull request #%d is %s; name an open one, or leave out --pr to start new work", number, strings.ToLower(pull.State))
	case !pull.IsCrossRepository:
	case repo.HeadOwner != repo.Owner && strings.EqualFold(owner, repo.HeadOwner):
		source.BranchRemote = "origin" // the user's own fork
	default:
		source.Fork = cmp.Or(owner, "a deleted account")
	}
	return source, nil
}
