package selection

import (
	"fmt"
	"math"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// field is a table.Field resolved for one processor.
type field struct {
	// The values from least to most need no closer look. There are none if least is above most.
	least, most int64
	check       isel.ImmediateCheck
}

func (s *Selector) resolveFields() (unbound []error) {
	s.fields = make([]field, len(s.table.Fields))
	for id, declared := range s.table.Fields {
		resolved := &s.fields[id]
		resolved.least, resolved.most = s.quickRange(declared)
		if declared.Check == "" {
			continue
		}
		for _, hooks := range s.target.Hooks {
			if check, ok := hooks.ImmediateChecks[declared.Check]; ok {
				resolved.check = check
			}
		}
		if resolved.check == nil {
			unbound = append(unbound, s.unbound(declared.Check, "ImmCheck", declared.Pos))
		}
	}
	return unbound
}

// quickRange returns a run of values that the field holds.
func (s *Selector) quickRange(f table.Field) (least, most int64) {
	if f.Check != "" {
		return 1, 0
	}
	if f.Ranges.Len() == 0 {
		return math.MinInt64, math.MaxInt64
	}
	for _, r := range s.table.Ranges.At(f.Ranges) {
		if s.set.Holds(r.If) && r.Step == 1 {
			return r.Min, r.Max
		}
	}
	return 1, 0
}

// holdsValue reports whether an immediate input can hold n on this processor.
func (s *Selector) holdsValue(v *variable, n int64) bool {
	return s.fits(v.field, n) && (v.packed.Width == 0 || v.packed.Holds(n))
}

// fits reports whether a field can hold n on this processor.
func (s *Selector) fits(id table.FieldID, n int64) bool {
	f := &s.fields[id]
	return f.least <= n && n <= f.most || s.fitsOnCloserLook(id, n)
}

func (s *Selector) fitsOnCloserLook(id table.FieldID, n int64) bool {
	check := s.fields[id].check
	return s.inRanges(id, n) && (check == nil || check(n) == "")
}

func (s *Selector) inRanges(id table.FieldID, n int64) bool {
	ranges := s.table.Ranges.At(s.table.Fields[id].Ranges)
	for _, r := range ranges {
		if s.set.Holds(r.If) && r.Has(n) {
			return true
		}
	}
	return len(ranges) == 0
}

// misfit says why a field cannot hold n.
func (s *Selector) misfit(id table.FieldID, n int64) string {
	if s.inRanges(id, n) {
		return s.fields[id].check(n)
	}
	var allowed []string
	needs := ""
	for _, r := range s.table.Ranges.At(s.table.Fields[id].Ranges) {
		if s.set.Holds(r.If) {
			allowed = append(allowed, rangeText(r))
		} else if r.Has(n) && needs == "" {
			needs = fmt.Sprintf("; %d needs %s", n, s.table.Conditions[r.If].Needs)
		}
	}
	if len(allowed) == 0 {
		allowed = []string{"no value"}
	}
	return fmt.Sprintf("on %s the field holds %s%s", s.target.Name, strings.Join(allowed, ", "), needs)
}

func rangeText(r table.Range) string {
	switch {
	case r.Min == r.Max:
		return fmt.Sprint(r.Min)
	case r.Step > 1:
		return fmt.Sprintf("multiples of %d from %d to %d", r.Step, r.Min, r.Max)
	}
	return fmt.Sprintf("%d to %d", r.Min, r.Max)
}

// failOutOfRange ends the selection because the input of an instruction cannot hold n.
func (w *Worker) failOutOfRange(opcode table.InstructionID, input int, n int64) {
	inst := &w.s.table.Instructions[opcode]
	declared := w.s.table.Operands.At(inst.Inputs)[input]
	reason := fmt.Sprintf("the field holds 0 to %d", 1<<declared.Packed.Width-1)
	if !w.s.fits(declared.Field, n) {
		reason = w.s.misfit(declared.Field, n)
	}
	name := w.s.table.NameOf(opcode)
	w.fail(w.origin, "%d is out of range for the operand $%s of %s: %s", n, declared.Name, name, reason)
}
