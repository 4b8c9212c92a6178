package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/biogauge/biogauge/engine"
)

func scoreCommand() *cobra.Command {
	var o engine.ScoreOptions
	cmd := &cobra.Command{
		Use:   "score FILE... --batch COLUMN --label COLUMN",
		Short: "Score how well embeddings mix batches and keep cell types apart",
		Long: `Score how well embeddings mix batches and keep cell types apart.

An embedding is a key of an AnnData file's obsm, or a whole matrix file. Several are scored
side by side. Without --batch or --label, the metrics that need it are left out.`,
		Example: `  biogauge score atlas.h5ad --batch donor --label cell_type
  biogauge score pca.tsv harmony.tsv --obs cells.tsv --batch donor --label cell_type --before pca
  biogauge score atlas.h5ad --batch donor --metrics ilisi,kbet_rejection --per-cell cells.tsv
  biogauge score atlas.h5ad --batch donor --label cell_type --shard 1/8 --output 1.part`,
	}
	job := newJob(cmd, &o.Settings)
	job.tableFlags()
	job.resultFlags(&o.Metrics, &o.Detail)
	flags := cmd.Flags()
	job.inputFlag(&o.Obs, "obs", "`table` with the batch and label columns (default: the first FILE)")
	flags.StringVar(&o.Batch, "batch", "", "`column` of batches")
	flags.StringVar(&o.Label, "label", "", "`column` of labels, such as cell types")
	flags.StringSliceVar(&o.Embeddings, "embedding", nil, "`names` of the embeddings to score, or prefixes of a table's columns (default: all)")
	flags.StringVar(&o.Before, "before", "", "`name` of the embedding before integration (default: X_pca, if there is one)")
	flags.StringVar(&o.Graph, "graph", "", "`key` of distances in obsp, to use in place of a search")
	job.inputFlag(&o.Indices, "indices", "`file` of neighbours' row numbers from 0, to use in place of a search")
	job.inputFlag(&o.Distances, "distances", "`file` of those neighbours' distances")
	listUnder(cmd, resultHeading, func() {
		flags.BoolVar(&o.Baseline, "baseline", false, "add each metric's value with the batches or labels shuffled")
		perCellFlag(job, &o.PerCell)
	})
	listUnder(cmd, "Metric parameters", func() { parameterFlags(cmd, &o.ScoreParameters) })
	shardFlag(cmd, &o.Shard)
	return job.run(func(ctx context.Context, args []string) (*engine.Result, error) {
		o.Files = args
		if o.MMDCells == 0 {
			o.MMDCells = -1
		}
		if o.Shard.Of == 0 {
			return engine.Score(ctx, o)
		}
		if job.results.page != "" {
			return nil, usageErrorf("a shard has only part of the results; give --report to merge")
		}
		o.Shard.Output = job.results.output
		_, err := engine.Score(ctx, o)
		return nil, err
	})
}

func perCellFlag(job *job, path *string) {
	job.outputFlag(path, "per-cell", "also write each cell's own scores to this TSV `file`")
}

func parameterFlags(cmd *cobra.Command, p *engine.ScoreParameters) {
	flags := cmd.Flags()
	flags.IntVar(&p.EntropyK, "entropy-k", 0, "`size` of a neighbourhood for the entropy of mixing (default 100)")
	flags.IntVar(&p.EntropyCells, "entropy-cells", 0, "`number` of cells in a draw of entropy_mixing_total (default 100)")
	flags.IntVar(&p.EntropyDraws, "entropy-draws", 0, "`number` of those draws (default 100)")
	flags.IntVar(&p.KBETK, "kbet-k", 0, "`size` of a neighbourhood for kBET (default 50)")
	flags.Float64Var(&p.Alpha, "alpha", 0, "`level` of the kBET test (default 0.05)")
	flags.IntVar(&p.LISIK, "lisi-k", 0, "`size` of a neighbourhood for LISI (default: 90, or three times --perplexity)")
	flags.Float64Var(&p.Perplexity, "perplexity", 0, "effective `number` of neighbours for LISI (default: a third of --lisi-k)")
	flags.IntVar(&p.PositiveK, "positive-k", 0, "`number` of other cells that decide whether a cell is positive (default 20)")
	flags.IntVar(&p.TruePositiveK, "true-positive-k", 0, "`size` of a neighbourhood for the true-positive rates (default 100)")
	flags.IntVar(&p.ConnectivityK, "connectivity-k", 0, "`size` of a neighbourhood for graph connectivity (default 15)")
	flags.IntVar(&p.LeidenK, "leiden-k", 0, "`size` of a neighbourhood for Leiden (default 15)")
	flags.IntVar(&p.DiffusionK, "diffusion-k", 0, "`size` of a neighbourhood in kbet_label's graph (default 50)")
	flags.Float64Var(&p.Bandwidth, "bandwidth", 0, "`h` in MMD's kernel exp(-d²/h) (default: the mean of d²)")
	flags.IntVar(&p.MMDCells, "mmd-cells", 50_000, "`number` of cells above which MMD takes a sample; 0 takes all")
}
