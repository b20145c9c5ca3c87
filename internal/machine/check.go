package machine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Check reports the first way in which a function breaks the invariants of its stage. It is for
// tests, which run it after selection and after each pass.
func (f *Function) Check() error {
	if err := f.checkIndices(); err != nil {
		return fmt.Errorf("@%s: %w", f.Name, err)
	}
	c := &checker{Function: f, owned: make([]bool, len(f.Operands))}
	c.flow.Reset(len(f.Blocks))
	for b := range BlockID(len(f.Blocks)) {
		for _, edge := range f.Successors(b) {
			c.flow.AddEdge(b, edge.To)
		}
	}
	c.flow.Analyze()
	if err := c.forEach(c.checkInstr); err != nil || f.Stage != SSA {
		return err
	}
	return c.checkSSA()
}

type checker struct {
	*Function
	flow    flow.Graph[BlockID]
	owned   []bool // by operand: an instruction has it
	pastEnd bool   // the current block has had a terminator
}

// position is the place of an instruction in the layout.
type position struct {
	block  BlockID
	index  int
	inHead bool
}

// forEach runs a check on every instruction, and gives the first fault its place.
func (c *checker) forEach(check func(position, *Instr) error) error {
	for b := range BlockID(len(c.Blocks)) {
		head := c.Head(b)
		for i, in := range slices.Concat(head, c.Body(b)) {
			if err := check(position{b, i, i < len(head)}, &in); err != nil {
				return fmt.Errorf("@%s: bb.%d: %s: %w", c.Name, c.Blocks[b].Number, c.AppendInstr(nil, &in), err)
			}
		}
	}
	return nil
}

// checkIndices makes sure that the function can be read and printed at all.
func (f *Function) checkIndices() error {
	for b, block := range f.Blocks {
		if !isWithin(block.Head, f.Instrs) || !isWithin(block.Body, f.Instrs) || !isWithin(block.Successors, f.Edges) {
			return fmt.Errorf("bb.%d has a span that is out of range", block.Number)
		}
		for _, edge := range f.Successors(BlockID(b)) {
			if uint(edge.To) >= uint(len(f.Blocks)) {
				return fmt.Errorf("bb.%d has an edge to no block", block.Number)
			}
		}
		for i, in := range slices.Concat(f.Head(BlockID(b)), f.Body(BlockID(b))) {
			if !f.canRead(&in) {
				return fmt.Errorf("instruction %d of bb.%d has an index that is out of range", i, block.Number)
			}
		}
	}
	return nil
}

func isWithin[T any](s Span[T], all []T) bool { return s.Start <= s.End && int(s.End) <= len(all) }

func (f *Function) canRead(in *Instr) bool {
	return int(in.Op) < len(f.Set.Table.Instructions)+len(f.Foreign) &&
		uint(in.Memory) <= uint(len(f.Memory)) &&
		int(in.First)+int(in.Count) <= len(f.Operands) &&
		!slices.ContainsFunc(f.OperandsOf(in), f.refersToNothing)
}

func (f *Function) refersToNothing(o Operand) bool {
	switch at := uint(o.Value); o.Kind {
	case WideImmediate:
		return at >= uint(len(f.Wide))
	case Virtual:
		return at >= uint(len(f.Regs)) || f.Regs[at].Class == 0
	case Physical, SubRegIndex:
		return o.Size == 0
	case BlockRef:
		return at >= uint(len(f.Blocks))
	case Global, External, RegisterMask:
		return at >= uint(len(f.Symbols))
	}
	return o.Kind > RegisterMask
}

func (c *checker) checkInstr(at position, in *Instr) error {
	inst := c.Describe(in.Op)
	isTerminator := inst.Properties&table.Terminator != 0
	afterTerminator := at.index > 0 && c.pastEnd
	c.pastEnd = isTerminator
	switch {
	case afterTerminator && !isTerminator:
		return errors.New("it follows a terminator")
	case !c.Set.AllHold(inst.Available):
		return errors.New("the processor lacks the opcode")
	case c.Stage != SSA && (in.Op == table.Phi || in.Op == table.RegSequence || in.Op == table.InsertSubreg):
		return errors.New("only SSA code has this opcode")
	case in.Op == table.Phi:
		return errors.Join(c.checkPhi(at, in), c.checkStored(at, in))
	case at.inHead && (at.block != 0 || in.Op != table.Copy):
		return errors.New("a head holds only phis, or the entry block's copies")
	}
	return errors.Join(c.checkStored(at, in), c.checkDeclared(in))
}

func (c *checker) checkPhi(at position, in *Instr) error {
	if !at.inHead || in.Count%2 != 1 {
		return errors.New("a phi goes in its block's head, and has a result and pairs of inputs")
	}
	var sources []BlockID
	for pair := range slices.Chunk(c.OperandsOf(in)[1:], 2) {
		if pair[1].Kind != BlockRef {
			return errors.New("an input has no block")
		}
		sources = append(sources, pair[1].Block())
	}
	slices.Sort(sources)
	predecessors := slices.Clone(c.flow.Predecessors(at.block)) // which are in order
	if !slices.Equal(slices.Compact(sources), slices.Compact(predecessors)) {
		return errors.New("its inputs are not those of its block's predecessors")
	}
	return nil
}

// checkStored checks what holds of the stored operands whatever the opcode.
func (c *checker) checkStored(at position, in *Instr) error {
	isSuccessor := func(b BlockID) bool { return slices.Contains(c.flow.Successors(at.block), b) }
	isBranch := c.Describe(in.Op).Properties&table.Terminator != 0
	for i, o := range c.OperandsOf(in) {
		switch {
		case c.Stage == SSA && c.owned[int(in.First)+i]:
			return errors.New("it shares its operands with another instruction")
		case o.Kind == Virtual && c.Stage == Allocated:
			return errors.New("allocated code has no virtual register")
		case o.Kind == Virtual && int(o.Offset+o.Size)*UnitBits > int(c.ClassOf(o.Reg()).Bits):
			return errors.New("it takes a part that its register lacks")
		case o.IsRegister() && o.Straddles():
			return errors.New("it takes a part that straddles two words")
		case o.IsResult() && !o.IsRegister():
			return errors.New("a result is not a register")
		case o.Kind == BlockRef && isBranch && !isSuccessor(o.Block()):
			return errors.New("its target is not a successor")
		}
		c.owned[int(in.First)+i] = true
	}
	return nil
}

// checkDeclared holds the stored operands against those that the opcode declares.
func (c *checker) checkDeclared(in *Instr) (err error) {
	stored, next := c.OperandsOf(in), 0
	c.Set.Explicit(c.Describe(in.Op), func(declared *table.Operand, isResult bool) {
		if err != nil || declared.Packed.Width != 0 {
			return
		}
		if fault := c.faultOf(stored, next, declared, isResult); fault != "" {
			err = fmt.Errorf("the operand $%s %s", declared.Name, fault)
		}
		next++
	})
	return err
}

// faultOf says what is wrong with one stored operand, or returns "".
func (c *checker) faultOf(stored []Operand, i int, declared *table.Operand, isResult bool) string {
	if i >= len(stored) || stored[i].Role&Implicit != 0 {
		return "is missing"
	}
	o, accepted := stored[i], c.Set.OperandType(declared.Type)
	switch {
	case o.IsResult() != isResult:
		return "has the wrong role"
	case c.Stage != SSA && declared.TiedTo != 0 && o.As(Input) != stored[declared.TiedTo-1].As(Input):
		return "is not the register that it is tied to"
	case !o.IsRegister():
		return ""
	}
	bank, bits := c.shapeOf(o)
	class := accepted.Class[bank]
	switch {
	case class == 0:
		return "cannot be in that bank"
	case bits != 0 && bits != int(c.Set.Class(class).Bits):
		return fmt.Sprintf("has %d bits, not %d", bits, c.Set.Class(class).Bits)
	}
	return ""
}

// shapeOf returns the bank and the size of a register operand. A reserved register may be of any size.
func (f *Function) shapeOf(o Operand) (bank table.Bank, bits int) {
	bits = int(o.Size) * UnitBits
	if o.Kind == Physical {
		if f.Set.Names.IsReserved(o.PhysReg()) {
			bits = 0
		}
		return f.Set.Names.Bank(o.PhysReg()), bits
	}
	class := f.ClassOf(o.Reg())
	if o.Size == 0 {
		bits = int(class.Bits)
	}
	return class.Bank, bits
}
