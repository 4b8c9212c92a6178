package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/biogauge/biogauge/engine"
)

func agreeCommand() *cobra.Command {
	var opts engine.AgreeOptions
	cmd := &cobra.Command{
		Use:   "agree FILE",
		Short: "Measure how far variant-effect predictors agree with each other",
		Long: `Measure, for every pair of predictors, how far they put variants in the same order.

FILE is a table with a row for each variant, such as dbNSFP or VEP's output, unedited.
Without --tools or --spec, the predictors are the columns that the built-in presets recognise.`,
		Example: `  biogauge agree testdata/variants.tsv
  biogauge agree dbNSFP.txt.gz --tools SIFT_score,REVEL_score,CADD_phred --by genename
  biogauge agree scores.csv --tools ddG,my_model --lower ddG --sweep --report agree.html`,
		Args: cobra.ExactArgs(1),
	}
	job := newVariantJob(cmd, &opts.Settings, &opts.VariantOptions, &opts.Metrics)
	flags := cmd.Flags()
	opts.Threshold = flags.Float64("threshold", engine.DefaultThreshold, "scores within this `percent` of a tool's range are tied")
	flags.BoolVar(&opts.Sweep, "sweep", false, "add k_all and k_strong at every threshold from 0 to 100, and the critical one")
	return job.run(func(ctx context.Context, args []string) (*engine.Result, error) {
		opts.File = args[0]
		return engine.Agree(ctx, opts)
	})
}

// newVariantJob gives cmd the flags that agree and accuracy share.
func newVariantJob(cmd *cobra.Command, settings *engine.Settings, opts *engine.VariantOptions, metrics *[]string) *job {
	job := newJob(cmd, settings)
	job.tableFlags()
	job.resultFlags(metrics, nil)
	job.inputFlag(&opts.Spec, "spec", "TOML `file` that describes the columns")
	flags := cmd.Flags()
	flags.StringSliceVar(&opts.Tools, "tools", nil, "`columns` of the predictors (default: the spec's, or those recognised)")
	flags.StringSliceVar(&opts.Lower, "lower", nil, "`tools` for which a lower score is more damaging")
	flags.StringSliceVar(&opts.Higher, "higher", nil, "`tools` for which a higher score is more damaging, whatever their preset says")
	flags.StringVar(&opts.Transcript, "transcript", "worst", "`rule` for a variant with several transcripts: worst, mean or first")
	flags.StringVar(&opts.By, "by", "", "also give results for each value of this `column`, such as the gene")
	return job
}
