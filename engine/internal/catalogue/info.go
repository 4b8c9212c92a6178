package catalogue

import "math"

// Direction says which way a metric is better.
type Direction string

// The directions. Neither is for counts and other values that rank nothing.
const (
	Higher  Direction = "higher"
	Lower   Direction = "lower"
	Neither Direction = ""
)

// Info declares a metric. Help, reports and docs learn all that they know of it here, never from its name.
type Info struct {
	Name    string
	Title   string // a few words, for the head of a column
	Meaning string // one line
	Better  Direction
	Sets    []string // names that select it, besides its own and "all"
	Kind    Kind
	Family  Family
	Role    Role
	// Variant names the metric of which this one is a rescaling or a close variant.
	Variant string
}

// Kind says what sort of number a metric is.
type Kind uint8

// The kinds.
const (
	Score       Kind = iota
	Share            // from 0 to 1
	Correlation      // from -1 to 1
	Count            // of cells or variants
	PairCount        // of pairs of variants
	Percentage
	Ratio     // from 0 up, with 1 for no effect
	Threshold // in the units of its subject
	Place     // in a ranking, from 1
)

// Range is the least and the most that a metric of this kind can be. An end that the kind does not fix is infinite.
func (k Kind) Range() (least, most float64) {
	switch k {
	case Share:
		return 0, 1
	case Correlation:
		return -1, 1
	case Ratio:
		return 0, math.Inf(1)
	}
	return math.Inf(-1), math.Inf(1)
}

// Family says what a metric of an integration judges.
type Family uint8

// The families.
const (
	NoFamily Family = iota
	Biology         // how well the labels are kept
	Mixing          // how well the batches are mixed
)

// Role says what part a metric plays among those of its command.
type Role uint8

// The roles.
const (
	Plain        Role = iota
	Subtotal          // sums up its family
	Ranking           // orders the subjects
	Swept             // has a row for each step of a sweep
	SweepMinimum      // the step at which a sweep is lowest
	Size              // counts a class of the truth, and is shown beside n
)
