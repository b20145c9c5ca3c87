package legalize_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
)

var (
	scalarInts   = strings.Fields("i1 i8 i16 i32 i64")
	scalarFloats = strings.Fields("f16 bf16 f32 f64")
	vectorInts   = strings.Fields("v3i1 v2i8 v4i8 v5i8 v2i16 v3i16 v4i16 v1i32 v2i32 v3i32 v2i64")
	vectorFloats = strings.Fields("v2f16 v3f16 v4f16 v2bf16 v2f32 v5f32 v2f64")
	ints, floats = slices.Concat(scalarInts, vectorInts), slices.Concat(scalarFloats, vectorFloats)
)

// like returns the type with t's lanes and another element.
func like(t, elem string) string {
	if vector := dag.ParseType(t); vector.IsVector() {
		return fmt.Sprint("v", vector.Lanes(), elem)
	}
	return elem
}

func width(t string) int { return dag.ParseType(t).Elem().Bits() }

func each(programs *[]program, ops, result string, operands ...string) {
	for op := range strings.FieldsSeq(ops) {
		*programs = append(*programs, apply(result, op, operands...))
	}
}

func TestIntegers(t *testing.T) {
	var all []program
	for _, x := range ints {
		each(&all, "add sub mul mulhu mulhs and or xor smin smax umin umax uaddsat saddsat usubsat ssubsat "+
			"abds abdu udiv urem shl srl sra rotl rotr", x, x, x)
		each(&all, "abs bitreverse ctpop ctlz cttz ctlz_zero_undef cttz_zero_undef freeze", x, x)
		each(&all, "fshl fshr", x, x, x, x)
		each(&all, "umul_lohi smul_lohi", x+","+x, x, x)
		for _, code := range strings.Fields("eq ne lt ge ugt ule") {
			each(&all, "setcc", like(x, "i1"), x, x, "set"+code+":ch")
		}
		if width(x) >= 8 {
			each(&all, "sdiv srem", x, x, x)
			each(&all, "sign_extend_inreg", x, x, "ValueType:ch:"+like(x, "i1"))
		}
		if width(x) >= 16 {
			each(&all, "bswap", x, x)
			each(&all, "sign_extend_inreg", x, x, "ValueType:ch:"+like(x, "i8"))
		}
	}
	for _, x := range scalarInts {
		each(&all, "uaddo usubo", x+",i1", x, x)
		each(&all, "uaddo_carry usubo_carry", x+",i1", x, x, "i1")
	}
	for _, x := range scalarInts[1:] {
		each(&all, "sign_extend_inreg", x, x, "ValueType:ch:i5")
		for _, amount := range scalarInts[1:] {
			each(&all, "shl srl sra rotl rotr", x, x, amount)
		}
	}
	checkAll(t, "", all)
}

func TestConstantDivisors(t *testing.T) {
	var all []program
	for _, x := range scalarInts[1:] {
		top := int64(1) << (width(x) - 1)
		for _, n := range []int64{1, 2, 3, 5, 7, 10, 14, 64, 100, -1, -2, -3, -7, -64, top - 1, -top, 1 - top,
			top/2 + 1} {
			each(&all, "udiv urem sdiv srem", x, x, fmt.Sprintf("Constant:%s<%d>", x, n<<(64-width(x))>>(64-width(x))))
		}
	}
	checkAll(t, "", all)
}

func TestWideIntegers(t *testing.T) {
	var all []program
	for _, x := range []string{"i128", "v2i128"} {
		each(&all, "add sub mul and or xor smin smax umin umax uaddsat usubsat abdu rotl rotr", x, x, x)
		each(&all, "abs bswap bitreverse ctpop ctlz cttz freeze", x, x)
		each(&all, "fshl fshr", x, x, x, x)
		each(&all, "zero_extend sign_extend", x, like(x, "i8"))
		each(&all, "truncate", like(x, "i16"), x)
		each(&all, "select", x, "i1", x, x)
		for code := range strings.FieldsSeq("seteq setne setlt setuge") {
			each(&all, "setcc", like(x, "i1"), x, x, code+":ch")
		}
	}
	each(&all, "uaddo usubo", "i128,i1", "i128", "i128")
	each(&all, "build_pair", "i128", "i64", "i64")
	each(&all, "sign_extend_inreg", "i128", "i128", "ValueType:ch:i16")
	for i := range all { // package kernel's tests compare the values with math/big's
		all[i].uncheck = true
	}
	checkAll(t, "", all)
}

func TestFloats(t *testing.T) {
	var all []program
	for _, x := range floats {
		each(&all, "fadd fsub fmul fdiv fminnum fmaxnum fminnum_ieee fmaxnum_ieee "+
			"fminimum fmaximum fminimumnum fmaximumnum", x, x, x)
		each(&all, "fneg fabs fsqrt fcanonicalize fceil ffloor ftrunc frint fnearbyint fround froundeven freeze", x, x)
		each(&all, "fma fmad", x, x, x, x)
		each(&all, "frem", x, x, x)
		for _, exponent := range scalarInts[1:] {
			each(&all, "fldexp", x, x, like(x, exponent))
		}
		for _, sign := range scalarFloats {
			each(&all, "fcopysign", x, x, like(x, sign))
		}
		for _, code := range strings.Fields("oeq olt one uo uge") {
			each(&all, "setcc", like(x, "i1"), x, x, "set"+code+":ch")
		}
		for _, classes := range []int{0x155, 0x2aa, 0x93} {
			each(&all, "is_fpclass", like(x, "i1"), x, fmt.Sprintf("TargetConstant:i32<%d>", classes))
		}
		if width(x) < 64 {
			each(&all, "fexp2 flog2", x, x)
			all[len(all)-1].uncheck, all[len(all)-2].uncheck = true, true // see TestExpAndLog
		}
	}
	for _, mode := range []string{
		"fp32-input-denormals=false fp32-output-denormals=false", "fp32-input-denormals=false",
		"fp32-output-denormals=false",
		"fp64-fp16-input-denormals=false fp64-fp16-output-denormals=false", "ieee=false",
	} {
		all = append(all, apply("bf16", "fp_round", "f32", "TargetConstant:i32<0>").inMode(mode),
			apply("f32", "fp_extend", "bf16").inMode(mode))
		for _, x := range strings.Fields("f16 f32 f64") {
			all = append(all, apply(x, "fdiv", x, x).inMode(mode), apply(x, "fsqrt", x).inMode(mode),
				apply(x, "fminimum", x, x).inMode(mode))
		}
	}
	checkAll(t, "", all)
}

func TestConversions(t *testing.T) {
	var all []program
	for _, lanes := range []string{"", "v2", "v3"} {
		for _, a := range scalarInts {
			for _, b := range scalarInts {
				if width(a) < width(b) {
					each(&all, "zero_extend sign_extend any_extend", lanes+b, lanes+a)
					each(&all, "truncate", lanes+a, lanes+b)
				}
			}
			for _, b := range scalarFloats {
				each(&all, "sint_to_fp uint_to_fp", lanes+b, lanes+a)
				each(&all, "fp_to_sint fp_to_uint", lanes+a, lanes+b)
			}
		}
		for _, a := range scalarFloats {
			for _, b := range scalarFloats {
				if width(a) < width(b) {
					each(&all, "fp_extend", lanes+b, lanes+a)
					each(&all, "fp_round", lanes+a, lanes+b, "TargetConstant:i32<0>")
				}
			}
		}
	}
	for _, bits := range []string{"i16", "i32"} {
		for _, x := range []string{"f32", "f64"} {
			each(&all, "fp16_to_fp", x, bits)
			each(&all, "fp_to_fp16", bits, x)
		}
	}
	for _, group := range []string{"i8 v8i1", "i16 f16 bf16 v2i8 v16i1", "i32 v4i8 v2f16 v1i32", "v6i8 v3f16",
		"f64 v8i8 v4i16 v64i1", "v6i16 v3i32 v12i8"} {
		for a := range strings.FieldsSeq(group) {
			for b := range strings.FieldsSeq(group) {
				each(&all, "bitcast", a, b)
			}
		}
	}
	for i := 1; i < 4; i++ {
		each(&all, "build_pair", scalarInts[i+1], scalarInts[i], scalarInts[i])
	}
	checkAll(t, "", all)
}

func TestVectors(t *testing.T) {
	var all []program
	for _, elem := range slices.Concat(scalarInts, scalarFloats) {
		each(&all, "select", elem, "i1", elem, elem)
		for _, lanes := range []int{1, 2, 3, 4, 7, 8} {
			x := fmt.Sprint("v", lanes, elem)
			last := fmt.Sprintf("Constant:i32<%d>", lanes-1)
			each(&all, "select", x, "i1", x, x)
			each(&all, "vselect", x, like(x, "i1"), x, x)
			each(&all, "BUILD_VECTOR", x, slices.Repeat([]string{elem}, lanes)...)
			each(&all, "scalar_to_vector", x, elem)
			for _, index := range []string{last, "i32", "i64", "i8"} {
				each(&all, "extract_vector_elt", elem, x, index)
				each(&all, "insert_vector_elt", x, x, elem, index)
			}
			mask := make([]string, lanes)
			for i := range mask {
				mask[i] = fmt.Sprint((i*3 + 1) % (2 * lanes))
			}
			each(&all, "vector_shuffle<"+strings.Join(mask, ",")+">", x, x, x)
			if twice := fmt.Sprint("v", 2*lanes, elem); lanes <= 4 {
				each(&all, "concat_vectors", twice, x, x)
				each(&all, "extract_subvector", x, twice, fmt.Sprintf("Constant:i32<%d>", lanes))
				each(&all, "insert_subvector", twice, twice, x, fmt.Sprintf("Constant:i32<%d>", lanes))
			}
		}
	}
	each(&all, "BUILD_VECTOR", "v2i16", "i32", "i32")
	each(&all, "BUILD_VECTOR", "v2i32", "i64", "i64")
	each(&all, "extract_vector_elt", "i32", "v4i8", "i32")
	each(&all, "extract_vector_elt", "i64", "v4i32", "Constant:i32<1>")
	each(&all, "insert_vector_elt", "v4i32", "v4i32", "i64", "Constant:i32<1>")
	each(&all, "add", "v64i8", "v64i8", "v64i8")
	each(&all, "fmul", "v32f16", "v32f16", "v32f16")
	checkAll(t, "", all)
}

// Rules look into constants, undef and the nodes below, so these may select what inputs do not.
func TestLeafOperands(t *testing.T) {
	var all []program
	for _, x := range scalarInts[1:] {
		for _, n := range []int{0, 3, -20} {
			k := fmt.Sprintf("Constant:%s<%d>", x, n)
			each(&all, "add sub mul mulhu mulhs and or xor smin umax uaddsat ssubsat abdu rotl rotr", x, x, k)
			each(&all, "fshl fshr", x, x, x, k)
			each(&all, "select", x, "i1", x, k)
			each(&all, "ctlz ctpop abs", x, k)
			each(&all, "uint_to_fp sint_to_fp", "f32", k)
			each(&all, "setcc", "i1", x, k, "setult:ch")
			each(&all, "setcc", "i1", k, x, "setlt:ch")
			each(&all, "BUILD_VECTOR", "v2"+x, k, k)
			each(&all, "BUILD_VECTOR", "v3"+x, k, "undef:"+x, x)
			each(&all, "insert_vector_elt", "v4"+x, "v4"+x, k, "Constant:i32<2>")
			if x != "i64" {
				each(&all, "zero_extend sign_extend", "i64", k)
			}
		}
		each(&all, "shl srl sra", x, x, "Constant:i8<3>")
	}
	for _, x := range scalarFloats {
		k := "ConstantFP:" + x + "<-2.5>"
		each(&all, "fadd fdiv fminimum fcopysign", x, x, k)
		each(&all, "fdiv fcopysign", x, k, x)
		each(&all, "fround fabs", x, k)
		each(&all, "fp_to_sint", "i64", k)
		each(&all, "BUILD_VECTOR", "v2"+x, k, x)
	}
	all = append(all, apply("ch", "store<(store (s8), addrspace 1), trunc to i1>", "ch", "i32", "i64"),
		apply("ch", "store<(store (s8), addrspace 1)>", "ch", "i1", "i64"),
		apply("ch", "store<(store (s8), addrspace 1)>", "ch", "Constant:i1<-1>", "i64"),
		apply("i32,ch", "load<(load (s8), addrspace 1), sext from i1>", "ch", "i64"))
	checkAll(t, "", all)
}

func TestFloatsNarrowerInMemory(t *testing.T) {
	s := newSelector(t, "gfx900", "")
	const lines = `t30: f64,ch = load<(load (s16), addrspace 1), anyext from f16> t11:1, t8
t31: ch = store<(store (s32), addrspace 1), trunc to f32> t30:1, t30, t9
t100: f32,ch = load<(load (s32), addrspace 1)> t31, t9`
	halves := slices.Repeat([]uint64{0xc100}, groupSize)
	if got := launch(t, s, "", "f16", "f32", lines, halves, halves, make([]byte, 4))[0]; got != bits32(-2.5) {
		t.Errorf("got %#x, want -2.5", got)
	}
}

func pointerIn(space int) string {
	if space == 3 || space >= 5 {
		return "i32"
	}
	return "i64"
}

// accesses returns a load and a store of x, which is stored in memory.
func accesses(x, stored, extension string, space, align int) []program {
	where := fmt.Sprintf("(s%d), align %d, addrspace %d)", dag.ParseType(stored).Bits(), align, space)
	from, to := "", ""
	if stored != x {
		from, to = ", "+extension+" from "+stored, ", trunc to "+stored
	}
	both := []program{apply(x+",ch", "load<(load "+where+from+">", "ch", pointerIn(space))}
	if space == 0 || space == 5 { // one address names different memory in each lane
		both[0].body = strings.NewReplacer("> ~", "> # D:1", "CopyToReg ~", "CopyToReg # D:1").Replace(both[0].body)
	}
	if space != 4 && space != 6 {
		both = append(both, apply("ch", "store<(store "+where+to+">", "ch", x, pointerIn(space)))
	}
	return both
}

func TestMemory(t *testing.T) {
	var all []program
	for _, space := range []int{0, 1, 3, 4, 5, 6} {
		for _, x := range strings.Fields("i1 i8 v8i1 i16 bf16 v3i8 i32 v3f16 f64 v3i32 v4f32 v5i32 v7i64 v16f32") {
			for _, align := range []int{1, 2, 4, 16} {
				all = append(all, accesses(x, x, "", space, align)...)
			}
		}
		for _, pair := range strings.Fields("i32:i1 i16:i8 i64:i8 i64:i16 i64:i32 v2i16:v2i8 v4i32:v4i8 v3i64:v3i16") {
			x, stored, _ := strings.Cut(pair, ":")
			all = slices.Concat(all, accesses(x, stored, "sext", space, 4), accesses(x, stored, "zext", space, 1))
		}
	}
	t.Run("unaligned", func(t *testing.T) { checkAll(t, "", all) })
	t.Run("aligned", func(t *testing.T) { checkAll(t, "-unaligned-access-mode", all) })
}
