// Package kernels holds the arithmetic of biogauge's inner loops, once for each
// instruction set, and chooses among them. The portable Go version of each kernel
// is its specification.
package kernels

import (
	"fmt"
	"strings"
)

// Level is an instruction set. Packages with assembly of their own dispatch on it.
type Level int

// The levels.
const (
	Portable Level = iota
	NEON
	AVX2   // with FMA and BMI2
	AVX512 // F, DQ, BW and VL
)

// Set is the kernels of one instruction set. A kernel that it lacks is nil, and
// the portable one serves.
type Set struct {
	Name  string
	Level Level
	// Width is the number of columns in a panel.
	Width int
	// HalfSums says that FilterBytes adds in 16 bits, which narrows its contract.
	HalfSums bool

	filter           filterKernel[float32]
	filterBytes      filterKernel[int32]
	distances        func(rows, panels *float32, depth, count int, rowTerms, norms, out *float32, stride int)
	roots, gaussians sumKernel
	exact            func(xs, ys *float32, stride int, pairs *Pair, count int, out *float64)
	softmin          func(gaps, weights *float32, count int, rate float32) (sum, first, second float32)
	countBelow       func(values *float32, count int, limit float32) int
	merge            func(distances []float32, indices []int32, keys []uint64) bool
	peak, peakBytes  func(steps int)
}

type filterKernel[T Word] func(rows, panels *T, depth, count int, rowTerms, bases, limits *T, hits *Hit) int

type sumKernel func(rows, panels *float32, depth, count int, rowTerms, norms, rowSums, columnSums *float32, hits *Hit) int

// available lists the sets that this CPU runs, fastest first.
var available = append(vectorSets(), &Set{Name: "portable", Width: 8})

// Names lists the kernels that this CPU runs, fastest first.
func Names() []string {
	names := make([]string, len(available))
	for i, set := range available {
		names[i] = set.Name
	}
	return names
}

// All returns every set that this CPU runs, fastest first.
func All() []*Set { return available }

// Choose returns the named set, or the fastest for "" and "auto".
func Choose(name string) (*Set, error) {
	if name == "" || strings.EqualFold(name, "auto") {
		return available[0], nil
	}
	for _, set := range available {
		if strings.EqualFold(set.Name, name) {
			return set, nil
		}
	}
	return nil, fmt.Errorf("kernel %q is not available on this CPU and build; choose from %s",
		name, strings.Join(Names(), ", "))
}
