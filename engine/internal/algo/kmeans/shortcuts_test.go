package kmeans

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/parallel"
	"github.com/biogauge/biogauge/internal/synth"
)

// eachHardCloud gives check many small clusters, as they are and under each hardship, on every kernel.
func eachHardCloud(t *testing.T, check func(t *testing.T, c cloud)) {
	t.Helper()
	for _, set := range kernels.All() {
		for _, hardship := range synth.Hardships {
			t.Run(set.Name+"/"+hardship.Name, func(t *testing.T) {
				c := cloud{set: set, points: synth.Cloud(7, 1201, 19, 40, 1).Points, dims: 19}
				hardship.Apply(c.points, c.dims)
				c.setFrame()
				check(t, c)
			})
		}
	}
}

func (c cloud) nearestCentre(i int, centres []float32) (best int32) {
	least := float32(math.MaxFloat32)
	for j := range len(centres) / c.dims {
		if squared := float32(c.squared(c.row(i), centres[j*c.dims:])); squared < least {
			best, least = int32(j), squared
		}
	}
	return best
}

func seedsOf(t *testing.T, s *seeder, k int) (centres []float32, owners []int32) {
	t.Helper()
	centres, owners, err := s.choose(t.Context(), k, rand.New(rand.NewPCG(1, 2)), parallel.NewMeter(0, nil))
	if err != nil {
		t.Fatal(err)
	}
	return centres, owners
}

func TestTheFilterChangesNoSeedAndKnowsOnlyTrueOwners(t *testing.T) {
	const k = 150
	filtered, known := false, 0
	eachHardCloud(t, func(t *testing.T, c cloud) {
		s := newSeeder(c, k)
		filtered = filtered || s.rounded != nil
		got, owners := seedsOf(t, s, k)
		s.rounded = nil
		if want, _ := seedsOf(t, s, k); !slices.Equal(got, want) {
			t.Error("the seeds differ from those of measuring every point")
		}
		for i, owner := range owners {
			if owner < 0 {
				continue
			}
			if known++; owner != c.nearestCentre(i, got) {
				t.Fatalf("point %d is given to centre %d, and is nearest to %d", i, owner, c.nearestCentre(i, got))
			}
		}
	})
	if filtered && known == 0 {
		t.Error("the filter was never used")
	}
}

func TestBlocksFindTheNearestCentreInEveryRound(t *testing.T) {
	const k = 103
	eachHardCloud(t, func(t *testing.T, c cloud) {
		centres, _ := seedsOf(t, newSeeder(c, k), k)
		clusters, steps := make([]int32, c.len()), make([]float32, k)
		for i := range clusters {
			clusters[i] = c.nearestCentre(i, centres)
		}
		b, m := c.newBlocks(centres, clusters), c.newMeans(k)
		for round := 0; m.follow(clusters) > 0 && round < 20; round++ {
			// A centre that jumps to a far point tests the bounds as no mean does.
			if m.move(centres, steps); round == 2 {
				steps[5] += float32(math.Sqrt(c.squared(c.row(9), centres[5*c.dims:])))
				copy(centres[5*c.dims:], c.row(9))
			}
			if err := b.reassign(t.Context(), steps, 3); err != nil {
				t.Fatal(err)
			}
			for i, got := range clusters {
				if want := c.nearestCentre(i, centres); got != want {
					t.Fatalf("round %d: point %d is in cluster %d, and nearest to %d", round, i, got, want)
				}
			}
		}
	})
}

func TestSumTreeFindsWhereTheRunningSumReachesATarget(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for size := 1; size < 40; size++ {
		weights, tree := make([]float32, size), newSumTree(size)
		for i := range weights {
			weights[i] = float32(rng.IntN(3))
		}
		tree.fill(weights)
		weights[size/2] = 5
		tree.set(size/2, 5)
		sum := 0.0
		for i, weight := range weights {
			if sum += float64(weight); weight > 0 && (tree.find(sum) != i || tree.find(sum-0.5) != i) {
				t.Fatalf("%v: a sum of %v is found at %d, want %d", weights, sum, tree.find(sum), i)
			}
		}
		if tree.total() != sum || weights[tree.find(sum+1)] == 0 {
			t.Fatalf("%v: the total is %v, and past it lies %d", weights, tree.total(), tree.find(sum+1))
		}
	}
}
