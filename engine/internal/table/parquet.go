package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/biogauge/biogauge/engine/internal/memory"
	"github.com/biogauge/biogauge/internal/parallel"
)

// parquetFile reads only the columns asked for, a page of each at a time.
type parquetFile struct {
	columnar
	parquet *parquet.File
	leaves  []parquetLeaf
}

// parquetLeaf is a column that holds values, not other columns.
type parquetLeaf struct {
	*parquet.Column
	// decode is nil for a type that is not read.
	decode pageDecoder
}

func describeParquet(base columnar) (Backend, error) {
	file, err := parquet.OpenFile(base.file, base.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("not a whole Parquet file: %w", err)
	}
	f := &parquetFile{columnar: base, parquet: file}
	for _, group := range file.RowGroups() {
		if f.rows += group.NumRows(); group.NumRows() < 0 || f.rows < 0 {
			return nil, errors.New("its count of rows is damaged")
		}
	}
	if f.rows != file.NumRows() {
		return nil, errors.New("its count of rows is damaged")
	}
	for _, column := range file.Root().Columns() {
		if err := f.addLeaves(column); err != nil {
			return nil, err
		}
	}
	pandas, _ := file.Lookup("pandas")
	f.markPandasIndex(pandas)
	return f, nil
}

// addLeaves names a list by its field, and the members of a struct as field.member.
func (f *parquetFile) addLeaves(node *parquet.Column) error {
	if !node.Leaf() {
		for _, child := range node.Columns() {
			if err := f.addLeaves(child); err != nil {
				return err
			}
		}
		return nil
	}
	isList := node.MaxRepetitionLevel() > 0
	leaf := parquetLeaf{Column: node}
	column := Column{Name: strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(strings.Join(node.Path(), "."), ".list.element"), ".list.item"))}
	column.Kind, leaf.decode = decoderOf(node.Type(), isList)
	if node.MaxRepetitionLevel() > 1 || leaf.decode == nil {
		column.Kind, leaf.decode = Text, nil
	} else if isList {
		var err error
		if column.Width, err = f.firstListLength(leaf); err != nil {
			return fmt.Errorf("column %q: %w", column.Name, err)
		}
		column.Kind = List
	}
	f.leaves, f.columns = append(f.leaves, leaf), append(f.columns, column)
	f.rounded = append(f.rounded, node.Type().Kind() == parquet.Float)
	return nil
}

// checkUnpacked bounds what reading a column can unpack at once, by its largest row group.
func (f *parquetFile) checkUnpacked(leaf parquetLeaf) error {
	var largest int64
	for _, group := range f.parquet.Metadata().RowGroups {
		largest = max(largest, group.Columns[leaf.Index()].MetaData.TotalUncompressedSize)
	}
	return memory.Check("unpacking it", largest, f.opts.MaxMemory)
}

// firstListLength is that of the first list with a number in it, or 1 if there is none.
func (f *parquetFile) firstListLength(leaf parquetLeaf) (int, error) {
	if err := f.checkUnpacked(leaf); err != nil {
		return 0, err
	}
	pages := leaf.Pages()
	defer func() { _ = pages.Close() }()
	length, filled := 0, false
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return max(1, length), nil
		} else if err != nil {
			return 0, err
		}
		defined := page.DefinitionLevels()
		for i, repetition := range page.RepetitionLevels() {
			if repetition == 0 && filled {
				return length, nil
			} else if repetition == 0 {
				length = 0
			}
			length, filled = length+1, filled || int(defined[i]) == leaf.MaxDefinitionLevel()
		}
		parquet.Release(page)
	}
}

func (f *parquetFile) Read(ctx context.Context, columns []int, emit func(int, []Vector) error) error {
	cursors := make([]*parquetCursor, len(columns))
	for i, column := range columns {
		leaf := f.leaves[column]
		err := f.checkUnpacked(leaf)
		if leaf.decode == nil {
			err = unreadableType(strings.Join(leaf.Path(), ".") + " of " + leaf.Type().String())
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", f.columns[column].Name, err)
		}
		cursors[i] = &parquetCursor{parquetLeaf: leaf, width: f.columns[column].Width, maxMemory: f.opts.MaxMemory}
		defer cursors[i].close()
	}
	run := int64(f.runRows(columns))
	for done := int64(0); done < f.rows; done += run {
		rows, vectors := int(min(run, f.rows-done)), make([]Vector, len(columns))
		err := parallel.For(ctx, f.opts.Threads, len(columns), func(_, i int) error {
			if err := guarded(func() error { return cursors[i].take(rows, &vectors[i]) }); err != nil {
				return fmt.Errorf("column %q: %w", f.columns[columns[i]].Name, err)
			}
			return nil
		})
		if err == nil {
			err = emit(rows, vectors)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// parquetCursor cuts one column's pages into runs of rows.
type parquetCursor struct {
	parquetLeaf
	width     int // of a list, or 0
	maxMemory int64

	pages      parquet.Pages
	dictionary parquet.Dictionary
	words      pageValues // the dictionary's
	pending    pageValues
	// A list may go on in the next page.
	lists      int64
	listLength int
}

func (c *parquetCursor) close() {
	if c.pages != nil {
		_ = c.pages.Close() // it was only read
	}
}

func (c *parquetCursor) take(rows int, vector *Vector) error {
	if c.pages == nil {
		c.pages = c.Pages()
	}
	count := rows * max(1, c.width)
	for c.pending.len() < count {
		page, err := c.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			if err = c.endList(); err == nil && c.pending.len() < count {
				err = errors.New("it has fewer values than the file has rows")
			}
		} else if err == nil {
			err = c.addPage(page)
			parquet.Release(page)
		}
		if err != nil {
			return err
		}
	}
	if c.pending.texts == nil {
		vector.Numbers, c.pending.numbers = c.pending.numbers[:count:count], c.pending.numbers[count:]
		return nil
	}
	for _, text := range c.pending.texts[:count] {
		vector.AppendString(strings.TrimSpace(text))
	}
	c.pending.texts = c.pending.texts[count:]
	return nil
}

func (c *parquetCursor) addPage(page parquet.Page) error {
	const bytesPerValue = 32 // a number or a string's header, decoded and then placed
	if err := memory.Check("unpacking a page", memory.Product(page.NumValues(), bytesPerValue), c.maxMemory); err != nil {
		return err
	}
	present := int(page.NumValues() - page.NumNulls())
	var values pageValues
	if dictionary := page.Dictionary(); dictionary == nil {
		values = c.decode(page.Data(), present)
	} else {
		if dictionary != c.dictionary {
			c.dictionary, c.words = dictionary, c.decode(dictionary.Page().Data(), dictionary.Len())
		}
		data := page.Data()
		values = c.words.pick(data.Int32()[:present])
	}
	if values.texts != nil {
		c.pending.texts = appendDefined(c.pending.texts, values.texts, "", page, c.MaxDefinitionLevel())
		return nil
	}
	if c.width == 0 {
		c.pending.numbers = appendDefined(c.pending.numbers, values.numbers, math.NaN(), page, c.MaxDefinitionLevel())
		return nil
	}
	return c.addLists(appendDefined(nil, values.numbers, math.NaN(), page, c.MaxDefinitionLevel()), page.RepetitionLevels())
}

// appendDefined spreads out a page's values, which leave out its nulls.
func appendDefined[T any](to, values []T, missing T, page parquet.Page, defined int) []T {
	if page.NumNulls() == 0 && len(to) == 0 {
		return values
	} else if page.NumNulls() == 0 {
		return append(to, values...)
	}
	for _, level := range page.DefinitionLevels() {
		if int(level) == defined {
			to, values = append(to, values[0]), values[1:]
		} else {
			to = append(to, missing)
		}
	}
	return to
}

func (c *parquetCursor) addLists(numbers []float64, repetitions []byte) error {
	start := 0
	for i, repetition := range repetitions {
		if repetition == 0 && c.listLength != c.width {
			c.pending.numbers, start = append(c.pending.numbers, numbers[start:i]...), i
			if err := c.endList(); err != nil {
				return err
			}
		}
		if repetition == 0 {
			c.lists, c.listLength = c.lists+1, 0
		}
		if c.listLength++; c.listLength > c.width {
			return raggedList(c.lists, c.width)
		}
	}
	c.pending.numbers = append(c.pending.numbers, numbers[start:]...)
	return nil
}

// endList checks the latest list. A null or empty one is stored as a single null, and is all missing.
func (c *parquetCursor) endList() error {
	switch numbers := c.pending.numbers; {
	case c.listLength == 0 || c.listLength == c.width:
		return nil
	case c.listLength == 1 && math.IsNaN(numbers[len(numbers)-1]):
		c.pending.numbers, c.listLength = appendMissing(numbers, c.width-1), c.width
		return nil
	default:
		return raggedList(c.lists, c.width)
	}
}
