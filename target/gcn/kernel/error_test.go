package kernel_test

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
)

type values = []kernel.Value

func TestMisuseNamesTheCallAndTheTypes(t *testing.T) {
	s := kerneltest.Selector(t, "gfx900")
	var b *kernel.Builder
	var i, x, flag, p kernel.Value
	foreign := kernel.New(s, "other", kernel.Options{}).I32(1)
	for want, misuse := range map[string]func(){
		"Add(i32, f32): in add, value 2 is f32": func() {
			b.Add(i, x)
		},
		"Add(i32, i32): value 2 belongs to another builder": func() {
			b.Add(i, foreign)
		},
		"Mul(no value, i32): value 1 is the zero Value": func() {
			b.Mul(kernel.Value{}, i)
		},
		"Sub(global pointer, i32): value 1 is a pointer": func() {
			b.Sub(p, i)
		},
		"Op(f32): fma takes 3 values, not 1": func() {
			b.Op(dag.FMA, x)
		},
		"Op(i32): load is not arithmetic": func() {
			b.Op(dag.Load, i)
		},
		"Int(): 256 does not fit in i8": func() {
			b.Int(dag.I8, 256)
		},
		"Compare(f32, f32): setlt does not compare floats": func() {
			b.Compare(dag.SetLT, x, x)
		},
		"Compare(i32, i32): setolt does not compare integers": func() {
			b.Compare(dag.SetOLT, i, i)
		},
		"Select(i32, f32, f32): the condition must be an i1": func() {
			b.Select(i, x, x)
		},
		"Convert(i32): in zero_extend, value 1 is i32, but must": func() {
			b.Convert(dag.ZeroExtend, dag.I16, i)
		},
		"Extract(v2f32, i32): the vector has no lane 2": func() {
			b.Extract(b.Vector(x, x), b.I32(2))
		},
		"Load(i32): value 1 must be a pointer": func() {
			b.Load(dag.I32, i)
		},
		"Store(global pointer, i1): memory cannot hold": func() {
			b.Store(p, flag)
		},
		"Store(read-only pointer, i32): the memory is read-only": func() {
			b.Store(b.Pointer("", kernel.ReadOnly), i)
		},
		"Atomic(global pointer, f32): in AtomicLoadAdd": func() {
			b.Atomic(dag.AtomicAdd, p, x, dag.Monotonic, kernel.Agent)
		},
		"LoadWith(global pointer): this kind of access cannot": func() {
			b.LoadWith(dag.I32, p, kernel.Access{Ordering: dag.Release})
		},
		"LocalArray(): an array of 16385 i32 does not fit": func() {
			b.LocalArray(dag.I32, 16385)
		},
		"Intrinsic(): the selector's rules define no intrinsic": func() {
			b.Intrinsic("llvm.unheard.of", dag.I32)
		},
		"Intrinsic(i32, f32): in llvm.amdgcn.readlane, value 2 is": func() {
			b.Intrinsic("llvm.amdgcn.readlane", dag.I32, i, x)
		},
		"WMMA(f32, f32, f32): gfx900 has no WMMA": func() {
			b.WMMA(x, x, x)
		},
		"If(i32): the condition must be an i1": func() {
			b.If(i, func() {})
		},
		"Finish(i32): a kernel has no results": func() {
			_, _ = b.Finish(i)
		},
		"Finish(): an if or a loop is still being built": func() {
			b.If(flag, func() { _, _ = b.Finish() })
		},
		"I32(): the function is finished": func() {
			_, _ = b.Finish()
			b.I32(0)
		},
		"New(): a work-group has at most 1024": func() {
			b = kernel.New(s, "k", kernel.Options{GroupSize: [3]uint32{64, 32}})
		},
		"New(): the builder has no selector": func() {
			b = kernel.New(nil, "k", kernel.Options{})
		},
		"ItemID(): only a kernel has this": func() {
			b = kernel.NewFunction(s, "f", 0)
			b.ItemID(kernel.X)
		},
		"Jump(): the block must come from this builder": func() {
			b.Jump(kernel.Block{})
		},
		"Jump(f32): block 1 takes [i32]": func() {
			next := b.NewBlock()
			b.BlockParam(next, dag.I32)
			b.Jump(next, x)
		},
		"BlockParam(): a block's parameters come before": func() {
			next := b.NewBlock()
			b.Jump(next)
			b.BlockParam(next, dag.I32)
		},
		"Switch(i32): two cases have the value": func() {
			next := b.NewBlock()
			b.Switch(i, next, kernel.Case{Value: -1, To: next}, kernel.Case{Value: 1<<32 - 1, To: next})
		},
		"Finish(): block 1 is jumped to, but was never entered": func() {
			b.Jump(b.NewBlock())
			_, _ = b.Finish()
		},
		"Finish(): the first block was left without a jump": func() {
			b.Enter(b.NewBlock())
			_, _ = b.Finish()
		},
		"Finish(): block 2 uses a value of block 1": func() {
			arm, join := b.NewBlock(), b.NewBlock()
			b.Branch(flag, arm, join)
			b.Enter(arm)
			loaded := b.Load(dag.I32, p)
			b.Jump(join)
			b.Enter(join)
			b.Store(p, loaded)
			_, _ = b.Finish()
		},
		"Return(): the results of two returns must have the same types": func() {
			b = kernel.NewFunction(s, "f", 0)
			b.If(b.Param("", dag.I1), func() { b.Return(b.I32(1)) })
			b.Return()
		},
		"Set(f32): the variable holds a value of type i32": func() {
			b.Set(b.Var(dag.I32), x)
		},
		"Cast(global pointer): global memory is not local": func() {
			b.Cast(kernel.Local, p)
		},
		"Reduce(i32): sub is not an operation in which": func() {
			b.Reduce(dag.Sub, i)
		},
		"MFMA(f32, f32, f32): gfx900 has no MFMA": func() {
			b.MFMA(x, x, x)
		},
		"Call(): a device function returns at most 31 registers": func() {
			b.Call("f", []dag.Type{dag.Vector(dag.I32, 32)})
		},
		"GlobalArray(): g was declared before": func() {
			b.GlobalArray("g", dag.I32, 1, nil)
			b.GlobalArray("g", dag.I32, 2, nil)
		},
		"Store(global pointer, i32): value 2 was made inside an if": func() {
			b.If(flag, func() { i = b.Load(dag.I32, p) })
			b.Store(p, i)
		},
		"IfElse(): the results of the two arms must have the same types, but are [i32] and [f32]": func() {
			b.Store(p, b.IfElse(flag, func() values { return values{i} }, func() values { return values{x} })[0])
		},
		"Loop(): the initial and the next values must have the same types, but are [i32] and []": func() {
			b.Store(p, b.Loop(values{i}, func(values) (values, kernel.Value) { return nil, flag })[0])
		},
	} {
		b = kernel.New(s, "k", kernel.Options{})
		i, x, flag, p = b.Param("i", dag.I32), b.Param("x", dag.F32), b.Param("flag", dag.I1),
			b.Pointer("p", kernel.Global)
		misuse()
		b.Add(x, i) // a later error is not the one reported
		f, err := b.Finish()
		if e, ok := errors.AsType[*kernel.Error](err); !ok || f != nil ||
			!strings.Contains(e.Error(), ": error: "+want) || filepath.Base(e.File) != "error_test.go" {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// caller calls any method of a builder, with arguments that are often right and often not.
type caller struct {
	generator
	b         reflect.Value
	pool      values
	blocks    []kernel.Block
	variables []kernel.Variable
	depth     int
}

var someTypes = []dag.Type{dag.I32, dag.I32, dag.I32, dag.F32, dag.I1, dag.I8, dag.I64, dag.I128, dag.F16, dag.NoType,
	dag.Chain, 0xff,
	dag.Vector(dag.I32, 2), dag.Vector(dag.F32, 3), dag.Vector(dag.I1, 2), dag.Vector(dag.I32, 1)}

func (c *caller) argument(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch {
	case t == reflect.TypeFor[kernel.Value]():
		v.Set(reflect.ValueOf(pick(c.generator, c.pool)))
	case t == reflect.TypeFor[kernel.Block]():
		v.Set(reflect.ValueOf(pick(c.generator, c.blocks)))
	case t == reflect.TypeFor[kernel.Variable]():
		v.Set(reflect.ValueOf(pick(c.generator, c.variables)))
	case t == reflect.TypeFor[kernel.Case]():
		v.Set(reflect.ValueOf(kernel.Case{Value: c.Int64N(4), To: pick(c.generator, c.blocks)}))
	case t == reflect.TypeFor[dag.Type]():
		v.SetUint(uint64(pick(c.generator, someTypes)))
	case t == reflect.TypeFor[dag.Op]():
		v.SetUint(c.Uint64N(uint64(dag.FirstTargetOp) + 2))
	case v.CanUint():
		v.SetUint(c.Uint64N(8))
	case v.CanInt():
		v.SetInt(pick(c.generator, constants))
	case t.Kind() == reflect.String:
		v.SetString(pick(c.generator, []string{"", "a", "a b", "é", "llvm.amdgcn.readfirstlane",
			"llvm.amdgcn.s.barrier", "AMDGPUISD::IF", "AMDGPUISD::RCP"}))
	case t.Kind() == reflect.Slice:
		for range c.IntN(3) {
			v = reflect.Append(v, c.argument(t.Elem()))
		}
	case t.Kind() == reflect.Func && c.depth < 3:
		return reflect.MakeFunc(t, func([]reflect.Value) (results []reflect.Value) {
			c.depth++
			c.call()
			c.depth--
			for out := range t.Outs() {
				results = append(results, c.argument(out))
			}
			return results
		})
	}
	return v
}

func (c *caller) call() {
	method := c.b.Method(c.IntN(c.b.NumMethod()))
	var arguments []reflect.Value
	for in := range method.Type().Ins() {
		arguments = append(arguments, c.argument(in))
	}
	call := method.Call
	if method.Type().IsVariadic() {
		call = method.CallSlice
	}
	for _, result := range call(arguments) {
		if v, ok := reflect.TypeAssert[kernel.Value](result); ok {
			c.pool = append(c.pool, v)
		}
	}
}

func TestAnyCallsGiveAnErrorOrAValidFunction(t *testing.T) {
	s, valid := kerneltest.Selector(t, "gfx1100"), 0
	for seed := range uint64(kerneltest.Count(10_000, 100_000)) {
		c := &caller{generator: generator{rand.New(rand.NewPCG(seed, 1))}}
		b := [...]*kernel.Builder{kernel.New(s, "k", kernel.Options{}), kernel.NewFunction(s, "f", 0),
			{}}[seed%8/6+seed%8/7]
		p := b.Pointer("p", kernel.Global)
		c.b, c.pool = reflect.ValueOf(b),
			values{p, b.I32(1), b.Load(dag.I32, p), b.Compare(dag.SetEQ, p, b.Pointer("q", kernel.Global))}
		c.blocks, c.variables = []kernel.Block{{}}, []kernel.Variable{{}}
		if seed%2 == 0 {
			c.blocks, c.variables = []kernel.Block{b.NewBlock(), b.NewBlock()}, []kernel.Variable{b.Var(dag.I32)}
		}
		for range 2 {
			if typ := pick(c.generator, someTypes); typ.Bits() > 0 && typ.Elem() <= dag.F64 {
				c.pool = append(c.pool, b.Undef(typ))
			}
		}
		for range 1 + seed%3 {
			c.call()
		}
		for _, v := range c.pool[1:] {
			if v.Type().Elem() != dag.I1 {
				b.Store(p, v)
			}
		}
		for i := 0; i < len(c.blocks) && seed%4 == 0; i++ {
			b.Jump(c.blocks[i])
			b.Enter(c.blocks[i])
		}
		// Finish has the function checked, and that gives another type of error.
		if _, err := b.Finish(); err == nil {
			valid++
		} else if !errors.As(err, new(*kernel.Error)) {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if valid < 150 {
		t.Errorf("only %d sequences were valid, too few to show anything", valid)
	}
}
