package doctor

import (
	"context"
	"time"

	"jig/engine/guard/retention"
)

// storage speaks only of what is short of room, since `jig status` shows the rest.
func (d Doctor) storage(ctx context.Context) (found findings) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for _, u := range retention.Measure(ctx, d.Dirs, d.Config) {
		if u.Short {
			found = append(found, about(string(u.Kind), warn("takes "+u.Amount(), u.Fix()))...)
		}
	}
	return found
}
