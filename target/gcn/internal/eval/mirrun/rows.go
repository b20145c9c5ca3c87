package mirrun

import (
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// fitsRows reports whether the instruction works on whole words, so that it can do so where they lie.
func (v *vectorOperation) fitsRows() bool {
	for _, s := range v.sources[:v.op.Arity] {
		isWhole := s.at == 0 && s.offset == 0 && s.extendTo == 0 && s.width == v.op.In[0].Bits
		if !isWhole || s.IsVector() && s.bits < s.width {
			return false
		}
	}
	isWhole := v.isCompare ||
		v.result.IsVector() && v.result.offset == 0 && v.result.bits == v.op.Out.Bits && v.carryOut == nil
	return v.op.HasRows() && isWhole && v.omod == 0
}

// useRows says where the operands lie. Those that must be made first go in the machine's spare rows.
func (v *vectorOperation) useRows() {
	spare := &v.m.spareRows
	for i, s := range v.sources[:v.op.Arity] {
		switch v.rows.In[i] = spare[i]; {
		case !s.IsVector():
		case !s.changesSign():
			v.rows.In[i] = s.rows.Words()
		case s.width > 32:
			v.rows.In[i].Low = s.rows.Words().Low
		}
	}
	if v.rows.Out = spare[len(v.sources)]; !v.isCompare {
		v.rows.Out = v.result.rows.Words()
	}
}

func (v *vectorOperation) runInRows() {
	if !v.op.CanApplyRows() {
		v.run()
		return
	}
	m := v.m
	lanes := m.LaneList(m.Exec)
	for i := range v.op.Arity {
		if s := &v.sources[i]; !s.IsVector() || s.changesSign() {
			s.makeIn(v.rows.In[i], lanes)
		}
	}
	if v.op.CarryIn {
		v.rows.Carry = uint64(m.mask(v.carryIn))
	}
	if flagged := v.op.ApplyRows(&v.rows, lanes); v.isCompare {
		v.setMasks(wave.Mask(flagged))
	}
}

// makeIn puts a scalar in every lane, or gives the last word of a vector register its sign.
func (s *input) makeIn(words ops.Words, lanes []uint8) {
	if !s.IsVector() {
		x := s.get(0)
		if (*wave.Row)(words.Low).Fill(uint32(x)); s.width > 32 {
			(*wave.Row)(words.High).Fill(uint32(x >> 32))
		}
		return
	}
	from, to := s.rows[0], words.Low
	if s.width > 32 {
		from, to = s.rows[1], words.High
	}
	const sign = 1 << 31
	kept, flipped := ^uint32(sign*ops.Bit(s.has(absolute))), uint32(sign*ops.Bit(s.has(negate)))
	(*wave.Row)(to).MaskLanes(from, kept, flipped, lanes)
}
