package table

import (
	"context"
	"path/filepath"
	"strings"
)

// Open opens a table by its extension; any other file is text, and "-" is standard input.
func Open(ctx context.Context, path string, opts Options) (*Table, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	default:
		return openText(ctx, path, opts)
	}
}
