package predictor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/biogauge/biogauge/engine/internal/input/record"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/internal/plaintext"
)

// claim is a variant with an owner: the protein or allele of a joined row that has matched it.
type claim struct{ variant, owner int32 }

// settleOwners ends the scan of a file whose key says more than the first source's. It keeps, for each
// assay or protein of the first source, the rows of the one protein that clearly has its changes.
func (s *scan) settleOwners() error {
	owners, start := s.rowOwners, len(s.variant)-len(s.rowOwners)
	defer func() { s.owners, s.rowOwners = numbering{}, nil }()
	if len(owners) == 0 {
		return nil
	}
	claims := make([]claim, len(owners))
	for i, owner := range owners {
		claims[i] = claim{s.variant[start+i], owner}
	}
	slices.SortFunc(claims, func(a, b claim) int { return cmp.Or(cmp.Compare(a.variant, b.variant), cmp.Compare(a.owner, b.owner)) })
	claims = slices.Compact(claims)
	if s.rule.kind == record.Genomic {
		if clash := clashIn(claims); clash != noVariant {
			return fmt.Errorf("%s does not say which allele is at %s, where %s has several; give it VEP's column Allele",
				s.parts[0].path, record.Readable(s.keys.at(int(clash))), s.in.Path)
		}
		return nil
	}
	chosen, err := s.chooseProteins(claims)
	if err != nil {
		return err
	}
	loses := func(c claim) bool { return chosen[c.variant] != c.owner && chosen[c.variant] != anyProtein }
	if s.lookup.ownProteins {
		s.countTakenTwice(slices.DeleteFunc(claims, loses))
	}
	s.keepRows(start, func(row int) bool { return !loses(claim{s.variant[row], owners[row-start]}) })
	return nil
}

// countTakenTwice counts as ambiguous the rows that would score one change in two proteins of the first source.
func (s *scan) countTakenTwice(claims []claim) {
	type change struct {
		key   string
		owner int32
	}
	taken := map[change]bool{}
	for _, c := range claims {
		key, _ := record.Reduce(nil, s.keys.at(int(c.variant)), record.Protein, record.NoProtein)
		if taken[change{string(key), c.owner}] {
			s.ambiguous++
		}
		taken[change{string(key), c.owner}] = true
	}
}

// clashIn returns a variant that has several owners among sorted claims, or noVariant.
func clashIn(claims []claim) int32 {
	for i := 1; i < len(claims); i++ {
		if claims[i].variant == claims[i-1].variant {
			return claims[i].variant
		}
	}
	return noVariant
}

// Another protein may have up to one in byChance of a protein's changes.
const byChance = 4

// These stand for a protein that is chosen.
const (
	noProtein  = -1
	anyProtein = -2
)

// chooseProteins gives each claimed variant its protein. Among several assays or proteins, one that
// has no clear match goes without scores.
func (s *scan) chooseProteins(claims []claim) (chosen []int32, err error) {
	groups, singles := map[string][]claim{}, map[string]int{}
	for variant := range int32(s.keys.len()) {
		key := s.keys.at(int(variant))
		_, protein := record.Reduce(nil, key, record.Protein, record.NoProtein)
		name := strings.TrimSpace(string(assayIn(key)) + " " + string(protein))
		if _, residue := record.AppendSite(nil, key); residue != 0 {
			singles[name]++
		}
		for ; len(claims) > 0 && claims[0].variant == variant; claims = claims[1:] {
			groups[name] = append(groups[name], claims[0])
		}
	}
	chosen, several := make([]int32, s.count), len(groups) > 1 || s.hasAssays()
	var found, unclear []string
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		protein, best, counts := s.chooseProtein(groups[name], singles[name])
		if several && byChance*len(groups[name]) < singles[name] {
			protein = noProtein
		}
		for _, c := range groups[name] {
			chosen[c.variant] = protein
		}
		switch {
		case protein >= 0:
			s.proteins[string(s.owners.at(int(protein)))] = true
			found = append(found, strings.TrimSpace(fmt.Sprintf("%s %s", s.owners.at(int(protein)), map[bool]string{true: "for " + name}[name != ""])))
		case protein == anyProtein:
			s.data.warnf("%s: the changes are taken from several proteins (%s), since %s does not name them alike; check that this is meant",
				s.in.Path, plaintext.List(counts, 4), s.parts[0].path)
		case several:
			unclear = append(unclear, name)
		case byChance*best < singles[name]:
			return nil, fmt.Errorf("no protein in %s has more than %d of the %d changes of %s, as any may by chance; check that it has that protein, numbered alike",
				s.in.Path, best, singles[name], s.parts[0].path)
		default:
			column := s.keyFields.ProteinColumn()
			return nil, fmt.Errorf("%s has these changes in several proteins (%s); choose one with "+option.Where+" %q, or give %s a column %s",
				s.in.Path, plaintext.List(counts, 4), column+"="+counts[0][:strings.LastIndex(counts[0], " has ")], s.parts[0].path, column)
		}
	}
	if found != nil && s.owners.len() > 1 {
		s.data.assumef("%s: the protein is %s %s, since it has nearly all the changes", s.in.Path, s.keyFields.ProteinColumn(), plaintext.List(found, 8))
	}
	if unclear != nil {
		s.data.warnf("%s has no one protein with the changes of %s, so those have no scores from it", s.in.Path, plaintext.List(unclear, 8))
	}
	return chosen, nil
}

// chooseProtein takes the protein that has nine in ten of the changes that any has, if no other has half as many.
// By chance, a protein has about one in twenty of a scan's changes, and a paralogue most of them. Changes that
// are each in one protein may be a list from many. It also says how many changes the first protein has, and each.
func (s *scan) chooseProtein(claims []claim, changes int) (protein int32, best int, counts []string) {
	covered, variants := map[int32]int{}, 0
	for i, c := range claims {
		if covered[c.owner]++; i == 0 || c.variant != claims[i-1].variant {
			variants++
		}
	}
	order := slices.SortedFunc(maps.Keys(covered), func(a, b int32) int {
		return cmp.Or(covered[b]-covered[a], slices.Compare(s.owners.at(int(a)), s.owners.at(int(b))))
	})
	for _, owner := range order {
		counts = append(counts, fmt.Sprintf("%s has %d", s.owners.at(int(owner)), covered[owner]))
	}
	switch best = covered[order[0]]; {
	case len(order) == 1 || 10*best >= 9*variants && 2*covered[order[1]] <= best:
		return order[0], best, counts
	case clashIn(claims) == noVariant && 2*variants >= changes:
		return anyProtein, best, counts
	}
	return noProtein, best, counts
}

// keepRows drops, of the rows from start on, those of other proteins.
func (s *scan) keepRows(start int, keep func(row int) bool) {
	var rows []int
	for row, variant := range s.variant {
		if row < start || keep(row) {
			rows = append(rows, row)
		} else {
			s.metIn[variant] = 0
		}
	}
	s.matched = min(s.matched, int64(len(rows)))
	s.rows, s.variant = s.rows.pick(rows), pickIfKept(s.variant, rows)
	for _, l := range []*labels{&s.groupCells, &s.clusterCells, &s.geneCells} {
		l.ofRow = pickIfKept(l.ofRow, rows)
	}
	for _, variant := range s.variant[start:] {
		s.metIn[variant] = int32(s.number) + 1
	}
}
