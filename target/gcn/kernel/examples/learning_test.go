package examples_test

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/examples"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

type gridLauncher func(grid verify.Grid, args ...verify.Arg)

var learning = []struct {
	build func(*gcn.Selector) (*dag.Function, error)
	check func(*testing.T, gridLauncher)
}{
	{examples.Softmax, checkSoftmax}, {examples.LayerNorm, checkLayerNorm}, {examples.ByteProduct, checkByteProduct},
	{examples.TiledProduct, checkTiledProduct}, {examples.PrefixSum, checkPrefixSum}, {examples.LookUp, checkLookUp},
}

func TestLearningKernelsGiveTheHostsValues(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		for _, e := range learning {
			f, err := e.build(s)
			if kerneltest.Select(t, s, f, err); !kerneltest.CanCompile(s) {
				continue
			}
			t.Run(f.Name, func(t *testing.T) {
				e.check(t, func(grid verify.Grid, args ...verify.Arg) {
					if err := kerneltest.Compile(t, s, f).Launch(f.Name, grid, args...); err != nil {
						t.Fatal(err)
					}
				})
			})
		}
	})
}

func groups(x, y uint32) verify.Grid {
	return verify.Grid{Groups: [3]uint32{x, y}, GroupSize: [3]uint32{examples.GroupSize}}
}

func buffer[T any](values []T) verify.Arg { return verify.Buffer(kerneltest.Bytes(values)) }

const rows, columns = 2, 300

// checkRows launches a kernel on rows of floats, and compares each with what the host makes of it.
func checkRows(t *testing.T, launch gridLauncher, host func(row []float32) []float32, more ...verify.Arg) {
	in, out := smallIntegers[float32](rows*columns), make([]byte, 4*rows*columns)
	launch(groups(rows, 1), append([]verify.Arg{buffer(in), verify.Buffer(out), verify.Scalar[int32](columns)},
		more...)...)
	want := append(host(in[:columns]), host(in[columns:])...)
	if diff := cmp.Diff(want, kerneltest.Values[float32](out), cmpopts.EquateApprox(1e-4, 1e-30)); diff != "" {
		t.Errorf("(-host +kernel):\n%s", diff)
	}
}

func sumOf(row []float32, term func(x float64) float64) (sum float64) {
	for _, x := range row {
		sum += term(float64(x))
	}
	return sum
}

func checkSoftmax(t *testing.T, launch gridLauncher) {
	checkRows(t, launch, func(row []float32) (out []float32) {
		sum := sumOf(row, math.Exp)
		for _, x := range row {
			out = append(out, float32(math.Exp(float64(x))/sum))
		}
		return out
	})
}

func checkLayerNorm(t *testing.T, launch gridLauncher) {
	const shift = 100
	scale := smallIntegers[float32](columns)
	checkRows(t, launch, func(row []float32) (out []float32) {
		mean := sumOf(row, func(x float64) float64 { return x }) / columns
		variance := sumOf(row, func(x float64) float64 { return (x - mean) * (x - mean) }) / columns
		for i, x := range row {
			out = append(out, float32((float64(x)-mean)/math.Sqrt(variance+examples.Epsilon))*scale[i]+shift)
		}
		return out
	}, buffer(scale), buffer(slices.Repeat([]float32{shift}, columns)))
}

func checkByteProduct(t *testing.T, launch gridLauncher) {
	const n, runs, length = 70, 2, 32
	bytes, want := make([]int8, (rows+n)*length), make([]int32, rows*n)
	for i, x := range smallIntegers[int32](len(bytes)) {
		bytes[i] = int8(6 * x)
	}
	a, b := bytes[:rows*length], bytes[rows*length:]
	for i := range want {
		for k := range length {
			want[i] += int32(a[i/n*length+k]) * int32(b[i%n*length+k])
		}
	}
	out := make([]byte, 4*len(want))
	launch(groups(1, rows), buffer(a), buffer(b), verify.Buffer(out), verify.Scalar[int32](n),
		verify.Scalar[int32](runs))
	expect(t, out, want)
}

func checkTiledProduct(t *testing.T, launch gridLauncher) {
	const n = 2 * examples.Tile
	a, b, want := smallIntegers[float32](n*n), smallIntegers[float32](n*n+1), make([]float32, n*n)
	for i := range want {
		for k := range n {
			want[i] += a[i/n*n+k] * b[k*n+i%n]
		}
	}
	out := make([]byte, 4*len(want))
	grid := verify.Grid{Groups: [3]uint32{2, 2}, GroupSize: [3]uint32{examples.Tile, examples.Tile}}
	launch(grid, buffer(a), buffer(b), verify.Buffer(out), verify.Scalar[int32](n))
	expect(t, out, want)
}

func checkPrefixSum(t *testing.T, launch gridLauncher) {
	in := smallIntegers[int32](2 * examples.GroupSize)
	want, out := slices.Clone(in), make([]byte, 4*len(in))
	for i := range want {
		if i%examples.GroupSize > 0 {
			want[i] += want[i-1]
		}
	}
	launch(groups(2, 1), buffer(in), verify.Buffer(out))
	expect(t, out, want)
}

func checkLookUp(t *testing.T, launch gridLauncher) {
	data := []byte{0x0c, 0x10, 0xfd, 0x2e, '!'}
	launch(groups(1, 1), verify.Buffer(data), verify.Scalar[int32](4))
	expect(t, data, []byte("c0de!"))
}

// mostCycles is how many cycles a kernel may take for each of clang's.
const mostCycles = 1.05

func TestLearningKernelsAreAsFastAsClangs(t *testing.T) {
	llvm := llvmtest.Require(t, "clang", "llvm-mca")
	for _, cpu := range []string{"gfx942", "gfx1200"} {
		s := kerneltest.Selector(t, cpu)
		// The last three options give clang the builder's defaults: whole work-groups, denormals, and
		// correctly rounded division.
		theirs, err := llvm.Run(t.Context(), "clang", "", "-target", llvmtest.Triple, "-mcpu="+cpu, "-nogpulib", "-O2",
			"-fno-unroll-loops", "-S", "-o", "-", "testdata/learning.cl", "-cl-uniform-work-group-size",
			"-Xclang", "-fdenormal-fp-math-f32=ieee", "-cl-fp32-correctly-rounded-divide-sqrt")
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range learning {
			f, err := e.build(s)
			if err != nil {
				t.Fatal(err)
			}
			t.Run(cpu+"/"+f.Name, func(t *testing.T) {
				ours, theirs := assemblyOf(t, s, f), codeOf(t, theirs, f.Name)
				got, want := cyclesOf(t, llvm, cpu, ours), cyclesOf(t, llvm, cpu, theirs)
				if t.Logf("%d cycles, clang %d", got, want); float64(got) > mostCycles*float64(want) {
					t.Errorf("too slow.\nOurs:%s\nclang's:%s", ours, theirs)
				}
			})
		}
	}
}

func assemblyOf(t *testing.T, s *gcn.Selector, f *dag.Function) string {
	var object gcn.Object
	compiled, err := s.CompileFunction(f, gcn.CompileOptions{Format: gcn.Assembly})
	if err == nil {
		err = object.Add(compiled)
	}
	if err != nil {
		t.Fatal(err)
	}
	text, err := object.Append(nil, gcn.Assembly)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var (
	instruction = regexp.MustCompile(`(?m)^\s+(?:[sv]|ds|global|flat|buffer|scratch)_.*`)
	untimed     = regexp.MustCompile(`s_c?branch|s_endpgm|s_code_end|@`)
)

// cyclesOf returns llvm-mca's time for one wave to run each instruction once, in order.
func cyclesOf(t *testing.T, llvm *llvmtest.Toolchain, cpu, code string) int {
	lines := slices.DeleteFunc(instruction.FindAllString(code, -1), untimed.MatchString)
	summary, err := llvm.Run(t.Context(), "llvm-mca", strings.Join(lines, "\n"), "-mtriple=amdgcn", "-mcpu="+cpu,
		"-iterations=1", "-skip-unsupported-instructions=any", "-all-views=false", "-summary-view")
	if err != nil {
		t.Fatal(err)
	}
	cycles, err := strconv.Atoi(strings.TrimSpace(between(t, summary, "Total Cycles:", "\n")))
	if err != nil {
		t.Fatal(err)
	}
	return cycles
}
