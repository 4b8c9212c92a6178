package knn

import (
	"context"
	"encoding/binary"
	"hash/maphash"
	"math"

	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/parallel"
)

// listCopy gives one query the neighbours of another.
type listCopy struct{ from, to int32 }

func (c listCopy) fill(graph *Graph) {
	indices, distances := graph.Row(int(c.from))
	copy(graph.Indices[int(c.to)*graph.K+1:], indices[1:])
	copy(graph.Distances[int(c.to)*graph.K+1:], distances[1:])
}

// setAsideCopies keeps the search linear where many rows are identical. Ties go to
// the lower row number, so rows past the k-th of a kind are nobody's neighbours,
// and their own neighbours are those of the k-th. It returns the rows left to search.
func (s *searcher) setAsideCopies(ctx context.Context, threads int, points matrix.Matrix) (rows []int32, copies []listCopy, err error) {
	n, k := points.Len(), int32(s.graph.K)
	buckets, seed := make([]uint32, n), maphash.MakeSeed()
	err = parallel.Spans(ctx, threads, n, 4096, func(_, start, end int) error {
		var text []byte
		for row := start; row < end; row++ {
			text = rowBytes(text, points.Row(int32(row)))
			buckets[row] = uint32(maphash.Bytes(seed, text) % uint64(n))
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	crowding := make([]int32, n)
	for _, bucket := range buckets {
		crowding[bucket]++
	}
	type kind struct{ count, last int32 }
	kinds := map[string]*kind{}
	var text []byte
	rows = make([]int32, 0, n)
	for row := range int32(n) {
		if crowding[buckets[row]] <= k {
			rows = append(rows, row)
			continue
		}
		text = rowBytes(text, points.Row(row))
		seen := kinds[string(text)]
		if seen == nil {
			seen = new(kind)
			kinds[string(text)] = seen
		}
		switch {
		case seen.count < k:
			seen.count, seen.last, rows = seen.count+1, row, append(rows, row)
		case s.slots[seen.last] < 0: // the k-th is not a query, so it searches in this row's place
			s.slots[seen.last] = s.slots[row]
		case s.slots[row] >= 0:
			copies = append(copies, listCopy{s.slots[seen.last], s.slots[row]})
		}
	}
	return rows, copies, nil
}

// rowBytes spells a row in buffer, with one spelling for 0 and -0.
func rowBytes(buffer []byte, row []float32) []byte {
	buffer = buffer[:0]
	for _, x := range row {
		bits := math.Float32bits(x)
		if bits<<1 == 0 {
			bits = 0
		}
		buffer = binary.LittleEndian.AppendUint32(buffer, bits)
	}
	return buffer
}
