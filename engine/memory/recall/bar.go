package recall

import "slices"

// How much two unrelated tickets share depends on a project's templates,
// vocabulary and size, so no fixed score keeps automatic recall quiet in all of
// them. Points are scaled down instead, until few of the folder's own latest
// tickets would have had a hit. A new task is one more of their kind, so it is no
// likelier than any of them to be among those few.
const (
	// speakingShare is the share of tasks that automatic recall may answer.
	speakingShare = 0.1
	// fairScore is where the bar stands, and the default of min_score.
	fairScore = 2.0
)

// scale is what a point for words, and one for an exact term, count for.
type scale struct{ words, exact float64 }

func (s scale) of(p points) float64 { return s.words*p.words + s.exact*p.exact }

// scale measures the folder. It never makes a point count for more than one.
func (h history) scale() scale {
	// A ticket that is named by its key is always sent. Those use up the share
	// first, but leave a third of it for matches that nobody knew of.
	places := int(speakingShare * (h.tasks + 1))
	places = max(places-h.named, places/3)
	// Each kind is first measured alone, or the one that is common in this
	// project would take every place.
	alone := func(s scale) float64 { return fairScore / max(h.bar(s, places/2), fairScore) }
	s := scale{alone(scale{words: 1}), alone(scale{exact: 1})}
	const tie = 1.001 // a match must beat the bar
	together := fairScore / (tie * h.bar(s, places))
	return scale{min(s.words*together, 1), min(s.exact*together, 1)}
}

// bar returns the score of the replay in this place, counted from the best.
func (h history) bar(s scale, place int) float64 {
	best := make([]float64, len(h.matches)+1)
	for i, found := range h.matches {
		for _, p := range found {
			best[i] = max(best[i], s.of(p))
		}
	}
	slices.Sort(best)
	return best[max(len(best)-max(place, 1), 0)]
}
