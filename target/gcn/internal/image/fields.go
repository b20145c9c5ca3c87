package image

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

func (o Opcode) checkAddress(f *dag.Function, address []dag.Value) error {
	words := 0
	for _, v := range address {
		if f.Def(v).Op == dag.TargetConstant {
			return errors.New("an address cannot be a TargetConstant")
		}
		words += (f.Type(v).Bits() + 31) / 32
	}
	const largestExact = 12 // a longer address is padded
	if words < o.addressWords || words > o.addressWords && words <= largestExact && o.addressWords <= largestExact {
		return fmt.Errorf("the opcode has %d words of address, but the node has %d", o.addressWords, words)
	}
	return nil
}

// fields returns the names of the immediate operands. The opcodes that have no 16-bit form lack the last.
func (o Opcode) fields() []string {
	switch {
	case o.encoding == "":
		return strings.Fields("dmask unorm cpol r128 tfe lwe da d16")
	case o.encoding == "gfx90a":
		return strings.Fields("dmask unorm cpol r128 lwe da d16")
	case o.encoding == "gfx12" && o.descriptors == 1 && o.start != "MSAA_LOAD":
		return strings.Fields("dmask dim cpol r128 a16 tfe d16")
	}
	return strings.Fields("dmask dim unorm cpol r128 a16 tfe lwe d16")
}

// fieldLimits has the largest value of each field that is not one bit.
var fieldLimits = map[string]uint64{"dmask": 15, "dim": 7, "cpol": 0x7f}

func (o Opcode) checkFields(c *chip.Chip, f *dag.Function, operands []dag.Value) error {
	names := o.fields()
	if len(operands) > len(names) || len(operands) < len(names)-1 {
		return fmt.Errorf("its fields must be %s", strings.Join(names, ", "))
	}
	valueOf := func(name string) uint64 {
		if at := slices.Index(names, name); at >= 0 && at < len(operands) {
			return uint64(f.Def(operands[at]).Bits()) & (1<<f.Type(operands[at]).Bits() - 1)
		}
		return 0
	}
	for _, name := range names {
		if limit := max(fieldLimits[name], 1); valueOf(name) > limit {
			return fmt.Errorf("%s must be from 0 to %d", name, limit)
		}
	}
	words := bits.OnesCount64(valueOf("dmask"))
	if o.start == "GATHER4" {
		words = 4
	}
	if valueOf("d16") != 0 && !c.Has("unpacked-d16-vmem") {
		words = (words + 1) / 2
	}
	if words += int(valueOf("tfe") | valueOf("lwe")); words > o.dataWords && !o.takesData {
		return fmt.Errorf("its fields ask for %d words of data, but the opcode has %d", words, o.dataWords)
	}
	return nil
}
