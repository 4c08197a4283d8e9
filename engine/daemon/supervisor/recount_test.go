package supervisor

import (
	"testing"
	"time"

	"jig/engine/sys/testkit"
)

func TestAWorktreeIsLookedAtOnlyWhenItMayHaveChanged(t *testing.T) {
	const large = 200 * time.Millisecond
	for name, c := range map[string]struct {
		count
		age   time.Duration
		edits int
		want  need
	}{
		"it only reads":                     {count{working: true}, 40 * time.Second, 0, notYet},
		"a minute is nearly over":           {count{}, 55 * time.Second, 0, soon},
		"it edits in mid-turn":              {count{working: true}, 3 * time.Second, 1, inItsTurn},
		"its turn has ended":                {count{}, time.Second, 1, atOnce},
		"it commits in mid-turn":            {count{working: true, moved: true}, 3 * time.Second, 0, soon},
		"a person edits":                    {count{touched: true, took: large}, 3 * time.Second, 0, atOnce},
		"a build keeps writing":             {count{touched: true, took: large}, time.Second, 0, notYet},
		"a person marks a hunk in mid-turn": {count{working: true, marked: true}, time.Second, 0, atOnce},
		"it has no hooks":                   {count{unheard: true}, 11 * time.Second, 0, inItsTurn},
		"a look is under way":               {count{asking: true, marked: true}, time.Hour, 1, notYet},
	} {
		c.counted = time.Now()
		testkit.Equal(t, name, c.need(c.counted.Add(c.age), c.edits), c.want)
	}
}
