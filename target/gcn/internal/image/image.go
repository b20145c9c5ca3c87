// Package image describes the image instructions: loads, stores, atomics, samples, queries and ray tests.
//
// LLVM's lowering picks their opcodes before selection, so a graph has them as nodes with names such as
// IMAGE_SAMPLE_L_V4_V3_nsa_gfx11, and with the instruction's own operands. An operation has an opcode for
// each number of data words and address words in each encoding, which makes thousands. So a rule in
// image.td serves a whole family, and this package reads what only the name says.
package image

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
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
	dataWords    int    // 0 for a ray test, whose name has no sizes, and for a sample with no result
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
		case isSize && o.dataWords == 0 && !strings.Contains(name, "_nortn_"):
			o.dataWords = size
		case isSize:
			o.addressWords = size
		case strings.HasPrefix(word, "gfx"), word == "si", word == "vi":
			o.encoding = word
		case !isSize && word == strings.ToUpper(word):
			operation = append(operation, word)
		}
	}
	o.Operation = strings.Join(operation, "_")
	return o, o.addressWords > 0 || o.start == "BVH"
}

// Writes reports whether the instruction changes the image or, as a sample with no result does, the caches.
func (o Opcode) Writes() bool { return o.takesData || o.start == "SAMPLE" && o.dataWords == 0 }

// IsQuery reports whether the instruction reads only its descriptors.
func (o Opcode) IsQuery() bool { return strings.HasPrefix(o.start, "GET_") }

// PicksChannels reports whether the first field is a mask of the channels that the result has.
func (o Opcode) PicksChannels() bool { return o.picksChannels && !o.Writes() }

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
