package contingency

import "github.com/biogauge/biogauge/pairs/internal/wide"

// Confusion counts a classifier's true and false positives and negatives.
// The zero value is empty. A score is NaN where its denominator is 0.
type Confusion struct {
	TP, TN, FP, FN int64
}

// Add counts one item: whether it is truly positive, and whether it was called so.
func (c *Confusion) Add(truth, call bool) {
	switch {
	case truth && call:
		c.TP++
	case truth:
		c.FN++
	case call:
		c.FP++
	default:
		c.TN++
	}
}

// Merge adds the counts of other.
func (c *Confusion) Merge(other Confusion) {
	c.TP += other.TP
	c.TN += other.TN
	c.FP += other.FP
	c.FN += other.FN
}

// Total returns the number of items counted.
func (c Confusion) Total() int64 { return c.TP + c.TN + c.FP + c.FN }

// Accuracy returns (TP + TN) / Total.
func (c Confusion) Accuracy() float64 { return float64(c.TP+c.TN) / float64(c.Total()) }

// Precision returns TP / (TP + FP).
func (c Confusion) Precision() float64 { return float64(c.TP) / float64(c.TP+c.FP) }

// Recall returns TP / (TP + FN).
func (c Confusion) Recall() float64 { return float64(c.TP) / float64(c.TP+c.FN) }

// F1 returns 2 TP / (2 TP + FP + FN), the harmonic mean of precision and recall.
func (c Confusion) F1() float64 { return float64(2*c.TP) / float64(2*c.TP+c.FP+c.FN) }

// MCC returns Matthews' correlation, (TP TN - FP FN) / sqrt((TP+FP) (TP+FN) (TN+FP) (TN+FN)).
// The products are exact.
func (c Confusion) MCC() float64 {
	covariance := wide.Of(c.TP, c.TN).Minus(wide.Of(c.FP, c.FN))
	return covariance.OverRoot(wide.Of(c.TP+c.FP, c.TP+c.FN, c.TN+c.FP, c.TN+c.FN))
}
