package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/parallel"
)

const (
	maxRounds = 300
	// The rounds end once no more than one point in restless changes cluster.
	restless = 5000
	// Among manyClusters the borders creep for scores of costly rounds and gain almost nothing. So there the
	// rounds also end once moving the centres gains no more than a share of the inertia.
	manyClusters, leastGainInStart, leastGainAtEnd = 100, 1.5e-3, 1e-4
	pointsInTask                                   = 2048
	// closeCall is the share of |x|² + d² within which a tile cannot tell two centres apart.
	closeCall = 1e-4
)

// assigner gives each point its nearest centre, once the centres have taken the given steps.
type assigner interface {
	reassign(ctx context.Context, steps []float32, threads int) error
}

// lloyd moves the centres, in place, to the means of their points, and returns each point's cluster.
// known, unless it is nil, has each point's nearest centre, or -1.
func (c cloud) lloyd(ctx context.Context, centres []float32, known []int32, threads int, leastGain float64) ([]int32, error) {
	n, k := c.len(), len(centres)/c.dims
	first := c.newAssignment(centres, known)
	clusters, steps, points := first.clusters, make([]float32, k), assigner(first)
	m := c.newMeans(k)
	enough := -1.0
	for round := range maxRounds {
		if round > 0 && points == assigner(first) && first.isOutrun(steps) {
			points = c.newBlocks(centres, clusters)
		}
		if err := points.reassign(ctx, steps, threads); err != nil {
			return nil, err
		}
		changed := m.follow(clusters)
		gain := m.move(centres, steps)
		if round == 0 && leastGain > 0 {
			enough = leastGain * c.inertia(centres, clusters) * c.scale * c.scale
		}
		if changed <= n/restless || gain <= enough {
			break
		}
	}
	return clusters, nil
}

// assignment looks at a point again only once the centres have moved enough to use up its lead (Hamerly 2010).
type assignment struct {
	cloud
	centres  []float32
	panels   kernels.Panels[float32]
	norms    []float32
	clusters []int32
	// lead is a lower bound on how much nearer each point is to its centre than to any other.
	lead []float32
	// drift is the most lead that each cluster's points lost when the centres last moved.
	drift  []float32
	rivals *rivals // nil unless the points are wide
}

func (c cloud) newAssignment(centres []float32, known []int32) *assignment {
	n, k := c.len(), len(centres)/c.dims
	a := &assignment{cloud: c, centres: centres, drift: make([]float32, k), rivals: newRivals(n, k, c.dims)}
	a.clusters, a.lead = make([]int32, n), make([]float32, n)
	for i, cluster := range known {
		if cluster >= 0 && a.rivals == nil { // the rivals' marks need every point measured
			a.clusters[i], a.lead[i] = cluster, 0x1p-126
		}
	}
	return a
}

func (a *assignment) reassign(ctx context.Context, steps []float32, threads int) error {
	if a.norms != nil {
		a.rivals.travel(steps)
		a.setDrift(steps)
	}
	a.panels, a.norms = a.pack(a.centres)
	return parallel.Spans(ctx, threads, a.len(), pointsInTask, a.update)
}

// isOutrun reports whether the steps use up so many leads, among so many centres, that blocks would be quicker.
func (a *assignment) isOutrun(steps []float32) bool {
	const mostUnsettled = 0.5
	if len(steps) < manyClusters || a.rivals != nil {
		return false
	}
	longest, unsettled := slices.Max(steps), 0
	for i, lead := range a.lead {
		if lead <= steps[a.clusters[i]]+longest {
			unsettled++
		}
	}
	return float64(unsettled) > mostUnsettled*float64(a.len())
}

func (a *assignment) update(_, start, end int) error {
	unsettled := make([]int, 0, end-start)
	for i := start; i < end; i++ {
		if a.lead[i] -= a.drift[a.clusters[i]]; a.lead[i] <= 0 {
			unsettled = append(unsettled, i)
		}
	}
	if a.rivals != nil {
		unsettled = a.settleAgainstRivals(unsettled)
	}
	stride := a.panels.Len()
	rows, tile := kernels.NewRows[float32](a.dims), make([]float32, kernels.TileRows*stride)
	for len(unsettled) > 0 {
		group := unsettled[:min(len(unsettled), kernels.TileRows)]
		unsettled = unsettled[len(group):]
		a.load(rows, group)
		for _, i := range unsettled[:min(len(unsettled), kernels.TileRows)] {
			kernels.Prefetch(a.set, a.row(i))
		}
		a.set.Distances(rows, a.panels, a.norms, tile)
		for r, i := range group {
			a.assign(i, tile[r*stride:][:len(a.drift)], rows.Terms[0][r])
		}
	}
	return nil
}

// assign settles point i, given its squared length and its rough squared distance to each centre.
func (a *assignment) assign(i int, squared []float32, norm float32) {
	best, first, second := a.set.TwoLeast(squared)
	if doubt := closeCall * (norm + first); second-first <= doubt {
		for j, d := range squared {
			if d-first <= doubt {
				squared[j] = float32(a.squared(a.row(i), a.centres[j*a.dims:]))
			}
		}
		best, first, second = a.set.TwoLeast(squared)
	}
	a.clusters[i] = int32(best)
	a.rivals.record(i, squared, best)
	a.lead[i] = float32(math.Sqrt(float64(max(0, second))) - math.Sqrt(float64(max(0, first))))
}

// setDrift adds to each centre's step the longest step of another.
func (a *assignment) setDrift(steps []float32) {
	for j, step := range steps {
		a.drift[j] = -step // so that the longest is least
	}
	farthest, longest, next := a.set.TwoLeast(a.drift)
	for j := range a.drift {
		if j == farthest {
			a.drift[j] = -a.drift[j] - min(next, 0)
		} else {
			a.drift[j] = -a.drift[j] - longest
		}
	}
}

// means keeps the sum of each cluster's points.
type means struct {
	cloud
	counted []int32 // the cluster whose sum holds each point, or -1
	sums    []float64
	sizes   []int
	changed []bool // since the centres last moved
}

func (c cloud) newMeans(k int) means {
	return means{c, slices.Repeat([]int32{-1}, c.len()), make([]float64, k*c.dims), make([]int, k), make([]bool, k)}
}

// follow brings the sums up to date, and returns how many points changed cluster.
func (m means) follow(clusters []int32) (changed int) {
	for i, cluster := range clusters {
		if old := m.counted[i]; old != cluster {
			if old >= 0 {
				m.add(i, int(old), -1)
			}
			m.add(i, int(cluster), 1)
			m.counted[i] = cluster
			changed++
		}
	}
	return changed
}

func (m means) add(i, cluster, sign int) {
	m.sizes[cluster], m.changed[cluster] = m.sizes[cluster]+sign, true
	m.set.AddScaled(m.sums[cluster*m.dims:], float64(sign), m.row(i))
}

// move sets each centre that has points to their mean, and steps to how far that is. It returns the fall in the scaled inertia.
func (m means) move(centres, steps []float32) (gain float64) {
	old := make([]float32, m.dims)
	for j, size := range m.sizes {
		if steps[j] = 0; size == 0 || !m.changed[j] {
			continue
		}
		centre := centres[j*m.dims:][:m.dims]
		copy(old, centre)
		for d, sum := range m.sums[j*m.dims:][:len(centre)] {
			centre[d] = float32(sum / float64(size))
		}
		step := m.squared(old, centre)
		gain += float64(size) * step
		steps[j] = float32(math.Sqrt(step))
	}
	clear(m.changed)
	return gain
}
