package tablegen

// Limits on the input, each far above what LLVM's own targets need.
const (
	// MaxFileSize is the size in bytes of one file.
	MaxFileSize = 64 << 20
	// MaxSourceSize is the size in bytes of all files, each inclusion counted.
	MaxSourceSize = 256 << 20
	// MaxIncludeDepth is how deep includes may nest.
	MaxIncludeDepth = 100
	// MaxIncludes is the number of include directives followed.
	MaxIncludes = 50_000
	// MaxNesting is how deep statements, values and types may nest in the text.
	MaxNesting = 1000
	// MaxValueDepth is how deep a computed value may nest.
	MaxValueDepth = 10_000
	// MaxValueSize is the number of elements and bytes of text in one value,
	// nested ones included.
	MaxValueSize = 1 << 26
	// MaxInstantiationDepth is how deep class instances may create one another.
	// Multiclasses need no such limit: a defm copies a finished expansion.
	MaxInstantiationDepth = 2000
	// MaxEvaluationDepth is the length of a chain of values that each wait for
	// the next.
	MaxEvaluationDepth = 50_000
	// MaxRecords is the number of defs.
	MaxRecords = 1 << 21
	// MaxListLength is the length of a list, a range or a dag.
	MaxListLength = 1 << 20
	// MaxStringLength is the size in bytes of a computed string.
	MaxStringLength = 16 << 20
	// MaxBitsWidth is the largest n of bits<n>.
	MaxBitsWidth = 1 << 16
	// MaxBaseWork is the number of evaluation steps that any input may take.
	// A step is about one value visited or copied.
	MaxBaseWork = 1 << 27
	// MaxWorkPerByte is the number of further steps that each byte of source
	// earns, so that a small runaway input fails fast and a large target fits.
	MaxWorkPerByte = 1024
)

// Costs in steps of the things that are dearer than visiting a value.
const (
	recordCost    = 48
	instanceCost  = 256
	nodeCost      = 8
	iterationCost = 16
	elementCost   = 3
	bytesPerStep  = 4
)

// budget is the number of evaluation steps that an input may take.
type budget struct{ base, perByte int64 }

var defaultBudget = budget{base: MaxBaseWork, perByte: MaxWorkPerByte}

// spend charges steps to the budget.
func (ev *evaluator) spend(steps int) {
	ev.stepsLeft -= int64(steps)
	if ev.stepsLeft < 0 {
		ev.failOverBudget()
	}
}

func (ev *evaluator) failOverBudget() {
	ev.failf(ev.statement, "expansion takes too much work (limit: %d steps, and %d more for each byte of source)",
		ev.budget.base, ev.budget.perByte)
}

// reserveList accounts for a list of n elements before it is allocated.
func (ev *evaluator) reserveList(at location, n uint64) {
	if n > MaxListLength {
		ev.failf(at, "list of %d elements is too long (limit: %d)", n, MaxListLength)
	}
	ev.spend(int(n) * elementCost)
}

// reserveString accounts for a string of n bytes before it is allocated.
func (ev *evaluator) reserveString(at location, n int) {
	if n > MaxStringLength {
		ev.failf(at, "string of %d bytes is too long (limit: %d)", n, MaxStringLength)
	}
	ev.spend(n / bytesPerStep)
}

// checkWidth refuses a bits value or type that is too wide.
func (ev *evaluator) checkWidth(at location, width int64) {
	if width > MaxBitsWidth {
		ev.failf(at, "bits<%d> is too wide (limit: %d)", width, MaxBitsWidth)
	}
}
