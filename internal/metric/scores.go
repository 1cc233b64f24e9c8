package metric

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"math"
	"strings"
)

// Scores is one case's scores, packed into about a quarter of their size, since a table holds them for every case.
// The zero value stands for a case that has not been scored.
type Scores struct {
	// packed is a count, a tag for each score, and then the pair and the value of each score whose tag leaves them open.
	// It is stored, so its layout never changes.
	packed string
}

const (
	countSize = 2

	// A tag's lowest bits are the State, and the next say how the value is kept.
	stateBits = 0b11
	valueBits = 0b11 << 2
	valueZero = 0 << 2
	valueOne  = 1 << 2
	// valueShare is a uint16 over denominator, and valueFull a float64.
	valueShare = 2 << 2
	valueFull  = 3 << 2
	// newPair says that a uint32 comes before the value. Otherwise the Pair is that of the score before.
	newPair = 1 << 4

	// denominator is a multiple of 1 to 12, since most scores are a share of a few items.
	denominator = 55440
)

// sizes gives the bytes that follow from each tag's value and pair bits.
var sizes = [8]uint8{0, 0, 2, 8, 4, 4, 6, 12}

// Pack loses nothing: every score reads back bit for bit.
func Pack(scores ...Score) Scores {
	packed := make([]byte, countSize, 256)
	binary.LittleEndian.PutUint16(packed, uint16(len(scores)))
	packed = append(packed, make([]byte, len(scores))...)
	var pair uint32
	for i, score := range scores {
		tag := byte(score.State) & stateBits
		if score.Pair != pair {
			tag, pair, packed = tag|newPair, score.Pair, binary.LittleEndian.AppendUint32(packed, score.Pair)
		}
		switch bits, share := math.Float64bits(score.Value), uint16(math.Round(score.Value*denominator)); {
		case bits == 0:
			tag |= valueZero
		case score.Value == 1:
			tag |= valueOne
		case math.Float64bits(float64(share)/denominator) == bits:
			tag, packed = tag|valueShare, binary.LittleEndian.AppendUint16(packed, share)
		default:
			tag, packed = tag|valueFull, binary.LittleEndian.AppendUint64(packed, bits)
		}
		packed[countSize+i] = tag
	}
	return Scores{string(packed)}
}

// Bytes is the form in which scores are stored.
func (s Scores) Bytes() []byte { return []byte(s.packed) }

// ScoresFrom takes back what Bytes gave.
func ScoresFrom(stored []byte) Scores { return Scores{string(stored)} }

// Shelf keeps the scores of many cases side by side. A table is read once for each metric, and with scores scattered over
// the heap most of that time is spent waiting for memory.
type Shelf struct{ block strings.Builder }

// Put is ScoresFrom, into the shelf's memory.
func (s *Shelf) Put(stored []byte) Scores {
	if s.block.Cap()-s.block.Len() < len(stored) {
		s.block.Reset()
		s.block.Grow(64 << 10)
	}
	start := s.block.Len()
	s.block.Write(stored)
	return Scores{s.block.String()[start:]}
}

func (s Scores) tags() string {
	if s.packed == "" {
		return ""
	}
	return s.packed[countSize:][:binary.LittleEndian.Uint16([]byte(s.packed[:countSize]))]
}

// Len counts the scores.
func (s Scores) Len() int { return len(s.tags()) }

// At returns the score in one column. To read every column, All is faster.
func (s Scores) At(column int) Score {
	tags := s.tags()
	at, pairAt := countSize+len(tags), 0
	for i := range column {
		if tags[i]&newPair != 0 {
			pairAt = at
		}
		at += int(sizes[tags[i]>>2&7])
	}
	var pair uint32
	if pairAt > 0 {
		pair = binary.LittleEndian.Uint32([]byte(s.packed[pairAt : pairAt+4]))
	}
	return unpack(tags[column], pair, s.packed[at:])
}

// All yields each column and its score.
func (s Scores) All() iter.Seq2[int, Score] {
	return func(yield func(int, Score) bool) {
		tags := s.tags()
		var score Score
		for i, at := 0, countSize+len(tags); i < len(tags); i++ {
			if score = unpack(tags[i], score.Pair, s.packed[at:]); !yield(i, score) {
				return
			}
			at += int(sizes[tags[i]>>2&7])
		}
	}
}

// AppendTo appends the scores to a list.
func (s Scores) AppendTo(list []Score) []Score {
	for _, score := range s.All() {
		list = append(list, score)
	}
	return list
}

// Only returns the scores in the given columns.
func (s Scores) Only(columns []int) Scores {
	kept := make([]Score, 0, 8)
	for _, column := range columns {
		kept = append(kept, s.At(column))
	}
	return Pack(kept...)
}

func unpack(tag byte, pairBefore uint32, rest string) Score {
	score := Score{State: State(tag & stateBits), Pair: pairBefore}
	if tag&newPair != 0 {
		score.Pair, rest = binary.LittleEndian.Uint32([]byte(rest[:4])), rest[4:]
	}
	switch tag & valueBits {
	case valueOne:
		score.Value = 1
	case valueShare:
		score.Value = float64(binary.LittleEndian.Uint16([]byte(rest[:2]))) / denominator
	case valueFull:
		score.Value = math.Float64frombits(binary.LittleEndian.Uint64([]byte(rest[:8])))
	}
	return score
}

func (s Scores) has(state State) bool {
	for _, tag := range []byte(s.tags()) {
		if State(tag&stateBits) == state {
			return true
		}
	}
	return false
}

// Equal reports whether two cases have the same scores.
func (s Scores) Equal(other Scores) bool { return s == other }

// MarshalJSON writes a list of Score, or null for a case that has not been scored.
func (s Scores) MarshalJSON() ([]byte, error) {
	if s.packed == "" {
		return []byte("null"), nil
	}
	return json.Marshal(s.AppendTo(make([]Score, 0, s.Len())))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Scores) UnmarshalJSON(text []byte) error {
	var list []Score
	err := json.Unmarshal(text, &list)
	if list != nil {
		*s = Pack(list...)
	}
	return err
}
