package kernel_test

import (
	"regexp"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
)

type buildFunc = func(b *kernel.Builder)

func atomicOn(space kernel.Space, op dag.Op, t dag.Type, scope kernel.Scope) buildFunc {
	return func(b *kernel.Builder) { b.Atomic(op, b.Pointer("p", space), b.Param("x", t), dag.Monotonic, scope) }
}

func copyFromFlat(t dag.Type, access kernel.Access) buildFunc {
	return func(b *kernel.Builder) {
		from, to := b.Pointer("from", kernel.Flat), b.Pointer("to", kernel.Global)
		b.Store(to, b.LoadWith(t, from, access))
	}
}

func storeToTwoLocals(b *kernel.Builder) {
	bytes, words := b.Pointer("bytes", kernel.Local), b.Pointer("words", kernel.Local)
	b.Store(bytes, b.Param("x", dag.I8))
	b.Store(words, b.Param("y", dag.I64))
}

// The evaluator does not model what goes wrong in these cases, so they look at the code that llc finishes.
func TestDefaultsAvoidWhatTheHardwareGetsWrong(t *testing.T) {
	type counts = map[string]int // of matches in the assembly
	for _, c := range []struct {
		name, cpu string
		isKernel  bool
		build     buildFunc
		want      counts
	}{
		{"an f32 atomic add would flush denormals", "gfx90a", true,
			atomicOn(kernel.Global, dag.AtomicFAdd, dag.F32, kernel.Agent),
			counts{"global_atomic_add_f32": 0, "global_atomic_cmpswap": 1}},
		{"an f64 atomic add fails on fine-grained memory", "gfx90a", true,
			atomicOn(kernel.Global, dag.AtomicFAdd, dag.F64, kernel.System),
			counts{"global_atomic_add_f64": 0, "global_atomic_cmpswap": 1}},
		{"PCIe does not carry an atomic or", "gfx900", true,
			atomicOn(kernel.Global, dag.AtomicOr, dag.I32, kernel.System),
			counts{"global_atomic_or": 0, "global_atomic_cmpswap": 1}},
		{"a 64-bit flat atomic on the stack is dropped", "gfx900", false,
			atomicOn(kernel.Flat, dag.AtomicAdd, dag.I64, kernel.Agent),
			counts{"flat_atomic": 1, "src_private_base|SH_MEM_BASES": 1}},
		{"LDS and the stack take no unaligned flat access", "gfx803", false,
			copyFromFlat(dag.I32, kernel.Access{Align: 1}),
			counts{"flat_load_dword": 0, "flat_load_[us]byte": 4}},
		{"a flat access reaches one word of the stack", "gfx803", false,
			copyFromFlat(dag.Vector(dag.I32, 4), kernel.Access{}),
			counts{"flat_load_dwordx": 0, "flat_load_dword ": 4}},
		{"the runtime aligns LDS only as the metadata asks", "gfx900", true,
			storeToTwoLocals,
			counts{"dynamic_shared_pointer": 2, `pointee_align: +16\n`: 2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := kerneltest.Selector(t, c.cpu)
			b := kernel.NewFunction(s, "f", 0)
			if c.isKernel {
				b = kernel.New(s, "k", kernel.Options{})
			}
			c.build(b)
			assembly := kerneltest.Assembly(t, s, kerneltest.Select(t, s, kerneltest.Finish(t, b), nil))
			for pattern, want := range c.want {
				if got := len(regexp.MustCompile(pattern).FindAllString(assembly, -1)); got != want {
					t.Errorf("%s occurs %d times, want %d:\n%s", pattern, got, want, assembly)
				}
			}
		})
	}
}
