package hooks

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

func hooksFor(t *testing.T, cpu string) *hooks {
	t.Helper()
	c, err := chip.New(dag.Target{CPU: cpu})
	if err != nil {
		t.Fatal(err)
	}
	return newHooks(c, rules.Builtin().Ops())
}

// arguments are the values that the nodes of a test may use.
const arguments = `
t1: f32,ch = CopyFromReg # D:1 t0, Register:f32 %0
t2: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1
t3: v2f16,ch = CopyFromReg # D:1 t0, Register:v2f16 %2
`

// graph parses nodes that are separated by semicolons, and returns the value of the last.
func graph(t *testing.T, nodes string) (*dag.Function, dag.Value) {
	t.Helper()
	last := strings.Fields(nodes[strings.LastIndex(nodes, ";")+1:]) // its label, its type, and so on
	text := arguments + strings.ReplaceAll(nodes, ";", "\n") +
		"\nt9: ch = CopyToReg t0, Register:" + last[1] + " %9, " + strings.TrimSuffix(last[0], ":") + "\n"
	functions, err := dag.Parse("test.dag", []byte(text), rules.Builtin().Ops())
	if err != nil {
		t.Fatal(err)
	}
	f := functions[0]
	at := slices.IndexFunc(f.Nodes(), func(n dag.Node) bool { return n.Op == dag.CopyToReg })
	return f, f.Operand(f.Node(dag.NodeID(at)), 2)
}

// describe names a value by its operation and type, which is enough to tell those of a test apart.
func describe(f *dag.Function, v dag.Value) string {
	return f.OpName(f.Def(v).Op) + ":" + f.Type(v).String()
}

func TestEveryHookIsNamedByARecord(t *testing.T) {
	records, err := rules.Source{Text: "// with the names that only users' rules have"}.Parse()
	if err != nil {
		t.Fatal(err)
	}
	h := hooksFor(t, "gfx900")
	names := slices.Concat(slices.Collect(maps.Keys(h.Predicates)), slices.Collect(maps.Keys(h.ComplexPatterns)),
		slices.Collect(maps.Keys(h.Transforms)))
	for _, name := range names {
		if records.Def(name) == nil {
			t.Errorf("no record is called %s", name)
		}
	}
}

func TestSplittingAnOffsetLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		field := offsetField{limit: 1 << random.IntN(24) &^ 1, signed: random.IntN(2) == 0}
		offset := int64(random.Uint64()) >> random.IntN(64)
		held, rest := field.split(offset)
		isOpposite := held < 0 && rest > 0 || held > 0 && rest < 0
		if held+rest != offset || !field.fits(held) || isOpposite || field.fits(offset) && rest != 0 {
			t.Fatalf("%+v splits %d into %d and %d", field, offset, held, rest)
		}
	}
}

func TestSignModifiersCompose(t *testing.T) {
	apply := func(m modifiers, x int) int {
		if m&abs != 0 {
			x = max(x, -x)
		}
		if m&neg != 0 {
			x = -x
		}
		return x
	}
	for outer := range neg | abs + 1 {
		for inner := range neg | abs + 1 {
			for _, x := range []int{-1, 1} {
				if got, want := apply(outer.under(inner), x), apply(outer, apply(inner, x)); got != want {
					t.Errorf("modifiers %d under %d make %d of %d, not %d", outer, inner, got, x, want)
				}
			}
		}
	}
}

func TestWhatFoldsIntoASource(t *testing.T) {
	signMask := func(f *dag.Function, v dag.Value) (dag.Value, modifiers) { return stripSignMasks(f, v, 32) }
	const highHalf = "t4: f16 = extract_vector_elt t3, Constant:i32<1>;"
	for _, test := range []struct {
		fold  func(*dag.Function, dag.Value) (dag.Value, modifiers)
		nodes string
		value string
		mods  modifiers
	}{
		{stripSigns, "t4: f32 = fneg t1; t5: f32 = fneg t4", "CopyFromReg:f32", 0},
		{stripSigns, "t4: f32 = fneg t1; t5: f32 = fabs t4", "CopyFromReg:f32", abs},
		{stripSigns, "t4: f32 = fabs t1; t5: f32 = fneg t4", "CopyFromReg:f32", neg | abs},
		{signMask, "t4: i32 = xor t2, Constant:i32<-2147483648>", "CopyFromReg:i32", neg},
		{signMask, "t4: i32 = or t2, Constant:i32<-2147483648>", "CopyFromReg:i32", neg | abs},
		{signMask, "t4: i32 = and t2, Constant:i32<2147483647>", "CopyFromReg:i32", abs},
		{signMask, "t4: i32 = and t2, Constant:i32<32767>", "and:i32", 0},
		{mixedSource, highHalf + "t5: f32 = fp_extend t4", "CopyFromReg:v2f16", selLow | selHigh},
		{mixedSource, highHalf + "t5: f16 = fneg t4; t6: f32 = fp_extend t5; t7: f32 = fabs t6",
			"CopyFromReg:v2f16", abs | selLow | selHigh},
		{mixedSource, "t4: bf16 = fp_round t1, TargetConstant:i32<0>; t5: f32 = fp_extend t4", "fp_extend:f32", 0},
	} {
		f, v := graph(t, test.nodes)
		if v, mods := test.fold(f, v); describe(f, v) != test.value || mods != test.mods {
			t.Errorf("%s gives %s with the modifiers %d", test.nodes, describe(f, v), mods)
		}
	}
}

func TestHalves(t *testing.T) {
	for _, test := range []struct {
		nodes, word string
		isHigh      bool
	}{
		{"t4: i16 = truncate t2", "CopyFromReg:i32", false},
		{"t4: i32 = srl t2, Constant:i32<16>; t5: i16 = truncate t4; t6: f16 = bitcast t5", "CopyFromReg:i32", true},
		{"t4: i32 = srl t2, Constant:i32<15>; t5: i16 = truncate t4", "srl:i32", false},
		{"t4: f16 = extract_vector_elt t3, Constant:i32<0>", "CopyFromReg:v2f16", false},
		{"t4: f16 = extract_vector_elt t3, t2", "extract_vector_elt:f16", false},
	} {
		f, v := graph(t, test.nodes)
		if word, isHigh := halfOf(f, v); describe(f, word) != test.word || isHigh != test.isHigh {
			t.Errorf("%s is in %s, and its being the high half is %v", test.nodes, describe(f, word), isHigh)
		}
	}
}

func TestCanonicalValues(t *testing.T) {
	const maximum = "t4: f32 = fmaxnum_ieee t1, t1"
	for _, test := range []struct {
		cpu, nodes string
		mode       dag.Mode
		want       bool
	}{
		{"gfx900", "t4: f32 = fadd t1, t1; t5: f32 = fneg t4", 0, true},
		{"gfx900", "t4: f32 = fneg t1", 0, false},
		{"gfx900", "t4: f32 = fcopysign ConstantFP:f32<1.5>, t1", 0, true},
		{"gfx900", "t4: f32 = fcopysign ConstantFP:f32<0x1p-140>, t1", 0, false},
		{"gfx900", maximum, dag.FlushF32Outputs, true},
		{"gfx900", maximum, dag.NoIEEE, false},
		{"gfx803", maximum, 0, true},
		{"gfx803", maximum, dag.FlushF32Outputs, false},
	} {
		f, v := graph(t, test.nodes)
		if f.Mode = test.mode; hooksFor(t, test.cpu).isCanonical(f, v, maxCanonicalDepth) != test.want {
			t.Errorf("%s on %s in mode %v: want %v", test.nodes, test.cpu, test.mode, test.want)
		}
	}
}

func TestKnownBitsOfTargetNodes(t *testing.T) {
	const operands = "t4: i32 = and t2, Constant:i32<12>;"
	h := hooksFor(t, "gfx900")
	for nodes, mayBeSet := range map[string]uint32{
		operands + "t5: i32 = AMDGPUISD::MUL_U24 t4, t4":                    0xf0,
		operands + "t5: i32 = llvm.amdgcn.mbcnt.lo t2, t4":                  0x3f,
		operands + "t5: i32 = llvm.amdgcn.readfirstlane t4":                 0xc,
		"t4: i32 = AMDGPUISD::BFE_U32 t2, t2, Constant:i32<37>":             0x1f, // the width has five bits
		"t4: i32 = AMDGPUISD::MUL_U24 t2, t2":                               0xffffffff,
		"t4: i32 = llvm.amdgcn.mbcnt.hi Constant:i32<-1>, Constant:i32<-1>": 0xffffffff, // it wraps
	} {
		f, v := graph(t, nodes)
		if got := ^uint32(h.knownBits(f, v, 0).Zero); got != mayBeSet {
			t.Errorf("%s may set the bits %#x, not %#x", nodes, got, mayBeSet)
		}
	}
}

func TestConstantsThatAProcessorHas(t *testing.T) {
	const inv2Pi = 0x3e22f983
	for _, test := range []struct {
		cpu  string
		kind isa.ImmKind
		bits int64
		want selection.Encoding
	}{
		{"gfx803", isa.ImmB32, inv2Pi, selection.Inline},
		{"gfx700", isa.ImmB32, inv2Pi, selection.Literal},
		{"gfx803", isa.ImmF16, 0xbc00, selection.Inline},
		{"gfx700", isa.ImmF16, 0xbc00, selection.Literal},
		{"gfx900", isa.ImmB64, -17, selection.InRegister},
		{"gfx900", isa.ImmElement, 0, selection.Inline},
		{"gfx900", isa.ImmElement, 1, selection.InRegister},
	} {
		if _, got := hooksFor(t, test.cpu).encode(test.kind, test.bits); got != test.want {
			t.Errorf("%#x of kind %d on %s is encoded as %v", test.bits, test.kind, test.cpu, got)
		}
	}
}
