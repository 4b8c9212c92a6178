// Package report renders an engine.Result as a terminal table, JSON, TSV or an HTML page.
// Text from the input, such as a label, stays text in every form.
package report

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/biogauge/biogauge/engine"
	"github.com/biogauge/biogauge/internal/plaintext"
)

// JSON writes the whole result as one object.
func JSON(w io.Writer, result *engine.Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// TSV writes a header and one line for each row, at full precision. Absent values are empty.
// Text that a spreadsheet would run as a formula gets an apostrophe in front.
func TSV(w io.Writer, result *engine.Result) error {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString("subject\tversus\tgroup\tmetric\tvalue\tn\tlow\thigh\tp_value\tnote\n")
	for _, row := range result.Rows {
		n := ""
		if row.N != 0 {
			n = strconv.FormatInt(row.N, 10)
		}
		_, _ = out.WriteString(strings.Join([]string{
			plaintext.Cell(row.Subject), plaintext.Cell(row.Versus), plaintext.Cell(row.Group), row.Metric,
			exactValue(row.Value), n, exact(row.Low), exact(row.High), exact(row.PValue), plaintext.Cell(row.Note),
		}, "\t") + "\n")
	}
	return out.Flush() // reports the first failed write
}

func exactValue(value engine.Value) string {
	if count, ok := value.Count(); ok {
		return strconv.FormatInt(count, 10)
	}
	if x, ok := value.Float(); ok {
		return exact(&x)
	}
	return ""
}

func exact(x *float64) string {
	if x == nil {
		return ""
	}
	return strconv.FormatFloat(*x, 'g', -1, 64)
}
