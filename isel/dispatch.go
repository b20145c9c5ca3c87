package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// dispatch finds the rules worth trying for an operation and a type, in rule order.
type dispatch struct {
	byOp       []opDispatch
	byType     [][dag.NumTypes]uint8 // for an operation with many rules: which of its buckets serves a type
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
	rule  table.RuleID
	types uint16
}

// fewRules is the most rules that are scanned without first being split by type.
const fewRules = 6

func (s *Selector) buildDispatch() {
	rules := s.table.Rules
	// A counting sort by operation keeps the rule order within each.
	ends := make([]uint32, s.ops.Len()+1)
	enabled := make([]table.RuleID, 0, len(rules))
	for id := range rules {
		if s.set.AllHold(rules[id].Conditions) {
			enabled = append(enabled, table.RuleID(id))
			ends[rules[id].Op+1]++
		}
	}
	for op := 1; op < len(ends); op++ {
		ends[op] += ends[op-1]
	}
	s.candidates = make([]candidate, len(enabled), 3*len(enabled))
	for _, id := range enabled {
		rule := &rules[id]
		s.candidates[ends[rule.Op]] = candidate{rule.Filter, id, rule.Types}
		ends[rule.Op]++
	}

	s.byOp = make([]opDispatch, s.ops.Len())
	start := uint32(0)
	for op := range s.byOp {
		all := table.Span[candidate]{Start: start, End: ends[op]}
		start = all.End
		entry := opDispatch{s.askedAbout(s.candidates.At(all)), uint32(len(s.buckets)), -1}
		s.buckets = append(s.buckets, all)
		if all.Len() > fewRules {
			entry.row = s.splitByType(all)
		}
		s.byOp[op] = entry
	}
}

// askedAbout returns the operations of a root's first operands that the candidates tell from others.
func (s *Selector) askedAbout(candidates []candidate) (ops opFilter) {
	for _, c := range candidates {
		for i := range table.FilteredOperands {
			if c.Mask.Operand(i) != 0 {
				ops |= filterOf(c.Want.Operand(i))
			}
		}
		for _, step := range s.table.Steps.At(s.table.Rules[c.rule].Steps) {
			if isOperandHook(step) && s.table.Hooks[step.Arg].LooksAt != nil {
				ops |= s.hooks[step.Arg].looksAt
			}
		}
	}
	return ops
}

// splitByType adds a bucket for each group of types that the same candidates accept. A type that
// it leaves out gets the operation's first bucket, which has them all.
func (s *Selector) splitByType(all table.Span[candidate]) (row int16) {
	var named table.TypeSet
	var sets []uint16
	for _, c := range s.candidates.At(all) {
		if set := s.table.TypeSets[c.types]; set != table.AnyType && !slices.Contains(sets, c.types) {
			sets, named = append(sets, c.types), named.Or(set)
		}
	}
	var byType [dag.NumTypes]uint8
	var groups []dag.Type // one type of each
	for t := range named.All() {
		group := slices.IndexFunc(groups, func(known dag.Type) bool { return s.areAlike(sets, t, known) })
		if group < 0 {
			group, groups = len(groups), append(groups, t)
			start := uint32(len(s.candidates))
			for _, c := range s.candidates.At(all) {
				if s.table.TypeSets[c.types].Has(t) {
					s.candidates = append(s.candidates, c)
				}
			}
			s.buckets = append(s.buckets, table.Span[candidate]{Start: start, End: uint32(len(s.candidates))})
		}
		byType[t] = uint8(group + 1)
	}
	s.byType = append(s.byType, byType)
	return int16(len(s.byType) - 1)
}

// areAlike reports whether each of the table's given type sets has both types, or neither.
func (s *Selector) areAlike(sets []uint16, a, b dag.Type) bool {
	for _, i := range sets {
		if set := &s.table.TypeSets[i]; set.Has(a) != set.Has(b) {
			return false
		}
	}
	return true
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
