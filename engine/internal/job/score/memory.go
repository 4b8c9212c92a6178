package score

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/biogauge/biogauge/engine/internal/input/dataset"
	"github.com/biogauge/biogauge/engine/internal/input/readygraph"
	"github.com/biogauge/biogauge/engine/internal/job"
	"github.com/biogauge/biogauge/engine/internal/metric"
	scoring "github.com/biogauge/biogauge/engine/internal/score"
	"github.com/biogauge/biogauge/internal/memory"
)

// checkMemory refuses, before any subject is read, a run in which one would not fit.
// Only a run that may come near the limit pays for a pass that measures its inputs.
func (s *fileSource) checkMemory(ctx context.Context) error {
	const margin = 4 // for more rows and longer ids than were guessed
	outputs, rows := wantedOutputs(s.ScoreOutputs, s.Figures), s.in.InputCells
	for _, o := range s.candidates() {
		rows = max(rows, o.Shape.Rows)
	}
	guess := s.loadWith(dataset.IDBytes{Lists: memory.Product(dataset.BytesPerID, int64(rows), int64(len(s.opened)))})
	if s.in.PeakBytes(s.part(), outputs, guess) <= memory.Limit(s.MaxMemory)/margin {
		return nil
	}
	scored, load := s.measureInputs(ctx)
	s.in.keptBytes = load.Kept
	return cmp.Or(ctx.Err(), scored.CheckMemory(s.part(), outputs, load, s.MaxMemory))
}

func (s *fileSource) candidates() []*candidate {
	return slices.DeleteFunc(append(slices.Collect(maps.Values(s.chosen)), s.before), func(o *candidate) bool { return o == nil })
}

// loadWith is what the inputs add to the run's memory, where their ids take so much.
func (s *fileSource) loadWith(ids dataset.IDBytes) scoring.Load {
	load := s.Options.load(s.in)
	load.Kept = ids.Lists
	load.Reading = func(streamed bool) (bytes int64) {
		for _, o := range s.candidates() {
			if o.graph != nil {
				bytes = max(bytes, o.graph.bytes(s.graphWidth()))
			} else {
				bytes = max(bytes, o.ReadingBytes(streamed))
			}
		}
		return bytes + ids.Index
	}
	return load
}

// measureInputs counts the candidates' rows and the ids. It returns the data set with no more cells than a candidate has.
func (s *fileSource) measureInputs(ctx context.Context) (scoring.Dataset, scoring.Load) {
	obsIDs, obsMatched := s.obs.MeasureIDs(ctx, len(s.opened) > 1)
	var ids, ofObs dataset.IDBytes
	rows, measured := 0, map[*dataset.File]bool{nil: true, s.obs: true}
	for _, o := range s.candidates() {
		if !measured[o.File] {
			measured[o.File] = true
			usual, all := o.File.MeasureIDs(ctx, true)
			// The ids of the labels are read for any file with a table, if only to learn which way that lies.
			if _, noTable := o.File.Table(); (noTable == nil || o.Expression != nil) && obsMatched.Lists > 0 {
				ids, ofObs = ids.With(all), obsMatched
			} else if o.Shape.Named {
				ids = ids.With(usual.Listed())
			}
		} else if o.File == s.obs && o.Shape.Named && ofObs.Lists == 0 {
			ofObs = obsIDs.Listed()
		}
		if o.Shape.Guessed {
			shapes, _ := o.File.Embeddings()
			if at := dataset.FindEmbedding(shapes, o.Shape.Name); at >= 0 {
				o.Shape = shapes[at]
			}
		}
		if rows = max(rows, o.Shape.Rows); o.graph != nil {
			rows = max(rows, o.graph.raw.Rows())
		}
	}
	if s.Shard.Number == 1 && !s.in.Sampled() && ofObs.Index == 0 { // the first shard holds the ids
		ofObs = obsIDs
	}
	scored, load := s.in.Dataset, s.loadWith(ids.With(ofObs))
	if load.PerCell {
		load.IDs = max(load.IDs, obsIDs.Total())
	}
	scored.Cells = min(scored.Cells, max(1, rows))
	load.Kept += memory.Product(4, int64(s.in.InputCells-scored.Cells), int64(len(s.batches)+len(s.labels)+2))
	return scored, load
}

// bytes estimates the memory of taking in a graph, cut to k neighbours.
func (g *readyGraph) bytes(k int) int64 {
	const bytesPerEdge = 8
	if g.weighted() {
		return memory.Product(bytesPerWeight, int64(len(g.raw.Indices)))
	}
	return memory.Product(bytesPerEdge, int64(len(g.raw.Indices)+g.raw.Rows()*readygraph.Width(g.raw, k)))
}

// bytesPerWeight is what an edge of a graph of connectivities takes while it is made symmetric.
const bytesPerWeight = 48

// Forecast is for a run that was refused while it read an input.
func Forecast(ctx context.Context, o Options) int64 {
	columns := slices.Concat(splitNames(o.Batch), splitNames(o.Label), []string{o.Batch, o.Label})
	var extents []job.Extent // that of the labels is first
	for _, path := range append(job.Named(o.Obs), o.Files...) {
		extents = append(extents, job.SpaceExtent(ctx, o.Settings, path, slices.Concat(o.Embeddings, job.Named(o.Before)), o.Counts, columns...))
		columns = nil
	}
	// An input with no rows may be a pipe, and a graph or a table of expression would be read to be planned for.
	if !o.hasGraph() && !slices.ContainsFunc(extents, func(e job.Extent) bool { return e.Rows == 0 || e.Held > 0 }) {
		if bytes, err := o.plannedBytes(ctx, extents); err == nil {
			return bytes
		}
	}
	return o.costliestBytes(extents)
}

// plannedBytes is the estimate that checkMemory would make, from the sizes of the groups and without their cells.
func (o Options) plannedBytes(ctx context.Context, extents []job.Extent) (int64, error) {
	parameters, err := metric.Filled(o.ScoreParameters)
	if err != nil {
		return 0, err
	}
	s := &fileSource{Options: o, in: o.newInput(parameters)}
	defer s.close()
	batches, labels, err := s.openFiles(ctx)
	if err != nil {
		return 0, err
	}
	obs := extents[0]
	if !slices.ContainsFunc(extents, func(e job.Extent) bool { return e.Columns > e.Rows }) { // or the cells may be a table's columns
		s.obs.SpareIDs()
	}
	unread := func(names []string) (columns []scoring.Coded) {
		for _, name := range names {
			columns = append(columns, scoring.Coded{Name: name, Names: make([]string, job.Groups(name, obs))})
		}
		return columns
	}
	s.batches, s.labels, s.in.InputCells = unread(batches), unread(labels), int(obs.Rows)
	if err := s.chooseSubjects(ctx); err != nil {
		return 0, err
	}
	for i, name := range labels {
		if s.in.Labels[i].Sizes = obs.GroupSizes(name); s.in.Labels[i].Sizes == nil {
			s.in.Labels[i].Sizes = []int{s.in.Cells}
		}
	}
	scored, load := s.measureInputs(ctx)
	return scored.PeakBytes(s.part(), wantedOutputs(s.ScoreOutputs, s.Figures), load), nil
}

// costliestBytes is for a run that cannot be planned within its limit. It allows for the costliest of the metrics.
func (o Options) costliestBytes(extents []job.Extent) int64 {
	const perCell, perCoordinate, perColumn, widestGraph = 2500, 30, 16, 100
	var rows, cells, dims, reading, tables int64
	var ids dataset.IDBytes
	for i, e := range extents {
		rows, tables, ids = max(rows, e.Rows), tables+e.Held, ids.With(e.Matched)
		if i > 0 || o.Obs == "" {
			cells = max(cells, e.Rows, e.Columns, int64(e.Dims)) // the longer side may be the cells
		}
		if dims, reading = max(dims, min(e.Rows, int64(e.Dims))), max(reading, e.Streaming); o.Sample == 0 {
			reading = max(reading, e.Reading)
		}
	}
	if o.hasGraph() || slices.ContainsFunc(extents, func(e job.Extent) bool { return e.Rows == 0 }) {
		cells = max(cells, rows)
	}
	held := cells
	if o.Sample > 0 {
		held = min(cells, scoring.SubsampleFactor*int64(o.Sample))
	}
	if o.hasGraph() {
		reading = max(reading, memory.Product(cells, widestGraph, bytesPerWeight))
	}
	if o.PerCell != "" {
		tables += memory.Product(rows, dataset.BytesPerID)
	}
	columns := int64(len(splitNames(o.Batch)) + len(splitNames(o.Label)))
	return tables + ids.Total() + max(reading, memory.Product(held, perCell+perCoordinate*dims)) + memory.Product(rows, perColumn, columns+1)
}
