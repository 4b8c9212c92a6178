package kernels

// Lanes is the number of resamples that [Set.AddAreas] serves at once.
const Lanes = 64

// Move is one step along a ROC curve, from the highest score down: a row, shifted left by
// MoveBits, plus one of the kinds below.
type Move uint32

// The kinds of Move. Rows that share a score come between an OpenTie and a CloseTie, whose own
// rows are zero, unless all are negative.
const (
	Negative     Move = iota
	LonePositive      // no other row has its score
	TiedPositive
	OpenTie
	CloseTie

	MoveBits = 3
	// MovesAhead is how many moves past the last that AddAreas may look at, to fetch their rows early.
	MovesAhead = 64
)

// Areas are the running sums of each resample.
type Areas struct {
	Positives, Negatives [Lanes]int32
	// Precision sums, over the positives, the precision at their score.
	Precision [Lanes]float32
	// Misordered counts the pairs with the negative above the positive, a tie counting half.
	Misordered [Lanes]float32

	tiedPositives, negativesAbove [Lanes]int32
}

// AddAreas makes the first count of the moves, each row weighing counts[row][lane] in each lane.
// MovesAhead more moves must follow them, and every move's row must be in counts. No lane's total
// may reach 2^30. Every kernel rounds alike, with no fused multiply-add.
func (s *Set) AddAreas(sums *Areas, counts [][Lanes]uint8, moves []Move, count int) {
	_ = moves[count+MovesAhead-1]
	if count > 0 && !addAreasFast(s.Level, sums, counts, moves, count) {
		addAreas(sums, counts, moves[:count])
	}
}

func addAreas(sums *Areas, counts [][Lanes]uint8, moves []Move) {
	for _, move := range moves {
		weights := &counts[move>>MoveBits]
		switch move & (1<<MoveBits - 1) {
		case Negative:
			for lane, weight := range weights {
				sums.Negatives[lane] += int32(weight)
			}
		case LonePositive:
			for lane, weight := range weights {
				sums.addPositives(lane, int32(weight), float32(sums.Negatives[lane]))
			}
		case TiedPositive:
			for lane, weight := range weights {
				sums.tiedPositives[lane] += int32(weight)
			}
		case OpenTie:
			sums.tiedPositives, sums.negativesAbove = [Lanes]int32{}, sums.Negatives
		case CloseTie:
			for lane, weight := range &sums.tiedPositives {
				sums.addPositives(lane, weight, float32(sums.negativesAbove[lane]+sums.Negatives[lane])*0.5)
			}
		}
	}
}

func (a *Areas) addPositives(lane int, weight int32, negativesAbove float32) {
	positives := a.Positives[lane] + weight
	precision := float32(positives) / float32(max(1, positives+a.Negatives[lane]))
	a.Positives[lane] = positives
	a.Precision[lane] += float32(float32(weight) * precision)
	a.Misordered[lane] += float32(float32(weight) * negativesAbove)
}
