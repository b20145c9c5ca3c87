package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// dispatch finds the rules worth trying for an operation and a type, in rule order.
type dispatch struct {
	asksAbout  [askedOps]opFilter // by operation: those of operands that make a difference to its rules
	byOp       []opDispatch
	byType     [][dag.NumTypes]uint8 // for an operation with many rules: which of its buckets serves a type
	onlyTypes  []dag.Type            // by type set: its type, if it has just one
	buckets    []table.Span[candidate]
	candidates table.Pool[candidate]
}

// askedOps is a little more than a target has operations. Any beyond it share the entries of others.
const askedOps = 1 << 10

type opDispatch struct {
	firstBucket uint32
	row         int16 // an index into byType; negative if one bucket serves all types
}

// candidate is what the matcher reads of a rule before it decides to try it.
type candidate struct {
	table.Filter
	program programID
	types   uint16
}

// fewRules is the most rules that are scanned without first being split by type.
const fewRules = 12

func (s *Selector) buildDispatch() {
	for _, set := range s.table.TypeSets {
		s.onlyTypes = append(s.onlyTypes, set.Only())
	}
	s.byOp = make([]opDispatch, s.ops.Len())
	s.buckets = make([]table.Span[candidate], 0, 2*len(s.byOp))
	s.candidates = make([]candidate, 0, 7*len(s.programs)/4)
	next := noProgram + 1
	for op := range dag.Op(len(s.byOp)) {
		start := uint32(len(s.candidates))
		for ; int(next) < len(s.programs) && s.ruleOf(next).Op == op; next++ {
			p, rule := &s.programs[next], s.ruleOf(next)
			s.candidates = append(s.candidates, candidate{rule.Filter, next, rule.Types})
			s.asksAbout[op%askedOps] |= s.askedAbout(rule.Filter, s.table.Steps.At(p.steps)[:p.foreseeable])
		}
		all, entry := table.Span[candidate]{Start: start, End: uint32(len(s.candidates))}, &s.byOp[op]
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

func (d *dispatch) candidatesFor(op dag.Op, key dag.Type) []candidate {
	if int(op) >= len(d.byOp) {
		return nil
	}
	entry := d.byOp[op]
	bucket := entry.firstBucket
	if entry.row >= 0 {
		bucket += uint32(d.byType[entry.row][key])
	}
	return d.candidates.At(d.buckets[bucket])
}
