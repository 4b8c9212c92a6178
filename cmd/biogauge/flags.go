package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/biogauge/biogauge/engine"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/option"
)

const (
	kernelVariable = "BIOGAUGE_KERNEL"
	// maxThreads catches a slip of the keyboard before each worker takes its scratch space.
	maxThreads = 4096
)

// newJob gives cmd the flags that every job has, bound to settings.
func newJob(cmd *cobra.Command, settings *engine.Settings) *job {
	j := &job{cmd: cmd, settings: settings}
	flags := cmd.Flags()
	listUnder(cmd, runHeading, func() {
		flags.IntVar(&settings.Threads, "threads", 0, "`number` of workers (default: every CPU)")
		flags.Uint64Var(&settings.Seed, "seed", 0, "`number` that fixes every random choice (default 0)")
		kernelFlag(cmd, &settings.Kernel)
		flags.Var((*byteSize)(&settings.MaxMemory), "max-memory",
			"refuse a job that needs more, such as 8GB (default: most of the machine's memory)")
		flags.BoolVarP(&j.quiet, "quiet", "q", false, "show no progress")
		flags.BoolVar(&j.timings, "timings", false, "print the seconds of each stage on standard error; time that stages share goes to the one that began first")
		flags.StringVar(&j.cpuProfile, "cpuprofile", "", "write a CPU profile to this `file`")
	})
	return j
}

func kernelFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "kernel", os.Getenv(kernelVariable),
		"`name` of the CPU kernels: "+strings.Join(kernels.Names(), ", ")+" (default: $"+kernelVariable+", or the first)")
	completeWith(cmd, "kernel", kernels.Names())
}

// tableFlags adds the flags for reading tables.
func (j *job) tableFlags() {
	flags := j.cmd.Flags()
	listUnder(j.cmd, tableHeading, func() {
		flags.StringVar(&j.settings.ID, "id", "", "`column` of row ids (default: the one that matches the other file's ids)")
		flags.IntVar(&j.settings.HeaderRow, "header-row", 0,
			"`row` of the header, from 1 (default: the first with every column asked for)")
		flags.StringVar(&j.settings.Sheet, "sheet", "", "`name` of the sheet in a workbook")
	})
}

// refuseRepeatedFlags goes through the command line again, since a flag that takes one value would keep only the last.
func refuseRepeatedFlags(cmd *cobra.Command, args []string) error {
	if cmd.DisableFlagParsing {
		return nil
	}
	again := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
	again.AddFlagSet(cmd.Flags())
	again.SetOutput(io.Discard)
	given := map[string]string{}
	return again.ParseAll(args, func(flag *pflag.Flag, value string) error {
		switch flag.Value.(type) {
		case pflag.SliceValue, commaList, *commaList:
			return nil
		}
		if earlier, repeated := given[flag.Name]; repeated && earlier != value {
			return fmt.Errorf("%s takes one value, but is given both %q and %q", option.Named(flag.Name), earlier, value)
		}
		given[flag.Name] = value
		return nil
	})
}

func completeWith(cmd *cobra.Command, flag string, choices []string) {
	// Registering fails only for a flag that is absent or already has a function.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// completeMetrics completes the last name of a comma-separated list.
func completeMetrics(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var choices []cobra.Completion
	offer := func(name, meaning string) {
		if strings.HasPrefix(earlier+name, typed) {
			choices = append(choices, cobra.CompletionWithDesc(earlier+name, meaning))
		}
	}
	metrics := engine.Metrics(cmd.Name())
	for _, set := range append(setsOf(metrics), "all") {
		offer(set, "a set of metrics")
	}
	for _, metric := range metrics {
		offer(metric.Name, metric.Meaning)
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// byteSize is a flag such as 8GB or 512MiB.
type byteSize int64

func (b *byteSize) Set(text string) error {
	size, err := humanize.ParseBigBytes(text) // ParseBytes would take 2.01GB for a byte less
	if err != nil || !size.IsInt64() {
		return errors.New("give a size such as 8GB or 512MiB")
	}
	*b = byteSize(size.Int64())
	return nil
}

func (b *byteSize) String() string {
	if *b == 0 {
		return ""
	}
	return humanize.Bytes(uint64(*b))
}

func (*byteSize) Type() string { return "size" }
