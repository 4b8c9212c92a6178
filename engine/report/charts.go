package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/biogauge/biogauge/engine/internal/figure"
)

// series is one curve.
type series struct {
	name   string
	points []figure.Point
}

// axes are the scales and names of a line chart.
type axes struct {
	x, y         span
	xName, yName string
}

// frame is one set of axes at its place in a drawing.
type frame struct {
	axes
	left, top, width, height float64
}

func (f frame) draw(d *drawing) {
	d.axis(f.x, f.left, f.width, f.top, f.top+f.height)
	for _, tick := range ticks(f.y, f.height/60) {
		y := f.top + f.height*(1-f.y.share(tick))
		d.line(f.left, y, f.left+f.width, y, ruleInk, 1)
		d.text(f.left-5, y, "end", tickText(tick))
	}
}

// nameAxes names the axes beside the frame, which may stand for a whole grid of them.
func (f frame) nameAxes(d *drawing) {
	d.text(f.left+f.width/2, f.top+f.height+30, "middle", f.xName)
	d.printf(`<text transform="translate(%d %.0f)rotate(-90)" text-anchor="middle">%s</text>`,
		margin+fontSize, f.top+f.height/2, label(f.yName))
}

// plot draws a curve, named under the pointer. style holds its stroke attributes.
func (f frame) plot(d *drawing, curve series, style string) {
	var path []string
	for _, p := range curve.points {
		path = append(path, fmt.Sprintf("%.1f,%.1f", f.width*f.x.share(p.X), f.height*(1-f.y.share(p.Y))))
	}
	d.printf(`<polyline transform="translate(%g %g)" fill="none" stroke-linejoin="round" %s points="%s"><title>%s</title></polyline>`,
		f.left, f.top, style, strings.Join(slices.Compact(path), " "), escape(curve.name))
}

const chartLeft = 60

// lineChart overlays as many curves as the categorical palette has colours.
func lineChart(title string, a axes, curves []series) *drawing {
	d := newDrawing(title)
	f := frame{a, chartLeft, titleHeight + 10, 340, 320}
	f.draw(d)
	f.nameAxes(d)
	names := make([]string, len(curves))
	for i, curve := range curves {
		f.plot(d, curve, fmt.Sprintf(`stroke="%s" stroke-width="2"`, categorical[i]))
		names[i] = curve.name
	}
	d.legend(f.left+f.width+20, f.top, names)
	return d
}

// smallChart is one of a grid of charts.
type smallChart struct {
	name, remark string
	curves       []series
}

// smallCharts gives each subject axes of its own, for when one chart would be a tangle.
func smallCharts(title string, a axes, charts []smallChart) *drawing {
	const across, side, stepX, stepY, nameLetters = 6, 140.0, 184.0, 200.0, 20
	d := newDrawing(title)
	top := float64(titleHeight + 38)
	for i, chart := range charts {
		f := frame{a, chartLeft + stepX*float64(i%across), top + stepY*float64(i/across), side, side}
		f.draw(d)
		d.printf(`<text x="%g" y="%g" font-weight="bold">%s<title>%s</title></text>`,
			f.left, f.top-22, escape(shorten(chart.name, nameLetters)), escape(chart.name))
		d.printf(`<text x="%g" y="%g" fill="%s">%s</text>`, f.left, f.top-8, faintInk, escape(chart.remark))
		d.reach(f.left+stepX, 0)
		style := fmt.Sprintf(`stroke="%s" stroke-width="1.5" opacity="%.2f"`, categorical[0], max(0.25, 1/math.Sqrt(float64(len(chart.curves)))))
		for _, curve := range chart.curves {
			f.plot(d, curve, style)
		}
	}
	lines := (len(charts) + across - 1) / across
	frame{a, chartLeft, top, stepX*float64(min(len(charts), across)-1) + side, stepY*float64(lines-1) + side}.nameAxes(d)
	return d
}

// lanes starts a chart with one named lane for each row and a horizontal scale.
// It returns the middle of each lane, and the place of a value.
func lanes(d *drawing, names []string, scale span, width, height float64) (y func(int) float64, x func(float64) float64) {
	left, top := margin+nameWidth(names...)+14, float64(titleHeight+6)
	d.axis(scale, left, width, top, top+height*float64(len(names)))
	y = func(lane int) float64 { return top + (float64(lane)+0.5)*height }
	for i, name := range names {
		d.text(left-12, y(i), "end", name)
	}
	d.reach(left+width, 0)
	return y, func(value float64) float64 { return left + width*scale.share(value) }
}

// violins compares the distributions of one per-cell score.
func violins(title string, distributions []figure.Distribution) *drawing {
	const bins, halfHeight = 60, 15
	var scale span
	var names []string
	for _, distribution := range distributions {
		names = append(names, distribution.Subject)
		for _, quantile := range distribution.Quantiles {
			scale = scale.with(quantile)
		}
	}
	d := newDrawing(title)
	y, x := lanes(d, names, scale, 280, 2*halfHeight+6)
	for lane, distribution := range distributions {
		quantiles := distribution.Quantiles
		if len(quantiles) == 0 {
			continue
		}
		last := len(quantiles) - 1
		own := between(quantiles[0], quantiles[last])
		density := densityOf(quantiles, bins)
		peak := slices.Max(density)
		outline := make([]string, 2*len(density))
		for i, mass := range density {
			place, half := x(own.low+(own.high-own.low)*float64(i)/bins), halfHeight*mass/peak
			outline[i] = fmt.Sprintf("%.1f,%.1f", place, y(lane)-half)
			outline[len(outline)-1-i] = fmt.Sprintf("%.1f,%.1f", place, y(lane)+half)
		}
		d.printf(`<polygon fill="#b5daf0" stroke="%s" stroke-width="0.7" points="%s"/>`, categorical[0], strings.Join(outline, " "))
		d.line(x(quantiles[last/4]), y(lane), x(quantiles[3*last/4]), y(lane), ink, 3)
		d.printf(`<circle cx="%.1f" cy="%.1f" r="3" fill="#fff" stroke="%s"><title>median %s</title></circle>`,
			x(quantiles[last/2]), y(lane), ink, short(quantiles[last/2]))
	}
	return d
}

// densityOf smooths evenly spaced quantiles into a density at bins+1 places across their range.
func densityOf(quantiles []float64, bins int) []float64 {
	const bandwidth = 1.5 // in bins
	own := between(quantiles[0], quantiles[len(quantiles)-1])
	density := make([]float64, bins+1)
	for _, quantile := range quantiles {
		for i := range density {
			z := (float64(i) - own.share(quantile)*float64(bins)) / bandwidth
			density[i] += math.Exp(-z * z / 2)
		}
	}
	return density
}

// dotChart sets a grid's columns side by side as dots, in one lane for each of its rows.
func dotChart(g grid) *drawing {
	const width = 420
	var scale span
	for _, values := range g.spans() {
		pad := 0.05 * (values.high - values.low)
		scale = between(values.low-pad, values.high+pad)
	}
	d := newDrawing(g.title)
	height := max(20, 8+3*float64(len(g.columns)))
	y, x := lanes(d, g.rows, scale, width, height)
	for lane, row := range g.rows {
		d.line(x(scale.low), y(lane), x(scale.high), y(lane), ruleInk, 1)
		for j, column := range g.columns {
			cell, _ := g.at(row, column)
			if value, ok := cell.Value.Float(); ok {
				// Staggered, so that equal values do not hide each other.
				offset := 3 * (float64(j) - float64(len(g.columns)-1)/2)
				d.printf(`<circle cx="%.1f" cy="%.1f" r="4.5" fill="%s" stroke="#fff"><title>%s: %s</title></circle>`,
					x(value), y(lane)+offset, categorical[j], escape(column), short(value))
			}
		}
	}
	d.legend(d.width+20, titleHeight+6, g.columns)
	return d
}
