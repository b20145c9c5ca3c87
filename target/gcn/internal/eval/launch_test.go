package eval

import (
	"encoding/binary"
	"path/filepath"
	"testing"

	"github.com/x448/float16"
)

func launchFile(t *testing.T, cpu, name string, grid Grid, args ...Arg) {
	t.Helper()
	stem := filepath.Join("testdata", cpu, name)
	f, code := parseDAG(t, readFile(t, stem+".dag"))[0], parseMIR(t, readFile(t, stem+".mir"))[0]
	if err := Launch(Kernel{Chip: chipOf(t, f.Target), Source: f, Code: Code{Function: code}}, grid, args); err != nil {
		t.Fatal(err)
	}
}

func TestLaunchSharesLDSAcrossWaves(t *testing.T) {
	const groups, size, limit = 3, 100, 250
	for _, cpu := range []string{"gfx803", "gfx1200"} {
		out := make([]byte, 4*groups*size)
		grid := Grid{Groups: [3]uint32{groups}, GroupSize: [3]uint32{size}}
		launchFile(t, cpu, "reverse", grid, Buffer(out), Scalar[int32](limit))
		for i := range groups * size {
			want := uint32(i/size*size + size - 1 - i%size)
			if i >= limit {
				want = 0
			}
			if got := binary.LittleEndian.Uint32(out[4*i:]); got != want {
				t.Fatalf("%s: out[%d] = %d, want %d", cpu, i, got, want)
			}
		}
	}
}

// The kernel gives each lane a row of A and a column of B, and stores D as gfx11 lays it out.
func TestLaunchMultipliesMatrices(t *testing.T) {
	const n = 16
	var a, b [n][n]float32 // b is by column
	var aBytes, bBytes []byte
	for i := range n * n {
		a[i/n][i%n], b[i/n][i%n] = float32(i%7-3), float32(i%11-4)
		aBytes = binary.LittleEndian.AppendUint16(aBytes, float16.Fromfloat32(a[i/n][i%n]).Bits())
		bBytes = binary.LittleEndian.AppendUint16(bBytes, float16.Fromfloat32(b[i/n][i%n]).Bits())
	}
	out := make([]byte, 4*n*n)
	launchFile(t, "gfx1100", "wmma", Grid{GroupSize: [3]uint32{32}}, Buffer(aBytes), Buffer(bBytes), Buffer(out))
	var got [32][8]float32
	if _, err := binary.Decode(out, binary.LittleEndian, &got); err != nil {
		t.Fatal(err)
	}
	for i := range n * n {
		row, column, want := i/n, i%n, float32(0)
		for k := range n {
			want += a[row][k] * b[column][k]
		}
		if d := got[row%2*n+column][row/2]; d != want {
			t.Fatalf("D[%d][%d] = %v, want %v", row, column, d, want)
		}
	}
}
