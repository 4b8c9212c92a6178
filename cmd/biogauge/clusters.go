package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/biogauge/biogauge/engine"
)

func clustersCommand() *cobra.Command {
	var o engine.ClustersOptions
	cmd := &cobra.Command{
		Use:   "clusters FILE [--truth COLUMN] --pred COLUMN,...",
		Short: "Score clusterings against true labels, or by their silhouette",
		Long: `Score clusterings against true labels, or by their silhouette in an embedding.

FILE is a table ("-" for standard input), an AnnData file, or with --obs an embedding.
A table of labels alone is streamed, so it may have any number of rows.`,
		Example: `  biogauge clusters cells.tsv --truth cell_type --pred leiden,kmeans
  biogauge clusters atlas.h5ad --embedding X_pca --pred leiden
  biogauge clusters atlas.h5ad --obs my_clusters.csv --truth cell_type --pred cluster`,
		Args: cobra.ExactArgs(1),
		PreRunE: func(*cobra.Command, []string) error {
			if o.Beta == 0 { // the engine would take it for the default
				return errors.New("--beta must be a positive number; at 0 the V-measure is the homogeneity")
			}
			return nil
		},
	}
	job := newJob(cmd, &o.Settings)
	job.tableFlags()
	job.resultFlags(&o.Metrics, nil)
	job.inputFlag(&o.Obs, "obs", "`table` of labels or clusters for the cells of FILE")
	flags := cmd.Flags()
	flags.StringVar(&o.Truth, "truth", "", "`column` of true labels")
	flags.StringSliceVar(&o.Predicted, "pred", nil, "`columns` of clusters")
	flags.StringVar(&o.Embedding, "embedding", "", "`key` of the embedding for the silhouette (default: the file's only one)")
	flags.Float64Var(&o.Beta, "beta", 1, "`weight` of completeness in v_measure")
	return job.run(func(ctx context.Context, args []string) (*engine.Result, error) {
		o.File = args[0]
		return engine.Clusters(ctx, o)
	})
}
