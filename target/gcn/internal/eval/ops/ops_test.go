package ops

import (
	"math"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/gcn-isel/gcn-isel/dag"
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
			got, want := F16.Round(float64(v)), uint64(float16.Fromfloat32(v).Bits())
			if got != want || roundToHalf(float64(v)) != want {
				t.Fatalf("Round(%v) = %#x, want %#x", v, got, want)
			}
		}
	}
}

func TestBatchAgreesWithSingleLanes(t *testing.T) {
	names := []string{"CNDMASK_B32", "CMP_LT_I16", "CMP_GE_U64", "CVT_OFF_F32_I4", "AND_B16", "OR_B64"}
	for stem, d := range integerOps() {
		if d.rows != nil {
			names = append(names, stem+"_B32")
		}
	}
	names = append(names, "CVT_F16_F32", "CVT_F16_F64", "CVT_F32_F16", "CVT_F32_F64", "CVT_I32_F32")
	for stem := range floatOps() {
		names = append(names, stem+"_F16", stem+"_F32", stem+"_F64")
	}
	for _, condition := range FloatConditions {
		names = append(names, "CMP_"+condition+"_F32", "CMP_"+condition+"_F64")
	}
	for _, condition := range IntegerConditions {
		names = append(names, "CMP_"+condition+"_I32", "CMP_"+condition+"_U32")
	}
	for _, name := range names {
		for _, mode := range []dag.Mode{0, dag.FlushF32Inputs | dag.FlushF64F16Outputs} {
			op, b := Lookup(name, &Env{Mode: mode, Generation: 9}), Batch{Len: BatchSize}
			for lane := range BatchSize {
				for i := range op.Arity {
					h := Mix(Hash(name), uint64(4*lane+i))
					// Shifting in sign bits gives NaNs and denormals.
					b.In[i][lane] = uint64(int64(h)>>(h&8)) >> (64 - op.In[i].Bits)
				}
				b.Carry[lane] = lane%2 == 0
			}
			op.ApplyAll(&b)
			for lane, got := range b.Out {
				op.Carry = lane%2 == 0
				if want := op.Apply(b.In[0][lane], b.In[1][lane], b.In[2][lane]); got != want {
					t.Fatalf("%s in lane %d is %#x in a batch and %#x alone", name, lane, got, want)
				}
			}
			if op.HasRows() && op.CanApplyRows() {
				checkRows(t, name, op, &b)
			}
		}
	}
}

// In each case the exact sum is just off a point between two f32s, to which an f64 would round it.
func TestFusedRowsRoundOnce(t *testing.T) {
	op, b := Lookup("FMA_F32", &Env{}), Batch{Len: BatchSize}
	for lane, operands := range [][3]uint64{
		{0x3f800800, 0x3f800800, 0x00000001},
		{0x3f801000, 0x3f800c00, 0x80000001},
		{0x1a000001, 0x19fffffe, 0x00400001},
	} {
		b.In[0][lane], b.In[1][lane], b.In[2][lane] = operands[0], operands[1], operands[2]
	}
	op.ApplyAll(&b)
	if want := []uint64{0x3f801001, 0x3f801c01, 0x00400001}; !slices.Equal(b.Out[:len(want)], want) {
		t.Errorf("got %x, want %x", b.Out[:len(want)], want)
	}
	checkRows(t, "FMA_F32", op, &b)
}

// checkRows holds an operation on rows against a batch that has its results.
func checkRows(t *testing.T, name string, op *Op, b *Batch) {
	var words [4][2][BatchSize]uint32
	r, lanes := Rows{Out: Words{&words[3][0], &words[3][1]}}, make([]uint8, BatchSize)
	for lane := range BatchSize {
		for i := range r.In {
			r.In[i] = Words{&words[i][0], &words[i][1]}
			r.In[i].Low[lane], r.In[i].High[lane] = uint32(b.In[i][lane]), uint32(b.In[i][lane]>>32)
		}
		lanes[lane], r.Carry = uint8(lane), r.Carry|Bit(lane%2 == 0)<<lane
	}
	flagged := op.ApplyRows(&r, lanes)
	for lane, want := range b.Out {
		isFlagged := op.Out.Bits == 1 && want == 1 || op.Out.IsFloat() && op.Out.Is(want, NaN)
		got := uint64(r.Out.High[lane])<<32 | uint64(r.Out.Low[lane])
		if got != want || flagged>>lane&1 != Bit(isFlagged) {
			t.Fatalf("%s in lane %d is %#x, with the flags %#x, want %#x", name, lane, got, flagged, want)
		}
	}
}
