package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// dispatch finds the rules worth trying for an operation and a type, in rule order.
type dispatch struct {
	byOp       []opDispatch
	byType     [][dag.NumTypes]uint8 // for an operation with many rules: which of its buckets serves a type
	onlyTypes  []dag.Type            // by type set: its type, if it has just one
	buckets    []table.Span[candidate]
	candidates table.Pool[candidate]
}

type opDispatch struct {
	asksAbout   opFilter // the operations of operands that make a difference to its rules
	firstBucket uint32
	row         int16 // an index into byType; negative if one bucket serves all types
}

// candidate is what the matcher reads of a rule before it decides to try it.
type candidate struct {
	table.Filter
	rule    table.RuleID
	types   uint16
	outcome outcome // of its steps
}

// admits reports whether a shape passes a candidate's filter, and has one of its types.
func (s *Selector) admits(c *candidate, subject subject, features table.Features) bool {
	return features&c.Mask == c.Want && s.table.TypeSets[c.types].Has(subject.key())
}

// fewRules is the most rules that are scanned without first being split by type.
const fewRules = 12

func (s *Selector) buildDispatch(enabled []table.RuleID) {
	// A counting sort by operation keeps the rule order within each.
	rules, ends := s.table.Rules, make([]uint32, s.ops.Len()+1)
	for _, id := range enabled {
		ends[rules[id].Op+1]++
	}
	for op := 1; op < len(ends); op++ {
		ends[op] += ends[op-1]
	}
	s.byOp = make([]opDispatch, s.ops.Len())
	s.candidates = make([]candidate, len(enabled), 5*len(enabled)/2)
	for _, id := range enabled {
		rule := &rules[id]
		steps := s.table.Steps.At(rule.Steps)[rule.Filtered:]
		s.candidates[ends[rule.Op]] = candidate{rule.Filter, id, rule.Types, outcomeOfAll(steps)}
		s.byOp[rule.Op].asksAbout |= s.askedAbout(rule.Filter, steps)
		ends[rule.Op]++
	}
	for _, set := range s.table.TypeSets {
		s.onlyTypes = append(s.onlyTypes, set.Only())
	}
	start := uint32(0)
	for op := range s.byOp {
		all, entry := table.Span[candidate]{Start: start, End: ends[op]}, &s.byOp[op]
		start = all.End
		entry.firstBucket, entry.row = uint32(len(s.buckets)), -1
		s.buckets = append(s.buckets, all)
		if all.Len() > fewRules {
			entry.row = s.splitByType(all)
		}
	}
}

// askedAbout returns the operations of a root's first operands that a rule tells from others.
func (s *Selector) askedAbout(filter table.Filter, steps []table.Step) (ops opFilter) {
	for i := range table.FilteredOperands {
		if filter.Mask.Operand(i) != 0 {
			ops |= filterOf(filter.Want.Operand(i))
		}
	}
	for _, step := range steps {
		if isOperandHook(step) {
			ops |= s.hooks[step.Arg].looksAt
		}
	}
	return ops
}

// splitByType adds a bucket for each type that some of the candidates take alone. Any other type
// gets the operation's first bucket, which has them all.
func (s *Selector) splitByType(all table.Span[candidate]) (row int16) {
	var byType [dag.NumTypes]uint8
	buckets := uint8(0)
	for _, c := range s.candidates.At(all) {
		t := s.onlyTypes[c.types]
		if t == dag.NoType || byType[t] != 0 {
			continue
		}
		buckets++
		byType[t] = buckets
		start := uint32(len(s.candidates))
		for _, other := range s.candidates.At(all) {
			if s.table.TypeSets[other.types].Has(t) {
				s.candidates = append(s.candidates, other)
			}
		}
		s.buckets = append(s.buckets, table.Span[candidate]{Start: start, End: uint32(len(s.candidates))})
	}
	s.byType = append(s.byType, byType)
	return int16(len(s.byType) - 1)
}

func (d *dispatch) candidatesFor(s subject) []candidate {
	if int(s.op()) >= len(d.byOp) {
		return nil
	}
	entry := d.byOp[s.op()]
	bucket := entry.firstBucket
	if entry.row >= 0 {
		bucket += uint32(d.byType[entry.row][s.key()])
	}
	return d.candidates.At(d.buckets[bucket])
}
