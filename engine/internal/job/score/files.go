package score

import (
	"context"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/biogauge/biogauge/engine/internal/algo/subset"
	"github.com/biogauge/biogauge/engine/internal/format/table"
	"github.com/biogauge/biogauge/engine/internal/input/dataset"
	"github.com/biogauge/biogauge/engine/internal/job"
	"github.com/biogauge/biogauge/engine/internal/job/subject"
	"github.com/biogauge/biogauge/engine/internal/metric"
	"github.com/biogauge/biogauge/engine/internal/run"
	scoring "github.com/biogauge/biogauge/engine/internal/score"
	"github.com/biogauge/biogauge/internal/option"
)

// fileSource is the source of Run. The first subject read decides which cells are scored
// and in what order, so the order of the labels' table changes nothing.
type fileSource struct {
	Options
	in *input

	files  []*dataset.File // those of Options.Files
	obs    *dataset.File
	opened []*dataset.File

	batches, labels []scoring.Coded
	// absent marks the rows of the labels' table that some subject lacks, under --shared.
	absent []bool
	// settledBy names what decided the cells.
	settledBy string

	loader *subject.Loader
	// chosen has the candidate behind each subject, and before the one before integration.
	chosen map[string]*candidate
	before *candidate
	// ownExpression is the data set's own, if it has any.
	ownExpression *candidate
	shared        metric.Data // what every subject is given beside its own cells

	progress run.ProgressFunc // of the stage in hand; the files keep forward
	// Files read so far that have no ids, and that list the cells in another order than obs.
	positional, reordered string
	matchWarnings         []string
	// byPosition marks the files whose cells were matched by position.
	byPosition map[*dataset.File]bool
	naming     sync.Mutex // lets one thread at a time look up a cell's name
}

func (s *fileSource) close() {
	for _, file := range s.opened {
		file.Close()
	}
}

func (s *fileSource) forward(done, total int64) {
	if s.progress != nil {
		s.progress(done, total)
	}
}

func (s *fileSource) reading(stage string, read func() error) error {
	return run.Stage(s.Settings, stage, func(progress run.ProgressFunc) error {
		s.progress = progress
		defer func() { s.progress = nil }()
		return read()
	})
}

func (s *fileSource) open(ctx context.Context, in *input) error {
	s.in, s.byPosition = in, map[*dataset.File]bool{}
	for _, step := range []func() error{
		s.checkFiles,
		func() error { return s.reading("reading labels", func() error { return s.readLabels(ctx) }) },
		func() error { return s.chooseSubjects(ctx) },
		func() error { return s.checkMemory(ctx) },
		func() error { return s.findShared(ctx) },
		func() error { return s.readFirst(ctx) },
		func() error { return s.readNumbers(ctx) },
		func() error { return s.checkNamed(ctx) },
		func() error { return s.readIDs(ctx) },
		func() error { return s.readLayouts(ctx) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	for _, file := range s.opened {
		for _, assumption := range file.Assumptions {
			in.assume("%s", assumption)
		}
	}
	s.recordSources()
	return nil
}

// splitNames reads a list of names with commas between them, as in a row of CSV.
func splitNames(list string) []string {
	reader := csv.NewReader(strings.NewReader(list))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	names, _ := reader.Read() // an empty list is the only one that fails
	var distinct []string
	for _, name := range names {
		if name != "" && !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	return distinct
}

// openFiles opens every input, and names the columns of batches and labels.
func (s *fileSource) openFiles(ctx context.Context) (batches, labels []string, err error) {
	obs := s.Obs
	if obs == "" {
		obs = s.Files[0]
	}
	if batches, labels, err = s.openObs(ctx, obs); err != nil {
		return nil, nil, err
	}
	for i, path := range s.Files {
		file := s.obs
		if path != obs || slices.Index(s.Files, path) < i {
			if file, err = s.openFile(ctx, path, nil); err != nil {
				return nil, nil, err
			}
		}
		s.files = append(s.files, file)
	}
	return batches, labels, nil
}

// readLabels opens every input, and reads the batches and labels.
func (s *fileSource) readLabels(ctx context.Context) error {
	batches, labels, err := s.openFiles(ctx)
	if err != nil {
		return err
	}
	read, err := s.obs.Labels(ctx, slices.Concat(batches, labels)...)
	if err != nil {
		return err
	}
	for i, column := range read {
		coded := scoring.Coded{Name: column.Column, Codes: column.Codes, Names: column.Names}
		if i < len(batches) {
			s.batches = append(s.batches, coded)
		} else {
			s.labels = append(s.labels, coded)
		}
	}
	s.in.InputCells = len(read[0].Codes)
	_, err = s.obs.HasIDs() // records the id column, whether or not the ids are then needed
	return err
}

// openObs opens the labels' table, and finds out whether a name with a comma is one column or several.
func (s *fileSource) openObs(ctx context.Context, path string) (batches, labels []string, err error) {
	numbers := slices.DeleteFunc(append(slices.Clone(s.Covariates), s.Pseudotime), func(name string) bool { return name == "" })
	namesIn := func(list string) []string {
		names := splitNames(list)
		if info, err := os.Stat(path); len(names) < 2 || err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return names
		}
		if file, err := dataset.Open(ctx, path, s.readOptions([]string{list})); err == nil {
			defer file.Close()
			if columns, err := file.Table(); err == nil {
				if _, err := columns.Find(list); err == nil {
					return []string{list}
				}
			}
		}
		return names
	}
	batches, labels = namesIn(s.Batch), namesIn(s.Label)
	if err := scoring.CheckMetrics(s.Metrics, len(batches) > 0, len(labels) > 0); err != nil {
		return nil, nil, err
	}
	s.obs, err = s.openFile(ctx, path, slices.Concat(batches, labels, numbers))
	return batches, labels, err
}

func (s *fileSource) readOptions(columns []string) dataset.Options {
	options := job.ReadOptions(s.Settings, s.forward)
	if options.Columns, options.Embeddings = columns, s.Embeddings; s.Before != "" {
		options.Embeddings = append(slices.Clone(s.Embeddings), s.Before)
	}
	return options
}

func (s *fileSource) openFile(ctx context.Context, path string, columns []string) (*dataset.File, error) {
	file, err := dataset.Open(ctx, path, s.readOptions(columns))
	if err == nil {
		s.opened = append(s.opened, file)
	}
	return file, err
}

// readNumbers reads the covariates and the pseudotime of the scored cells.
func (s *fileSource) readNumbers(ctx context.Context) error {
	names := s.Covariates
	if s.Pseudotime != "" {
		names = append(slices.Clone(names), s.Pseudotime)
	}
	if len(names) == 0 {
		return nil
	}
	obs, err := s.obs.Table()
	if err != nil {
		return err
	}
	columns := make([][]float64, len(names))
	for i, name := range names {
		column, err := obs.Find(name)
		if err != nil {
			return err
		}
		err = obs.Scan(ctx, table.Request{Matrix: []int{column}}, func(chunk *table.Chunk) error {
			columns[i] = append(columns[i], chunk.Matrix...)
			return nil
		})
		if err != nil {
			return err
		}
		if len(columns[i]) != s.in.InputCells {
			return fmt.Errorf("%s: %q must hold one number for each cell", s.obs.Path, name)
		}
		if s.in.Kept != nil {
			columns[i] = subset.Pick(columns[i], 1, s.in.Kept)
		}
	}
	if s.in.Covariates = columns[:len(s.Covariates)]; s.Pseudotime != "" {
		s.in.Pseudotime = columns[len(s.Covariates)]
	}
	return nil
}

func (s *fileSource) readIDs(ctx context.Context) (err error) {
	switch {
	case s.PerCell == "" && s.Shard.Number != 1:
		return nil
	case s.PerCell == "" && s.in.Sampled():
		s.in.IDFault = "the shards of a sample hold no cell ids; give " + option.PerCell + " to a single run"
		return nil
	}
	if s.in.IDs, err = s.obs.IDs(ctx); err != nil && s.PerCell == "" && ctx.Err() == nil {
		s.in.IDFault, err = err.Error(), nil
	}
	return err
}

func (s *fileSource) recordSources() {
	for key, list := range map[string][]string{"files": s.Files, "unlabelled": s.Unlabelled, "covariates": s.Covariates} {
		if len(list) > 0 {
			s.in.record(key, list)
		}
	}
	for key, value := range map[string]string{"obs": s.Obs, "graph": s.Graph, "indices": s.Indices, "distances": s.Distances, "pseudotime": s.Pseudotime} {
		if value != "" {
			s.in.record(key, value)
		}
	}
	for key, given := range map[string]bool{"counts": s.Counts, "shared": s.Shared} {
		if given {
			s.in.record(key, true)
		}
	}
	for key, columns := range map[string][]scoring.Column{"batch": s.in.Batches, "label": s.in.Labels} {
		var names []string
		for _, column := range columns {
			names = append(names, column.Name)
			s.in.record(key, column.Name)
		}
		if len(names) > 1 {
			s.in.record(key, names)
		}
	}
	maps.Copy(s.in.Sources, s.obs.Choices())
}
