// Package table is the compiled form of a rule set: what package patterns writes and package
// selection runs. A table describes every processor of a target at once; the conditions in it are
// resolved when a selector is made.
//
// Rules refer to their steps and actions by span into pooled slices, so that a table loads with
// next to no work and equal sequences are stored once.
package table

import (
	"unsafe"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Table is a compiled rule set.
type Table struct {
	Ops          []dag.OpInfo // the target's operations, from dag.FirstTargetOp on
	Conditions   []Condition
	Classes      []Class
	Registers    []Register
	OperandTypes []OperandType
	Fields       []Field
	Instructions []Instruction
	Mappings     []Mapping
	Hooks        []Hook
	Rules        []Rule // in the order in which they are tried
	Conversions  []Conversion
	Index

	ConditionLists Pool[ConditionID]
	RegisterLists  Pool[RegisterID]
	Operands       Pool[Operand]
	Ranges         Pool[Range]
	Steps          Pool[Step]
	Slots          Pool[Slot]
	Emits          Pool[Emit]
	Args           Pool[Arg]
	TypeSets       []TypeSet
	MemoryTests    []MemoryTest
	Builds         []Build
	Ints           []int64
	Files          []string
	Texts          Pool[byte]

	Abouts  string   // an encoded [About] for each rule
	AboutAt []uint32 // where each of Rules has its own
}

// OpSet returns the vocabulary of the graphs that the table's rules match.
func (t *Table) OpSet() *dag.OpSet {
	ops := dag.NewOpSet()
	for _, info := range t.Ops {
		ops.Define(info)
	}
	return ops
}

// Pool stores many short sequences end to end.
type Pool[T any] []T

// Span locates one sequence in a [Pool].
type Span[T any] struct{ Start, End uint32 }

// At returns the sequence that s locates.
func (p Pool[T]) At(s Span[T]) []T { return p[s.Start:s.End] }

// Len returns the length of the sequence.
func (s Span[T]) Len() int { return int(s.End - s.Start) }

// Text locates a string in Table.Texts. What names its strings so has no pointers, and needs no decoding.
type Text = Span[byte]

// AddText stores a string.
func (t *Table) AddText(s string) Text {
	start := len(t.Texts)
	t.Texts = append(t.Texts, s...)
	return Text{uint32(start), uint32(len(t.Texts))}
}

// StringOf returns a stored string.
func (t *Table) StringOf(text Text) string {
	return unsafe.String(unsafe.SliceData(t.Texts.At(text)), text.Len()) // Texts is only ever appended to
}

// ConditionID is an index into Table.Conditions.
type ConditionID uint16

// Every table starts with the two constant conditions.
const (
	Never ConditionID = iota
	Always
)

// Condition is a question about the processor, answered once when a selector is made.
type Condition struct {
	Name    string
	Needs   string // completes "needs ..." in a message
	Pos     Pos
	Kind    ConditionKind
	Feature string            // for HasFeature
	Terms   Span[ConditionID] // for the other kinds; each precedes this condition
}

// ConditionKind says how a [Condition] is answered.
type ConditionKind uint8

// The kinds of condition.
const (
	AnyOf ConditionKind = iota
	AllOf
	NoneOf
	HasFeature
	AskHook // a Go hook, bound by the condition's name
)

// Resolve returns whether each condition holds. answer settles those that ask for a feature or a hook.
func (t *Table) Resolve(answer func(*Condition) bool) []bool {
	holds := make([]bool, len(t.Conditions))
	for i := range t.Conditions {
		c, holding := &t.Conditions[i], 0
		for _, term := range t.ConditionLists.At(c.Terms) {
			if holds[term] {
				holding++
			}
		}
		switch c.Kind {
		case AnyOf:
			holds[i] = holding > 0
		case AllOf:
			holds[i] = holding == c.Terms.Len()
		case NoneOf:
			holds[i] = holding == 0
		default:
			holds[i] = answer(c)
		}
	}
	return holds
}

// Hook names a Go function that rules call.
type Hook struct {
	Name string
	Kind HookKind
	Pos  Pos // of the record that it is bound to

	// LooksAt lists the canonical operations that a ComplexPattern takes apart, or is nil if it may
	// look at any. It rejects every other value, unless PassesOthers: then it binds the value
	// itself, and OtherOutputs to each output after that.
	LooksAt      []dag.Op
	PassesOthers bool
	OtherOutputs int32
}

// HookKind says which kind of function a [Hook] is.
type HookKind uint8

// The kinds of hook.
const (
	PredicateHook HookKind = iota
	ComplexHook
	TransformHook
	ConditionHook // it is listed in Table.Conditions, and not in Table.Hooks
)

func (k HookKind) String() string {
	return [...]string{"predicate", "ComplexPattern", "transform", "subtarget predicate"}[k]
}

// Pos is a place in a rule file.
type Pos struct {
	File   uint16 // an index into Table.Files
	Column uint16
	Line   uint32
}
