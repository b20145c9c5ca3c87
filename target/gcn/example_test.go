package gcn_test

import (
	"errors"
	"fmt"
	"log"
	"sync"
	"testing/fstest"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

func readDAG(selector *gcn.Selector, text string) *dag.Function {
	functions, err := dag.Parse("example.dag", []byte(text), selector.Ops())
	if err != nil {
		log.Fatal(err)
	}
	return functions[0]
}

const loadAtOffset = `
	t1: i64,ch = CopyFromReg # D:1 t0, Register:i64 %0
	t2: i64 = add # D:1 t1, Constant:i64<24>
	t3: i32,ch = load<(load (s32), addrspace 1)> # D:1 t0, t2`

// The result is walked without parsing any text.
func ExampleSelector_Select() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	code, _ := selector.Select(readDAG(selector, loadAtOffset))
	for in := range code.Instructions() {
		if !in.Opcode().MayLoad() {
			continue
		}
		node, _ := in.Node()
		offset, _ := in.Operand("offset")
		fmt.Println(in.Opcode(), "for", code.Source().NodeName(node), "reads", in.Memory().Bits, "bits at offset",
			offset.Value)
		for _, o := range in.Operands() {
			fmt.Printf("%q %s %q result=%t implicit=%t\n", o.Name, o.Kind, o.Class, o.IsResult, o.Implicit)
		}
	}
	// Output:
	// GLOBAL_LOAD_DWORD for t3 reads 32 bits at offset 24
	// "vdst" virtual "vgpr_32" result=true implicit=false
	// "vaddr" virtual "vreg_64" result=false implicit=false
	// "offset" immediate "" result=false implicit=false
	// "cpol" immediate "" result=false implicit=false
	// "" physical "" result=false implicit=true
}

// One selector serves many goroutines, even for one function. Each reuses its own result.
func ExampleSelector_SelectInto() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	f, results := readDAG(selector, loadAtOffset), make([]isel.Function, 2)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			if err := selector.SelectInto(f, &results[i]); err != nil {
				log.Fatal(err)
			}
		})
	}
	group.Wait()
	fmt.Println(results[0].String() == results[1].String())
	// Output: true
}

func ExampleWMMAOpcodeMapping() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	op, _ := selector.Opcode("V_WMMA_F32_16X16X16_F16_twoaddr_w32")
	two, three, _ := gcn.WMMAOpcodeMapping(op)
	for _, form := range []isel.Opcode{two, three} {
		for _, o := range form.Operands() {
			if o.Name == "src2" {
				fmt.Println(form, "has src2 tied to", o.TiedTo)
			}
		}
	}
	// Output:
	// V_WMMA_F32_16X16X16_F16_twoaddr_w32 has src2 tied to 0
	// V_WMMA_F32_16X16X16_F16_threeaddr_w32 has src2 tied to -1
}

// Each kind of failure has a type of its own.
func Example_errors() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx900"})
	_, err := dag.Parse("bad.dag", []byte("t1: i32 = add Constant:i32<1>"), selector.Ops())
	if text, ok := errors.AsType[*dag.Error](err); ok {
		fmt.Println("text:", text.File, text.Line)
	}

	_, err = selector.Select(readDAG(selector, "t1: i32 = llvm.unheard.of Constant:i32<1>"))
	if selection, ok := errors.AsType[*isel.Error](err); ok {
		fmt.Println("selection:", selection.Cause)
	}

	_, err = rules.Compile(rules.Source{Name: "bad.td", Text: "\ndef : GCNPat<(add $a, $b), (NO_SUCH $a)>;"})
	if rule, ok := errors.AsType[*rules.Error](err); ok {
		fmt.Println("rules:", rule.Pos.File, rule.Pos.Line)
	}
	// Output:
	// text: bad.dag 1
	// selection: no rule mentions llvm.unheard.of
	// rules: bad.td 2
}

// A caller's rule turns x × (2ⁿ + 1) into a shift and an add, through hooks of all three kinds.
func Example_extension() {
	files := fstest.MapFS{"shift_add.td": {Data: []byte(`
		def onePastPowerOfTwo : ImmLeaf<i32, GoHook>;
		def ExponentOf : SDNodeXForm<imm>;
		def Thawed : ComplexPattern<i32, 1, "", [], [], 0>;
		def : VectorPat<(i32 (mul (Thawed $x), onePastPowerOfTwo:$factor)),
		                (V_LSHL_ADD_U32_e64 $x, (ExponentOf $factor), $x)>;`)}}
	set, err := rules.Compile(rules.Source{FS: files, Files: []string{"shift_add.td"}})
	if err != nil {
		log.Fatal(err)
	}

	_, err = gcn.NewSelector(gcn.Config{CPU: "gfx1100", Rules: set})
	_, unbound := errors.AsType[*isel.UnboundError](err)
	fmt.Println("unbound without hooks:", unbound)

	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100", Rules: set, Hooks: isel.Hooks{
		Predicates: map[string]isel.Predicate{"onePastPowerOfTwo": func(m *isel.Match, v dag.Value) bool {
			n, _ := m.Func().Constant(v)
			return n > 2 && (n-1)&(n-2) == 0 || m.Reject("%d is not one past a power of two", n)
		}},
		Transforms: map[string]isel.Transform{"ExponentOf": func(m *isel.Match, in []isel.Binding) isel.Binding {
			n := m.MustInt(in[0])
			exponent := int64(0)
			for ; n > 1; n /= 2 {
				exponent++
			}
			return isel.Imm(exponent)
		}},
		ComplexPatterns: map[string]isel.ComplexPattern{"Thawed": func(m *isel.Match, v dag.Value,
			out []isel.Binding) bool {
			if n := m.Func().Def(v); n.Op == dag.Freeze {
				v = m.Func().Operand(n, 0)
			}
			out[0] = isel.Val(v)
			return true
		}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	code, _ := selector.Select(readDAG(selector, `
		t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0
		t2: i32 = freeze # D:1 t1
		t3: i32 = mul # D:1 t2, Constant:i32<17>`))
	for in := range code.Instructions() {
		if rule, ok := in.Rule(); ok {
			fmt.Println(in, "from", rule.File)
		}
	}
	// Output:
	// unbound without hooks: true
	// %1:vgpr_32 = V_LSHL_ADD_U32_e64 %0, 4, %0, implicit $exec from shift_add.td
}
