package synth

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
)

// imageMembers has, for a family of image instructions, some endings that make an operation of it.
// A family that is not here is one itself.
var imageMembers = map[string][]string{
	"IMAGE_LOAD": {"", "_MIP"}, "IMAGE_STORE": {"", "_MIP"}, "IMAGE_ATOMIC": {"_ADD", "_SWAP", "_UMAX"},
	"IMAGE_GATHER4": {"", "_L", "_C_B"},
}

// imageShape is an opcode, and the operands that suit it.
type imageShape struct {
	opcode         string
	data, resource dag.Type
	address        []dag.Type
	fields         map[string]int64 // those that are not zero
}

// imageInstruction writes a member of a family, with the operands that the rule's instruction lists.
func (g *grower) imageInstruction(family string) []value {
	family = strings.TrimSuffix(family, "_*")
	shapeOf := g.imageAccess
	if strings.Contains(family, "BVH") {
		shapeOf = g.rayTest
	}
	shape := shapeOf(family)
	operands, verb := []value{g.chain}, loads
	for _, name := range g.rule.Result.Children[0].Def.Field("InOperandList").(*tablegen.Dag).Names {
		switch name {
		case "vdata":
			operands, verb = append(operands, g.input(shape.data)), stores
		case "vaddr":
			for _, t := range shape.address {
				operands = append(operands, g.input(t))
			}
		case "srsrc":
			operands = append(operands, g.fresh(shape.resource, false))
		case "ssamp":
			operands = append(operands, g.fresh(wordsType(4), false))
		default:
			operands = append(operands, immediate(dag.I32, shape.fields[name]))
		}
	}
	results := []dag.Type{shape.data, dag.Chain}
	if family == "IMAGE_ATOMIC" {
		verb = updates
	} else if verb == stores {
		results = results[1:]
	}
	op := spec{op: dag.Op(g.ops.Len() + len(g.b.UnknownOps))}
	g.b.UnknownOps = append(g.b.UnknownOps, shape.opcode)
	if opcode, _ := image.Parse(family); opcode.IsQuery() {
		return g.add(op, results[:1], anyDivergent(operands), operands[1:]...)
	}
	memory := access{verb: verb, space: bufferSpace, bits: shape.data.Bits(), align: 4}
	return g.add(g.accessing(op, memory), results, anyDivergent(operands) || memory.isPerLane(), operands...)
}

func wordsType(words int) dag.Type {
	if words == 1 {
		return dag.I32
	}
	return dag.Vector(dag.I32, words)
}

func (g *grower) imageAccess(family string) imageShape {
	operation, dim, words := family, g.IntN(3), 1+g.IntN(4)
	if members := imageMembers[family]; members != nil {
		operation += pick(g.writer, members...)
	}
	fields := map[string]int64{"dmask": 1<<words - 1}
	switch {
	case family == "IMAGE_ATOMIC":
		words, fields["dmask"], fields["cpol"] = 1, 1, 1 // it returns the old value
	case family == "IMAGE_MSAA_LOAD" || strings.Contains(family, "GATHER4"):
		words, fields["dmask"] = 4, 1<<g.IntN(4)
	}
	if fields["dim"] = int64(dim); strings.Contains(family, "MSAA") {
		fields["dim"] = int64(len(image.Dimensions) - 1)
	}
	opcode, _ := image.Parse(operation)
	length := opcode.AddressWords(image.Dimensions[fields["dim"]], false, g.chip)
	shape := imageShape{
		opcode: fmt.Sprintf("%s_V%d_V%d", operation, words, length), data: wordsType(words), resource: wordsType(8),
		address: []dag.Type{wordsType(length)}, fields: fields,
	}
	const mostSeparate = 4 // on every processor
	isSeparate := g.chip.Generation >= chip.GFX12 || g.chip.Generation >= chip.GFX10 && length > 1 && g.chance(50)
	if isSeparate && length > mostSeparate {
		panic(deadEnd{})
	}
	if isSeparate {
		shape.address = slices.Repeat([]dag.Type{dag.I32}, length)
	}
	shape.opcode += g.imageSuffix(opcode, isSeparate)
	return shape
}

// rayTest returns the shape of a test whose ray has 32-bit parts.
func (g *grower) rayTest(family string) imageShape {
	const rayWords = 10 // its extent, origin, direction and inverse direction
	node, three := wordsType(1), wordsType(3)
	if family == "IMAGE_BVH64" {
		node = wordsType(2)
	}
	shape := imageShape{opcode: family + "_INTERSECT_RAY", data: wordsType(4), resource: wordsType(4)}
	if g.chip.Generation >= chip.GFX11 {
		shape.address = []dag.Type{node, dag.I32, three, three, three}
	} else {
		shape.address, shape.opcode = []dag.Type{wordsType(node.Bits()/32 + rayWords)}, shape.opcode+"_sa"
	}
	opcode, _ := image.Parse(family)
	shape.opcode += g.imageSuffix(opcode, len(shape.address) > 1)
	return shape
}

// imageSuffix returns what an opcode ends in. gfx12 does not say that its address is in separate registers.
func (w *writer) imageSuffix(opcode image.Opcode, isSeparate bool) string {
	switch encoding := opcode.EncodingOn(w.chip); {
	case encoding == "":
		return ""
	case isSeparate && w.chip.Generation < chip.GFX12:
		return "_nsa_" + encoding
	default:
		return "_" + encoding
	}
}
