package dag

import (
	"strings"

	"github.com/google/go-cmp/cmp"
)

// testOps has one target operation of each kind that the reader treats specially.
func testOps() *OpSet {
	ops := NewOpSet()
	ops.Define(OpInfo{"AMDGPUISD::MUL_U24", intBinary, Commutative})
	ops.Define(OpInfo{"AMDGPUISD::SETCC", signature(1, 3), 0})
	ops.Define(OpInfo{"AMDGPUISD::RET_GLUE", variadic(0, 0), Chained})
	ops.Define(OpInfo{"SI_END_CF", signature(0, 1), Chained})
	ops.Define(OpInfo{"llvm.amdgcn.workitem.id.x", signature(1, 0), AlwaysDivergent})
	ops.Define(OpInfo{"llvm.amdgcn.readfirstlane", identity, AlwaysUniform})
	ops.Define(OpInfo{"llvm.amdgcn.s.sleep", signature(0, 1), Chained})
	ops.Define(OpInfo{"AMDGPUISD::IF", signature(1, 2), Chained})
	ops.Define(OpInfo{"AMDGPUISD::LOOP", signature(0, 2), Chained})
	ops.Define(OpInfo{"SI_IF_BREAK", signature(1, 2), 0})
	conventions := ops.Conventions
	conventions.IsScalar = func(name string) bool { return name[0] != 'v' }
	conventions.IsPerLane = func(space AddrSpace) bool { return space == 0 || space == 5 }
	conventions.IsKernel = func(convention string) bool { return convention == "amdgpu_kernel" }
	conventions.PointerType = func(space AddrSpace) Type {
		if space == 3 || space == 5 {
			return I32
		}
		return I64
	}
	conventions.TargetWords = []string{"amdgcn", "gfx"}
	conventions.IsTriple = func(word string) bool { return strings.HasPrefix(word, "amdgcn") }
	conventions.ModeKeys = []string{
		"ieee", "dx10-clamp", "fp32-input-denormals", "fp32-output-denormals",
		"fp64-fp16-input-denormals", "fp64-fp16-output-denormals",
	}
	conventions.MemFlagWords = []string{"amdgpu-noclobber", "amdgpu-last-use"}
	conventions.Renamed = map[string]string{"RET_FLAG": "RET_GLUE", "LDEXP": "fldexp"}
	conventions.Roles = map[string]Role{
		"AMDGPUISD::RET_GLUE": Returns, "AMDGPUISD::IF": Branches | GivesMask,
		"AMDGPUISD::LOOP": Branches | TakesMask, "SI_IF_BREAK": GivesMask | TakesMask,
	}
	ops.SetConventions(conventions)
	return ops
}

// failer is the part of testing.T that rapid.T shares.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func parseOne(t failer, text string) *Function {
	t.Helper()
	functions, err := Parse("in.dag", []byte(text), testOps())
	if err != nil || len(functions) != 1 {
		t.Fatalf("Parse gave %d functions and the error %v for:\n%s", len(functions), err, text)
	}
	if err := functions[0].Check(); err != nil {
		t.Fatalf("the parsed function fails Check: %v", err)
	}
	return functions[0]
}

func written(t failer, functions ...*Function) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, functions...); err != nil {
		t.Fatalf("Write: %v", err)
	}
	return text.String()
}

func checkFixedPoint(t failer, functions ...*Function) {
	t.Helper()
	first := written(t, functions...)
	again, err := Parse("again.dag", []byte(first), testOps())
	if err != nil {
		t.Fatalf("written text does not parse: %v\n%s", err, first)
	}
	if diff := cmp.Diff(first, written(t, again...)); diff != "" {
		t.Fatalf("Write is not a fixed point (-first +second):\n%s", diff)
	}
}

func innerNodes(f *Function, describe func(NodeID) string) (descriptions []string) {
	for id := range NodeID(f.Len()) {
		if !f.Node(id).Op.IsLeaf() {
			descriptions = append(descriptions, describe(id))
		}
	}
	return descriptions
}

func nodeNamed(t failer, f *Function, name string) NodeID {
	t.Helper()
	for id := range NodeID(f.Len()) {
		if f.NodeName(id) == name {
			return id
		}
	}
	t.Fatalf("no node is named %s", name)
	return NoNode
}

// prelude defines t1 and t2 of i32, t3 of i64, t4 of f32 and t5 of v2i32.
const prelude = `t0: ch,glue = EntryToken # D:0
t1: i32,ch = CopyFromReg t0, Register:i32 %1
t2: i32,ch = CopyFromReg t0, Register:i32 %2
t3: i64 = build_pair t1, t2
t4: f32 = bitcast t1
t5: v2i32 = bitcast t3
`
