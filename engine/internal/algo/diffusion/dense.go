package diffusion

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
)

// vanishing is a length that counts as 0, since its square would underflow. The matrices' entries are near 1.
const vanishing = 0x1p-400

// eigenBySize returns the given number of eigenpairs of a small matrix, from the largest in size down.
// It differs from mat.EigenSym in rotating only the wanted vectors, and by rows, which lie together in memory.
func eigenBySize(set *kernels.Set, symmetric mat.Symmetric, wanted int) ([]float64, *mat.Dense, error) {
	n := symmetric.SymmetricDim()
	a := newPadded(n, n)
	a.Slice(0, n, 0, n).(*mat.Dense).Copy(symmetric)
	diagonal, beside := tridiagonalize(set, a)
	sweeps, ok := diagonalize(diagonal, beside)
	if !ok {
		return nil, nil, errNoEigenvectors
	}
	order := matrix.Sequence(0, n)
	slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(math.Abs(diagonal[j]), math.Abs(diagonal[i])) })
	values, vectors := make([]float64, wanted), newPadded(n, wanted)
	for j, from := range order[:wanted] {
		values[j] = diagonal[from]
		vectors.Set(int(from), j, 1)
	}
	rows, pitch := vectors.RawMatrix().Data, vectors.RawMatrix().Stride
	for _, s := range slices.Backward(sweeps) {
		set.RotateRows(rows[s.row*pitch:], pitch, s.rotations)
	}
	along := make([]float64, pitch)
	for k := n - 2; k >= 0; k-- {
		normal, below := a.RawRowView(k)[k+1:n], rows[(k+1)*pitch:]
		clear(along)
		set.CombineRows(along, below, pitch, normal)
		set.SubtractOuter(below, pitch, normal, along, normal, along)
	}
	return values, vectors.Slice(0, n, 0, wanted).(*mat.Dense), nil
}

// newPadded returns zeros, with the further columns that the kernels need.
func newPadded(rows, columns int) *mat.Dense {
	return mat.NewDense(rows, kernels.RoundUp(columns, kernels.RowLanes), nil)
}

// tridiagonalize reduces a padded symmetric matrix by Householder's reflections, and returns the diagonal and the
// entries beside it. It leaves in row k the unit normal of the k-th reflection, or zeros where none was needed.
func tridiagonalize(set *kernels.Set, a *mat.Dense) (diagonal, beside []float64) {
	n, pitch := a.Dims()
	diagonal, beside = make([]float64, n), make([]float64, n)
	image := make([]float64, pitch)
	for k := range n {
		normal := a.RawRowView(k)
		diagonal[k] = normal[k]
		clear(normal[:k+1])
		length := math.Sqrt(floats.Dot(normal, normal))
		if !(length > vanishing) {
			beside[k] = length // which passes a NaN on
			clear(normal)
			continue
		}
		beside[k] = -math.Copysign(length, normal[k+1])
		normal[k+1] -= beside[k]
		floats.Scale(1/math.Sqrt(floats.Dot(normal, normal)), normal)
		// With v the normal, the reflection takes v wᵀ + w vᵀ from A, where w = 2 (Av - (v·Av) v).
		first := (k + 1) / kernels.RowLanes * kernels.RowLanes
		rest := a.RawMatrix().Data[(k+1)*pitch+first:]
		clear(image)
		set.CombineRows(image[first:], rest, pitch, normal[k+1:n])
		floats.AddScaled(image, -floats.Dot(normal, image), normal)
		floats.Scale(2, image)
		set.SubtractOuter(rest, pitch, normal[k+1:n], image[first:], image[k+1:], normal[first:])
	}
	return diagonal, beside
}

// sweep is one QL step: a rotation of each row with the next, from the given row on.
type sweep struct {
	row       int
	rotations []kernels.Rotation
}

// diagonalize turns the diagonal d of a symmetric tridiagonal matrix into its eigenvalues, by QL steps with
// Wilkinson's shift. It overwrites e, which holds the entries beside the diagonal and then a zero.
// The sweeps, from the last to the first, turn the identity into the eigenvectors.
func diagonalize(d, e []float64) (sweeps []sweep, ok bool) {
	const maxSteps = 60
	negligible := 0.0
	for i := range d {
		negligible = max(negligible, 0x1p-52*(math.Abs(d[i])+math.Abs(e[i])))
	}
	if math.IsNaN(negligible) {
		return nil, false
	}
	for first := range d {
		for steps := 0; math.Abs(e[first]) > negligible; steps++ {
			if steps == maxSteps {
				return nil, false
			}
			last := first + slices.IndexFunc(e[first:], func(x float64) bool { return math.Abs(x) <= negligible })
			ratio := (d[first+1] - d[first]) / (2 * e[first])
			pivot := d[last] - d[first] + e[first]/(ratio+math.Copysign(math.Hypot(ratio, 1), ratio))
			sin, cos, moved, rotations := 1.0, 1.0, 0.0, make([]kernels.Rotation, last-first)
			for i := last - 1; i >= first; i-- {
				bulge, kept := sin*e[i], cos*e[i]
				e[i+1] = math.Sqrt(bulge*bulge + pivot*pivot)
				sin, cos = 0, 1
				if e[i+1] > vanishing {
					sin, cos = bulge/e[i+1], pivot/e[i+1]
				}
				below := d[i+1] - moved
				mixed := (d[i]-below)*sin + 2*cos*kept
				moved, pivot = sin*mixed, cos*mixed-kept
				d[i+1], rotations[i-first] = below+moved, kernels.Rotation{Cos: cos, Sin: sin}
			}
			d[first], e[first], e[last] = d[first]-moved, pivot, 0
			sweeps = append(sweeps, sweep{first, rotations})
		}
	}
	return sweeps, true
}

// decompose finds the wanted eigenpairs of a small operator at once.
func decompose(set *kernels.Set, a *operator, wanted int) (eigenpairs, error) {
	n := a.Len()
	dense := mat.NewSymDense(n, nil)
	for i := range n {
		columns, weights := a.Row(i)
		for e, j := range columns {
			dense.SetSym(i, int(j), float64(weights[e]))
		}
	}
	values, vectors, err := eigenBySize(set, dense, wanted)
	if err != nil {
		return eigenpairs{}, err
	}
	return eigenpairs{values: values, vectors: blockOf(vectors), converged: true}, nil
}
