package machine

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Unpacked is an operand as MIR writes it, wherever the function keeps it.
type Unpacked struct {
	Operand
	Declared *table.Operand // nil for an implicit or extra operand
	Dead     bool           // a result that nothing reads
}

// Unpack appends all of an instruction's operands in MIR's order: the results, the inputs with the
// modifiers among them, the implicit operands that its opcode always has, and then its own.
func (f *Function) Unpack(all []Unpacked, in *Instr) []Unpacked {
	inst, stored := f.Describe(in.Op), f.OperandsOf(in)
	f.Set.Explicit(inst, func(declared *table.Operand, _ bool) {
		if declared.Packed.Width != 0 {
			all = append(all, Unpacked{Operand: Imm(in.Modifiers.Get(declared.Packed)), Declared: declared})
		} else if len(stored) > 0 {
			all = append(all, Unpacked{Operand: stored[0], Declared: declared})
			stored = stored[1:]
		}
	})
	for ; len(stored) > 0 && stored[0].Role&Implicit == 0; stored = stored[1:] {
		all = append(all, Unpacked{Operand: stored[0]})
	}
	for _, id := range f.Set.Table.RegisterLists.At(inst.Defs) {
		dead := f.Set.isFlag(id) && in.Flags&FlagIsRead == 0
		all = append(all, Unpacked{Operand: f.Set.Fixed(id).As(Implicit | Result), Dead: dead})
	}
	for _, id := range f.Set.Table.RegisterLists.At(inst.Uses) {
		all = append(all, Unpacked{Operand: f.Set.Fixed(id).As(Implicit)})
	}
	for _, o := range stored {
		all = append(all, Unpacked{Operand: o})
	}
	return all
}

// Pack is the reverse of [Function.Unpack]: it gives an instruction, whose opcode is set, the
// operands that a line of MIR writes.
func (f *Function) Pack(in *Instr, all []Unpacked) (err error) {
	inst := f.Describe(in.Op)
	in.First, in.Modifiers = uint32(len(f.Operands)), 0
	f.Set.Explicit(inst, func(declared *table.Operand, _ bool) {
		if err != nil {
			return
		}
		if len(all) == 0 || all[0].Role&Implicit != 0 {
			err = fmt.Errorf("%s lacks its operand $%s", f.NameOf(in.Op), declared.Name)
			return
		}
		o := all[0].Operand
		all = all[1:]
		switch field := declared.Packed; {
		case field.Width == 0:
			f.Operands = append(f.Operands, o)
		case o.Kind == Immediate && field.Holds(int64(o.Value)):
			in.Modifiers = in.Modifiers.With(field, int64(o.Value))
		default:
			const message = "the operand $%s of %s must be a number of %d bits"
			err = fmt.Errorf(message, declared.Name, f.NameOf(in.Op), field.Width)
		}
	})
	for _, o := range all {
		if !f.isAlwaysImplicit(inst, o.Operand) {
			f.Operands = append(f.Operands, o.Operand)
		} else if o.IsResult() && !o.Dead && f.Set.Names.Bank(o.PhysReg()) == table.Flag {
			in.Flags |= FlagIsRead
		}
	}
	in.Count = uint16(len(f.Operands) - int(in.First))
	return err
}

// isAlwaysImplicit reports whether every instruction with the opcode has an operand. Half of a
// register stands for the whole, as it does for a narrow wave.
func (f *Function) isAlwaysImplicit(inst *table.Instruction, o Operand) bool {
	if o.Role&Implicit == 0 || o.Kind != Physical {
		return false
	}
	registers := inst.Uses
	if o.IsResult() {
		registers = inst.Defs
	}
	for _, id := range f.Set.Table.RegisterLists.At(registers) {
		if f.Set.Fixed(id).Value == o.Value {
			return true
		}
	}
	return false
}
