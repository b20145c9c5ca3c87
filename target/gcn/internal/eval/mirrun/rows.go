package mirrun

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// fitsRows reports whether the instruction works on whole words, so that it can do so where they lie.
func (v *vectorOperation) fitsRows() bool {
	for i, s := range v.sources[:v.op.Arity] {
		isWhole := s.at == 0 && s.offset == 0 && s.extendTo == 0 && s.width == v.op.In[i].Bits
		if !isWhole || s.IsVector() && s.bits < s.width {
			return false
		}
	}
	isWhole := v.isCompare ||
		v.result.IsVector() && v.result.offset == 0 && v.result.bits == v.op.Out.Bits && v.carryOut == nil
	return v.op.HasRows() && isWhole && v.omod == 0
}

// useRows says where the operands lie. Those that each run must make first go in the machine's spare rows.
func (v *vectorOperation) useRows() {
	spare := &v.m.spareRows
	for i, s := range v.sources[:v.op.Arity] {
		switch {
		case s.constant:
			v.rows.In[i] = v.m.rowsOf(s.get(0))
		case s.IsVector() && !s.changesSign():
			v.rows.In[i] = s.rows.Words()
		default:
			if v.rows.In[i], v.made = spare[i], v.made|1<<i; s.IsVector() && s.width > 32 {
				v.rows.In[i].Low = s.rows.Words().Low
			}
		}
	}
	if v.rows.Out = spare[len(v.sources)]; !v.isCompare {
		v.rows.Out = v.result.rows.Words()
	}
}

// rowsOf returns rows that have a constant in every lane.
func (m *Machine) rowsOf(x uint64) ops.Words {
	return wave.Bits{m.rowOf(uint32(x)), m.rowOf(uint32(x >> 32))}.Words()
}

func (m *Machine) rowOf(word uint32) *wave.Row {
	row := m.constantRows[word]
	if row == nil {
		row = m.arena.NewRow()
		row.Fill(word)
		m.constantRows[word] = row
	}
	return row
}

func (v *vectorOperation) runInRows() {
	m, op := v.m, v.op
	if !op.CanApplyRows() {
		v.run()
		return
	}
	lanes := m.LaneList(m.Exec)
	for rest := v.made; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros8(rest)
		v.sources[i].makeIn(v.rows.In[i], lanes)
	}
	if op.CarryIn {
		v.rows.Carry = uint64(m.mask(v.carryIn))
	}
	if flagged := op.ApplyRows(&v.rows, lanes); v.isCompare {
		v.setMasks(wave.Mask(flagged))
	}
}

// makeIn puts a scalar in some lanes, or gives the last word of a vector register its sign.
func (s *input) makeIn(words ops.Words, lanes []uint8) {
	if !s.IsVector() {
		x := s.get(0)
		for _, lane := range lanes {
			words.Low[lane%wave.MaxLanes], words.High[lane%wave.MaxLanes] = uint32(x), uint32(x>>32)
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
