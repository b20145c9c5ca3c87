package ops

import (
	"math"
	"testing"

	"github.com/x448/float16"
)

// Both sides of a comparison share these operations, so only known answers can check them.
func TestKnownAnswers(t *testing.T) {
	for _, c := range []struct {
		name          string
		a, b, c, want uint64
	}{
		{"ASHRREV_I16", 17, 0x8000, 0, 0xc000},
		{"MUL_HI_I32", 0xffffffff, 5, 0, 0xffffffff},
		{"MAD_I32_I24", 0x12ffffff, 3, 10, 7},
		{"BFE_I32", 0xf00, 8, 4, 0xffffffff},
		{"ALIGNBIT_B32", 1, 0x80000000, 31, 3},
		{"PERM_B32", 0x11223344, 0x55667788, 0x0c0d0400, 0x00ff4488},
		{"FFBH_I32", 0xfffffff0, 0, 0, 28},
		{"MED3_I32", 5, 0xffffffff, 3, 3},
		{"DOT4_I32_I8", 0xff02, 0x0304, 1, 6},
		{"FMA_F32", 0x3f800001, 0x3f800001, 0xbf800002, 0x28800000},
		{"MIN_F32", 0, 0x80000000, 0, 0x80000000},
		{"CVT_U32_F32", 0xbf800000, 0, 0, 0},
		{"CVT_F32_U64", 1<<63 | 1<<39 | 1, 0, 0, 0x5f000001},
		{"CVT_PKRTZ_F16_F32", 0x7f000000, 0x3f801fff, 0, 0x3c007bff},
		{"CMP_NLT_F32", 0x7fc00000, 0, 0, 1},
	} {
		if got := Lookup(c.name, &Env{Generation: 9}).Apply(c.a, c.b, c.c); got != c.want {
			t.Errorf("%s(%#x, %#x, %#x) = %#x, want %#x", c.name, c.a, c.b, c.c, got, c.want)
		}
	}
}

func TestHalfPrecisionAgreesWithLibrary(t *testing.T) {
	for bits := range uint64(0x7c00) {
		value := float16.Frombits(uint16(bits)).Float32()
		halfway := (value + float16.Frombits(uint16(bits+1)).Float32()) / 2
		if got := F16.Value(bits); got != float64(value) {
			t.Fatalf("Value(%#x) = %v, want %v", bits, got, value)
		}
		for _, v := range []float32{-value, halfway, math.Nextafter32(halfway, 0)} {
			if got, want := F16.Round(float64(v)), uint64(float16.Fromfloat32(v).Bits()); got != want {
				t.Fatalf("Round(%v) = %#x, want %#x", v, got, want)
			}
		}
	}
}
