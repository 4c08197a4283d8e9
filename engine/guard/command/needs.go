package command

import (
	"context"
	"sync"
	"time"

	"jig/models"
)

// once is how long one answer holds, so that the many connections of one
// download are a single question.
const once = 15 * time.Second

// needs puts each of a command's needs to the gate, one question at a time.
type needs struct {
	decide  func(context.Context, models.Need) bool
	answers sync.Map // of *answer, by models.Need
}

type answer struct {
	sync.Mutex
	allowed bool
	until   time.Time
}

func (n *needs) ask(ctx context.Context, need models.Need) bool {
	entry, _ := n.answers.LoadOrStore(need, &answer{})
	a := entry.(*answer)
	a.Lock()
	defer a.Unlock()
	if time.Now().After(a.until) {
		a.allowed = n.decide(ctx, need)
		if ctx.Err() == nil {
			a.until = time.Now().Add(once)
		}
	}
	return a.allowed
}
