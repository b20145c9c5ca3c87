package wave

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// Matrix is a matrix multiply-add, D = A×B + C: a WMMA, SWMMAC, MFMA or SMFMAC.
type Matrix struct {
	Family  string
	Out     ops.Type
	In      [2]ops.Type
	M, N, K int
	Tied    bool // a 16-bit result keeps the other halves of C's words

	// Modifiers. Each side applies floating-point negation to the operands itself.
	Signed   [2]bool // of integer inputs
	Clamp    bool
	HighHalf bool      // a 16-bit C and D are in the high halves, on gfx11
	Controls [3]uint64 // cbsz, abid and blgp
}

var matrixName = sync.OnceValue(func() *regexp.Regexp {
	const family, shape = `^(WMMA|SWMMAC|MFMA|SMFMAC)`, `(\d+)X(\d+)X(\d+)`
	return regexp.MustCompile(family + `_([A-Z0-9]+)_` + shape + `_?([A-Z]+\d+)(?:_([BF][FP]8))?`)
})

// ParseMatrix reads an opcode without its V_, or an intrinsic's name in the same spelling.
func ParseMatrix(name string) (*Matrix, bool) {
	parts := matrixName().FindStringSubmatch(name)
	if parts == nil {
		return nil, false
	}
	x := &Matrix{Family: parts[1], Tied: strings.Contains(name, "_TIED")}
	x.Out, _ = ops.ParseType(parts[2])
	for i, size := range []*int{&x.M, &x.N, &x.K} {
		*size, _ = strconv.Atoi(parts[3+i])
	}
	x.In[0], _ = ops.ParseType(strings.NewReplacer("IU", "U", "XF", "F").Replace(parts[6]))
	if x.In[1] = x.In[0]; parts[7] != "" {
		x.In[1], _ = ops.ParseType(parts[7])
	}
	return x, x.Out.Bits != 0 && x.In[0].Bits != 0
}

// IsSparse reports whether the operation has an index operand.
func (x *Matrix) IsSparse() bool { return x.Family == "SWMMAC" || x.Family == "SMFMAC" }

// Spread reports whether each 16-bit element of C and D has a word to itself.
func (x *Matrix) Spread(cpu *Processor) bool { return x.Out.Bits == 16 && cpu.Generation == 11 }

// MatrixOperands are A, B, C and the sparse index.
type MatrixOperands struct {
	Sources [3]Bits
	Index   func(lane int) uint64
}

// Digest stands for the operation in a comparison: each lane's result is an uninterpreted
// function of the operation, its modifiers and that lane's operands. Real arithmetic would turn
// most seeded inputs into NaN, and so hide a wrong operand.
func (x *Matrix) Digest(s *State, result Bits, in MatrixOperands) {
	identity := ops.Hash(fmt.Sprint(x.Family, x.Out, x.In, x.M, x.N, x.K, x.Signed, x.Clamp, x.Controls))
	offset, width := x.resultField(s.CPU)
	for lane := range s.Exec.Lanes() {
		h := identity
		if x.IsSparse() {
			h = ops.Mix(h, in.Index(lane))
		}
		for i, source := range in.Sources[:2] {
			for _, row := range source {
				h = ops.Mix(h+uint64(i), uint64(row[lane]))
			}
		}
		for word := range result {
			addend := in.Sources[2].Get(lane, 32*word+offset, width)
			result.Set(lane, 32*word+offset, width, ops.Mix(h+uint64(word), addend))
		}
	}
}

// resultField returns the part of each word of C and D that the operation uses.
func (x *Matrix) resultField(cpu *Processor) (offset, width int) {
	if x.Spread(cpu) {
		return 16 * int(ops.Bit(x.HighHalf)), 16
	}
	return 0, 32
}

// CanMultiply says why Multiply does not model the operation, or returns nil.
func (x *Matrix) CanMultiply() error {
	if x.IsSparse() || x.Controls != [3]uint64{} {
		return errors.New("sparse and broadcasting matrix operations have no arithmetic model")
	}
	return nil
}

// Multiply does the real arithmetic, with the hardware's layouts.
func (x *Matrix) Multiply(s *State, result Bits, in MatrixOperands) {
	stride := x.Out.Bits
	offset, _ := x.resultField(s.CPU)
	if x.Spread(s.CPU) {
		stride = 32
	}
	elements := 32 * len(result) / stride
	blocks := max(elements*s.CPU.Lanes/(x.M*x.N), 1)
	types := x.In
	for i, signed := range x.Signed {
		if signed {
			types[i].Class = ops.Signed
		}
	}
	// A lane holds a run of one row of A, or of one column of B. gfx11 repeats whole rows.
	run := max(x.K*x.M*blocks/s.CPU.Lanes, 1)
	if s.CPU.Generation == 11 {
		run = x.K
	} else if x.Family == "WMMA" {
		run = max(run, 32/types[0].Bits)
	}
	input := func(which, block, line, k int) float64 {
		t := types[which]
		return t.Value(in.Sources[which].Get(line+x.M*(block+blocks*(k/run)), k%run*t.Bits, t.Bits))
	}
	for lane := range s.CPU.Lanes {
		for element := range elements {
			block, row := x.place(s.CPU, lane, element)
			at := element*stride + offset
			sum := x.Out.Value(in.Sources[2].Get(lane, at, x.Out.Bits))
			for k := range x.K {
				sum += input(0, block, row, k) * input(1, block, lane%x.N, k)
			}
			result.Set(lane, at, x.Out.Bits, x.round(sum))
		}
	}
}

func (x *Matrix) round(sum float64) uint64 {
	if x.Out.IsFloat() {
		return x.Out.Round(sum)
	}
	if x.Clamp {
		sum = min(max(sum, -1<<31), 1<<31-1)
	}
	return uint64(int64(sum))
}

// place returns the block and the row of an element of D. Its column is lane modulo N.
func (x *Matrix) place(cpu *Processor, lane, element int) (block, row int) {
	group, groups := lane/x.N, cpu.Lanes/x.N
	switch cpu.Generation {
	case 11:
		return 0, element*groups + group
	case 12:
		return 0, group%2*8 + group/2*4 + element
	}
	height := 4 // of the runs of rows in one lane
	if x.Out.Bits == 64 {
		height = 1
	}
	if x.Out.Bits == 64 && x.M == 4 {
		return group % 4, group / 4
	}
	// Rows of all the blocks are dealt to the groups of lanes, a run at a time.
	dealt := (element/height*groups+group)*height + element%height
	return dealt / x.M, dealt % x.M
}

// IndexBits returns how many bits of a lane's sparse index the operation reads.
func (x *Matrix) IndexBits(cpu *Processor) int {
	if x.Family == "SMFMAC" {
		return 32
	}
	return min(max(x.K*16/cpu.Lanes, 32/x.In[0].Bits*2*int(ops.Bit(x.In[0].Bits == 4))), 32)
}
