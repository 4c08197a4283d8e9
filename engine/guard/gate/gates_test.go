package gate

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jig/models"
)

type gateFunc func(Case) (Opinion, error)

func (gateFunc) Name() string                                       { return "test" }
func (g gateFunc) Check(_ context.Context, c Case) (Opinion, error) { return g(c) }

func saying(d models.Decision) Gate {
	return gateFunc(func(Case) (Opinion, error) { return Opinion{d, "because"}, nil })
}

func TestNoEarlierAnswerLiftsAGatesAsk(t *testing.T) {
	w := newWorld(t)
	grant := w.decide("git push").Grant
	v := w.load(saying(""), saying(ask), saying(allow)).decide("git push", *grant)
	if v.Decision != ask || v.Source != models.FromGate || v.Origin != "test" || v.Reason != "because" ||
		v.Grant != nil || v.Always != nil || v.Approval != models.Review || len(v.Asks) != 1 {
		t.Errorf("got %+v", v)
	}
}

func TestAGateGetsACopyWithRealPaths(t *testing.T) {
	w := newWorld(t)
	w.link(w.at.Root+"/a", "b")
	var paths []string
	v := w.load(gateFunc(func(c Case) (Opinion, error) {
		paths, c.Finding.Argv[0] = c.Paths, "changed"
		return Opinion{}, nil
	})).decide("cat a")
	if !reflect.DeepEqual(paths, []string{w.at.Root + "/b"}) || v.Argv[0] != "cat" {
		t.Errorf("got %v and %+v", paths, v)
	}
}

func TestAGateThatFailsDenies(t *testing.T) {
	w := newWorld(t)
	for name, g := range map[string]gateFunc{
		"error": func(Case) (Opinion, error) { return Opinion{}, errors.New("no") },
		"panic": func(Case) (Opinion, error) { panic("no") },
		"slow":  func(Case) (Opinion, error) { time.Sleep(gateTimeout + time.Second); return Opinion{}, nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			if v := w.load(g).decide("ls"); v.Decision != deny || !strings.HasPrefix(v.Reason, "jig could not decide: ") {
				t.Errorf("%s: got %+v", name, v)
			}
			time.Sleep(time.Minute) // on the bubble's clock, so that the slow gate ends
		})
	}
}

// lingering takes a moment to end once it is cut short, as a program does.
type lingering struct{ ended bool }

func (*lingering) Name() string { return "lingering" }

func (g *lingering) Check(ctx context.Context, _ Case) (Opinion, error) {
	<-ctx.Done()
	time.Sleep(gateGrace / 2)
	g.ended = true
	return Opinion{}, ctx.Err()
}

func TestADenialEndsTheOtherGatesBeforeItIsGiven(t *testing.T) {
	w := newWorld(t)
	synctest.Test(t, func(t *testing.T) {
		other, began := new(lingering), time.Now()
		if v := w.load(saying(deny), other).decide("ls"); v.Reason != "because" || !other.ended || time.Since(began) > gateGrace {
			t.Errorf("after %s, with the other %+v: %+v", time.Since(began), other, v)
		}
		time.Sleep(time.Minute)
	})
}
