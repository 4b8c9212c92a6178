// Package kernels holds the arithmetic of biogauge's inner loops, once for each
// instruction set, and chooses among them. The portable Go version of each kernel
// is its specification.
//
// The kernels come in families: tiles, rows, the pair tree, ladders, diffusion and areas. Each has its own
// fields or methods of [Set], its own files here and its own generator in kernels/gen.
package kernels

import (
	"fmt"
	"strings"
)

// Level is an instruction set.
type Level int

// The levels.
const (
	Portable Level = iota
	NEON
	AVX2   // with FMA and BMI2
	AVX512 // F, CD, DQ, BW and VL
	AVX512VNNI
)

// Set is the kernels of one instruction set. Where it has no assembly, the portable kernel serves.
type Set struct {
	Name  string
	Level Level

	tileKernels
	rowKernels
	pairTreeKernels
	ladderKernels
	Diffusion DiffusionKernels
}

// available lists the sets that this CPU runs, fastest first.
var available = append(vectorSets(), newSet("portable", Portable))

func newSet(name string, level Level) *Set {
	return &Set{name, level, tileKernelsFor(level), rowKernelsFor(level), pairTreeKernelsFor(level), ladderKernelsFor(level), diffusionKernelsFor(level)}
}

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
