package dag

// Op is a node's operation: one of the constants below, or one that an [OpSet] added.
type Op uint16

// The target-independent operations.
const (
	NoOp Op = iota

	// Leaves. A leaf has no operands and is written inline in its user's line.

	Constant
	ConstantFP
	TargetConstant
	TargetConstantFP
	Undef
	Poison
	Register
	FrameIndex
	TargetFrameIndex
	GlobalAddress
	TargetGlobalAddress
	ExternalSymbol
	TargetExternalSymbol
	BasicBlock
	RegisterMask
	Metadata
	ValueType

	// Condition codes, the leaves that say how a setcc compares. They are in LLVM's order, where
	// from SetFalse the low four bits mean unordered, less, greater and equal.

	SetFalse
	SetOEQ
	SetOGT
	SetOGE
	SetOLT
	SetOLE
	SetONE
	SetO
	SetUO
	SetUEQ
	SetUGT
	SetUGE
	SetULT
	SetULE
	SetUNE
	SetTrue
	SetFalse2
	SetEQ
	SetGT
	SetGE
	SetLT
	SetLE
	SetNE
	SetTrue2

	// Ordering, registers and control flow.

	EntryToken
	TokenFactor
	CopyFromReg
	CopyToReg
	Br
	BrCond
	CallSeqStart
	CallSeqEnd
	LifetimeStart
	LifetimeEnd

	// Nodes that only state a fact about their operand.

	Freeze
	AssertZext
	AssertSext
	AssertAlign
	AssertNoFPClass

	// Integer arithmetic. AddC, AddE, SubC and SubE pass their carry as glue.

	Add
	Mul
	MulHU
	MulHS
	And
	Or
	Xor
	SMin
	SMax
	UMin
	UMax
	UAddSat
	SAddSat
	AbdS
	AbdU
	AddC
	AddE
	Sub
	SDiv
	UDiv
	SRem
	URem
	USubSat
	SSubSat
	SubC
	SubE
	Shl
	Srl
	Sra
	RotL
	RotR
	FShl
	FShr
	Abs
	BSwap
	BitReverse
	CtPop
	CtLZ
	CtTZ
	CtLZZeroUndef
	CtTZZeroUndef
	UMulLoHi
	SMulLoHi
	UAddO
	USubO
	UAddOCarry
	USubOCarry

	// Floating-point arithmetic.

	FAdd
	FMul
	FMinNum
	FMaxNum
	FMinNumIEEE
	FMaxNumIEEE
	FMinimum
	FMaximum
	FMinimumNum
	FMaximumNum
	FSub
	FDiv
	FRem
	FMA
	FMAD
	FNeg
	FAbs
	FSqrt
	FCanonicalize
	FCeil
	FFloor
	FTrunc
	FRint
	FNearbyInt
	FRound
	FRoundEven
	FExp2
	FLog2
	FExp
	FLog
	FSin
	FCos
	FTanh
	FRsqrt
	FPow
	FCopySign
	FLdexp
	IsFPClass

	// Compares and selects.

	SetCC
	Select
	VSelect

	// Conversions.

	ZeroExtend
	SignExtend
	AnyExtend
	SignExtendInReg
	Truncate
	FPExtend
	FPRound
	FPToSInt
	FPToUInt
	SIntToFP
	UIntToFP
	FP16ToFP
	FPToFP16
	Bitcast

	// Pairs and vectors.

	BuildPair
	BuildVector
	ScalarToVector
	ExtractElement
	InsertElement
	VectorShuffle
	ConcatVectors
	ExtractSubvector
	InsertSubvector

	// Memory. The last operand of a load or a store is the undef offset of LLVM's indexed forms.

	Load
	Store
	AtomicLoad
	AtomicStore
	AtomicSwap
	AtomicCmpSwap
	AtomicAdd
	AtomicSub
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicNand
	AtomicMin
	AtomicMax
	AtomicUMin
	AtomicUMax
	AtomicUIncWrap
	AtomicUDecWrap
	AtomicUSubCond
	AtomicUSubSat
	AtomicFAdd
	AtomicFSub
	AtomicFMin
	AtomicFMax
	AtomicFence

	// FirstTargetOp is the first operation that [OpSet.Define] hands out.
	FirstTargetOp
)

// IsLeaf reports whether op is a constant, a register, a condition code or another leaf.
func (op Op) IsLeaf() bool { return op < EntryToken }

// IsCondCode reports whether op is the condition code of a setcc.
func (op Op) IsCondCode() bool { return op >= SetFalse && op <= SetTrue2 }

// IsConstant reports whether op is an integer or floating-point constant.
func (op Op) IsConstant() bool { return op >= Constant && op <= TargetConstantFP }

// IsUndef reports whether op is undef or poison.
func (op Op) IsUndef() bool { return op == Undef || op == Poison }

const access = Chained | Memory

var genericOps = [FirstTargetOp]OpInfo{
	Constant:             {"Constant", leaf, 0},
	ConstantFP:           {"ConstantFP", leaf, 0},
	TargetConstant:       {"TargetConstant", leaf, 0},
	TargetConstantFP:     {"TargetConstantFP", leaf, 0},
	Undef:                {"undef", leaf, 0},
	Poison:               {"poison", leaf, 0},
	Register:             {"Register", leaf, 0},
	FrameIndex:           {"FrameIndex", leaf, 0},
	TargetFrameIndex:     {"TargetFrameIndex", leaf, 0},
	GlobalAddress:        {"GlobalAddress", leaf, 0},
	TargetGlobalAddress:  {"TargetGlobalAddress", leaf, 0},
	ExternalSymbol:       {"ExternalSymbol", leaf, 0},
	TargetExternalSymbol: {"TargetExternalSymbol", leaf, 0},
	BasicBlock:           {"BasicBlock", leaf, 0},
	RegisterMask:         {"RegisterMask", leaf, 0},
	Metadata:             {"MDNode", leaf, 0},
	ValueType:            {"ValueType", leaf, 0},

	SetFalse:  {"setfalse", leaf, 0},
	SetOEQ:    {"setoeq", leaf, 0},
	SetOGT:    {"setogt", leaf, 0},
	SetOGE:    {"setoge", leaf, 0},
	SetOLT:    {"setolt", leaf, 0},
	SetOLE:    {"setole", leaf, 0},
	SetONE:    {"setone", leaf, 0},
	SetO:      {"seto", leaf, 0},
	SetUO:     {"setuo", leaf, 0},
	SetUEQ:    {"setueq", leaf, 0},
	SetUGT:    {"setugt", leaf, 0},
	SetUGE:    {"setuge", leaf, 0},
	SetULT:    {"setult", leaf, 0},
	SetULE:    {"setule", leaf, 0},
	SetUNE:    {"setune", leaf, 0},
	SetTrue:   {"settrue", leaf, 0},
	SetFalse2: {"setfalse2", leaf, 0},
	SetEQ:     {"seteq", leaf, 0},
	SetGT:     {"setgt", leaf, 0},
	SetGE:     {"setge", leaf, 0},
	SetLT:     {"setlt", leaf, 0},
	SetLE:     {"setle", leaf, 0},
	SetNE:     {"setne", leaf, 0},
	SetTrue2:  {"settrue2", leaf, 0},

	EntryToken:    {"EntryToken", token, 0},
	TokenFactor:   {"TokenFactor", token, 0},
	CopyFromReg:   {"CopyFromReg", identity, Chained},
	CopyToReg:     {"CopyToReg", signature(0, 2), Chained},
	Br:            {"br", signature(0, 1), Chained},
	BrCond:        {"brcond", signature(0, 2, is(0, I1)), Chained},
	CallSeqStart:  {"callseq_start", signature(0, 2), Chained},
	CallSeqEnd:    {"callseq_end", signature(0, 2), Chained},
	LifetimeStart: {"lifetime.start", signature(0, 1), Chained},
	LifetimeEnd:   {"lifetime.end", signature(0, 1), Chained},

	Freeze:          {"freeze", identity, 0},
	AssertZext:      {"AssertZext", intAssert, 0},
	AssertSext:      {"AssertSext", intAssert, 0},
	AssertAlign:     {"AssertAlign", intUnary, 0},
	AssertNoFPClass: {"AssertNoFPClass", signature(1, 2, same(0, 1)), 0},

	Add:           {"add", intBinary, Commutative},
	Mul:           {"mul", intBinary, Commutative},
	MulHU:         {"mulhu", intBinary, Commutative},
	MulHS:         {"mulhs", intBinary, Commutative},
	And:           {"and", intBinary, Commutative},
	Or:            {"or", intBinary, Commutative},
	Xor:           {"xor", intBinary, Commutative},
	SMin:          {"smin", intBinary, Commutative},
	SMax:          {"smax", intBinary, Commutative},
	UMin:          {"umin", intBinary, Commutative},
	UMax:          {"umax", intBinary, Commutative},
	UAddSat:       {"uaddsat", intBinary, Commutative},
	SAddSat:       {"saddsat", intBinary, Commutative},
	AbdS:          {"abds", intBinary, Commutative},
	AbdU:          {"abdu", intBinary, Commutative},
	AddC:          {"addc", intBinary, Commutative},
	AddE:          {"adde", intBinary, Commutative},
	Sub:           {"sub", intBinary, 0},
	SDiv:          {"sdiv", intBinary, 0},
	UDiv:          {"udiv", intBinary, 0},
	SRem:          {"srem", intBinary, 0},
	URem:          {"urem", intBinary, 0},
	USubSat:       {"usubsat", intBinary, 0},
	SSubSat:       {"ssubsat", intBinary, 0},
	SubC:          {"subc", intBinary, 0},
	SubE:          {"sube", intBinary, 0},
	Shl:           {"shl", intShift, 0},
	Srl:           {"srl", intShift, 0},
	Sra:           {"sra", intShift, 0},
	RotL:          {"rotl", intShift, 0},
	RotR:          {"rotr", intShift, 0},
	FShl:          {"fshl", funnelShift, 0},
	FShr:          {"fshr", funnelShift, 0},
	Abs:           {"abs", intUnary, 0},
	BSwap:         {"bswap", intUnary, 0},
	BitReverse:    {"bitreverse", intUnary, 0},
	CtPop:         {"ctpop", intUnary, 0},
	CtLZ:          {"ctlz", intUnary, 0},
	CtTZ:          {"cttz", intUnary, 0},
	CtLZZeroUndef: {"ctlz_zero_undef", intUnary, 0},
	CtTZZeroUndef: {"cttz_zero_undef", intUnary, 0},
	UMulLoHi:      {"umul_lohi", intPair, Commutative},
	SMulLoHi:      {"smul_lohi", intPair, Commutative},
	UAddO:         {"uaddo", carryOut, Commutative},
	USubO:         {"usubo", carryOut, 0},
	UAddOCarry:    {"uaddo_carry", carryThrough, Commutative},
	USubOCarry:    {"usubo_carry", carryThrough, 0},

	FAdd:          {"fadd", floatBinary, Commutative},
	FMul:          {"fmul", floatBinary, Commutative},
	FMinNum:       {"fminnum", floatBinary, Commutative},
	FMaxNum:       {"fmaxnum", floatBinary, Commutative},
	FMinNumIEEE:   {"fminnum_ieee", floatBinary, Commutative},
	FMaxNumIEEE:   {"fmaxnum_ieee", floatBinary, Commutative},
	FMinimum:      {"fminimum", floatBinary, Commutative},
	FMaximum:      {"fmaximum", floatBinary, Commutative},
	FMinimumNum:   {"fminimumnum", floatBinary, Commutative},
	FMaximumNum:   {"fmaximumnum", floatBinary, Commutative},
	FSub:          {"fsub", floatBinary, 0},
	FDiv:          {"fdiv", floatBinary, 0},
	FRem:          {"frem", floatBinary, 0},
	FMA:           {"fma", floatTernary, Commutative},
	FMAD:          {"fmad", floatTernary, Commutative},
	FNeg:          {"fneg", floatUnary, 0},
	FAbs:          {"fabs", floatUnary, 0},
	FSqrt:         {"fsqrt", floatUnary, 0},
	FCanonicalize: {"fcanonicalize", floatUnary, 0},
	FCeil:         {"fceil", floatUnary, 0},
	FFloor:        {"ffloor", floatUnary, 0},
	FTrunc:        {"ftrunc", floatUnary, 0},
	FRint:         {"frint", floatUnary, 0},
	FNearbyInt:    {"fnearbyint", floatUnary, 0},
	FRound:        {"fround", floatUnary, 0},
	FRoundEven:    {"froundeven", floatUnary, 0},
	FExp2:         {"fexp2", floatUnary, 0},
	FLog2:         {"flog2", floatUnary, 0},
	FExp:          {"fexp", floatUnary, 0},
	FLog:          {"flog", floatUnary, 0},
	FSin:          {"fsin", floatUnary, 0},
	FCos:          {"fcos", floatUnary, 0},
	FTanh:         {"ftanh", floatUnary, 0},
	FRsqrt:        {"frsqrt", floatUnary, 0},
	FPow:          {"fpow", floatBinary, 0},
	FCopySign:     {"fcopysign", signature(1, 2, isFloat(0), same(0, 1), isFloat(2), lanes(0, 2)), 0},
	FLdexp:        {"fldexp", signature(1, 2, isFloat(0), same(0, 1), isInt(2)), 0},
	IsFPClass:     {"is_fpclass", signature(1, 2, isInt(0), isFloat(1), is(2, I32), lanes(0, 1)), 0},

	SetCC:   {"setcc", signature(1, 3, isInt(0), same(1, 2), lanes(0, 1), is(3, Chain)), 0},
	Select:  {"select", signature(1, 3, is(1, I1), same(0, 2), same(0, 3)), 0},
	VSelect: {"vselect", signature(1, 3, isInt(1), lanes(0, 1), same(0, 2), same(0, 3)), 0},

	ZeroExtend:      {"zero_extend", intExtend, 0},
	SignExtend:      {"sign_extend", intExtend, 0},
	AnyExtend:       {"any_extend", intExtend, 0},
	SignExtendInReg: {"sign_extend_inreg", intAssert, 0},
	Truncate:        {"truncate", signature(1, 1, isInt(0), isInt(1), narrower(0, 1), lanes(0, 1)), 0},
	FPExtend:        {"fp_extend", signature(1, 1, isFloat(0), isFloat(1), narrower(1, 0), lanes(0, 1)), 0},
	FPRound:         {"fp_round", signature(1, 2, isFloat(0), isFloat(1), narrower(0, 1), lanes(0, 1)), 0},
	FPToSInt:        {"fp_to_sint", floatToInt, 0},
	FPToUInt:        {"fp_to_uint", floatToInt, 0},
	SIntToFP:        {"sint_to_fp", intToFloat, 0},
	UIntToFP:        {"uint_to_fp", intToFloat, 0},
	FP16ToFP:        {"fp16_to_fp", intToFloat, 0},
	FPToFP16:        {"fp_to_fp16", floatToInt, 0},
	Bitcast:         {"bitcast", signature(1, 1, Constraint{Kind: SameBits, B: 1}), 0},

	BuildPair:        {"build_pair", signature(1, 2, isInt(0), same(1, 2), narrower(1, 0)), 0},
	BuildVector:      {"BUILD_VECTOR", variadic(1, 1, isVector(0)), 0},
	ScalarToVector:   {"scalar_to_vector", signature(1, 1, isVector(0)), 0},
	ExtractElement:   {"extract_vector_elt", signature(1, 2, isVector(1), isInt(2)), 0},
	InsertElement:    {"insert_vector_elt", signature(1, 3, isVector(0), same(0, 1), isInt(3)), 0},
	VectorShuffle:    {"vector_shuffle", signature(1, 2, isVector(0), same(0, 1), same(0, 2)), 0},
	ConcatVectors:    {"concat_vectors", variadic(1, 2, isVector(0), isVector(1), same(1, 2)), 0},
	ExtractSubvector: {"extract_subvector", signature(1, 2, isVector(0), isVector(1), isInt(2)), 0},
	InsertSubvector:  {"insert_subvector", signature(1, 3, isVector(0), same(0, 1), isVector(2), isInt(3)), 0},

	Load:           {"load", signature(1, 2, isInt(1), same(1, 2)), access},
	Store:          {"store", signature(0, 3, isInt(1), same(1, 2)), access},
	AtomicLoad:     {"AtomicLoad", signature(1, 1, isInt(1)), access},
	AtomicStore:    {"AtomicStore", signature(0, 2, isInt(1)), access},
	AtomicSwap:     {"AtomicSwap", signature(1, 2, isInt(1), same(0, 2)), access},
	AtomicCmpSwap:  {"AtomicCmpSwap", signature(1, 3, isInt(0), isInt(1), same(0, 2), same(0, 3)), access},
	AtomicAdd:      {"AtomicLoadAdd", intAtomic, access},
	AtomicSub:      {"AtomicLoadSub", intAtomic, access},
	AtomicAnd:      {"AtomicLoadAnd", intAtomic, access},
	AtomicOr:       {"AtomicLoadOr", intAtomic, access},
	AtomicXor:      {"AtomicLoadXor", intAtomic, access},
	AtomicNand:     {"AtomicLoadNand", intAtomic, access},
	AtomicMin:      {"AtomicLoadMin", intAtomic, access},
	AtomicMax:      {"AtomicLoadMax", intAtomic, access},
	AtomicUMin:     {"AtomicLoadUMin", intAtomic, access},
	AtomicUMax:     {"AtomicLoadUMax", intAtomic, access},
	AtomicUIncWrap: {"AtomicLoadUIncWrap", intAtomic, access},
	AtomicUDecWrap: {"AtomicLoadUDecWrap", intAtomic, access},
	AtomicUSubCond: {"AtomicLoadUSubCond", intAtomic, access},
	AtomicUSubSat:  {"AtomicLoadUSubSat", intAtomic, access},
	AtomicFAdd:     {"AtomicLoadFAdd", floatAtomic, access},
	AtomicFSub:     {"AtomicLoadFSub", floatAtomic, access},
	AtomicFMin:     {"AtomicLoadFMin", floatAtomic, access},
	AtomicFMax:     {"AtomicLoadFMax", floatAtomic, access},
	AtomicFence:    {"AtomicFence", signature(0, 2, isInt(0), isInt(1)), Chained},
}
