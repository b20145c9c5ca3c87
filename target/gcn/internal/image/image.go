// Package image describes the image instructions: loads, stores, atomics, samples, queries and ray tests.
//
// LLVM's lowering picks their opcodes before selection, so a graph has them as nodes with names such as
// IMAGE_SAMPLE_L_V4_V3_nsa_gfx11, and with the instruction's own operands. An operation has an opcode for
// each number of data words and address words in each encoding, which makes thousands. So they have no
// records in the rules: all that selection needs follows from the parts of the name.
package image

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

const prefix = "IMAGE_"

// Is reports whether a name is that of an image instruction.
func Is(name string) bool { return strings.HasPrefix(name, prefix) }

// family is the operations whose names start alike.
type family struct {
	start string
	// descriptors counts the scalar operands: the resource, and the sampler if there is one.
	descriptors   int
	takesData     bool // ahead of the address
	picksChannels bool // the first field says which channels the result has
}

var families = []family{
	{start: "SAMPLE", descriptors: 2, picksChannels: true},
	{start: "GET_LOD", descriptors: 2, picksChannels: true},
	{start: "GATHER4", descriptors: 2},
	{start: "LOAD", descriptors: 1, picksChannels: true},
	{start: "GET_RESINFO", descriptors: 1, picksChannels: true},
	{start: "MSAA_LOAD", descriptors: 1},
	{start: "BVH", descriptors: 1},
	{start: "STORE", descriptors: 1, takesData: true},
	{start: "ATOMIC", descriptors: 1, takesData: true},
}

// Opcode is what the name of an image instruction says.
type Opcode struct {
	family
	Operation    string // the name without its sizes and encoding
	dataWords    int    // 0 for a ray test, whose name has no sizes
	addressWords int
	encoding     string // the processor that brought it in; empty for the first
}

// Parse takes a name apart.
func Parse(name string) (o Opcode, ok bool) {
	at := slices.IndexFunc(families, func(f family) bool { return strings.HasPrefix(name, prefix+f.start) })
	if at < 0 {
		return o, false
	}
	o.family = families[at]
	var operation []string
	for word := range strings.SplitSeq(name, "_") {
		size, err := strconv.Atoi(strings.TrimPrefix(word, "V"))
		switch isSize := err == nil && word[0] == 'V'; {
		case isSize && o.dataWords == 0:
			o.dataWords = size
		case isSize:
			o.addressWords = size
		case strings.HasPrefix(word, "gfx"):
			o.encoding = word
		case !isSize && word == strings.ToUpper(word):
			operation = append(operation, word)
		}
	}
	o.Operation = strings.Join(operation, "_")
	return o, o.dataWords > 0 || o.start == "BVH"
}

// Writes reports whether the instruction changes the image.
func (o Opcode) Writes() bool { return o.takesData }

// PicksChannels reports whether the first field is a mask of the channels that the result has.
func (o Opcode) PicksChannels() bool { return o.picksChannels }

// Channel returns which channel a word of the result holds, under such a mask. Any status word follows them.
func Channel(mask uint64, word int) int {
	const status = 4
	for range word {
		mask &= mask - 1
	}
	return min(bits.TrailingZeros64(mask), status)
}

// Layout says where the kinds of operand start among those of a node. They are in this order: the
// chain, the data, the address in one or several registers, the descriptors, and the fields.
type Layout struct{ Address, Descriptors, Fields int }

// LayoutOf returns the layout of a node that has this opcode.
func (o Opcode) LayoutOf(f *dag.Function, n *dag.Node) (l Layout) {
	operands := f.Operands(n)
	if n.HasChain() {
		l.Address++
	}
	if o.takesData {
		l.Address++
	}
	l.Fields = len(operands)
	for l.Fields > 0 && f.Def(operands[l.Fields-1]).Op == dag.TargetConstant {
		l.Fields--
	}
	l.Descriptors = l.Fields - o.descriptors
	return l
}

// Check reports why a node cannot be this instruction on a processor.
func (o Opcode) Check(c *chip.Chip, f *dag.Function, n *dag.Node) error {
	if !c.Has("image-insts") {
		return fmt.Errorf("%s has no image instructions", c.CPU)
	}
	if o.encoding != encodingOf(c) {
		return fmt.Errorf("the opcode is not in the image encoding of %s; capture the function for it", c.CPU)
	}
	l, operands := o.LayoutOf(f, n), f.Operands(n)
	if l.Descriptors <= l.Address || l.Fields == len(operands) {
		return errors.New("it must have an address, its descriptors, and then its fields as TargetConstants")
	}
	for _, v := range operands[l.Descriptors:l.Fields] {
		if t := f.Type(v); t != dag.Vector(dag.I32, 4) && t != dag.Vector(dag.I32, 8) {
			return fmt.Errorf("a descriptor must be v4i32 or v8i32, not %s", t)
		}
	}
	data := n.Types[0]
	if o.takesData {
		data = f.Type(operands[l.Address-1])
	}
	if words := (data.Bits() + 31) / 32; o.dataWords != 0 && words != o.dataWords {
		return fmt.Errorf("the opcode has %d words of data, but the node has %d", o.dataWords, words)
	}
	if o.dataWords == 0 || f.IsCaptured() { // LLVM lets spare bits of a field through, and llc ignores them
		return nil
	}
	return cmp.Or(o.checkAddress(f, operands[l.Address:l.Descriptors]), o.checkFields(c, f, operands[l.Fields:]))
}

func encodingOf(c *chip.Chip) string {
	switch {
	case c.Generation >= chip.GFX10:
		return fmt.Sprint("gfx", int(c.Generation))
	case c.Has("gfx90a-insts"):
		return "gfx90a"
	}
	return ""
}
