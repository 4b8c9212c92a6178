package score

import (
	"context"
	"errors"
	"slices"

	"github.com/biogauge/biogauge/engine/internal/input/dataset"
	"github.com/biogauge/biogauge/engine/internal/metric"
	"github.com/biogauge/biogauge/engine/internal/run"
	scoring "github.com/biogauge/biogauge/engine/internal/score"
	"github.com/biogauge/biogauge/internal/option"
)

// readFirst reads what all subjects share and the graphs, and whichever comes first decides the cells.
func (s *fileSource) readFirst(ctx context.Context) error {
	s.in.Batches, s.in.Labels, s.in.Cells = nil, nil, 0
	for i, planned := range s.in.Subjects {
		if chosen := s.chosen[planned.Name]; chosen.graph != nil {
			if err := s.reading("reading the graph", func() error { return s.readGraph(ctx, chosen, &s.in.Subjects[i]) }); err != nil {
				return err
			}
		}
	}
	if err := s.holdBefore(ctx); err != nil {
		return err
	}
	if s.in.Cells == 0 {
		err := s.hold(ctx, s.chosen[s.in.Subjects[0].Name])
		if _, passable := errors.AsType[*unusable](err); err != nil && !passable {
			return err
		}
	}
	if s.shared.TableRows = s.in.Kept; s.in.Reads()&metric.Expression == 0 {
		return nil
	}
	var err error
	s.shared.Expression, err = s.expressionOf(ctx, s.ownExpression)
	return err
}

// holdBefore reads the embedding before integration. One that was only assumed, and has a fault,
// gives way to the counts or to none. A stream is read through now, or its fault would be every subject's.
func (s *fileSource) holdBefore(ctx context.Context) error {
	if s.before == nil {
		return nil
	}
	err := s.hold(ctx, s.before)
	if err == nil && !s.before.insisted && s.before.held.Stream != nil {
		err = s.before.held.Scan(ctx, func(int, []float32) error { return nil })
	}
	fault, passable := errors.AsType[*unusable](err)
	if !passable {
		s.shared.Before = s.before.held
		s.noteAssumedBefore()
		return err
	}
	s.in.warnf("%s cannot be the embedding before integration: %v", s.before.Name, fault)
	if s.Counts {
		s.before, s.in.Before = s.ownExpression, s.ownExpression.planned()
		return s.holdBefore(ctx)
	}
	s.before, s.in.Before = nil, scoring.Subject{}
	return s.in.Choose(s.Metrics)
}

func (s *fileSource) noteAssumedBefore() {
	switch {
	case s.Before != "":
	case s.before.Expression != nil:
		s.in.assume("the embedding before integration is made from the counts in %s; "+option.Before+" names another", s.before.Described())
	default:
		s.in.assume("%s is the embedding before integration; "+option.Before+" names another", usualBefore)
	}
}

// hold reads a candidate ahead of its turn.
func (s *fileSource) hold(ctx context.Context, o *candidate) (err error) {
	o.held, err = s.read(ctx, o)
	return err
}

// checkNamed reads the embeddings that the user asked for, so that a fault in the last one does not wait for the long work on the others.
func (s *fileSource) checkNamed(ctx context.Context) error {
	for _, planned := range s.in.Subjects {
		if o := s.chosen[planned.Name]; o.insisted && o.held == nil && o.Shape.Dims > 0 && !o.HasComponents() {
			embedding, err := s.read(ctx, o)
			if err == nil && embedding.Stream != nil {
				err = embedding.Scan(ctx, func(int, []float32) error { return nil })
			}
			if err != nil {
				return err
			}
			run.ReleaseMemory(ctx, s.in.Cells)
		} else if o.HasComponents() { // they take too long to find twice, but the cells can be matched
			if _, err := s.rowsOf(ctx, o, o.Expression.Cells()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *fileSource) load(ctx context.Context, planned scoring.Subject) (data *loaded, err error) {
	s.closeFinished()
	o := s.chosen[planned.Name]
	defer func() { o.finished = err != nil }()
	data = &loaded{Data: scoring.Data{Data: s.shared, CellName: s.cellNamer(ctx)}}
	if data.Embedding = o.held; data.Embedding == nil && planned.Dims > 0 {
		if data.Embedding, err = s.read(ctx, o); err != nil {
			return nil, err
		}
	}
	if data.Embedding != nil && data.Embedding.Stream != nil { // so that its faults and warnings come now, and not to scans that run at once
		if err := data.Embedding.Scan(ctx, func(int, []float32) error { return nil }); err != nil {
			return nil, err
		}
	}
	if o.held = nil; o.graph != nil {
		data.Graph, data.Connectivities = o.graph.distances, o.graph.connectivities
		o.graph = nil
		s.checkGraphFits(o, data)
	}
	if o.Expression != nil {
		if data.Corrected, err = s.expressionOf(ctx, o); err != nil {
			return nil, err
		}
	}
	if err := s.checkOrder(ctx, o, data); err != nil {
		return nil, err
	}
	warnings, readsLater := s.warningsOf(o), s.in.Reads()&(metric.Expression|metric.Corrected) != 0
	data.finish = func() ([]string, error) {
		if o.finished = true; readsLater { // then no other subject is in hand
			warnings = s.warningsOf(o)
		}
		if o.File == nil {
			return warnings, nil
		}
		return warnings, o.File.CheckUnchanged()
	}
	return data, nil
}

// warningsOf is what reading has given cause to say so far, of a candidate's file and of those that all share.
func (s *fileSource) warningsOf(o *candidate) []string {
	warnings := slices.Clone(s.obs.Warnings)
	for _, some := range []*candidate{s.before, o} {
		if some != nil && some.File != nil {
			warnings = append(warnings, some.File.Warnings...)
		}
	}
	return append(warnings, s.matchWarnings...)
}

// closeFinished closes the files whose last subject has been scored, since they may be mapped into memory.
func (s *fileSource) closeFinished() {
	inUse := []*candidate{s.before, s.ownExpression}
	for _, o := range s.chosen {
		if !o.finished {
			inUse = append(inUse, o)
		}
	}
	s.opened = slices.DeleteFunc(s.opened, func(file *dataset.File) bool {
		if file == s.obs || slices.ContainsFunc(inUse, func(o *candidate) bool { return o != nil && o.File == file }) {
			return false
		}
		file.Close()
		return true
	})
}

func (s *fileSource) cellNamer(ctx context.Context) func(cell int) string {
	return func(cell int) string {
		s.naming.Lock()
		defer s.naming.Unlock()
		return s.obs.CellName(ctx, s.in.tableRow(cell))
	}
}
