package dag

import "iter"

// An InlineAsm node has these operands after its chain: the text as a TargetExternalSymbol, a
// Metadata leaf, a constant with LLVM's flags for the whole statement, and then its groups. A group
// is one operand of the statement: a constant that describes it, and the registers or values of it.
const firstAsmGroup = 4

const allAsmFlags = 1<<6 - 1

// AsmKind says what a group of an InlineAsm node's operands is. The numbers are LLVM's.
type AsmKind uint8

// The kinds of group.
const (
	AsmInput AsmKind = iota + 1
	AsmOutput
	AsmEarlyOutput // it is written before the inputs have been read
	AsmClobber
	AsmImmediate
	AsmMemory
	AsmFunction
)

// AsmGroup is one operand of a statement of inline assembly.
type AsmGroup struct {
	Flags    uint32  // the describing constant, which MIR has too
	Operands []Value // Register leaves, for the kinds up to AsmClobber
}

// Kind returns what the group is.
func (g AsmGroup) Kind() AsmKind { return AsmKind(g.Flags & 7) }

// IsOutput reports whether the statement gives values in the group's registers.
func (g AsmGroup) IsOutput() bool { return g.Kind() == AsmOutput || g.Kind() == AsmEarlyOutput }

// TiedTo returns the index of the output group whose registers an input must share, if there is one.
func (g AsmGroup) TiedTo() (group int, ok bool) { return int(g.Flags >> 16 & 0x7fff), g.Flags>>31 != 0 }

// Size returns the number of operands that the group's flags announce.
func (g AsmGroup) Size() int { return asmGroupSize(int64(g.Flags)) }

func asmGroupSize(flags int64) int { return int(flags & 0xffff >> 3) }

// AsmGroups returns the groups of an InlineAsm node of a checked function.
func (g *Graph) AsmGroups(n *Node) iter.Seq[AsmGroup] {
	return func(yield func(AsmGroup) bool) {
		rest := g.Operands(n)[firstAsmGroup:]
		for len(rest) > 0 && g.Type(rest[0]) != Glue {
			flags := g.Def(rest[0]).Bits()
			end := 1 + asmGroupSize(flags)
			if !yield(AsmGroup{uint32(flags), rest[1:end]}) {
				return
			}
			rest = rest[end:]
		}
	}
}

func (c *nodeCheck) checkAssembly() *Error {
	f := c.f
	operands := f.Operands(c.n)
	if f.Type(operands[len(operands)-1]) == Glue {
		operands = operands[:len(operands)-1]
	}
	is := func(at int, op Op) bool { return f.Def(operands[at]).Op == op }
	if !is(1, TargetExternalSymbol) || !is(2, Metadata) || !is(3, TargetConstant) {
		return c.errorf("the chain must be followed by a TargetExternalSymbol, an MDNode and a TargetConstant")
	}
	if flags := f.Def(operands[3]).Bits(); flags < 0 || flags > allAsmFlags {
		return c.errorf("the statement's flags are %d, but LLVM's go from 0 to %d", flags, allAsmFlags)
	}
	var isOutput []bool // by group
	for at := firstAsmGroup; at < len(operands); {
		flags := f.Def(operands[at]).Bits()
		group, end := AsmGroup{Flags: uint32(flags)}, at+1+asmGroupSize(flags)
		if !is(at, TargetConstant) || group.Kind() == 0 || end > len(operands) {
			return c.errorf("operand %d must be a TargetConstant that describes the operands after it", at)
		}
		if output, tied := group.TiedTo(); tied && (output >= len(isOutput) || !isOutput[output]) {
			return c.errorf("operand %d ties an input to something that is not an output", at)
		}
		for at++; at < end; at++ {
			if group.Kind() <= AsmClobber && !is(at, Register) {
				return c.errorf("operand %d must be a Register", at)
			}
		}
		isOutput = append(isOutput, group.IsOutput())
	}
	return nil
}
