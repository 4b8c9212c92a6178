package kernels

import (
	"math"
)

// ladderKernels is the part of a Set that counts ranks. A kernel that is nil has only its portable version.
type ladderKernels struct {
	climb     func(levels *int16, runs int, climbers *Climber, rows int, ladders *Ladder, sums *int64, patch *Patch, doubts *Hit) int
	transpose func(dst *int16, dstStride int, src *int16, srcStride, sixteens int)
	sift      func(sums *int64, ladders *Ladder, pairs *Pair, lower *float32, count int, widening float32, unsure *Pair) int
}

const (
	// Rungs is the number of thresholds on a Ladder.
	Rungs = 15
	// LadderRun divides the number of levels in a row that Climb takes.
	LadderRun = 64
	// TransposedColumns is the number of columns that Transpose turns into rows.
	TransposedColumns = 32
	// NoLevel lies under every rung, and is never in doubt.
	NoLevel = math.MinInt16
	// maxLadderColumns keeps the 16-bit counters of the vector kernels from overflowing.
	maxLadderColumns = 1 << 14
)

// Ladder holds one row's thresholds as squared distances, greatest first, with -Inf for those that it lacks.
// The last number is no rung: whatever may lie within it is left in doubt.
type Ladder [Rungs + 1]float32

// Patch describes some rows of levels. The level of a squared distance is Offset - Scale*d², so it falls as d grows.
type Patch struct {
	Scale, Offset float32
	Window        float32 // added to each climber's
	Column        int32   // the number of the first column, for the doubts
}

// Climber is a row of a patch. Before they were rounded, its levels were too high by at most its window plus the patch's, and never too low.
type Climber struct {
	Row    int32 // its ladder and its sum
	Window float32
}

// Climb adds to each climber's sum, for each of its levels, the number of rungs that are surely further. levels has a row
// of the given columns for each climber. A level that may lie on either side of a rung adds nothing, and is appended to doubts, which needs room for every run.
// The rows are not checked.
func (s *Set) Climb(doubts []Hit, sums []int64, ladders []Ladder, climbers []Climber, levels []int16, columns int, patch *Patch) []Hit {
	if columns%LadderRun != 0 || columns > maxLadderColumns {
		panic("kernels: Climb was given a shape that it does not take")
	}
	levels, room := levels[:len(climbers)*columns], doubts[len(doubts):][:len(climbers)*columns/LadderRun]
	if s.climb != nil {
		return doubts[:len(doubts)+s.climb(&levels[0], columns/LadderRun, &climbers[0], len(climbers), &ladders[0], &sums[0], patch, &room[0])]
	}
	for i, climber := range climbers {
		var low, high [Rungs + 1]int32 // the least and the greatest level that may lie on each rung
		for j, rung := range ladders[climber.Row] {
			level := float32(float64(patch.Offset) - float64(patch.Scale)*float64(rung))
			low[j], high[j] = max(toLevel(level), NoLevel+1), max(toLevel(level+(climber.Window+patch.Window)), NoLevel+1)
		}
		for first := 0; first < columns; first += LadderRun {
			count, mask := climbRun(levels[i*columns+first:][:LadderRun], &low, &high)
			if sums[climber.Row] += int64(count); mask != 0 {
				doubts = append(doubts, Hit{mask, climber.Row, patch.Column + int32(first)})
			}
		}
	}
	return doubts
}

func climbRun(levels []int16, low, high *[Rungs + 1]int32) (count int32, doubtful uint64) {
	for j, short := range levels {
		level, passed := int32(short), int32(0)
		for step := int32(8); step > 0; step /= 2 {
			passed += step & ((high[(passed+step-1)&Rungs] - level) >> 31)
		}
		if level >= min(low[passed&Rungs], low[Rungs]) {
			doubtful |= 1 << j
		} else {
			count += passed
		}
	}
	return count, doubtful
}

// What Sift allows for two distances that tie as float32, and for underflow. kernels/gen/ladder has the same two numbers.
const siftNarrowing, siftFloor = 1 - 0x1p-20, 0x1p-99

// Sift is Climb for single pairs, given what LowerSquared finds for them over so many dimensions. A pair's X is its ladder and
// its sum, and is not checked. It returns the pairs that are still in doubt in unsure, which must be as long as the pairs.
func (s *Set) Sift(unsure []Pair, sums []int64, ladders []Ladder, pairs []Pair, lower []float32, dims int) []Pair {
	unsure, lower = unsure[:len(pairs)], lower[:len(pairs)]
	widening := float32(1 / (siftNarrowing - LowerShortfall(dims)))
	if s.sift != nil && len(pairs) > 0 {
		return unsure[:s.sift(&sums[0], &ladders[0], &pairs[0], &lower[0], len(pairs), widening, &unsure[0])]
	}
	unsure = unsure[:0]
	for p, pair := range pairs {
		ladder, passed := &ladders[pair.X], 0
		low, high := lower[p]*siftNarrowing, float32(lower[p]*widening)+siftFloor
		for step := 8; step > 0; step /= 2 {
			if ladder[(passed+step-1)&Rungs] > high {
				passed += step
			}
		}
		if ladder[passed&Rungs] >= low || ladder[Rungs] >= low {
			unsure = append(unsure, pair)
		} else {
			sums[pair.X] += int64(passed)
		}
	}
	return unsure
}

// Transpose sets dst[j*dstStride+i] to src[i*srcStride+j], for the first TransposedColumns columns of so many rows, a positive multiple of 16.
func (s *Set) Transpose(dst []int16, dstStride int, src []int16, srcStride, rows int) {
	dst, src = dst[:(TransposedColumns-1)*dstStride+rows], src[:(rows-1)*srcStride+TransposedColumns]
	if s.transpose != nil {
		s.transpose(&dst[0], dstStride, &src[0], srcStride, rows/16)
		return
	}
	for i := range rows {
		for j, value := range src[i*srcStride:][:TransposedColumns] {
			dst[j*dstStride+i] = value
		}
	}
}
