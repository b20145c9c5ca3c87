package table_test

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/toytarget"
)

func TestDecodeReversesEncode(t *testing.T) {
	want := toytarget.Rules(t, "").Table
	want.Ints = append(want.Ints, math.MinInt64, math.MaxInt64, -1, 127, 128)
	want.Steps = append(want.Steps, table.Step{Kind: table.CallTransform, Slot: 255, To: 254, N: 253, Arg: 1 << 31})
	want.Args = append(want.Args, table.Arg{Kind: table.FieldArg, Result: 1, Value: math.MinInt32})
	aligned := string(want.Encode())
	for _, encoded := range []string{aligned, (" " + aligned)[1:]} {
		if diff := cmp.Diff(want, table.Decode(encoded), cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
	}
}

// The lists that are read in place must lie in memory just as they are written.
func TestArraysHaveNoPadding(t *testing.T) {
	for _, element := range []any{
		table.Instruction{}, table.Rule{}, table.Conversion{}, table.Step{}, table.Emit{}, table.Arg{}, table.Build{},
		table.Candidate{},
	} {
		if kind := reflect.TypeOf(element); binary.Size(element) != int(kind.Size()) {
			t.Errorf("a %s takes %d bytes, and is written in %d", kind, kind.Size(), binary.Size(element))
		}
	}
}

func TestConditions(t *testing.T) {
	compiled := toytarget.Rules(t, `
		def Fast : HasFeature<"fast", "speed">;
		def Both : AllOf<[Wide, Fast], "both">;
		def Either : AnyOf<[Wide, Fast], "either">;
		def Slow : Not<Fast, "slowness">;
		let Predicates = [Both, Either, Slow] in def : Pat<(i32 (sub $a, $b)), (VADD $a, $b)>;`).Table
	holds := compiled.Resolve(func(c *table.Condition) bool { return c.Feature == "wide" })
	for name, want := range map[string]bool{"Wide": true, "Fast": false, "Both": false, "Either": true, "Slow": true} {
		at := slices.IndexFunc(compiled.Conditions, func(c table.Condition) bool { return c.Name == name })
		if at < 0 || holds[at] != want {
			t.Errorf("%s, condition %d, should be %t", name, at, want)
		}
	}
	if holds[table.Never] || !holds[table.Always] {
		t.Error("the constant conditions are wrong")
	}
}

// The back end names the built-in opcodes and classes by constants.
func TestAddedRecordsComeLast(t *testing.T) {
	before := toytarget.Rules(t, "").Table
	after := toytarget.Rules(t, `
		def Odd : RegisterClass<VectorBank, 32, 32, [i32]>;
		def AAA : Op<(outs Odd:$d), (ins)>;
		def VADD : Op<(outs Odd:$d), (ins Odd:$a)>;`).Table
	if !slices.Equal(before.Instructions, after.Instructions[:len(after.Instructions)-2]) ||
		!slices.Equal(before.Classes, after.Classes[:len(after.Classes)-1]) {
		t.Error("the built-in instructions or classes have moved")
	}
}

func TestFilters(t *testing.T) {
	var filter table.Filter
	filter.RequireOperand(2, dag.Constant)
	filter.RequireType(dag.I64)
	test := table.MemoryTest{Spaces: table.SpaceBit(1) | table.SpaceBit(3), Extensions: 1 << dag.SignExtension, Bits: 8}
	if !filter.RequireMemory(test) {
		t.Error("features tell an access of a byte from others, so they imply the test")
	}
	type node struct {
		first  dag.Type
		third  dag.Op
		access dag.MemOperand
	}
	for name, spoil := range map[string]func(*node){
		"":          func(*node) {},
		"type":      func(n *node) { n.first = dag.I32 },
		"operand":   func(n *node) { n.third = dag.Poison },
		"space":     func(n *node) { n.access.Space = 200 },
		"size":      func(n *node) { n.access.Bits = 16 },
		"extension": func(n *node) { n.access.Extension = dag.ZeroExtension },
	} {
		n := node{dag.I64, dag.TargetConstantFP, dag.MemOperand{Space: 3, Extension: dag.SignExtension, Bits: 8}}
		spoil(&n)
		features := table.TypeFeatures(n.first) | table.OperandFeatures(2, n.third) | table.MemoryFeatures(&n.access)
		if passes := features.Canonical()&filter.Mask == filter.Want; passes != (name == "") {
			t.Errorf("with %q wrong, passing is %t", name, passes)
		}
	}
}

func TestTypeSets(t *testing.T) {
	last := dag.Type(dag.NumTypes - 1)
	set := table.TypesOf(last, dag.I32).Or(table.TypesOf(dag.F32))
	if got := slices.Collect(set.All()); len(got) != set.Len() || !slices.IsSorted(got) || !set.Has(last) {
		t.Errorf("the set has %v", got)
	}
	if set.Only() != dag.NoType || set.And(table.TypesOf(dag.F32, dag.F64)).Only() != dag.F32 {
		t.Error("Only is wrong")
	}
	if got := table.TypesOf(dag.I16, dag.I32, dag.I64).String(); got != "i16, i32 or i64" {
		t.Error(got)
	}
}
