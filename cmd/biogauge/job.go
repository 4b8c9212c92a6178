package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/biogauge/biogauge/engine"
	"github.com/biogauge/biogauge/engine/report"
)

// job ties a command to the engine: it owns the shared flags, and all that happens around the work.
type job struct {
	cmd      *cobra.Command
	settings *engine.Settings

	// inputs and outputs are the flags that name files. The arguments are inputs too.
	inputs, outputs []string

	quiet, timings             bool
	cpuProfile                 string
	format, output, reportFile string
}

// newJob gives cmd the flags that every job has, bound to settings.
func newJob(cmd *cobra.Command, settings *engine.Settings) *job {
	j := &job{cmd: cmd, settings: settings}
	flags := cmd.Flags()
	flags.IntVar(&settings.Threads, "threads", 0, "number of workers (default: every CPU)")
	flags.Uint64Var(&settings.Seed, "seed", 0, "seed of every random choice")
	flags.StringVar(&settings.Kernel, "kernel", os.Getenv("BIOGAUGE_KERNEL"), "CPU kernels")
	flags.BoolVarP(&j.quiet, "quiet", "q", false, "show no progress")
	return j
}

// tableFlags adds the flags for reading tables.
func (j *job) tableFlags() {
	flags := j.cmd.Flags()
	flags.StringVar(&j.settings.ID, "id", "", "`column` that holds the row ids")
	flags.IntVar(&j.settings.HeaderRow, "header-row", 0, "`row` of the header, from 1")
	flags.StringVar(&j.settings.Sheet, "sheet", "", "`name` of the workbook's sheet")
}

// resultFlags adds the flags for choosing and writing results. Where metrics or detail is nil,
// the command lacks that flag.
func (j *job) resultFlags(metrics *[]string, detail *bool) {
	flags := j.cmd.Flags()
	if metrics != nil {
		flags.StringSliceVar(metrics, "metrics", nil, "`names` of metrics and sets")
	}
	if detail == nil {
		detail = new(bool)
	}
	flags.BoolVar(detail, "detail", false, "add rows")
	flags.StringVar(&j.format, "format", "", "table, json or tsv")
	j.outputFlag(&j.output, "output", "write the results to this `file`")
	j.outputFlag(&j.reportFile, "report", "also write an HTML page to this `file`")
}

// inputFlag adds a flag that names a file to read, which no output may overwrite.
func (j *job) inputFlag(path *string, name, usage string) {
	j.cmd.Flags().StringVar(path, name, "", usage)
	j.inputs = append(j.inputs, name)
}

// outputFlag adds a flag that names a file to write, which is checked before the work.
func (j *job) outputFlag(path *string, name, usage string) {
	j.cmd.Flags().StringVar(path, name, "", usage)
	j.outputs = append(j.outputs, name)
}

// run makes work the command's action, and returns the command. A nil Result prints nothing.
func (j *job) run(work func(ctx context.Context, args []string) (*engine.Result, error)) *cobra.Command {
	j.cmd.RunE = func(cmd *cobra.Command, args []string) error {
		j.settings.Figures = j.reportFile != ""
		result, err := work(cmd.Context(), args)
		if err == nil && result != nil {
			for _, warning := range result.Warnings {
				fmt.Fprintln(os.Stderr, "warning:", warning)
			}
			err = report.JSON(os.Stdout, result)
		}
		if err != nil {
			return jobError{err}
		}
		return nil
	}
	return j.cmd
}
