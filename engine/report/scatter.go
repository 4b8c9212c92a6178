package report

import (
	"math"

	"github.com/biogauge/biogauge/engine/internal/figure"
	"github.com/biogauge/biogauge/internal/plaintext"
)

const (
	// scatterPoints bounds the points of all the embeddings together, and so the size of the page.
	scatterPoints = 60_000
	// scatterSide is the size of the square that holds the points; page/scatter.js draws it.
	scatterSide = 560
	// noShade marks a cell with no score.
	noShade = 255
)

// scatterData is what page/scatter.js draws. The browser does it, since every choice of
// embedding and colouring would otherwise need a copy of the points.
type scatterData struct {
	Side       int           `json:"side"`
	Palette    []string      `json:"palette"`
	Ramp       []string      `json:"ramp"`
	Embeddings []scatterPlot `json:"embeddings"`
}

type scatterPlot struct {
	Name       string      `json:"name"`
	Axes       string      `json:"axes"`
	X          []int       `json:"x"`
	Y          []int       `json:"y"`
	Colourings []colouring `json:"colourings"`
}

// colouring has Levels and Codes for a grouping, and the rest for a score.
type colouring struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels,omitempty"`
	Codes  []int    `json:"codes,omitempty"`
	Low    string   `json:"low,omitempty"`
	High   string   `json:"high,omitempty"`
	Shades []byte   `json:"shades,omitempty"` // indices into the ramp
}

func newScatterData(scatters []figure.Scatter) *scatterData {
	data := &scatterData{Side: scatterSide, Palette: categorical, Ramp: luminous.colours()}
	// One scale for each score, so that colours compare between embeddings.
	scales := map[string]span{}
	for _, scatter := range scatters {
		for _, scores := range scatter.Scores {
			scales[scores.Name] = extent(scales[scores.Name], scores.Values)
		}
	}
	for _, scatter := range scatters {
		n := min(len(scatter.X), scatterPoints/len(scatters)) // the cells come in random order
		plot := scatterPlot{Name: plaintext.Line(scatter.Subject), Axes: plaintext.Line(scatter.Axes), Colourings: []colouring{}}
		plot.X, plot.Y = pixels(scatter.X[:n]), pixels(scatter.Y[:n])
		for _, grouping := range scatter.Groupings {
			plot.Colourings = append(plot.Colourings, byGroup(grouping, n))
		}
		for _, scores := range scatter.Scores {
			plot.Colourings = append(plot.Colourings, byScore(scores, scales[scores.Name], n))
		}
		data.Embeddings = append(data.Embeddings, plot)
	}
	return data
}

// extent widens a span to hold the finite values.
func extent(s span, values []float32) span {
	for _, value := range values {
		if x := float64(value); !math.IsNaN(x) && !math.IsInf(x, 0) {
			s = s.with(x)
		}
	}
	return s
}

// pixels gives -1 for a coordinate that is not a number.
func pixels(coordinates []float32) []int {
	scale := extent(span{}, coordinates)
	places := make([]int, len(coordinates))
	for i, coordinate := range coordinates {
		places[i] = -1
		if x := float64(coordinate); !math.IsNaN(x) {
			places[i] = int(math.Round(scatterSide * scale.share(x)))
		}
	}
	return places
}

// byGroup keeps the levels that the first n cells have, in their order. A cell with none gets -1.
func byGroup(grouping figure.Grouping, n int) colouring {
	c := colouring{Name: plaintext.Line(grouping.Name), Codes: make([]int, n)}
	present := map[int32]bool{}
	for _, code := range grouping.Codes[:n] {
		present[code] = true
	}
	numbers := map[int32]int{} // from 1
	for code, level := range grouping.Levels {
		if present[int32(code)] {
			c.Levels = append(c.Levels, shorten(plaintext.Line(level), longestName))
			numbers[int32(code)] = len(c.Levels)
		}
	}
	for i, code := range grouping.Codes[:n] {
		c.Codes[i] = numbers[code] - 1
	}
	return c
}

func byScore(scores figure.CellScores, scale span, n int) colouring {
	c := colouring{Name: plaintext.Line(scores.Name), Low: short(scale.low), High: short(scale.high), Shades: make([]byte, n)}
	for i, value := range scores.Values[:n] {
		c.Shades[i] = noShade
		if x := float64(value); !math.IsNaN(x) {
			c.Shades[i] = byte(math.Round(rampSteps * scale.share(x)))
		}
	}
	return c
}
