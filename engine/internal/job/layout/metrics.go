package layout

import (
	"github.com/biogauge/biogauge/engine/internal/algo/layout"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
)

const (
	faithfulness     = "faithfulness"
	trustworthiness  = "trustworthiness"
	continuity       = "continuity"
	neighbourRecall  = "neighbour_recall"
	distanceSpearman = "distance_spearman"
)

// metric is an entry of the catalogue.
type metric struct {
	catalogue.Info
	// ofCell gives one measured cell's value, whose mean is the metric. chance is the recall of a random layout.
	// It is nil for the correlation of distances.
	ofCell func(cells *layout.Cells, cell int, chance float64) float64
}

var deciding = metric{
	catalogue.Info{Name: faithfulness, Title: "Faithfulness", Better: catalogue.Higher, Kind: catalogue.Share, Role: catalogue.Ranking, Meaning: "Mean of trustworthiness and continuity"},
	func(c *layout.Cells, cell int, _ float64) float64 {
		return (c.Trustworthiness[cell] + c.Continuity[cell]) / 2
	},
}

var metrics = []metric{
	deciding,
	{catalogue.Info{
		Name: trustworthiness, Title: "Trustworthiness", Better: catalogue.Higher, Kind: catalogue.Share,
		Meaning: "How near in the source a cell's neighbours in the layout are: 1 if they are its true neighbours, about 0.5 at random",
	}, func(c *layout.Cells, cell int, _ float64) float64 { return c.Trustworthiness[cell] }},
	{catalogue.Info{
		Name: continuity, Title: "Continuity", Better: catalogue.Higher, Kind: catalogue.Share,
		Meaning: "How near in the layout a cell's neighbours in the source are: 1 if none is torn away, about 0.5 at random",
	}, func(c *layout.Cells, cell int, _ float64) float64 { return c.Continuity[cell] }},
	{catalogue.Info{
		Name: neighbourRecall, Title: "Neighbour recall", Better: catalogue.Higher, Kind: catalogue.Share,
		Meaning: "Share of a cell's neighbours in the source that are also its neighbours in the layout",
	}, func(c *layout.Cells, cell int, _ float64) float64 { return c.Recall[cell] }},
	{catalogue.Info{
		Name: "lcmc", Title: "LCMC", Better: catalogue.Higher,
		Meaning: "Local continuity meta-criterion: the neighbour recall less that of a random layout",
	}, func(c *layout.Cells, cell int, chance float64) float64 { return c.Recall[cell] - chance }},
	{catalogue.Info{
		Name: distanceSpearman, Title: "Distance correlation", Better: catalogue.Higher, Kind: catalogue.Correlation,
		Meaning: "Spearman's correlation between source and layout of the distances among up to 2,000 cells",
	}, nil},
}

func init() {
	catalogue.Register(catalogue.Command{Name: "layout", Title: "Faithfulness of layouts", Subjects: "Layouts", Metrics: catalogue.Describe(metrics), Sources: []catalogue.Source{
		catalogue.Cited("trustworthiness", venna2001).With("k = $k"),
		catalogue.Cited("continuity", kaski2003).With("k = $k"),
		catalogue.Cited("neighbour_recall", lee2009).With("k = $k"),
		catalogue.Cited("lcmc", chen2009).With("k = $k"),
		catalogue.Cited("distance_spearman", kobak2019),
		catalogue.Defined("faithfulness"),
	}})
}

var (
	chen2009  = catalogue.Paper("Chen L, Buja A", 2009, "Local multidimensional scaling for nonlinear dimension reduction, graph drawing, and proximity analysis", "Journal of the American Statistical Association", "10.1198/jasa.2009.0111")
	kaski2003 = catalogue.Paper("Kaski S, et al.", 2003, "Trustworthiness and metrics in visualizing similarity of gene expression", "BMC Bioinformatics", "10.1186/1471-2105-4-48")
	kobak2019 = catalogue.Paper("Kobak D, Berens P", 2019, "The art of using t-SNE for single-cell transcriptomics", "Nature Communications", "10.1038/s41467-019-13056-x")
	lee2009   = catalogue.Paper("Lee JA, Verleysen M", 2009, "Quality assessment of dimensionality reduction: rank-based criteria", "Neurocomputing", "10.1016/j.neucom.2008.12.017")
	venna2001 = catalogue.Paper("Venna J, Kaski S", 2001, "Neighborhood preservation in nonlinear projection methods: an experimental study", "Artificial Neural Networks, ICANN 2001", "10.1007/3-540-44668-0_68")
)
