package kernels

import "math"

// shortLength is the length of a vector of shorts. Rounding adds up to half a unit to each
// coordinate, and even then the length stays under 46,340, so that the product of two fits an int32.
func shortLength(dims int) float64 { return min(46_000, 46_339-math.Sqrt(float64(dims))/2) }

// HasShorts reports whether ShortSums is quicker than Sums.
func (s *Set) HasShorts() bool { return s.shortSums[Root] != nil }

// ShortDepth returns the number of words that hold a vector of shorts, two to a word.
func ShortDepth(dims int) int { return (dims + 1) / 2 }

// ScatterShorts rounds x to 16-bit multiples of the unit that it returns, and writes them to every stride-th word of dst.
// The unit is as small as the products allow: 2.2e-5 of x's length, or up to 3.1e-5 if one coordinate makes up most of that.
func (s *Set) ScatterShorts(dst []int32, stride int, x []float32, squaredLength float64) (unit float32) {
	var largest uint32 // sizes have the order of their bits
	done := 0
	if s.largest != nil && len(x) >= 8 {
		done, largest = len(x)&^7, math.Float32bits(s.largest(&x[0], len(x)/8))
	}
	for _, value := range x[done:] {
		largest = max(largest, math.Float32bits(value)&^(1<<31))
	}
	unit = float32(max(0x1p-100, math.Sqrt(squaredLength)/shortLength(len(x)), float64(math.Float32frombits(largest))/(math.MaxInt16-1)))
	perUnit := 1 / unit
	if done > 0 {
		_ = dst[(done/2-1)*stride]
		s.scatterShorts(&dst[0], stride, &x[0], done/8, perUnit)
	}
	// Adding 1.5 * 2^52 leaves the nearest whole number in the low bits.
	short := func(value float32) int32 { return int32(uint16(math.Float64bits(float64(value*perUnit) + 0x1.8p52))) }
	for d := done / 2; d < len(x)/2; d++ {
		dst[d*stride] = short(x[2*d]) | short(x[2*d+1])<<16
	}
	if len(x)%2 == 1 {
		dst[len(x)/2*stride] = short(x[len(x)-1])
	}
	return unit
}

// Shorts holds vectors from ScatterShorts. Each is its shorts times its unit, divided by Scale.
// The panels are padded to whole runs of a ladder.
type Shorts struct {
	Panels[int32]
	Scale  float64
	Units  []float32
	Errors []float64 // each vector's squared rounding error
}

// PackShorts rounds the rows of points, less the centre. Rows and centre are a Stride long, and radius is the rows' greatest distance from the centre.
func (s *Set) PackShorts(points, centre []float32, dims int, radius float64) *Shorts {
	count, residual := len(points)/len(centre), make([]float32, dims)
	p := &Shorts{Scale: ScaleTo(radius, 20), Units: make([]float32, count), Errors: make([]float64, count)}
	p.Reset(s, RoundUp(count, LadderRun), ShortDepth(dims))
	for j := range count {
		point, column := points[j*len(centre):][:len(centre)], p.Column(j)
		p.Units[j] = s.ScatterShorts(column, p.Width, residual, s.Scatter(residual, 1, point[:dims], centre, p.Scale))
		unit, squared := float64(p.Units[j])/p.Scale, 0.0
		for d := range p.Depth {
			word := column[d*p.Width]
			low := float64(point[2*d]) - float64(centre[2*d]) - float64(int16(word))*unit
			high := float64(point[2*d+1]) - float64(centre[2*d+1]) - float64(word>>16)*unit
			squared += low*low + high*high
		}
		p.Errors[j] = squared
	}
	return p
}

// LoadRow writes a vector as a row of the tile.
func (p *Shorts) LoadRow(dst []int32, vector int) { loadRow(dst, &p.Panels, vector, 0) }

// ShortRows is Rows for vectors from ScatterShorts. Each has a third term, which multiplies its products.
type ShortRows struct {
	Words []int32
	Terms [3][TileRows]float32
}

// ShortSums is Sums for vectors from ScatterShorts: dot(i, j) is their product times rows.Terms[2][i] and units[j].
func (s *Set) ShortSums(f Function, rows *ShortRows, panels Panels[int32], norms, units []float32,
	rowSums *RowSums, columnSums []float32, hits []Hit,
) []Hit {
	count, columns := shape(&Rows[int32]{Words: rows.Words}, panels)
	norms, units, columnSums = norms[:columns], units[:columns], columnSums[:columns]
	if kernel := s.shortSums[f]; kernel != nil {
		hits = hits[:TileRows*count]
		return hits[:kernel(&rows.Words[0], &panels.Words[0], panels.Depth, count,
			&rows.Terms[0][0], &norms[0], &units[0], &rowSums[0][0], &columnSums[0], &hits[0])]
	}
	// A diagonal of the rows' units, times columns of their products, gives each dot.
	diagonal, products := NewRows[float32](TileRows), Panels[float32]{}
	products.Reset(s, columns, TileRows)
	for i := range TileRows {
		diagonal.Words[i*TileRows+i], diagonal.Terms[0][i], diagonal.Terms[1][i] = rows.Terms[2][i], rows.Terms[0][i], rows.Terms[1][i]
	}
	for j, unit := range units {
		for i, dot := range shortDots(rows.Words[:TileRows*panels.Depth], panels.Column(j), panels.Width) {
			products.Column(j)[i*products.Width] = float32(dot) * unit
		}
	}
	return s.Sums(f, diagonal, products, norms, rowSums, columnSums, hits)
}

// Levels is Distances for vectors from ScatterShorts, with dot(i, j) as in ShortSums. Each result is rounded to the
// nearest int16. None may be NaN or as great as 2^31.
func (s *Set) Levels(rows *ShortRows, panels Panels[int32], norms, units []float32, out []int16) {
	count, columns := shape(&Rows[int32]{Words: rows.Words}, panels)
	norms, units, out = norms[:columns], units[:columns], out[:TileRows*columns]
	if s.levels != nil {
		s.levels(&rows.Words[0], &panels.Words[0], panels.Depth, count, &rows.Terms[0][0], &norms[0], &units[0], &out[0], columns)
		return
	}
	for j, unit := range units {
		for i, dot := range shortDots(rows.Words[:TileRows*panels.Depth], panels.Column(j), panels.Width) {
			out[i*columns+j] = int16(toLevel(rows.Terms[0][i] + norms[j] + float32(dot)*unit*rows.Terms[2][i]))
		}
	}
}

// toLevel rounds to the nearest value of an int16, and to the even one of two.
func toLevel(value float32) int32 {
	switch {
	case value < math.MinInt16:
		return math.MinInt16
	case value > math.MaxInt16:
		return math.MaxInt16
	}
	return int32(math.Float64bits(float64(value) + 0x1.8p52))
}

func shortDots(rows, column []int32, stride int) [TileRows]int32 {
	var a, b, c, d, e, f int32
	for at := 0; len(rows) >= TileRows; at, rows = at+stride, rows[TileRows:] {
		low, high := int32(int16(column[at])), column[at]>>16
		times := func(word int32) int32 { return int32(int16(word))*low + word>>16*high }
		a, b, c, d, e, f = a+times(rows[0]), b+times(rows[1]), c+times(rows[2]), d+times(rows[3]), e+times(rows[4]), f+times(rows[5])
	}
	return [TileRows]int32{a, b, c, d, e, f}
}
