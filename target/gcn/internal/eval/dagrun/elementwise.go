package dagrun

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// elementwiseNodes names the operation of each node that only applies one. In a name, # and &
// stand for the widths of the result's and the first operand's elements, % and @ for their
// floating-point types, and ? for the second operand's. A final ! turns the clamp on.
var elementwiseNodes = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"add": "ADD_U#", "sub": "SUB_U#", "mul": "MUL_U#", "mulhu": "MUL_HI_U#", "mulhs": "MUL_HI_I#",
		"smin": "MIN_I#", "smax": "MAX_I#", "umin": "MIN_U#", "umax": "MAX_U#",
		"uaddsat": "ADD_U#!", "saddsat": "ADD_I#!", "usubsat": "SUB_U#!", "ssubsat": "SUB_I#!",
		"abds": "ABD_I#", "abdu": "ABD_U#", "abs": "ABS_I#",
		"sdiv": "DIV_I#", "udiv": "DIV_U#", "srem": "REM_I#", "urem": "REM_U#",
		"shl": "LSHL_B#", "srl": "LSHR_B#", "sra": "ASHR_I#",
		"rotl": "ROTL_B#", "rotr": "ROTR_B#", "fshl": "FSHL_B#", "fshr": "ALIGNBIT_B#",
		"prng.b32": "PRNG_B32", "bswap": "BSWAP_B#", "bitreverse": "BFREV_B#", "ctpop": "BCNT1_B#",
		"ctlz": "CTLZ_B#", "cttz": "CTTZ_B#", "ctlz_zero_undef": "CTLZ_B#", "cttz_zero_undef": "CTTZ_B#",

		"fadd": "ADD_%", "fsub": "SUB_%", "fmul": "MUL_%", "fdiv": "DIV_%", "frem": "REM_%",
		"fma": "FMA_%", "fmad": "MUL_ADD_%", "fcopysign": "COPYSIGN_%_?",
		"fminnum": "MIN_NUM_%", "fmaxnum": "MAX_NUM_%", "fminnum_ieee": "MIN_NUM_%", "fmaxnum_ieee": "MAX_NUM_%",
		"fminimumnum": "MIN_NUM_%", "fmaximumnum": "MAX_NUM_%", "fminimum": "MINIMUM_%", "fmaximum": "MAXIMUM_%",
		"fsqrt": "SQRT_%", "fcanonicalize": "CANONICALIZE_%", "fexp2": "EXP_%", "flog2": "LOG_%", "fldexp": "LDEXP_%",
		"fpow": "POW_%", "fceil": "CEIL_%", "ffloor": "FLOOR_%", "ftrunc": "TRUNC_%", "fround": "ROUND_%",
		"frint": "RNDNE_%", "fnearbyint": "RNDNE_%", "froundeven": "RNDNE_%",
		"is_fpclass": "CMP_CLASS_@", "FP_CLASS": "CMP_CLASS_@", "class": "CMP_CLASS_@",

		"fp_extend": "CVT_%_@", "fp_round": "CVT_%_@", "fp16_to_fp": "CVT_%_F16", "bf16_to_fp": "CVT_%_BF16",
		"fp_to_fp16": "CVT_F16_@", "FP_TO_FP16": "CVT_F16_@",
		"fp_to_sint": "CVT_I#_@", "fp_to_uint": "CVT_U#_@", "sint_to_fp": "CVT_%_I&", "uint_to_fp": "CVT_%_U&",
		"fp_to_sint_sat": "CVT_I#_@", "fp_to_uint_sat": "CVT_U#_@",

		"MUL_U24": "MUL_U#_U24", "MUL_I24": "MUL_I#_I24", "mul.u24": "MUL_U#_U24", "mul.i24": "MUL_I#_I24",
		"MULHI_U24": "MUL_HI_U32_U24", "MULHI_I24": "MUL_HI_I32_I24",
		"mulhi.u24": "MUL_HI_U32_U24", "mulhi.i24": "MUL_HI_I32_I24",
		"MAD_U24": "MAD_U32_U24", "MAD_I24": "MAD_I32_I24", "MAD_U64_U32": "MAD_U64_U32", "MAD_I64_I32": "MAD_I64_I32",
		"BFE_U32": "BFE_U32", "BFE_I32": "BFE_I32", "ubfe": "BFE_U32", "sbfe": "BFE_I32",
		"BFI": "BFI_B32", "BFM": "BFM_B32",
		"FFBH_U32": "FFBH_U32_U&", "FFBH_I32": "FFBH_I32_I&", "sffbh": "FFBH_I32", "FFBL_B32": "FFBL_B32_B&",
		"PERM": "PERM_B32", "perm": "PERM_B32", "alignbyte": "ALIGNBYTE_B32",
		"SMIN3": "MIN3_I#", "UMIN3": "MIN3_U#", "SMAX3": "MAX3_I#", "UMAX3": "MAX3_U#",
		"SMED3": "MED3_I#", "UMED3": "MED3_U#",
		"URECIP": "URECIP_U32", "S_AND_B32": "AND_B32",
		"S_MUL_U64_U32_PSEUDO": "MUL_U64_U32", "S_MUL_I64_I32_PSEUDO": "MUL_I64_I32",

		"FMIN3": "MIN3_%", "FMAX3": "MAX3_%", "FMED3": "MED3_%", "fmed3": "MED3_%",
		"FMINIMUM3": "MINIMUM3_%", "FMAXIMUM3": "MAXIMUM3_%",
		"FMIN_LEGACY": "MIN_LEGACY_%", "FMAX_LEGACY": "MAX_LEGACY_%",
		"FMUL_LEGACY": "MUL_LEGACY_%", "fmul.legacy": "MUL_LEGACY_%", "fma.legacy": "FMA_LEGACY_%",
		"FMAD_FTZ": "MAD_%", "fmad.ftz": "MAD_%", "FMA_W_CHAIN": "FMA_%", "FMUL_W_CHAIN": "MUL_%",
		"CLAMP": "CLAMP_%", "FRACT": "FRACT_%", "fract": "FRACT_%",
		"RCP": "RCP_%", "rcp": "RCP_%", "RCP_IFLAG": "RCP_%", "RSQ": "RSQ_%", "rsq": "RSQ_%", "sqrt": "SQRT_%",
		"RCP_LEGACY": "RCP_LEGACY_%", "rcp.legacy": "RCP_LEGACY_%", "rsq.legacy": "RSQ_LEGACY_%",
		"RSQ_CLAMP": "RSQ_CLAMP_%", "rsq.clamp": "RSQ_CLAMP_%", "log.clamp": "LOG_CLAMP_%",
		"EXP": "EXP_%", "exp2": "EXP_%", "LOG": "LOG_%", "log": "LOG_%",
		"SIN_HW": "SIN_%", "sin": "SIN_%", "COS_HW": "COS_%", "cos": "COS_%",
		"frexp.mant": "FREXP_MANT_%", "frexp.exp": "FREXP_EXP_I#_@", "trig.preop": "TRIG_PREOP_%",
		"DIV_SCALE": "DIV_SCALE_%", "DIV_FMAS": "DIV_FMAS_%", "div.fmas": "DIV_FMAS_%",
		"DIV_FIXUP": "DIV_FIXUP_%", "div.fixup": "DIV_FIXUP_%",
		"cubeid": "CUBEID_F32", "cubema": "CUBEMA_F32", "cubesc": "CUBESC_F32", "cubetc": "CUBETC_F32",

		"CVT_F32_UBYTE0": "CVT_F32_UBYTE0", "CVT_F32_UBYTE1": "CVT_F32_UBYTE1",
		"CVT_F32_UBYTE2": "CVT_F32_UBYTE2", "CVT_F32_UBYTE3": "CVT_F32_UBYTE3", "cvt.off.f32.i4": "CVT_OFF_F32_I4",

		"uaddo": "ADD_U#", "usubo": "SUB_U#", "saddo": "ADD_I#", "ssubo": "SUB_I#", "addc": "ADD_U#", "subc": "SUB_U#",
		"uaddo_carry": "ADDC_U#", "usubo_carry": "SUBB_U#", "adde": "ADDC_U#", "sube": "SUBB_U#",
	}
})

// wholeNodes are like elementwiseNodes, but their operations take vectors whole. An operand
// after the operation's own is its clamp.
var wholeNodes = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"CVT_PKRTZ_F16_F32": "CVT_PKRTZ_F16_F32", "cvt.pkrtz": "CVT_PKRTZ_F16_F32",
		"CVT_PKNORM_I16_F32": "CVT_PKNORM_I16_F32", "cvt.pknorm.i16": "CVT_PKNORM_I16_F32",
		"CVT_PKNORM_U16_F32": "CVT_PKNORM_U16_F32", "cvt.pknorm.u16": "CVT_PKNORM_U16_F32",
		"CVT_PK_I16_I32": "CVT_PK_I16_I32", "cvt.pk.i16": "CVT_PK_I16_I32",
		"CVT_PK_U16_U32": "CVT_PK_U16_U32", "cvt.pk.u16": "CVT_PK_U16_U32", "cvt.pk.u8.f32": "CVT_PK_U8_F32",
		"ashr.pk.i8.i32": "ASHR_PK_I8_I32", "ashr.pk.u8.i32": "ASHR_PK_U8_I32",
		"sad.u8": "SAD_U8", "sad.hi.u8": "SAD_HI_U8", "sad.u16": "SAD_U16", "msad.u8": "MSAD_U8", "lerp": "LERP_U8",
		"qsad.pk.u16.u8": "QSAD_PK_U16_U8", "mqsad.pk.u16.u8": "MQSAD_PK_U16_U8",
		"sdot2": "DOT2_I32_I16", "udot2": "DOT2_U32_U16", "sdot4": "DOT4_I32_I8", "udot4": "DOT4_U32_U8",
		"sdot8": "DOT8_I32_I4", "udot8": "DOT8_U32_U4", "FDOT2": "DOT2_F32_F16", "fdot2": "DOT2_F32_F16",
		"fdot2.f16.f16": "DOT2_F16_F16", "fdot2.bf16.bf16": "DOT2_BF16_BF16", "fdot2.f32.bf16": "DOT2_F32_BF16",
		"dot4.f32.fp8.fp8": "DOT4_F32_FP8_FP8", "dot4.f32.fp8.bf8": "DOT4_F32_FP8_BF8",
		"dot4.f32.bf8.fp8": "DOT4_F32_BF8_FP8", "dot4.f32.bf8.bf8": "DOT4_F32_BF8_BF8",
	}
})

func elementType(t dag.Type) ops.Type {
	switch elem := t.Elem(); {
	case elem == dag.BF16:
		return ops.BF16
	case elem.IsFloat():
		return ops.Type{Class: ops.Float, Bits: elem.Bits()}
	default:
		return ops.Type{Bits: elem.Bits()}
	}
}

// operationKey is a template of elementwiseNodes, and the types of the elements that it may refer to.
type operationKey struct {
	template            string
	result, first, last dag.Type
}

// lookup finds the operation that a template names. Nodes share it, and must not change it.
func (n *node) lookup(template string) (*ops.Op, error) {
	key := operationKey{template, n.out.Type.Elem(), n.in[0].Type.Elem(), n.in[len(n.in)-1].Type.Elem()}
	op := n.kept.operations[key]
	if op == nil {
		name, clamps := strings.CutSuffix(key.expand(), "!")
		if op = ops.Lookup(name, &n.Env); op != nil {
			op.Clamp, n.kept.operations[key] = clamps, op
		}
	}
	if op == nil || op.Arity > len(n.in) {
		return nil, fmt.Errorf("%w for these types", errNoModel)
	}
	return op, nil
}

func (k operationKey) expand() string {
	var name strings.Builder
	for _, c := range k.template {
		switch c {
		case '#':
			name.WriteString(strconv.Itoa(k.result.Bits()))
		case '&':
			name.WriteString(strconv.Itoa(k.first.Bits()))
		case '%':
			name.WriteString(strings.ToUpper(k.result.String()))
		case '@':
			name.WriteString(strings.ToUpper(k.first.String()))
		case '?':
			name.WriteString(strings.ToUpper(k.last.String()))
		default:
			name.WriteRune(c)
		}
	}
	return name.String()
}

func (n *node) elementwise(template string) (func(), error) {
	op, err := n.lookup(template)
	if err != nil {
		return nil, err
	}
	if n.name == "fldexp" {
		op = op.Widened(1, ops.Type{Class: ops.Signed, Bits: n.in[1].elemWidth()})
	}
	return n.apply(op, false), nil
}
