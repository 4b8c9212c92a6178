package predictor

import (
	"context"
	"slices"

	"github.com/biogauge/biogauge/engine/internal/input/record"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/internal/parallel"
)

// scan reads one file of a part. Its workers match, filter and parse rows; the rest is done in row order.
type scan struct {
	*reader
	*part
	*record.Scan
	in     *record.File
	number int // among the part's files
	joined bool
	// assay is the file's name, in a folder of assays.
	assay     string
	fileIndex *record.Index

	// toolFields has one field for each tool, four for SpliceAI, or none where a folder's file lacks the tool.
	toolFields [][]*record.Field
	// classField has an assay's own classes, and flagField marks the transcript that was asked for.
	truthField, classField, flagField    *record.Field
	byFields, resampleFields, geneFields []*record.Field
	whereFields                          [][]*record.Field
	keyFields                            *record.KeyFields // nil if there is no key
	// splits says that a row may list several transcripts, which must be told apart.
	splits bool

	workers []scanWorker
	// done counts the rows so far, and lines the lines that they came from.
	done, lines int64
	last        lastRun
}

type scanWorker struct {
	cells        []*cellReader   // by tool
	testers      [][]*cellTester // by filter
	key, reduced []byte
	// site and lastSite are the protein sites of this row and the last.
	site, lastSite []byte
	values         []float64
}

func (r *reader) newScan(ctx context.Context, p *part, number int) (*scan, error) {
	f := p.files[number]
	s := &scan{reader: r, part: p, Scan: f.NewScan(), in: f.File, number: number, joined: r.isJoined(p)}
	if r.hasAssays() && p.folder {
		s.assay = baseName(f.path)
	}
	key, err := r.keyOf(ctx, p, f.File)
	if err != nil {
		return nil, err
	}
	if len(key.Columns()) > 0 {
		s.keyFields = s.Key(key)
	}
	if s.findFields(ctx); s.where != nil || s.by != nil || s.flagField != nil {
		if s.splits, err = s.SplitLists(ctx, s.choosers()); err != nil {
			return nil, err
		}
	}
	if s.Err() != nil {
		return nil, s.Err()
	}
	if s.joined {
		s.fileIndex, err = f.OpenIndex()
	}
	return s, err
}

func (s *scan) find(use record.Use, names ...string) *record.Field {
	if names[0], _ = s.unqualified(names[0]); s.assay != "" && sameName(names[0], assayColumn) {
		return s.Constant(assayColumn, s.assay)
	}
	return s.Field(use, names...)
}

func (s *scan) findAll(use record.Use, names []string) (fields []*record.Field) {
	for _, name := range names {
		fields = append(fields, s.find(use, name))
	}
	return fields
}

func (s *scan) findFields(ctx context.Context) {
	// Few of a joined file's rows are kept, so its text is parsed only once they are known.
	parses := !s.joined || !s.in.IsText()
	for _, i := range s.tools {
		tool := s.Tools[i]
		names, use := append([]string{tool.Column}, tool.Aliases...), record.Use(parses && tool.plainNumbers())
		column, _ := s.unqualified(tool.Column)
		var fields []*record.Field
		switch deltas := deltaColumns(s.in.Has); {
		case deltas != nil && sameName(column, spliceAI):
			fields = s.findAll(use, deltas)
		case !s.folder || s.in.MayHave(column) || slices.ContainsFunc(names, s.in.Has):
			fields = []*record.Field{s.find(use, names...)}
		}
		s.toolFields = append(s.toolFields, fields)
	}
	if s.hasTruth {
		if s.truthField = s.find(record.AsText, s.Truth.Column); s.data.ClassColumn != "" {
			var found bool
			if s.classField, found = s.optional(s.data.ClassColumn); !found {
				s.data.warnf("%s lacks the other files' %s, so it has no auroc or median_mcc; add that column, or give a cut-off with "+option.Damaging, s.in.Path, s.data.ClassColumn)
			}
		}
	}
	if s.gene != "" {
		gene, _ := s.optional(s.gene)
		s.geneFields = []*record.Field{gene}
	}
	if names := s.Transcript.flagColumns(); names != nil && s.tools != nil {
		if name := s.in.FirstFilled(ctx, names...); name != "" {
			s.flagField = s.find(record.AsText, name)
		} else if s.in.MayHave(names[0]) {
			s.flagField = s.Field(record.AsText, names...)
		}
	}
	s.byFields, s.resampleFields = s.findAll(record.AsText, s.by), s.findAll(record.AsText, s.resample)
	for _, filter := range s.where {
		s.whereFields = append(s.whereFields, s.findAll(record.AsText, filter.Columns()))
	}
}

// optional finds a column that nobody asked for, and that some of a folder's files may lack.
func (s *scan) optional(name string) (field *record.Field, found bool) {
	if column, _ := s.unqualified(name); !s.in.Has(column) {
		return s.Constant(name, ""), false
	}
	return s.find(record.AsText, name), true
}

func (s *scan) run(ctx context.Context) (err error) {
	seeks := false
	if s.joined {
		s.lookupFor(s.keyFields.Key, s.hasAssays() && !s.folder)
		if seeks, err = s.seek(ctx); err != nil {
			return err
		}
	} else if s.keyFields != nil {
		s.omits |= s.keyFields.Omits
	}
	if s.hasTruth {
		s.truthReader.Syntax = s.truthField.Syntax
	}
	for range parallel.Workers(s.Threads) {
		s.workers = append(s.workers, s.newWorker())
	}
	if err := s.Run(ctx, s.parse, s.collect); err != nil {
		return err
	}
	if seeks {
		s.scanned += max(s.fileIndex.Rows, s.in.Rows())
	} else {
		s.scanned += s.done
	}
	s.endRun()
	s.tally()
	if s.joined && s.unkept == nil {
		if err := s.settleOwners(); err != nil {
			return err
		}
	}
	if s.done == 0 || len(s.files) > 1 || seeks {
		return nil
	}
	return s.CheckExtra()
}

// choosers lists the fields that select or group the rows.
func (s *scan) choosers() []*record.Field {
	fields := slices.Concat(slices.Concat(s.whereFields...), s.byFields, []*record.Field{s.flagField})
	return slices.DeleteFunc(fields, func(field *record.Field) bool { return field == nil })
}

// tally adds up what the workers and fields have counted.
func (s *scan) tally() {
	selects := slices.ContainsFunc(s.choosers(), func(field *record.Field) bool { return field.ParallelLists() > 0 })
	for i, tool := range s.tools {
		column := &s.data.Columns[tool]
		for _, w := range s.workers {
			column.counts.merge(w.cells[i].counts)
		}
		if s.toolFields[i] == nil {
			column.absentFrom = append(column.absentFrom, baseName(s.files[s.number].path))
		} else if selects {
			column.askew += s.toolFields[i][0].AskewLists()
		}
	}
	s.placeholders += s.Placeholders()
}

func (s *scan) newWorker() (w scanWorker) {
	for i, tool := range s.tools {
		var syntax record.Syntax
		if s.toolFields[i] != nil {
			syntax = s.toolFields[i][0].Syntax
		}
		w.cells = append(w.cells, newCellReader(s.Tools[tool], s.Transcript.among(), syntax))
	}
	for i, filter := range s.where {
		var testers []*cellTester
		for j, c := range filter.comparisons {
			testers = append(testers, newCellTester(c, s.whereFields[i][j].Syntax))
		}
		w.testers = append(w.testers, testers)
	}
	return w
}
