package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/biogauge/biogauge/engine"
	"github.com/biogauge/biogauge/engine/report"
	"github.com/biogauge/biogauge/internal/atomicfile"
)

// standardStream, in place of a path, means standard input or output.
const standardStream = "-"

var formats = []string{"table", "json", "tsv"}

// resultOptions say where a Result goes, and in what form.
type resultOptions struct{ format, output, page string }

func (o *resultOptions) chooseFormat() error {
	o.format = strings.ToLower(o.format)
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(o.output), "."))
	switch {
	case slices.Contains(formats, o.format):
	case o.format != "":
		return fmt.Errorf("no format is named %q; the formats are %s", o.format, strings.Join(formats, ", "))
	case slices.Contains(formats, extension):
		o.format = extension
	case slices.Contains([]string{"csv", "xlsx", "html", "gz"}, extension):
		return fmt.Errorf("--output cannot write .%s; name a .tsv, .json or .txt file, or use --report for HTML", extension)
	default:
		o.format = "table"
	}
	return nil
}

func (o *resultOptions) write(stdout io.Writer, result *engine.Result) error {
	render := func(w io.Writer) error {
		switch o.format {
		case "json":
			return report.JSON(w, result)
		case "tsv":
			return report.TSV(w, result)
		default:
			return report.Table(w, result, lineWidth(w))
		}
	}
	// The page goes first: a reader such as head may close standard output, which ends the process.
	if o.page != "" {
		if err := atomicfile.Write(o.page, func(w io.Writer) error { return report.HTML(w, result) }); err != nil {
			return err
		}
	}
	if o.output == "" || o.output == standardStream {
		return render(stdout)
	}
	return atomicfile.Write(o.output, render)
}

// lineWidth is $COLUMNS, or else the width of w if it is a terminal, or else zero.
func lineWidth(w io.Writer) int {
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		return columns
	}
	if file, ok := w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil {
			return columns
		}
	}
	return 0
}
