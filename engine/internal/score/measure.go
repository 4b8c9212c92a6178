package score

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/biogauge/biogauge/engine/internal/algo/subset"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/metric"
	"github.com/biogauge/biogauge/engine/internal/run"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/parallel"
	"github.com/biogauge/biogauge/knn"
)

// Data is one subject's scored cells.
type Data struct {
	metric.Data
	// CellName names one of the data set's cells in messages. It may be nil.
	CellName func(cell int) string
}

// Measure does a shard's part of the work on one subject. It takes over data, and drops what it has finished with.
func (p *Plan) Measure(ctx context.Context, subject Subject, data *Data, part Part) (*Work, error) {
	ctx = parallel.Share(ctx, p.settings.Threads)
	shared := p.newSubjectRun(&Work{Sections: map[string]*Section{}}, part)
	all, identical := data.Data, 0
	shared.nameInDataset, *data = data.CellName, Data{}
	var pieces []func(context.Context) error
	if embedding := all.Embedding; part.Number == 1 && embedding != nil && embedding.Points != nil {
		pieces = append(pieces, func(context.Context) error {
			identical = matrix.CountIdentical(embedding.Points, embedding.Dims)
			return nil
		})
	}
	for _, plan := range p.byCellSet(subject) {
		data := new(all) // each piece has its own, so that the coordinates can go once the last has finished with them
		pieces = append(pieces, func(ctx context.Context) error {
			own, err := plan.dataOf(ctx, *data)
			if *data = (metric.Data{}); err != nil {
				return err
			}
			return plan.newRunner(own, shared).measure(ctx)
		})
	}
	width := p.room.stages
	if p.Reads()&expression != 0 || p.Labelled != nil && p.room.spare < 4*float64(p.Cells*(subject.Dims+p.Before.Dims)) {
		width = 1 // there is one reader of expression, and the labelled cells are a copy
	}
	if err := parallel.All(ctx, width, pieces...); err != nil {
		return nil, err
	}
	work := shared.work
	if slices.Sort(work.Warnings); identical > 0 {
		work.Warnings = slices.Insert(work.Warnings, 0, fmt.Sprintf(
			"%s: %d cells have the same coordinates as another cell; equally near neighbours are taken in row order", subject.Name, identical))
	}
	return work, nil
}

// dataOf cuts a subject's data down to the cell set, and brings it into memory unless the cell set is sampled.
func (p *cellSetPlan) dataOf(ctx context.Context, all metric.Data) (own metric.Data, err error) {
	if own = all; p.rows != nil {
		own = all.Among(p.rows)
		if all.Graph != nil {
			own.Graph = GraphAmong(all.Graph, p.rows)
		}
		if all.Connectivities != nil {
			places := subset.Positions(p.rows, p.Cells)
			own.Connectivities = inducedWeights(all.Connectivities, p.rows, func(cell int32) int32 { return places[cell] })
		}
	}
	if p.stagesRead()&metric.Before == 0 {
		own.Before = nil
	}
	if p.sample != nil {
		return own, nil
	}
	if own.Embedding, err = own.Embedding.Held(ctx, p.cells); err != nil {
		return own, err
	}
	own.Before, err = own.Before.Held(ctx, p.cells)
	return own, err
}

func (p *cellSetPlan) stagesRead() (reads metric.Source) {
	for _, s := range p.stages {
		reads |= s.reads
	}
	return reads
}

// subjectRun is what all the work on one subject shares.
type subjectRun struct {
	part          Part
	nameInDataset func(cell int) string // may be nil
	budget        *parallel.Budget

	mu   sync.Mutex
	work *Work
}

func (p *Plan) newSubjectRun(work *Work, part Part) *subjectRun {
	return &subjectRun{part: part, work: work, budget: parallel.NewBudget(p.room.step + p.room.spare)}
}

// sectionNamed returns a section of the work, which it makes if there is none.
func (r *subjectRun) sectionNamed(name string) *Section {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.work.Sections[name] == nil {
		r.work.Sections[name] = &Section{}
	}
	return r.work.Sections[name]
}

// runner does work on one cell set of one subject.
type runner struct {
	*cellSetPlan
	*subjectRun
	data metric.Data
	// picked holds the coordinates of the shard's sampled cells, once a scan has fetched them.
	picked []float32
}

func (p *cellSetPlan) newRunner(data metric.Data, shared *subjectRun) *runner {
	columns := metric.Data{Covariates: p.Covariates, Pseudotime: p.Pseudotime}
	if p.rows != nil {
		columns = columns.Among(p.rows)
	}
	data.Covariates, data.Pseudotime = columns.Covariates, columns.Pseudotime
	return &runner{cellSetPlan: p, subjectRun: shared, data: data}
}

func (r *runner) cellName(cell int) string {
	if r.rows != nil {
		cell = int(r.rows[cell])
	}
	if r.nameInDataset == nil {
		return fmt.Sprintf("cell %d", cell+1)
	}
	return r.nameInDataset(cell)
}

// measure runs the stages on coordinates beside those on the graph. Without memory to spare, those on coordinates
// come first, so that the graph never shares it with their scratch space.
func (r *runner) measure(ctx context.Context) error {
	own := r.divide(r.part)
	pieces := r.stagePieces(own, nil)
	if r.room.stages == 1 {
		if err := parallel.All(ctx, r.room.coordinateStages, pieces...); err != nil {
			return err
		}
		return r.measureOnGraph(ctx, own)
	}
	return parallel.All(ctx, r.room.stages, slices.Insert(pieces, 0, func(ctx context.Context) error { return r.measureOnGraph(ctx, own) })...)
}

// measureOnGraph finds the graph, and does all the work that reads it.
func (r *runner) measureOnGraph(ctx context.Context, own share) error {
	stagesK := r.largestK(func(s *stage) bool { return r.part.Of == 1 || r.pooled(s) })
	graph, err := r.graphOf(ctx, own.rows, max(r.statisticsK(), stagesK))
	if err != nil {
		return err
	}
	release := r.budget.Keep(graph.bytes())
	pass, err := new(*r).newPass(ctx, own.rows)
	if err == nil {
		err = pass.overGraph(ctx, graph)
	}
	if err == nil {
		// Freed pages soon go back to the system, and are slow to get again. So each release comes just before a step that takes much.
		run.ReleaseMemory(ctx, r.cells)
		err = graph.narrow(ctx, stagesK, r.settings.Threads)
	}
	defer r.budget.Keep(graph.bytes())()
	if release(); err != nil {
		return err
	}
	pass.data.Before = nil
	if r.largestK(func(s *stage) bool { return s.reads&subjectsOwn != 0 }) == 0 {
		r.data.Embedding, r.data.Before = nil, nil
	}
	run.ReleaseMemory(ctx, r.cells)
	// The stages come first, since they take most of what was just freed.
	pieces := append(r.stagePieces(own, graph), func(ctx context.Context) error {
		defer run.ReleaseMemory(ctx, r.cells)
		defer func() { pass.data = metric.Data{} }()
		return pass.withinLabels(ctx)
	})
	if err := parallel.All(ctx, r.room.stages, pieces...); err != nil || r.part.Of == 1 {
		return err
	}
	if k := r.largestK(func(s *stage) bool { return r.pooled(s) && !s.followsRows() }); k > 0 {
		*r.sectionNamed(SectionName(r.name, WholeGraph, "")) = *graph.section(k, func(int32) bool { return true })
	}
	if k := r.largestK(func(s *stage) bool { return r.pooled(s) && s.followsRows() }); k > 0 {
		*r.sectionNamed(SectionName(r.name, SplitGraph, "")) = *graph.section(k, func(cell int32) bool { return own.split[r.labels[0].Codes[cell]] })
	}
	return nil
}

// stagePieces lists the shard's stages on a graph, or if that is nil its other stages, as pieces that can run at once.
// Stages that have a step in common, or that read expression, make one piece.
func (r *runner) stagePieces(own share, shared *cellGraph) (pieces []func(context.Context) error) {
	var groups [][]*stage
	for _, s := range r.stages {
		if len(own.labels[s]) == 0 || (s.k > 0) != (shared != nil) {
			continue
		}
		at := slices.IndexFunc(groups, func(group []*stage) bool { return slices.ContainsFunc(group, s.sharesWith) })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], s)
	}
	for _, group := range groups {
		r := new(*r) // with the data as they are now
		pieces = append(pieces, func(ctx context.Context) error { return r.runStages(ctx, group, own, shared) })
	}
	return pieces
}

func (s *stage) sharesWith(other *stage) bool {
	steps := withSteps(other.needs())
	common := s.members == nil && other.members == nil && slices.ContainsFunc(withSteps(s.needs()), func(need metric.Need) bool { return slices.Contains(steps, need) })
	return common || s.reads&expression != 0 && other.reads&expression != 0
}

func (r *runner) runStages(ctx context.Context, stages []*stage, own share, shared *cellGraph) (err error) {
	steps := metric.Steps{}
	for _, s := range stages {
		graph := shared
		switch {
		case s.k == 0 || r.data.Connectivities != nil:
		case r.data.Graph != nil:
			graph = &cellGraph{Graph: *r.data.Graph}
		case r.part.Of > 1 && !r.pooled(s):
			if graph, err = r.graphOf(ctx, subset.All(r.cells), s.k); err != nil {
				return err
			}
		}
		if err := r.runStage(ctx, s, own.labels[s], graph, steps); err != nil {
			return err
		}
		run.ReleaseMemory(ctx, r.cells)
	}
	return nil
}

// graphOf finds k neighbours of some measured cells, or looks them up in a ready-made graph.
func (r *runner) graphOf(ctx context.Context, rows []int32, k int) (*cellGraph, error) {
	graph := &cellGraph{Graph: knn.Graph{K: k}, rows: rows}
	switch {
	case r.data.Graph != nil:
		if graph.K = r.statisticsK(); len(rows) < r.cells || graph.K < r.data.Graph.K {
			graph.Graph = (&cellGraph{Graph: *r.data.Graph}).pick(graph.K, rows)
		} else {
			graph.Graph = *r.data.Graph
		}
		return graph, nil
	case k == 0 || len(rows) == 0 || r.data.Connectivities != nil:
		return graph, nil
	}
	bytes := run.SearchBytes(float64(len(rows)), float64(r.under(table{}, catalogue.NoFamily).MeasuredCells()), float64(r.subject.Dims), float64(k))
	return graph, r.inBudget(ctx, "neighbours", bytes, func(ctx context.Context, progress run.ProgressFunc) (err error) {
		var found *knn.Graph
		options := knn.Options{Threads: r.settings.Threads, Kernel: r.settings.Kernel, Progress: progress}
		if r.sample != nil {
			found, err = r.searchStream(ctx, subset.Pick(r.sample.Rows, 1, rows), k, options)
		} else {
			if len(rows) < r.cells {
				options.Queries = rows
			}
			found, err = knn.Search(ctx, r.data.Embedding.Points, r.subject.Dims, k, options)
		}
		if err == nil {
			graph.Graph = *found
		}
		return err
	})
}

// inBudget runs a stage once there is room for its bytes.
func (r *runner) inBudget(ctx context.Context, name string, bytes float64, work func(context.Context, run.ProgressFunc) error) error {
	return r.budget.Run(ctx, bytes, func() error { return r.inStage(ctx, r.subject.Name, name, work) })
}
