package command

import (
	"slices"
	"testing"
	"time"

	"jig/models"
)

func TestVersion1TasksAreListedAndOneWithNoWrapperHasEnded(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2026, 3, 2, 9, minute, 0, 0, time.UTC) }
	want := []models.Task{
		{V: 1, Action: "npm test", Started: at(30), Ended: at(31), Code: 2},
		{V: 1, Action: "npm start", Started: at(32), Ended: at(32), Code: -1},
	}
	if got := Tasks("testdata"); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
