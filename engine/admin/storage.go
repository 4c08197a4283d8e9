package admin

import (
	"context"
	"time"

	"jig/engine/guard/retention"
	"jig/engine/work/person"
)

// countingTime is the longest that the status waits for the sizes of folders.
const countingTime = 300 * time.Millisecond

func (ad *Admin) storage(ctx context.Context) []retention.Usage {
	ctx, cancel := context.WithTimeout(ctx, countingTime)
	defer cancel()
	return retention.Measure(ctx, ad.Dirs, ad.Settings.Of(""))
}

// Surplus lists what a person could delete to bring the state within its bounds.
func (ad *Admin) Surplus(ctx context.Context) ([]retention.Item, error) {
	if err := person.Only(ad.Dirs); err != nil {
		return nil, err
	}
	return ad.Daemon.Pruner.Surplus(ctx)
}
