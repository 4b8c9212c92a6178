package metric

import (
	"github.com/biogauge/biogauge/engine/internal/catalogue"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "cilisi_cells", Title: "CiLISI over cells", Meaning: "That index averaged over cells, not labels, as in Open Problems",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Variant: "cilisi",
		},
		Place: 85, Requires: TwoBatches | Label, Needs: []Need{withinLabelLISI}, NoColumn: true,
		Score: func(o *Outcomes, d *Design) Finding {
			byLabel := scaledLISIWithinLabels(o, d)
			if !byLabel.Defined() {
				return byLabel
			}
			found := d.Mean(byLabel.Cells)
			found.Groups, found.Note = byLabel.Groups, byLabel.Note
			return found
		},
	})
}
