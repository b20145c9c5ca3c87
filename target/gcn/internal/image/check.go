package image

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// EncodingOn returns what the operation's names end in on a processor, if anything.
func (o Opcode) EncodingOn(c *chip.Chip) string {
	switch {
	case c.Generation >= chip.GFX10:
		return fmt.Sprint("gfx", int(c.Generation))
	case c.Has("gfx90a-insts"):
		return "gfx90a"
	case o.start != "ATOMIC":
		return ""
	case c.Generation >= chip.GFX8: // it gave the atomics other numbers
		return "vi"
	}
	return "si"
}

// ErrReturnsRay refuses the instructions that have three results, where a rule has at most two.
var ErrReturnsRay = errors.New("the ray tests that also return the ray are not supported")

const allChannels = 0b1111

// instruction is a node, with the names that its rule gives to its operands.
type instruction struct {
	Opcode
	chip     *chip.Chip
	f        *dag.Function
	operands []dag.Value
	inputs   []table.Operand
}

// Check reports why a node's operands do not agree with its name, or with each other. inputs describes
// each of its operands but the chain. A node that is no image instruction passes.
func Check(c *chip.Chip, f *dag.Function, n *dag.Node, inputs []table.Operand) error {
	name := f.OpName(n.Op)
	opcode, ok := Parse(name)
	switch {
	case !Is(name):
		return nil
	case !ok:
		return errors.New("no image instruction has this name")
	case n.Types[1].IsValue():
		return ErrReturnsRay
	case opcode.encoding != opcode.EncodingOn(c):
		return fmt.Errorf("the opcode is not in the image encoding of %s; capture the function for it", c.CPU)
	case opcode.IsQuery() && f.MemOperand(n) != nil:
		return errors.New("it reads only its descriptors, so it cannot have a memory operand")
	}
	in := instruction{opcode, c, f, f.Operands(n), inputs}
	if n.HasChain() {
		in.operands = in.operands[1:]
	}
	if mask := in.field("dmask"); mask&^allChannels != 0 && !f.IsCaptured() { // llc ignores LLVM's spare bits
		return fmt.Errorf("dmask must be from 0 to %d", allChannels)
	}
	if err := in.checkDescriptors(); err != nil || opcode.addressWords == 0 {
		return err
	}
	return cmp.Or(in.checkData(n.Types[0]), in.checkAddress())
}

func wordsOf(t dag.Type) int { return (t.Bits() + 31) / 32 }

// words counts the words of the operands that have a name.
func (in *instruction) words(name string) (count int) {
	for i, input := range in.inputs {
		if input.Name == name {
			count += wordsOf(in.f.Type(in.operands[i]))
		}
	}
	return count
}

// field returns an immediate, or 0 if the instruction has none of that name.
func (in *instruction) field(name string) int {
	at := slices.IndexFunc(in.inputs, func(input table.Operand) bool { return input.Name == name })
	if at < 0 {
		return 0
	}
	value, _ := in.f.Constant(in.operands[at])
	return int(value)
}

func (in *instruction) isSet(flag string) bool { return in.field(flag) != 0 }

func (in *instruction) checkDescriptors() error {
	for i, input := range in.inputs {
		given, wanted := in.f.Type(in.operands[i]), dag.Vector(dag.I32, 4)
		if input.Name == "srsrc" && !strings.HasPrefix(in.start, "BVH") {
			wanted = dag.Vector(dag.I32, 8)
		}
		if (input.Name == "srsrc" || input.Name == "ssamp") && given != wanted {
			return fmt.Errorf("the descriptor $%s must be %s, not %s", input.Name, wanted, given)
		}
	}
	return nil
}

// IsDescriptor reports whether a type can hold a resource or a sampler.
func IsDescriptor(t dag.Type) bool { return t == dag.Vector(dag.I32, 4) || t == dag.Vector(dag.I32, 8) }

func (in *instruction) checkData(result dag.Type) error {
	if given := cmp.Or(in.words("vdata"), wordsOf(result)); given != in.dataWords {
		return fmt.Errorf("the opcode has %d words of data, but the node has %d", in.dataWords, given)
	}
	if in.takesData || in.dataWords == 0 {
		return nil
	}
	wanted := bits.OnesCount(uint(in.field("dmask") & allChannels))
	if in.start == "GATHER4" {
		wanted = 4
	}
	if in.isSet("d16") && !in.chip.Has("unpacked-d16-vmem") {
		wanted = (wanted + 1) / 2
	}
	if in.isSet("tfe") || in.isSet("lwe") {
		wanted++ // for the status
	}
	if wanted > in.dataWords {
		return fmt.Errorf("its fields ask for %d words of data, but the opcode has %d", wanted, in.dataWords)
	}
	return nil
}

func (in *instruction) checkAddress() error {
	const largestExact = 12 // a longer address is padded
	differ := func(given, wanted int) bool { return given < wanted || given > wanted && wanted <= largestExact }
	given := in.words("vaddr")
	if differ(given, in.addressWords) {
		return fmt.Errorf("the opcode has %d words of address, but the node has %d", in.addressWords, given)
	}
	dim := in.field("dim")
	if in.chip.Generation < chip.GFX10 || dim < 0 || dim >= len(Dimensions) { // the descriptor says it before gfx10
		return nil
	}
	if wanted := in.AddressWords(Dimensions[dim], in.isSet("a16"), in.chip); differ(given, wanted) {
		return fmt.Errorf("a %s image takes %d words of address, but the node has %d", Dimensions[dim].Name, wanted,
			given)
	}
	return nil
}

// Dimension is a shape of image.
type Dimension struct {
	Name        string
	axes        int // along which it has gradients
	coordinates int // those, and any face, layer and sample
}

// Dimensions is indexed by the field dim.
var Dimensions = []Dimension{
	{"1D", 1, 1}, {"2D", 2, 2}, {"3D", 3, 3}, {"cube", 2, 3},
	{"1D array", 1, 2}, {"2D array", 2, 3}, {"2D multisample", 2, 3}, {"2D multisample array", 2, 4},
}

// AddressWords returns the length of the operation's address in an image of a dimension. With a16, the
// coordinates and the level of detail have 16 bits each.
func (o Opcode) AddressWords(d Dimension, a16 bool, c *chip.Chip) (words int) {
	parts, narrow := strings.Split(o.Operation, "_"), d.coordinates
	if o.start == "GET_RESINFO" {
		narrow = 1 // the level alone
	}
	for _, part := range parts {
		switch part {
		case "O", "B", "C": // an offset, a bias, a depth to compare with
			words++
		case "L", "CL", "MIP":
			narrow++
		case "D", "CD": // a gradient along each axis, for each of the screen's two
			if slices.Contains(parts, "G16") || a16 && !c.Has("g16") {
				words += (d.axes + 1) / 2 * 2
			} else {
				words += 2 * d.axes
			}
		}
	}
	if a16 {
		narrow = (narrow + 1) / 2
	}
	return words + narrow
}
