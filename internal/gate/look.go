package gate

import (
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/stats"
)

// look is one reading of a run's scores. It keeps what several rules share.
type look struct {
	Input
	reach    Reach
	covered  []int
	clusters []int32
	scopes   map[selection]*scope
	aligned  map[*metric.Table][]int32
}

func newLook(in Input, reach Reach) *look {
	return &look{
		Input: in, reach: reach, covered: reach.Covers(in.Scores.Rows), clusters: Clusters(in.Scores.Rows),
		scopes: map[selection]*scope{}, aligned: map[*metric.Table][]int32{},
	}
}

// selection says which cases a rule reads. The zero value is all of them.
type selection struct {
	category string
	judged   bool
	// shared leaves only the cases that a sampled baseline has too.
	shared bool
}

// topUp is the selection's key in Reach.Categories, or empty for all cases.
func (s selection) topUp() string {
	if s.shared {
		return sharedKey + s.category
	}
	return s.category
}

// scope is the cases of a selection.
type scope struct {
	selection
	// positions are the rows that count: within reach, scored, and no drafts.
	positions []int
	// reached and pool count the rows within reach and in all; counted is pool without drafts.
	reached, pool, counted int
	// canGrow says that the run may draw more of these rows.
	canGrow bool
	looks   int
}

func (l *look) scope(of selection) *scope {
	if known, ok := l.scopes[of]; ok {
		return known
	}
	s, category, reach := &scope{selection: of}, of.category, l.reach
	if of.judged {
		reach = reach.OfJudge()
	}
	toppedUp := reach.Categories[of.topUp()]
	if category == "" {
		s.positions = make([]int, 0, len(l.covered))
	}
	for position := range l.Scores.Rows {
		row := &l.Scores.Rows[position]
		if category != "" && row.Category != category || of.shared && !row.Shared {
			continue
		}
		s.pool++
		within := position < reach.All || s.pool <= toppedUp
		if within {
			s.reached++
		}
		if row.Draft {
			continue
		}
		s.counted++
		if within && row.Scored() {
			s.positions = append(s.positions, position)
		}
	}
	s.canGrow = s.reached < s.pool && len(l.covered) < l.limit()
	first := l.firstSize()
	if category != "" {
		first = max(firstTopUp, first*s.pool/max(len(l.Scores.Rows), 1))
	}
	s.looks = l.looks(first, s.pool)
	l.scopes[of] = s
	return s
}

func (l *look) partners(before *metric.Table) []int32 {
	if _, ok := l.aligned[before]; !ok {
		l.aligned[before] = metric.Partners(before, l.Scores)
	}
	return l.aligned[before]
}

// Clusters gives each row the number of its cluster. It returns nil when every case stands alone.
func Clusters(rows []metric.Row) []int32 {
	numbers := map[string]int32{}
	for i := range rows {
		if row := &rows[i]; row.Cluster != "" && row.Cluster != row.ID {
			if _, ok := numbers[row.Cluster]; !ok {
				numbers[row.Cluster] = int32(i)
			}
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	clusters := make([]int32, len(rows))
	for i := range rows {
		name := rows[i].Cluster
		if name == "" {
			name = rows[i].ID
		}
		number, shared := numbers[name]
		if !shared {
			number = int32(i)
		}
		clusters[i] = number
	}
	return clusters
}

// sampleOf joins values with the clusters of the rows that they came from.
func sampleOf(values []float64, positions []int, clusters []int32) stats.Sample {
	sample := stats.Sample{Values: values}
	if clusters != nil {
		sample.Clusters = make([]int32, len(values))
		for i := range values {
			sample.Clusters[i] = clusters[positions[i]]
		}
	}
	return sample
}

// ScaleOf says how a metric's scores are summed up.
func ScaleOf(name string) stats.Scale {
	definition := metric.Describe(name)
	return stats.Scale{Min: definition.Min, Max: definition.Max, Quantile: definition.Quantile}
}
