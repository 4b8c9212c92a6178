package metric

import (
	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/algo/mixing"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "kbet_rejection", Title: "kBET rejection", Meaning: "Share of neighbourhoods whose batches differ from the whole by a chi-square test",
			Better: catalogue.Lower, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: inSurvey,
		},
		Place: 40, Requires: TwoBatches,
		Needs: []Need{kbetStatistic("kbet_rejected", func(test *mixing.KBET, tally *mixing.Tally) float64 { return oneIf(test.Rejects(tally)) })},
	}, &Metric{
		Info: catalogue.Info{
			Name: "kbet_effect", Title: "kBET effect", Meaning: "Mean distance between a neighbourhood's batch shares and the overall ones",
			Better: catalogue.Lower, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: inSurvey,
		},
		Place: 50, Requires: TwoBatches, Needs: []Need{kbetStatistic("kbet_effect", (*mixing.KBET).Effect)},
	})
}

func kbetStatistic(key string, of func(*mixing.KBET, *mixing.Tally) float64) *Statistic {
	return &Statistic{
		Work: Work{Key: key, Reads: Graph | Batches, Neighbours: func(p *api.ScoreParameters) int { return p.KBETK }},
		New: func(p *api.ScoreParameters, d *Design) func(*Neighbourhood) float64 {
			test := mixing.NewKBET(d.Batches.Sizes, p.Alpha)
			return func(n *Neighbourhood) float64 { return of(test, n.BatchTally(p.KBETK)) }
		},
	}
}
