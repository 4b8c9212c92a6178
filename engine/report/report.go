// Package report renders an engine.Result as a terminal table, JSON, TSV or an HTML page.
package report

import (
	"encoding/json"
	"io"

	"github.com/biogauge/biogauge/engine"
)

// JSON writes the whole result as one object.
func JSON(w io.Writer, result *engine.Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
