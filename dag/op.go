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
	InlineAsm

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
