package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// compareWrites compares the values that each lane stored to each byte, in order. That is
// stricter than comparing memory at the end, which would miss a store that is overwritten.
func (o *outcome) compareWrites() *difference {
	want, got := o.program.Memory.Writes, o.machine.Memory.Writes
	if slices.EqualFunc(want, got, o.isSameWrite) {
		return nil
	}
	want = o.byteWrites(want)
	got = slices.DeleteFunc(o.byteWrites(got), func(w wave.Write) bool { return w.Idle })
	for len(want) > 0 || len(got) > 0 {
		first := slices.Concat(want[:min(len(want), 1)], got[:min(len(got), 1)])
		place := slices.MinFunc(first, byPlace)
		var wantHere, gotHere []wave.Write
		wantHere, want = cutPlace(want, place)
		gotHere, got = cutPlace(got, place)
		if d := o.compareByte(wantHere, gotHere); d != nil {
			return d
		}
	}
	return nil
}

func (o *outcome) isSameWrite(want, got wave.Write) bool {
	unused := ^uint32(intbits.Low(8 * int(want.Size)))
	return want.At == got.At && want.Lane == got.Lane && want.Size == got.Size && want.After == got.After &&
		o.matches(want.Value, want.Undefined|unused, got.Value)
}

func byPlace(a, b wave.Write) int {
	if a.Lane != b.Lane || a.At.Space != b.At.Space {
		return cmp.Or(cmp.Compare(a.Lane, b.Lane), cmp.Compare(a.At.Space, b.At.Space))
	}
	return cmp.Compare(a.At.Address, b.At.Address)
}

// cutPlace takes from the start of a list the writes of one lane to one byte.
func cutPlace(writes []wave.Write, place wave.Write) (here, rest []wave.Write) {
	end := 0
	for end < len(writes) && byPlace(writes[end], place) == 0 {
		end++
	}
	return writes[:end], writes[end:]
}

// byteWrites cuts writes into bytes, sorts them by place, and leaves out spills.
func (o *outcome) byteWrites(writes []wave.Write) (bytes []wave.Write) {
	for _, whole := range writes {
		for i := range int(whole.Size) {
			w := whole
			w.At, w.Size, w.Value, w.Undefined = whole.At.Plus(i), 1, whole.Value>>(8*i)&255, whole.Undefined>>(8*i)&255
			if o.final == nil || !o.final.frame.isSpill(w.At) {
				bytes = append(bytes, w)
			}
		}
	}
	slices.SortStableFunc(bytes, byPlace)
	return bytes
}

// compareByte compares what one lane stored to one byte. The machine may make or skip an idle write.
func (o *outcome) compareByte(want, got []wave.Write) *difference {
	spare := len(got) // how many of the machine's writes can stand for idle ones
	for _, w := range want {
		spare -= int(ops.Bit(!w.Idle))
	}
	for _, w := range want {
		if w.Idle {
			if spare > 0 && o.isSameWrite(w, got[0]) {
				got, spare = got[1:], spare-1
			}
			o.compared = o.compared || w.Undefined == 0
			continue
		}
		if len(got) == 0 {
			return storeDifference(w, "a store", "none")
		}
		if w.After != got[0].After {
			const when = "a store after %d effects"
			return storeDifference(w, fmt.Sprintf(when, w.After), fmt.Sprintf(when, got[0].After))
		}
		if !o.isSameWrite(w, got[0]) {
			return wordDifference("the byte stored to "+w.At.String(), int(w.Lane), w.Value, w.Undefined, got[0].Value)
		}
		got = got[1:]
	}
	if len(got) > 0 {
		return storeDifference(got[0], "none", "a store")
	}
	return nil
}

func storeDifference(w wave.Write, want, got string) *difference {
	return &difference{what: "the store to " + w.At.String(), lane: int(w.Lane), want: want, got: got}
}
