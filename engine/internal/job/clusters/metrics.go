package clusters

import (
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/pairs/contingency"
)

// clusterMetric is an entry of the catalogue of Run.
type clusterMetric struct {
	catalogue.Info
	// of is nil for the metrics that need no true labels.
	of func(clusterScores) float64
}

type clusterScores struct {
	contingency.Scores
	ami, beta float64
}

const (
	ariMetric               = "ari"
	nmiMetric               = "nmi"
	vMeasureMetric          = "v_measure"
	amiMetric               = "ami"
	clusterSilhouetteMetric = "silhouette_median"
	clusterCountMetric      = "cluster_count"
)

var clusterMetrics = []clusterMetric{
	{catalogue.Info{Name: "rand", Title: "Rand index", Better: catalogue.Higher, Kind: catalogue.Share, Meaning: "Share of pairs of cells that both labelings join, or both split"},
		func(s clusterScores) float64 { return s.Rand }},
	{catalogue.Info{Name: ariMetric, Title: "ARI", Role: catalogue.Ranking, Better: catalogue.Higher, Meaning: "Rand index adjusted for chance: 0 at random, 1 for the same partition"},
		func(s clusterScores) float64 { return s.ARI }},
	{catalogue.Info{Name: "mi", Title: "Mutual information", Better: catalogue.Higher, Meaning: "Mutual information of the labels and the clusters, in nats"},
		func(s clusterScores) float64 { return s.MI }},
	{catalogue.Info{Name: nmiMetric, Title: "NMI", Better: catalogue.Higher, Kind: catalogue.Share, Meaning: "Mutual information over the mean of the two entropies"},
		func(s clusterScores) float64 { return s.NMI }},
	{catalogue.Info{Name: amiMetric, Title: "AMI", Better: catalogue.Higher, Meaning: "Mutual information adjusted for chance: 0 at random, 1 for the same partition"},
		func(s clusterScores) float64 { return s.ami }},
	{catalogue.Info{Name: "homogeneity", Title: "Homogeneity", Better: catalogue.Higher, Kind: catalogue.Share, Meaning: "How nearly each cluster holds one label only"},
		func(s clusterScores) float64 { return s.Homogeneity }},
	{catalogue.Info{Name: "completeness", Title: "Completeness", Better: catalogue.Higher, Kind: catalogue.Share, Meaning: "How nearly each label lies in one cluster only"},
		func(s clusterScores) float64 { return s.Completeness }},
	{catalogue.Info{Name: vMeasureMetric, Title: "V-measure", Better: catalogue.Higher, Kind: catalogue.Share, Meaning: "Harmonic mean of homogeneity and completeness, weighted by beta"},
		func(s clusterScores) float64 { return s.VMeasure(s.beta) }},
	{catalogue.Info{Name: "h_acc", Title: "Entropy in clusters", Better: catalogue.Lower, Meaning: "Mean entropy of the labels inside a cluster"},
		func(s clusterScores) float64 { return s.HAcc }},
	{catalogue.Info{Name: "h_pur", Title: "Entropy in labels", Better: catalogue.Lower, Meaning: "Mean entropy of the clusters inside a label"},
		func(s clusterScores) float64 { return s.HPur }},
	{catalogue.Info{Name: clusterSilhouetteMetric, Title: "Median silhouette", Better: catalogue.Higher, Meaning: "Median silhouette width of the cells by cluster, in the embedding"}, nil},
	{catalogue.Info{Name: clusterCountMetric, Title: "Clusters", Kind: catalogue.Count, Meaning: "Clusters that Leiden finds at one resolution, with --sweep"}, nil},
}

func init() {
	catalogue.Register(catalogue.Command{Name: "clusters", Title: "Scores of clusterings", Subjects: "Clusterings", Metrics: catalogue.Describe(clusterMetrics), Sources: []catalogue.Source{
		catalogue.Cited("rand", rand1971),
		catalogue.Cited("ari", catalogue.Hubert1985),
		catalogue.Cited("mi nmi ami", catalogue.Vinh2010),
		catalogue.Cited("homogeneity completeness", rosenberg2007),
		catalogue.Cited("v_measure", rosenberg2007).With("beta = $beta"),
		catalogue.Cited("h_acc h_pur", tian2019),
		catalogue.Cited("silhouette_median", catalogue.Rousseeuw1987),
		catalogue.Cited("cluster_count", catalogue.Traag2019).With("by the Leiden algorithm"),
	}})
}

var (
	rand1971      = catalogue.Paper("Rand WM", 1971, "Objective criteria for the evaluation of clustering methods", "Journal of the American Statistical Association", "10.1080/01621459.1971.10482356")
	rosenberg2007 = catalogue.Paper("Rosenberg A, Hirschberg J", 2007, "V-measure: a conditional entropy-based external cluster evaluation measure", "Proceedings of EMNLP-CoNLL", "")
	tian2019      = catalogue.Paper("Tian L, et al.", 2019, "Benchmarking single cell RNA-sequencing analysis pipelines using mixture control experiments", "Nature Methods", "10.1038/s41592-019-0425-8")
)
