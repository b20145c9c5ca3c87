package isel

import (
	"sync"
	"sync/atomic"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// opcodeText is what the printers write for every instruction with one opcode.
type opcodeText struct {
	// implicit lists the operands that the opcode always has, each after ", ". It is indexed by
	// [instr.flagVariant].
	implicit [2]string
	json     lazy[opcodeJSON]
}

// printerCache holds text that is put together when it is first printed, since a run meets few of
// the opcodes and rules. The zero printerCache is empty.
type printerCache struct {
	opcodes lazyList[opcodeText] // by InstructionID
	rules   lazyList[string]     // as JSON, by RuleID
}

// lazy is a value that is built on first use. Goroutines that race to build it get equal values.
type lazy[T any] struct{ value atomic.Pointer[T] }

func (l *lazy[T]) get(build func() *T) *T {
	value := l.value.Load()
	if value == nil {
		value = build()
		l.value.Store(value)
	}
	return value
}

// lazyList is a list of lazy values that takes no memory until it is used.
type lazyList[T any] struct {
	once   sync.Once
	values []lazy[T]
}

func (l *lazyList[T]) all(length int) []lazy[T] {
	l.once.Do(func() { l.values = make([]lazy[T], length) })
	return l.values
}

func (s *Selector) opcodeTexts() []lazy[opcodeText] {
	return s.printed.opcodes.all(len(s.table.Instructions))
}

// flagVariant is 1 if something reads the flag that the instruction sets, and otherwise 0.
func (in *instr) flagVariant() int { return int(in.flags / flagIsRead & 1) }

func (f *Function) newOpcodeText(opcode table.InstructionID) *opcodeText {
	t, text := f.s.table, new(opcodeText)
	inst := &t.Instructions[opcode]
	for _, in := range []*instr{{}, {flags: flagIsRead}} {
		var buf []byte
		for _, id := range t.RegisterLists.At(inst.Defs) {
			if buf = append(buf, ", implicit-def "...); f.isDead(in, id) {
				buf = append(buf, "dead "...)
			}
			buf = append(append(buf, '$'), t.Registers[id].Name...)
		}
		for _, id := range t.RegisterLists.At(inst.Uses) {
			buf = append(append(buf, ", implicit $"...), t.Registers[id].Name...)
		}
		text.implicit[in.flagVariant()] = string(buf)
	}
	return text
}
