package report

import (
	"errors"
	"io"

	"github.com/biogauge/biogauge/engine"
)

// HTML writes one self-contained page.
func HTML(io.Writer, *engine.Result) error { return errors.ErrUnsupported }
