// Package wide does the exact arithmetic that products of pair counts need.
package wide

import (
	"math"
	"math/big"
	"math/bits"
)

// Sum is an unsigned 128-bit accumulator.
type Sum struct{ high, low uint64 }

// Plus returns s + x.
func (s Sum) Plus(x uint64) Sum {
	low, carry := bits.Add64(s.low, x, 0)
	return Sum{s.high + carry, low}
}

// PlusProduct returns s + a*b.
func (s Sum) PlusProduct(a, b uint64) Sum {
	high, low := bits.Mul64(a, b)
	return s.PlusSum(Sum{high, low})
}

// PlusSum returns s + other.
func (s Sum) PlusSum(other Sum) Sum {
	low, carry := bits.Add64(s.low, other.low, 0)
	return Sum{s.high + other.high + carry, low}
}

// Int returns the sum as an Int.
func (s Sum) Int() Int {
	high := new(big.Int).SetUint64(s.high)
	return Int{high.Lsh(high, 64).Add(high, new(big.Int).SetUint64(s.low))}
}

// Int is an immutable integer of any size, so that formulas read as formulas.
type Int struct{ value *big.Int }

// Of returns the product of the factors.
func Of(factors ...int64) Int {
	product := big.NewInt(1)
	for _, factor := range factors {
		product.Mul(product, big.NewInt(factor))
	}
	return Int{product}
}

// Plus returns a + b.
func (a Int) Plus(b Int) Int { return Int{new(big.Int).Add(a.value, b.value)} }

// Minus returns a - b.
func (a Int) Minus(b Int) Int { return Int{new(big.Int).Sub(a.value, b.value)} }

// Times returns a * b.
func (a Int) Times(b Int) Int { return Int{new(big.Int).Mul(a.value, b.value)} }

// IsZero reports whether a is 0.
func (a Int) IsZero() bool { return a.value.Sign() == 0 }

// Over returns the float64 nearest to a / b, or NaN if b is 0.
func (a Int) Over(b Int) float64 {
	if b.IsZero() {
		return math.NaN()
	}
	ratio, _ := new(big.Rat).SetFrac(a.value, b.value).Float64()
	return ratio
}

// OverRoot returns a / sqrt(b), or NaN if b is 0. Squaring a, where rounding the root would not,
// keeps a correlation within [-1, 1] and a perfect one exact.
func (a Int) OverRoot(b Int) float64 {
	return math.Copysign(math.Sqrt(a.Times(a).Over(b)), float64(a.value.Sign()))
}
