package dag

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/internal/inlineasm"
)

func TestNodeLines(t *testing.T) {
	tests := []struct{ in, want string }{ // an empty want is the same as in
		{"i32 = or nuw nsw exact disjoint samesign nneg # D:1 t1, Constant:i32<-1>", ""},
		{"f32 = fadd nnan ninf nsz arcp contract afn reassoc nofpexcept t4, ConstantFP:f32<1.000000e-01>", ""},
		{"i64 = ptradd nuw inbounds t3, Constant:i64<-9223372036854775808>", ""},
		{"i32=add  t1 ,t2 ; why not", "i32 = add t1, t2"},
		{"i32 = and t1, OpaqueConstant:i32<0xffffff00>", "i32 = and t1, Constant:i32<-256>"},
		{"i1 = xor Constant:i1<1>, poison:i1", "i1 = xor Constant:i1<-1>, poison:i1"},
		{"f32 = fmul ConstantFP:f32<-INF>, ConstantFP:f32<nan>",
			"f32 = fmul ConstantFP:f32<APFloat(4286578688)>, ConstantFP:f32<APFloat(2143289344)>"},
		{"f16 = fneg ConstantFP:f16<1.5>", "f16 = fneg ConstantFP:f16<APFloat(15872)>"},
		{"bf16 = fneg ConstantFP:bf16<-2>", "bf16 = fneg ConstantFP:bf16<APFloat(49152)>"},
		{"f64 = fneg ConstantFP:f64<APFloat(13833125093779451160)>", ""},
		{"i1 = setcc t1, t2, setult:ch", ""},
		{"i32 = AssertZext t1, ValueType:ch:i10", ""},
		{"i64 = AssertAlign<16> t3", ""},
		{"i64 = AssertAlign t3", "i64 = AssertAlign<1> t3"},
		{"v2i32 = vector_shuffle<3,u> t5, undef:v2i32", ""},
		{"i64 = addrspacecast[3 -> 0] # D:1 t1", ""},
		{"v2i32 = build_vector t1, t2", "v2i32 = BUILD_VECTOR t1, t2"},
		{"f32 = AMDGPUISD::LDEXP t4, t1", "f32 = fldexp t4, t1"},
		{"i32 = MUL_U24 t1, t2", "i32 = AMDGPUISD::MUL_U24 t1, t2"},
		{"i64 = SETCC t1, t2, seteq:ch", "i64 = AMDGPUISD::SETCC t1, t2, seteq:ch"},
		{"ch = SI_END_CF t3, t0", "ch = SI_END_CF t0, t3"},
		{"ch = SI_END_CF t3, DUMMY_CHAIN:ch", "ch = SI_END_CF DUMMY_CHAIN:ch, t3"},
		{"i32,ch = S_LOAD<Mem:(load (s32), addrspace 4) (load (s32))> t3, Register:i32 $noreg, t0",
			"i32,ch = S_LOAD<(load (s32), addrspace 4) (load (s32))> t0, t3, Register:i32 $noreg"},
		{"i32 = llvm.amdgcn.readfirstlane TargetConstant:i64<3312>, t1",
			"i32 = llvm.amdgcn.readfirstlane TargetConstant:i64<0>, t1"},
		{"i32 = llvm.amdgcn.readfirstlane t1", "i32 = llvm.amdgcn.readfirstlane TargetConstant:i64<0>, t1"},
		{"ch = llvm.amdgcn.s.sleep t0, TargetConstant:i32<2>",
			"ch = llvm.amdgcn.s.sleep t0, TargetConstant:i64<0>, TargetConstant:i32<2>"},
		{"i32 = llvm.amdgcn.new Constant:i32<77>, t1", "i32 = llvm.amdgcn.new TargetConstant:i64<0>, t1"},
		{"i64 = X TargetGlobalAddress:i32<ptr addrspace(4) @\"a>, b\"> + 4 [TF=3], GlobalAddress:i64<ptr @g> -8", ""},
		{"i32 = X GlobalAddress:i32<[4 x <2 x float>] addrspace(3)* @lds> 0",
			"i32 = X GlobalAddress:i32<ptr addrspace(3) @lds> 0"},
		{"i32 = X GlobalAddress:i64<void (i8 addrspace(1)*)* @f> 0", "i32 = X GlobalAddress:i64<ptr @f> 0"},
		{`ch = X t0, TargetExternalSymbol:i64'v_mov $0, 1' [TF=1], MDNode:ch<"exec">, RegisterMask:Untyped<csr>`, ""},
		{"ch = X t0, MDNode:ch<0x55e1>, RegisterMask:Untyped, MCSymbol:i64, SrcValue:ch<null>",
			"ch = X t0, MDNode:ch, RegisterMask:Untyped, MCSymbol:i64, SrcValue:ch"},
		{"ch = lifetime.start<0 to 64> t0, TargetFrameIndex:i32<-1>",
			"ch = lifetime.start t0, TargetFrameIndex:i32<-1>"},
		{"i32,i32,i32,i32,i32,ch = WIDE t1", "i32,i32,i32,i32 = WIDE t1"},
		{"i32 = add t1, t2, C:\\my src\\t1.hip:3:7", "i32 = add t1, t2"},
		{"i32 = add t1, t2, t1.jl:1 @[ b.jl:4 @[ none:0 ] ]", "i32 = add t1, t2"},
		{"i32 = add t1, t2, !dbg !12", "i32 = add t1, t2"},
		{`i32 = add [ORD=3] [ID=-1] # D:1 [NoOfDbgValues=1] DbgVal(Order=2)(SDNODE=t9:0):"x" t1, t2`,
			"i32 = add # D:1 t1, t2"},
		{"i32,ch = load<(load 2 from %ir.\"a, b)\" + 2, align 2, basealign 4, addrspace 1), zext from i16> t0, t3",
			"i32,ch = load<(load (s16) from %ir.\"a, b)\" + 2, addrspace 1), zext from i16> t0, t3, undef:i64"},
		{"ch = store<(volatile non-temporal store (s8) into `ptr inttoptr (i64 4 to ptr)`, !tbaa !3, !noalias !4), " +
			"trunc to i8> t0, t1, t3, undef:i64", ""},
		{"v2i32,ch = load<(\"amdgpu-new\" load (<2 x p3>) from custom \"BufferResource\", !tbaa <0x55>)> t0, t3",
			"v2i32,ch = load<(load (s64))> # D:1 t0, t3, undef:i64"},
		{"f32 = <<Unknown DAG Node>> t4", "f32 = arith_fence t4"},
		{"ch = X<(load store unknown-size on unknown-address + 4, align 4, addrspace 8)> t0", ""},
		{`i32,ch = AtomicLoad<(load syncscope("agent") acquire (s8), addrspace 3), sext from i8> t0, t1`, ""},
		{"i32,ch = AtomicCmpSwap<(load store seq_cst monotonic (s32))> # D:1 t0, t3, t1, t2", ""},
		{"ch = AtomicStore<(store release 1, addrspace 1)> t0, t3, t1",
			"ch = AtomicStore<(store release (s8), addrspace 1), trunc to i8> t0, t1, t3"},
	}
	for _, test := range tests {
		t.Run(test.in, func(t *testing.T) {
			if test.want == "" {
				test.want = test.in
			}
			// The second line is read through the parser's caches.
			f := parseOne(t, prelude+"t9: "+test.in+"\nt10: "+test.in+"\n")
			for _, name := range []string{"t9", "t10"} {
				if diff := cmp.Diff(name+": "+test.want, f.NodeString(nodeNamed(t, f, name))); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			}
			checkFixedPoint(t, f)
		})
	}
}

func TestErrors(t *testing.T) {
	const header, entry = "function @f\n", "t0: ch = EntryToken\n"
	tests := []struct{ in, want string }{
		{"", "in.dag: error: no DAG nodes found"},
		{"just prose\n", "in.dag: error: no DAG nodes found"},
		{header, "1:1: error: in @f: no DAG nodes found"},
		{"t0: ch = EntryToken\rt1: ch = X t0\r", "the lines end in CR alone"},
		{"BC\xc0\xde\x00", "it is binary"},
		{"Selected selection DAG: %bb.0 'f:'\n" + entry, "no DAG from before instruction selection"},
		{header + "  stak 0 size=4\n" + entry, `2:3: error: cannot read "stak 0 size=4"`},
		{header + "mode ieee=yes\n", "2:11: error: expected true or false"},
		{header + "stack 0 align=3\n", "2:15: error: the alignment 3 is not a power of two"},
		{header + "stack 0 size=4\nstack 0 size=4\n", "3:7: error: stack object 0 is already declared"},
		{"param %1 i64\n" + prelude, "3:30: error: %1 is used as i32 here, but as i64 elsewhere"},
		{prelude + "t9: i32 = add t1,", "7:18: error: expected an operand, but the line ends"},
		{prelude + "t9: i32 = add t1, ..., t2:1",
			"7:19: error: expected an operand, but part of the line was left out"},
		{prelude + "t9: ch = RET_GLUE\n t0, Register:i32 $vgpr0", "8:4: error: expected ':'"},
		{prelude + "t9 = add t1, t2", "7:4: error: expected ':'"},
		{prelude + "t9: i32 = add quick t1, t2", "7:15: error: expected an operand or a flag"},
		{prelude + "t9: i24 = truncate t1", `7:5: error: unknown or unsupported type "i24"`},
		{prelude + "t9: i32 = <<Unknown Target Node #421>> t1",
			"7:11: error: LLVM printed <<Unknown Target Node #421>> without its name"},
		{prelude + "t9: i32 = add t1, Constant:i32<4294967296>", "7:32: error: 4294967296 is out of range"},
		{prelude + "t9: f16 = fneg ConstantFP:f16<1e9>", `"1e9" is not a number that fits in f16`},
		{prelude + "t9: i32 = add t1, t3",
			"7:1: error: t9 (add): operand 1 (t3) is i64, but must have the type of the result, which is i32"},
		{prelude + "t9: i32 = add t1", "it takes 2 value operands, not 1"},
		{prelude + "t9: i32 = add t1, t2:1", "operand 1 (t2:1) is a chain"},
		{prelude + "t9: i32 = add t1, t2:2", "7:19: error: t2:2 does not exist: the results of t2 are i32,ch"},
		{"t9: i32 = abs t2:3\n" + prelude, "1:15: error: t2:3 does not exist"},
		{prelude + "t8: i32,i32,i32,i32,ch = W t1\nt9: ch = X t8:4", "t8:4 is past the last result"},
		{prelude + "t9: ch,i32 = X t1", "the results must be values, then a chain, then glue"},
		{prelude + "t9: i1 = setcc t1, t2, ValueType:ch:i8", "must be a condition code"},
		{prelude + "t9: i32,ch = CopyFromReg t0, t1", "operand 1 (t1) must be a Register"},
		{prelude + "t9: v3i32 = BUILD_VECTOR t1, t2", "the operands give 2 elements, but v3i32 has 3"},
		{prelude + "t9: f32 = extract_vector_elt t5, t1",
			"the result is f32, but must be an element of operand 0 (t5), which is v2i32"},
		{prelude + "t9: v2i32 = vector_shuffle<0> t5, t5", "the mask has 1 lanes"},
		{prelude + "t9: i32,ch = load t0, t3, undef:i64", "it needs a memory operand"},
		{prelude + "t9: i32,ch = load<(load (s32))> t3, undef:i64", "the first operand must be a chain"},
		{prelude + "t9: i32,ch = load<(load (s8))> t0, t3", "the access has 8 bits, too few for i32"},
		{prelude + "t9: i32,ch = load<(load (s32) from %ir.\"p", "is not closed"},
		{prelude + "t4: f32 = bitcast t2", "7:1: error: t4 is defined differently on line 5"},
		{prelude + "t8: ch = CopyToReg t0, Register:i32 %7, t1\nt9: ch = CopyToReg t8, Register:i32 %7, t2",
			"8:1: error: %7 is written twice"},
		{"t1: i32 = abs t2\nt2: i32 = abs t1", "the graph has a cycle"},
		{"t1: i32 = abs t1", "t1 depends on itself"},
		{prelude + "t7: i32,glue = addc t1, t2\nt8: i32 = abs t7\nt9: i32,glue = adde t8, t1, t7:1",
			"nodes joined by glue count as one"},
		{prelude + "t7: i32,glue = addc t1, t2\nt8: i32 = adde t1, t1, t7:1\nt9: i32 = adde t2, t1, t7:1",
			"the glue of t7 is used by both t8 and t9"},
		{"t1: i32 = truncate t7", "1:20: error: t7 is not defined, and its type cannot be inferred"},
		{"bb.0:\nt1: ch = br t0, BasicBlock:ch<%bb.4>", "2:31: error: %bb.4 is not defined"},
		{"bb.0:\n" + entry + "bb.0:\n", "3:1: error: bb.0 is defined twice"},
		{"bb.0 -> %bb.1:\nt1: ch = br t0, BasicBlock:ch<%bb.0>\nbb.1:",
			"%bb.0 is a branch target, but not a successor of bb.0"},
		{"bb.0:\n" + entry + "bb.1:\n%1 = phi %0, %bb.1",
			"4:1: error: the phi of %1 names %bb.1, which is not a predecessor"},
		{"bb.0:\n" + entry + "bb.1:\n%1 = phi %0, %bb.0\nt1: ch = br t0, BasicBlock:ch<%bb.1>",
			"the phi of %1 has no value for the predecessor %bb.1"},
	}
	for _, test := range tests {
		t.Run(test.want, func(t *testing.T) {
			if _, err := Parse("in.dag",
				[]byte(test.in), testOps()); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got the error %v", err)
			}
		})
	}
}

// expression describes the graph below a node without its ids.
func expression(f *Function, id NodeID) string {
	n := f.Node(id)
	if n.Op.IsLeaf() {
		return f.NodeName(id)
	}
	text := fmt.Sprint("(", f.OpName(n.Op), n.Types, n.Flags, n.uses)
	if m := f.MemOperand(n); m != nil {
		text += fmt.Sprint(*m)
	}
	for _, v := range f.Operands(n) {
		text += fmt.Sprint(" ", expression(f, v.Node()), ":", v.Result())
	}
	return text + ")"
}

func rootExpression(f *Function) string { return expression(f, NodeID(f.Len()-1)) }

func readPasted(t failer, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "pasted", name))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(text)
}

func TestPastedFormsAgree(t *testing.T) {
	clean := readPasted(t, "clean.dag")
	utf16 := []byte{0xff, 0xfe}
	for _, b := range []byte(clean) {
		utf16 = append(utf16, b, 0)
	}
	forms := map[string]string{
		"UTF-16":          string(utf16),
		"no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"),
		"fenced": "The target is odd:\n```llvm\n" + clean + "```\n| a | b |\n" +
			"function @f fails, see t5: i32 = add t1, t2\n",
		"colored":       "\x1b[1m" + strings.ReplaceAll(clean, "\n", "\x1b[0m\n\x1b[1;31m"),
		"printed twice": clean + clean,
	}
	for _, name := range []string{"debug-log.txt", "quoted-windows.txt", "release-ids-and-locations.txt",
		"verbose.txt"} {
		forms[name] = readPasted(t, name)
	}
	want := rootExpression(parseOne(t, clean))
	for name, text := range forms {
		if diff := cmp.Diff(want, rootExpression(parseOne(t, text))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestCannotSelectTree(t *testing.T) {
	tree := readPasted(t, "cannot-select-llvm15.txt")
	f := parseOne(t, tree)
	root := NodeID(f.Len() - 1)
	if n := f.Node(root); f.Name != "bump" || n.Op != AtomicAdd || n.Uses(0) != 1 {
		t.Errorf("got @%s with the root %s, used %d times", f.Name, f.NodeString(root), n.Uses(0))
	}
	if got, want := f.Errorf(root, "no %s", "rule").Error(), "in.dag:1:28: error: no rule"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	prefixed := parseOne(t, "[job 7] "+strings.ReplaceAll(tree, "\n", "\n[job 7] "))
	if diff := cmp.Diff(rootExpression(f), rootExpression(prefixed)); diff != "" {
		t.Errorf("a build log's prefix changes the graph:\n%s", diff)
	}
}

func TestOrder(t *testing.T) {
	tests := []struct{ name, in, want string }{
		{"users first", "t3: i32 = add t2, t1\nt1: i32 = abs undef:i32\nt2: i32 = ctpop undef:i32", "t1 t2 t3"},
		{"root last", prelude + "t6: ch = RET_GLUE t0\nt7: i32 = abs t1", "t0 t1 t2 t3 t4 t5 t7 t6"},
		{"branch last", "t1: ch = br t0, BasicBlock:ch<%bb.1>\nt2: ch = CopyToReg t0, Register:i32 %0, undef:i32",
			"t0 t2 t1"},
		{"hoisted above glue",
			prelude + "t6: i32,glue = addc t1, t2\nt7: i32 = abs t1\nt8: i32,glue = adde t7, t2, t6:1",
			"t0 t1 t2 t3 t4 t5 t7 t6 t8"},
		{"sunk below glue",
			prelude + "t6: i32,glue = addc t1, t2\nt7: i32 = abs t6\n" +
				"t8: i32,glue = adde t1, t2, t6:1\nt9: i32 = or t7, t8",
			"t0 t1 t2 t3 t4 t5 t6 t8 t7 t9"},
	}
	for _, test := range tests {
		f := parseOne(t, test.in)
		if got := strings.Join(innerNodes(f, f.NodeName), " "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestUseCounts(t *testing.T) {
	f := parseOne(t, prelude+`t6: i32,i1 = uaddo t2, Constant:i32<1>
t7: i32,ch = AtomicSwap<(load store monotonic (s32))> t0, t3, t6
t8: i32 = add t2, Constant:i32<1>
t9: ch = RET_GLUE t7:1`)
	for name, want := range map[string][MaxResults]uint8{
		"t6": {1}, "t7": {0, 1}, "t8": {1}, "t9": {}, "Constant:i32<1>": {2},
	} {
		if got := f.Node(nodeNamed(t, f, name)).uses; got != want {
			t.Errorf("%s has the uses %v, want %v", name, got, want)
		}
	}
}

// TestCompletedText compares sparse input with the full form that Write gives it.
func TestCompletedText(t *testing.T) {
	tests := []struct{ name, in, want string }{
		{"outside values", `t5: ch = store<(store (s32), addrspace 3)> # D:1 t1:1, t4, t2
t4: i32,glue = adde t3, Constant:i32<1>, t9:1`, `function @
bb.0:
  t0: ch,glue = EntryToken
  t1: i32,ch = CopyFromReg t0, Register:i32 %1
  t2: i32,glue = adde t1, Constant:i32<1>
  t3: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0
  t4: ch = store<(store (s32), addrspace 3)> # D:1 t0, t2, t3, undef:i32
`},
		{"leaf as root", "Cannot select: t7: i32 = FrameIndex<2>\nIn function: a b", `function @"a b"
  stack 2 size=64 align=16
bb.0:
  t0: i32 = freeze # D:0 FrameIndex:i32<2>
`},
		{"log of two blocks", `Initial selection DAG: %bb.2 'f:exit'
t1: ch = STALE t0
Legalized selection DAG: %bb.2 'f:exit'
t1: ch = RET_GLUE t0
Selected selection DAG: %bb.2 'f:exit'
SelectionDAG has 2 nodes:
t1: ch = S_ENDPGM t0
Legalized selection DAG: %bb.0 'f:entry'
t1: ch = brcond t0, undef:i1, BasicBlock:ch<exit 0x10>
t2: ch = br t1, BasicBlock:ch<0x20>`, `function @f
bb.0 -> %bb.2, %bb.1:
  t0: ch,glue = EntryToken # D:0
  t1: ch = brcond t0, undef:i1, BasicBlock:ch<%bb.2>
  t2: ch = br t1, BasicBlock:ch<%bb.1>
bb.2:
  t0: ch,glue = EntryToken
  t1: ch = AMDGPUISD::RET_GLUE t0
bb.1:
`},
		{"fall-through", "bb.0:\nt1: ch = brcond t0, undef:i1, BasicBlock:ch<%bb.2>\nbb.1:\nbb.2 -> none:\nbb.3:",
			`function @
bb.0 -> %bb.2, %bb.1:
  t0: ch,glue = EntryToken # D:0
  t1: ch = brcond t0, undef:i1, BasicBlock:ch<%bb.2>
bb.1 -> %bb.2:
bb.2 -> none:
bb.3:
`},
	}
	for _, test := range tests {
		f := parseOne(t, test.in)
		if diff := cmp.Diff(test.want, written(t, f)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
		checkFixedPoint(t, f)
	}
}

const fullHeader = `module
| define void @f() {
|   ret void
| }

target amdgcn-amd-amdhsa gfx1100 +a,-b

function @f amdgpu_kernel
  mode ieee=false fp32-output-denormals=false
  frame rsrc=$sgpr0_sgpr1_sgpr2_sgpr3 sp=$sgpr32
  stack 0 size=variable align=4 name=my buffer
  stack -1 size=4 align=4 offset=8 immutable
  param %0 ptr addrspace(3) out
  param %1 f32
  reg %2 vgpr_32
  livein $vgpr0 %2
  livein $sgpr4
  | alignment: 1
bb.0 -> %bb.1(0x80000000):
  t0: ch,glue = EntryToken
  t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %2
bb.1:
  %3 = phi %2, %bb.0
`

func TestHeader(t *testing.T) {
	f := parseOne(t, fullHeader)
	got := []any{
		f.Module, f.Target, f.Name, f.CallingConv, f.Mode, f.Frame, f.Stack, f.Params, f.Regs, f.Carried,
		f.Blocks[1].Phis,
	}
	want := []any{
		"define void @f() {\n  ret void\n}\n", Target{"amdgcn-amd-amdhsa", "gfx1100", "+a,-b"}, "f", "amdgpu_kernel",
		NoIEEE | FlushF32Outputs, Frame{Resource: "sgpr0_sgpr1_sgpr2_sgpr3", StackPointer: "sgpr32"},
		[]StackObject{{0, VariableSize, 4, 0, false, "my buffer"}, {-1, 4, 4, 8, true, ""}},
		[]Param{{Type: I32, Pointer: true, Space: 3, Name: "out"}, {Reg: 1, Type: F32}},
		[]VirtualReg{
			{Type: I32}, {Number: 1, Type: F32}, {Number: 2, Type: I32, Divergent: true, Class: "vgpr_32"},
			{Number: 3, Type: I32, Divergent: true},
		},
		"alignment: 1\n", []Phi{{3, []PhiInput{{2, 0}}, 23}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	crlf := parseOne(t, strings.ReplaceAll(fullHeader, "\n", "\r\n"))
	if diff := cmp.Diff(fullHeader+fullHeader, written(t, f)+written(t, crlf)); diff != "" {
		t.Errorf("Write (-want +got):\n%s", diff)
	}
}

func TestRoundedFloatWarning(t *testing.T) {
	tests := []struct {
		header, typ, decimal string
		warns                bool
	}{
		{"", "f32", "1.000000e-01", false},
		{"", "f32", "6.553500e+04", false},
		{"", "f32", "1.442695e+00", true},
		{"", "f32", "8.388611e+06", false}, // no other f32 prints so
		{"", "f64", "8.388611e+06", true},
		{"", "f32", "1.442695", false},
		{"function @f\n", "f32", "1.442695e+00", true},
		{"module\n| ; captured\nfunction @f\n| alignment: 1\n", "f32", "1.442695e+00", false},
	}
	for _, test := range tests {
		f := parseOne(t, fmt.Sprintf("%st1: %s = fneg ConstantFP:%[2]s<%s>", test.header, test.typ, test.decimal))
		place := fmt.Sprintf("in.dag:%d:31: warning: ", 1+strings.Count(test.header, "\n"))
		if warns := len(f.Warnings) > 0; warns != test.warns {
			t.Errorf("%+v: got the warnings %v", test, f.Warnings)
		} else if warns && !strings.HasPrefix(f.Warnings[0].Warning(), place) {
			t.Errorf("%+v: the warning is misplaced: %s", test, f.Warnings[0].Warning())
		}
	}
}

func TestMemOperandWithoutIR(t *testing.T) {
	for pointer, want := range map[string]string{
		"%ir.p + 8": "", "@g": "", "`ptr null`": "", "got": " from got", "%stack.12.buffer + 4": " from %stack.12 + 4",
	} {
		m := MemOperand{Space: 1, Bits: 96, Align: 4, Pointer: pointer, Metadata: "!tbaa !1"}
		m.Flags = Reads | FirstTargetMemFlag | FirstTargetMemFlag<<1 // the second has no word here
		want = `("amdgpu-noclobber" load (s96)` + want + ", align 4, addrspace 1)"
		if got := string(m.Append(nil, []string{"amdgpu-noclobber"}, false)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDocumentedExamplesParse(t *testing.T) {
	page, err := os.ReadFile("../docs/dag-format.md")
	examples := strings.Split(string(page), "```dag\n")[1:]
	if err != nil || len(examples) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for _, example := range examples {
		example, _, _ = strings.Cut(example, "```")
		if f := parseOne(t, example); len(f.Warnings) > 0 {
			t.Errorf("an example has warnings: %v", f.Warnings)
		}
	}
}

func TestInlineAssembly(t *testing.T) {
	const text = "v_mov_b32 $0, $1 ; it's\n\n\tv_add_u32 $0, $0, 1"
	const function = "function @f\r\nreg %1 vgpr_32\r\nreg %2 sreg_32\r\n" +
		"t1: ch,glue = CopyToReg t0, Register:i32 %2, Constant:i32<5>\r\n" +
		"t2: ch,glue = inlineasm t1, TargetExternalSymbol:i64'TEXT', MDNode:ch<null>, TargetConstant:i64<0>, " +
		"TargetConstant:i32<10>, Register:i32 %1, TargetConstant:i32<9>, Register:i32 %2, t1:1\r\n" +
		"t3: i32,ch = CopyFromReg t2, Register:i32 %1, t2:1\r\n"
	f := parseOne(t, strings.Replace(function, "TEXT", strings.ReplaceAll(text, "\n", "\r\n"), 1))
	statement, read := nodeNamed(t, f, "t2"), nodeNamed(t, f, "t3")
	var kinds []inlineasm.Kind
	for group := range inlineasm.Groups(f.Operands(f.Node(statement)), f.Constant) {
		kinds = append(kinds, group.Kind())
	}
	symbol := f.Symbols[f.Def(f.Operand(f.Node(statement), 1)).Bits()]
	got := []any{symbol.Name, kinds, f.Origins[statement].Line, f.Origins[read].Line, divergentNodes(f)}
	want := []any{text, []inlineasm.Kind{inlineasm.Output, inlineasm.Input}, int32(5), int32(8), "t3"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	checkFixedPoint(t, f)
	for edit, want := range map[[2]string]string{
		{"MDNode", "Mode"}:           "was it cut short?",
		{"<9>", "<17>"}:              "operand 6 must be a TargetConstant that describes",
		{"<9>", "<0x80010009>"}:      "ties an input to something that is not an output",
		{"%1, Target", "%2, Target"}: "%2 is written twice",
	} {
		if got := outcome(strings.Replace(function, edit[0], edit[1], 1)); !strings.Contains(got, want) {
			t.Errorf("%v: got %s, want %q", edit, got, want)
		}
	}
}

func TestGlobals(t *testing.T) {
	const body = "\nt0: ch = EntryToken"
	f := parseOne(t, "global @g addrspace(4) size=32 constant data=0aff i16=1, -2 f32=1.5 i8=0x7f f16=-2"+body)
	data := []byte{0x0a, 0xff, 1, 0, 0xfe, 0xff, 0, 0, 0xc0, 0x3f, 0x7f, 0, 0xc0}
	if diff := cmp.Diff([]Global{{"g", 4, 32, 4, true, data, 1}}, f.Globals); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	checkFixedPoint(t, f)
	for line, want := range map[string]string{
		"global @g size=2 i32=1":             "1:1: error: @g has 4 bytes of data, but size=2",
		"global @g size=2 i8=256":            "256 is out of range",
		"global @g size=2 f16=1e9":           "not a number that fits in f16",
		"global @g size=2 data=abc":          "two hexadecimal digits",
		"global @g size=2\nglobal @g size=4": "2:1: error: @g is declared twice",
	} {
		if got := outcome(line + body); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %q", line, got, want)
		}
	}
}
