package report

import (
	"fmt"
	"html"
	"html/template"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/biogauge/biogauge/internal/plaintext"
)

const (
	fontSize    = 12
	longestName = 40
	margin      = 10
	titleHeight = 28
)

// drawing builds one SVG figure. It styles by attribute, so that a saved figure stands alone.
type drawing struct {
	title         string
	body          strings.Builder
	width, height float64
}

func newDrawing(title string) *drawing {
	d := &drawing{title: title}
	d.printf(`<text x="%d" y="18" font-size="14" font-weight="bold">%s</text>`, margin, escape(title))
	d.reach(margin+1.25*textWidth(title), titleHeight)
	return d
}

// printf adds markup. Any text from the input must pass through escape or label first.
func (d *drawing) printf(format string, args ...any) { fmt.Fprintf(&d.body, format, args...) }

// reach grows the figure to hold a point.
func (d *drawing) reach(x, y float64) { d.width, d.height = max(d.width, x), max(d.height, y) }

// text writes a name with its middle at height y. anchor is start, middle or end.
func (d *drawing) text(x, y float64, anchor, name string) {
	d.printf(`<text x="%.0f" y="%.0f" text-anchor="%s">%s</text>`, x, y+fontSize/3, anchor, label(name))
	beyond := map[string]float64{"start": 1, "middle": 0.5}[anchor]
	d.reach(x+beyond*nameWidth(name), y+fontSize/2)
}

func (d *drawing) line(x1, y1, x2, y2 float64, colour string, width float64) {
	d.printf(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s" stroke-width="%g"/>`, x1, y1, x2, y2, colour, width)
}

// legend lists names beside their colours in the categorical palette, downward from y.
func (d *drawing) legend(x, y float64, names []string) {
	for i, name := range names {
		middle := y + 8 + 18*float64(i)
		d.printf(`<circle cx="%.0f" cy="%.0f" r="5" fill="%s"/>`, x+5, middle, categorical[i])
		d.text(x+16, middle, "start", name)
	}
}

// axis draws grid lines and tick values for a horizontal scale.
func (d *drawing) axis(scale span, left, width, top, bottom float64) {
	for _, tick := range ticks(scale, width/70) {
		x := left + width*scale.share(tick)
		d.line(x, top, x, bottom, ruleInk, 1)
		d.text(x, bottom+11, "middle", tickText(tick))
	}
}

func (d *drawing) svg() template.HTML {
	return template.HTML(fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="%s" `+
		`width="%.0[2]f" height="%.0[3]f" viewBox="0 0 %.0[2]f %.0[3]f" font-family="Helvetica, Arial, sans-serif" `+
		`font-size="%d" fill="%s"><rect width="100%%" height="100%%" fill="#fff"/>%s</svg>`,
		escape(d.title), d.width+margin, d.height+margin, fontSize, ink, d.body.String()))
}

func escape(text string) string { return html.EscapeString(plaintext.Line(text)) }

// label is a name as the content of a text element. One that is cut shows whole under the pointer.
func label(name string) string {
	name = plaintext.Line(name)
	if cut := shorten(name, longestName); cut != name {
		return escape(cut) + "<title>" + escape(name) + "</title>"
	}
	return escape(name)
}

// textWidth estimates the pixels that text takes in Helvetica, erring on the wide side.
func textWidth(text string) float64 {
	ems := 0.0
	for _, r := range text {
		switch {
		case r > unicode.MaxLatin1 || strings.ContainsRune("mwMW@%", r):
			ems++
		case unicode.IsUpper(r):
			ems += 0.75
		case strings.ContainsRune("fijlrt .,:()-/", r):
			ems += 0.35
		default:
			ems += 0.58
		}
	}
	return fontSize * ems
}

func nameWidth(names ...string) float64 {
	width := 0.0
	for _, name := range names {
		width = max(width, textWidth(shorten(plaintext.Line(name), longestName)))
	}
	return width
}

// ticks returns round values within a span, about as many as asked for.
func ticks(s span, about float64) []float64 {
	if s.high-s.low <= 1e-9*math.Abs(s.high) {
		return []float64{s.low}
	}
	rough := (s.high - s.low) / about
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= 0.8*rough {
			step *= factor
			break
		}
	}
	var values []float64
	for i := math.Ceil(s.low/step - 1e-9); i*step <= s.high+1e-9*step; i++ {
		values = append(values, i*step)
	}
	return values
}

func tickText(x float64) string {
	if x == 0 {
		return "0"
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}
