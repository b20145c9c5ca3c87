package examples_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
)

type builder func(*gcn.Selector) (*dag.Function, error)

// onEveryExample runs a benchmark for each of the kernels.
func onEveryExample(b *testing.B, measure func(b *testing.B, s *gcn.Selector, build builder)) {
	s := kerneltest.Selector(b, "gfx1100")
	var all []builder
	for _, e := range examplesFor(s) {
		all = append(all, e.build)
	}
	for _, e := range learning {
		all = append(all, e.build)
	}
	for _, build := range all {
		f, err := build(s)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(f.Name, func(b *testing.B) {
			b.ReportAllocs()
			measure(b, s, build)
		})
	}
}

func BenchmarkBuildAndSelect(b *testing.B) {
	onEveryExample(b, func(b *testing.B, s *gcn.Selector, build builder) {
		var code isel.Function
		for b.Loop() {
			f, err := build(s)
			if err == nil {
				err = s.SelectInto(f, &code)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkWarmCompile shows what Compile allocates, beside the size of its result.
func BenchmarkWarmCompile(b *testing.B) {
	onEveryExample(b, func(b *testing.B, s *gcn.Selector, build builder) {
		f, err := build(s)
		var object []byte
		for err == nil && b.Loop() {
			object, err = s.Compile(f)
		}
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(object)), "B/object")
	})
}

// BenchmarkBuildAndCompile also reports how many times as long llc and ld.lld take on the kernel's MIR.
func BenchmarkBuildAndCompile(b *testing.B) {
	onEveryExample(b, func(b *testing.B, s *gcn.Selector, build builder) {
		f, err := build(s)
		theirs := timeThroughLLVM(b, s, kerneltest.MIR(b, s, kerneltest.Select(b, s, f, err)))
		for b.Loop() {
			if f, err = build(s); err == nil {
				_, err = s.Compile(f)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(theirs.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "x-llvm")
	})
}

// timeThroughLLVM returns the least of a few times that LLVM takes to make a code object of some MIR.
func timeThroughLLVM(b *testing.B, s *gcn.Selector, mir string) time.Duration {
	llvm, least := llvmtest.Require(b, "ld.lld"), time.Hour
	object, linked := filepath.Join(b.TempDir(), "k.o"), filepath.Join(b.TempDir(), "k.hsaco")
	for range 5 {
		start := time.Now()
		_, err := llvm.Run(b.Context(), "llc", mir,
			"-x", "mir", "-start-after=amdgpu-isel", "-mcpu="+s.Target().CPU, "-filetype=obj", "-o", object)
		if err == nil {
			_, err = llvm.Run(b.Context(), "ld.lld", "", "-shared", object, "-o", linked)
		}
		if err != nil {
			b.Fatal(err)
		}
		least = min(least, time.Since(start))
	}
	return least
}
