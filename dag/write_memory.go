package dag

import (
	"strconv"
	"strings"
)

// The words of a memory operand, in the order in which LLVM prints them.
var (
	qualifierNames = [...]named[MemFlags]{
		{"volatile", Volatile}, {"non-temporal", NonTemporal}, {"dereferenceable", Dereferenceable},
		{"invariant", Invariant},
	}
	directionNames = [...]named[MemFlags]{{"load", Reads}, {"store", Writes}}
	orderingNames  = [...]named[Ordering]{
		{"unordered", Unordered}, {"monotonic", Monotonic}, {"acquire", Acquire},
		{"release", Release}, {"acq_rel", AcqRel}, {"seq_cst", SeqCst},
	}
	extensionNames = [...]named[Extension]{
		{"anyext from ", AnyExtension}, {"sext from ", SignExtension},
		{"zext from ", ZeroExtension}, {"trunc to ", Truncation},
	}
)

// Append appends the operand in MIR syntax, with its parentheses. It writes those of the target's flags
// that have words, which are as in [Conventions]. Without withIR it leaves out whatever refers to the IR
// module: pointers to IR values and globals, and metadata.
func (m *MemOperand) Append(buf []byte, targetWords []string, withIR bool) []byte {
	buf = m.Flags.appendNames(append(buf, '('), qualifierNames[:])
	for bit, word := range targetWords {
		if m.Flags&(FirstTargetMemFlag<<bit) != 0 {
			buf = append(append(append(buf, '"'), word...), `" `...)
		}
	}
	buf = m.Flags.appendNames(buf, directionNames[:])
	if m.Scope != "" {
		buf = append(append(append(buf, `syncscope("`...), m.Scope...), `") `...)
	}
	for _, ordering := range [...]Ordering{m.Ordering, m.Failure} {
		if ordering != NotAtomic {
			buf = append(append(buf, nameOf(orderingNames[:], ordering)...), ' ')
		}
	}
	if m.Bits == 0 {
		buf = append(buf, "unknown-size"...)
	} else {
		buf = append(appendNumber(buf, "(s", int64(m.Bits)), ')')
	}
	buf = m.appendPointer(buf, withIR)
	if m.Align != 0 && uint64(m.Align)*8 != uint64(m.Bits) {
		buf = appendNumber(buf, ", align ", int64(m.Align))
	}
	if withIR && m.Metadata != "" {
		buf = append(append(buf, ", "...), m.Metadata...)
	}
	if m.Space != 0 {
		buf = appendNumber(buf, ", addrspace ", int64(m.Space))
	}
	return append(buf, ')')
}

func (flags MemFlags) appendNames(buf []byte, names []named[MemFlags]) []byte {
	for _, flag := range names {
		if flags&flag.value != 0 {
			buf = append(append(buf, flag.name...), ' ')
		}
	}
	return buf
}

const stackPointerPrefix = "%stack."

func (m *MemOperand) appendPointer(buf []byte, withIR bool) []byte {
	base, offset := m.Pointer, ""
	switch {
	case base == "":
		return buf
	case withIR:
	case strings.HasPrefix(base, stackPointerPrefix):
		// The name in "%stack.0.name + 4" is that of an alloca.
		rest := strings.TrimLeft(base[len(stackPointerPrefix):], "0123456789")
		base = base[:len(base)-len(rest)]
		if i := max(strings.LastIndex(rest, " + "), strings.LastIndex(rest, " - ")); i >= 0 {
			offset = rest[i:]
		}
	case hasAnyPrefix(base, "%ir", "@", "`", "call-entry"):
		return buf
	}
	switch m.Flags & (Reads | Writes) {
	case Reads:
		buf = append(buf, " from "...)
	case Writes:
		buf = append(buf, " into "...)
	default:
		buf = append(buf, " on "...)
	}
	return append(append(buf, base...), offset...)
}

func appendNumber(buf []byte, prefix string, number int64) []byte {
	return strconv.AppendInt(append(buf, prefix...), number, 10)
}
