package patterns

import (
	"math"

	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// field compiles the limits that an operand's record puts on an immediate.
func (c *compiler) field(operand *tablegen.Record) table.FieldID {
	var ranges []table.Range
	for _, r := range operand.Defs("Ranges") {
		ranges = append(ranges, table.Range{
			Min:  r.Int("Min"),
			Max:  r.Int("Max"),
			Step: uint16(c.rangedField(r, "Step", 1, math.MaxUint16)),
			If:   c.condition(r.Def("If")),
		})
	}
	field := table.Field{Ranges: c.pools.ranges.add(&c.table.Ranges, ranges)}
	if check := operand.Def("Check"); check != nil {
		if check.Anonymous() {
			c.fail("an ImmCheck is bound to a Go function by the name of its record, and this record has none")
		}
		field.Check, field.Pos = check.Name(), c.pos(check.Pos())
	}
	id := c.pools.fields.add(&c.table.Fields, field)
	c.limit(int(id), math.MaxUint8, "ranges of immediate operands")
	return table.FieldID(id)
}

// targetData compiles an instruction's TargetData list.
func (c *compiler) targetData(r *tablegen.Record) table.TargetData {
	var words []int32
	for i, v := range r.List("TargetData") {
		n, ok := tablegen.AsInt(v)
		if !ok || n < math.MinInt32 || n > math.MaxUint32 {
			c.fail("element %d of the TargetData of %s is %s, which is not an integer of 32 bits", i, r.Name(), v)
		}
		words = append(words, int32(n))
	}
	return table.NewTargetData(words)
}

func (c *compiler) addPackedOperand(r *tablegen.Record) {
	name := r.Text("OperandName")
	if _, taken := c.packed[name]; taken {
		c.fail("the operand $%s has a place among the modifiers already", name)
	}
	shift := c.rangedField(r, "Shift", 0, table.ModifierBits-1)
	width := c.rangedField(r, "Width", 1, table.ModifierBits-shift)
	c.packed[name] = table.BitField{Shift: uint8(shift), Width: uint8(width)}
}

// pack gives an instruction's immediate inputs the places that their names have among the
// modifiers. One whose place an earlier input has taken is stored by itself.
func (c *compiler) pack(inputs []operand) {
	var taken uint32
	for i := range inputs {
		input := &inputs[i]
		field := c.packed[input.Name]
		if !input.IsRegister() && input.Implicit == 0 && taken&field.Mask() == 0 {
			input.Packed = field
			taken |= field.Mask()
		}
	}
}
