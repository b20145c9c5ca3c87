package tablegen

import (
	"slices"
	"sync"
)

// symbol is an interned name. Variables with the same symbol are the same
// variable, so template arguments are qualified with their owner's name.
type symbol struct {
	name    string
	filter  dependencies // this name's bit in the Bloom filter
	keyword tokenKind    // tokIdent unless the name is reserved
}

// variable refers to a field, a template argument or an iteration variable.
type variable struct {
	sym *symbol
	typ *valueType
}

// bitRef is one bit of an expression.
type bitRef struct {
	of    Value
	index int
	summary
}

// anonymousName is the provisional name of an anonymous def or defm. It is not
// a string yet because each copy of a def after the first is renamed.
type anonymousName struct{ text string }

// operator is the part of an operation that substitution leaves alone.
type operator struct {
	code    opcode
	at      location
	typ     *valueType // of the result
	subject *valueType // the T of !isa<T>, !exists<T> and !instances<T>
	field   string     // for opField
	// locals are the variables that !foreach, !filter and !foldl bind in their
	// body, which is their third operand.
	locals []*symbol
}

// operation is an operator whose operands are not known well enough to fold it.
// Operands that the operator does not have are nil.
type operation struct {
	*operator
	x, y, z Value
	summary
}

// choice is a !cond that is not decided yet.
type choice struct {
	*operator
	arms []Value // conditions and results by turns
	summary
}

// call is a reference to a class or multiclass, less its argument values.
type call struct {
	template *template
	at       location
	// slots gives, for each argument written, the index of its parameter.
	slots []int
	// positional is the number of arguments before the first named one.
	positional int
}

// instance is Class<args> as a value, while the arguments mention variables.
type instance struct {
	*call
	args []Value
	summary
}

func (v *variable) typeOf() *valueType    { return v.typ }
func (*bitRef) typeOf() *valueType        { return bitType }
func (*anonymousName) typeOf() *valueType { return stringType }
func (o *operator) typeOf() *valueType    { return o.typ }
func (i *instance) typeOf() *valueType    { return i.template.class.instanceType }

func (v *variable) summarize() summary    { return summary{deps: v.sym.filter | unfolded} }
func (*anonymousName) summarize() summary { return summary{deps: onFinalPass | unfolded} }

func (ev *evaluator) newOperation(op *operator, x, y, z Value) *operation {
	o := &operation{operator: op, x: x, y: y, z: z, summary: summary{deps: unfolded}}
	if op.looksUpDefs() {
		o.deps |= onFinalPass
	}
	if op.shortCircuit(x, y, z) != nil {
		// LLVM settles !and(0, y) in the next substitution, whatever that replaces.
		o.deps |= anyVariable
	}
	ev.include(&o.summary, x, y, z)
	return o
}

func (ev *evaluator) newChoice(op *operator, arms []Value) *choice {
	c := &choice{operator: op, arms: arms, summary: summary{deps: unfolded}}
	ev.include(&c.summary, arms...)
	return c
}

func (ev *evaluator) newInstance(c *call, args []Value) *instance {
	inst := &instance{call: c, args: args, summary: summary{deps: unfolded}}
	ev.include(&inst.summary, args...)
	return inst
}

// looksUpDefs reports whether the result depends on which defs exist so far.
func (o *operator) looksUpDefs() bool {
	return o.code == opCast && o.typ.kind == kindRecord || o.code == opExists || o.code == opInstances
}

// mentions reports whether the variable sym occurs free in v. A nil sym stands
// for any variable, and for any name that is still provisional.
func (ev *evaluator) mentions(v Value, sym *symbol, bound []*symbol) bool {
	if v == nil || isConcrete(v) {
		return false
	}
	ev.spend(1)
	anyOf := func(parts ...Value) bool {
		return slices.ContainsFunc(parts, func(part Value) bool { return ev.mentions(part, sym, bound) })
	}
	switch v := v.(type) {
	case *variable:
		return (sym == nil || sym == v.sym) && !slices.Contains(bound, v.sym)
	case *anonymousName:
		return sym == nil
	case *bitRef:
		return anyOf(v.of)
	case *Bits:
		return anyOf(v.Elems...)
	case *List:
		return anyOf(v.Elems...)
	case *Dag:
		return anyOf(v.Op) || anyOf(v.Args...)
	case *choice:
		return anyOf(v.arms...)
	case *instance:
		return anyOf(v.args...)
	case *operation:
		return anyOf(v.x, v.y) || ev.mentions(v.z, sym, append(bound, v.locals...))
	}
	return false
}

type opcode uint8

const (
	opAdd opcode = iota
	opSub
	opMul
	opDiv
	opAnd
	opOr
	opXor
	opShl
	opSra
	opSrl
	opNot
	opLogTwo
	opEq
	opNe
	opLt
	opLe
	opGt
	opGe

	opStrConcat
	opInterleave
	opSubstr
	opFind
	opToLower
	opToUpper
	opMatch
	opSubst
	opRepr

	opListConcat
	opListSplat
	opListRemove
	opListFlatten
	opHead
	opTail
	opRange
	opSize
	opEmpty
	opForeach
	opFilter
	opFoldl

	opCon
	opDag
	opGetDagOp
	opGetDagOpName
	opGetDagArg
	opGetDagName
	opSetDagOp
	opSetDagOpName
	opSetDagArg
	opSetDagName

	opIf
	opCond
	opCast
	opIsA
	opExists
	opInstances
	opInitialized

	// These are written without a bang.
	opField   // x.field
	opElement // x[y]
	opSlice   // x[y], where y is a list
	opSpan    // x...y in a slice
)

var opNames = [...]string{
	opAdd: "!add", opSub: "!sub", opMul: "!mul", opDiv: "!div", opAnd: "!and", opOr: "!or", opXor: "!xor",
	opShl: "!shl", opSra: "!sra", opSrl: "!srl", opNot: "!not", opLogTwo: "!logtwo",
	opEq: "!eq", opNe: "!ne", opLt: "!lt", opLe: "!le", opGt: "!gt", opGe: "!ge",
	opStrConcat: "!strconcat", opInterleave: "!interleave", opSubstr: "!substr", opFind: "!find",
	opToLower: "!tolower", opToUpper: "!toupper", opMatch: "!match", opSubst: "!subst", opRepr: "!repr",
	opListConcat: "!listconcat", opListSplat: "!listsplat", opListRemove: "!listremove",
	opListFlatten: "!listflatten", opHead: "!head", opTail: "!tail", opRange: "!range", opSize: "!size",
	opEmpty: "!empty", opForeach: "!foreach", opFilter: "!filter", opFoldl: "!foldl",
	opCon: "!con", opDag: "!dag", opGetDagOp: "!getdagop", opGetDagOpName: "!getdagopname",
	opGetDagArg: "!getdagarg", opGetDagName: "!getdagname", opSetDagOp: "!setdagop",
	opSetDagOpName: "!setdagopname", opSetDagArg: "!setdagarg", opSetDagName: "!setdagname",
	opIf: "!if", opCond: "!cond", opCast: "!cast", opIsA: "!isa", opExists: "!exists",
	opInstances: "!instances", opInitialized: "!initialized",
	opField: "field access", opElement: "list index", opSlice: "list slice", opSpan: "range",
}

func (code opcode) String() string { return opNames[code] }

// bangOperators maps each spelling, bang included, to its opcode.
var bangOperators = sync.OnceValue(func() map[string]opcode {
	codes := map[string]opcode{}
	for code := range opField {
		codes[code.String()] = code
	}
	return codes
})
