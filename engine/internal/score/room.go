package score

import (
	"github.com/biogauge/biogauge/engine/internal/metric"
	"github.com/biogauge/biogauge/internal/memory"
	"github.com/biogauge/biogauge/internal/parallel"
)

// Work that runs at once takes memory at once, so a run allows itself more memory the more threads it has to fill.
const (
	// bytesPerThread is what each thread may take, however small the data.
	bytesPerThread = 128e6
	// Beyond the first two, each thread adds extraPerThread of what a subject takes on its own.
	extraPerThread = 0.1
	// usableShare of the limit leaves room for the estimates' errors, which add up when work runs at once.
	usableShare = 0.7
	// streamBytes is what one scan of a stream holds.
	streamBytes = 64e6
)

// room says how much of a plan runs at once. It changes no result.
type room struct {
	subjects int
	// stages is how many of a subject's stages may be in hand, and spare their bytes beyond those of its costliest step.
	stages int
	spare  float64
	// Where stages is 1, coordinateStages may still be in hand before the search, if their estimates fit within the costliest step.
	coordinateStages int
	// step is the most that any subject's costliest step takes.
	step float64
}

// RunAtOnce lets the plan measure several stages and subjects at a time, as far as its threads and its memory limit allow.
func (p *Plan) RunAtOnce(part Part, load Load) {
	var peak float64
	for _, subject := range p.Subjects {
		use := p.memoryOf(subject, part, p.outputs, load)
		peak, p.room.step = max(peak, use.peak), max(p.room.step, use.step)
	}
	threads := parallel.Workers(p.settings.Threads)
	allowed := max(bytesPerThread*float64(threads), peak*(1+extraPerThread*float64(threads-2)))
	usable := usableShare * float64(memory.Limit(p.settings.MaxMemory))
	if peak <= usable && !p.Sampled() { // scans of a stream take more than their estimates when they overlap
		p.room.coordinateStages = threads
	}
	if allowed = min(allowed, usable); threads == 1 || allowed <= peak {
		return
	}
	// Expression is read from its file, and its steps are kept, for one subject at a time.
	if part.Of == 1 && p.Reads()&expression == 0 {
		p.room.subjects = max(1, min(int(allowed/(1.5*peak)), len(p.Subjects), 2*threads))
	}
	p.room.stages, p.room.spare = threads, allowed/float64(p.room.subjects)-peak
}

const expression = metric.Expression | metric.Corrected

// bytes is roughly the working memory of a stage on so many cells, without the graph that it is given.
func (r *runner) bytes(s *stage, cells int) float64 {
	shape := r.shape(s, cells)
	bytes := 0.0
	if s.members != nil {
		bytes = shape.Cells * (4*shape.Dims + 8*float64(s.k))
	}
	if r.sample != nil {
		if bytes += streamBytes; s.reads&metric.Points != 0 {
			shape.Cells = min(shape.Cells, SubsampleFactor*float64(r.Request.Sample))
		}
	}
	return bytes + sumOver(s.needs(), shape, func(w *metric.Work) func(metric.Shape) float64 { return w.Bytes })
}
