package legalize

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// The rules select an instruction wherever the chip has one. LLVM has decided by then that the
// instruction is right for the memory. For a portable function, this file decides that.

// mayBePrivate reports whether an access may be to the stack through a flat pointer.
func mayBePrivate(f *dag.Function, m *dag.MemOperand) bool {
	hasStack := len(f.Stack) > 0 || !f.Ops.Conventions.IsKernel(f.CallingConv)
	return m.Space == chip.Flat && m.Flags&chip.NoPrivate == 0 && hasStack
}

// reachesAllMemory reports whether one load or store works wherever its pointer may lead.
func (l *Legalizer) reachesAllMemory(f *dag.Function, m *dag.MemOperand) bool {
	bytes := m.Bits / 8
	switch {
	case m.Space != chip.Flat || m.Ordering != dag.NotAtomic:
		return true
	case l.chip.Generation < chip.GFX9:
		// LDS and the stack take no unaligned access, and the stack interleaves the lanes' words.
		return m.Align >= min(bytes, 4) && (bytes <= 4 || !mayBePrivate(f, m))
	}
	return bytes <= 4 || m.Align >= bytes || !l.chip.Has("lds-misaligned-bug")
}

// dropsPrivateAtomic reports whether the hardware would ignore an atomic if it were on the stack.
func dropsPrivateAtomic(f *dag.Function, m *dag.MemOperand) bool {
	return f.Portable && m.Bits == 64 && mayBePrivate(f, m)
}

// atomicWorksAnywhere reports whether the instruction for an atomic is right on any memory that the
// operand allows, and in the function's denormal mode.
func (l *Legalizer) atomicWorksAnywhere(f *dag.Function, n *dag.Node) bool {
	m := f.MemOperand(n)
	switch {
	case !f.Portable || m.Space != chip.Global && m.Space != chip.Flat:
		return true
	case n.Op == dag.AtomicAdd || n.Op == dag.AtomicSwap || n.Op == dag.AtomicCmpSwap: // PCIe carries these
		return true
	case n.Op == dag.AtomicFAdd && n.Types[0] == dag.F32 && !l.addsInMode(f, m):
		return false
	case m.Flags&chip.NoFineGrained != 0:
		return true
	}
	isSystem := m.Scope == "" || m.Scope == "one-as"
	if l.chip.Has("agent-scope-fine-grained-remote-memory-atomics") {
		return !isSystem || m.Flags&chip.NoRemote != 0
	}
	return m.Flags&chip.NoRemote != 0 && n.Types[0].IsInt()
}

// addsInMode reports whether the f32 atomic add, which on some chips always flushes denormals, may be used.
func (l *Legalizer) addsInMode(f *dag.Function, m *dag.MemOperand) bool {
	const flushes = dag.FlushF32Inputs | dag.FlushF32Outputs
	return f.Mode&flushes == flushes || m.Flags&chip.IgnoreDenormals != 0 ||
		l.chip.Has("memory-atomic-fadd-f32-denormal-support")
}

// needsExactPower reports whether an fpow must not have the rule that LLVM has for it, which is
// 2^(y log2 x): that loses digits, and knows no negative x.
func needsExactPower(f *dag.Function, flags dag.Flags) bool {
	return f.Portable && flags&dag.ApproxFunc == 0
}
