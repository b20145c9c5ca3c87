package ops

import (
	"slices"
	"strings"
)

// Scaled is one of gfx950's conversions with a scale or with stochastic rounding. Its result is an
// uninterpreted function of the bits that it reads, but which bits it reads and writes is modelled.
//
// Its operands are the sources, then any random bits, then any scale.
type Scaled struct {
	Sources           int
	HasRandom         bool
	HasScale          bool
	SourceBits        int  // of each source
	ResultBits        int  // if less than a word, the rest of the result is kept
	ChoosesSourcePart bool // the source is any one part of a word
}

var scaledWidths = map[string]int{"F32": 32, "F16": 16, "BF16": 16, "FP8": 8, "BF8": 8, "FP6": 6, "BF6": 6, "FP4": 4}

// ParseScaled reads an opcode without its V_, or an intrinsic's name in the same spelling.
func ParseScaled(name string) (s Scaled, ok bool) {
	words := strings.Split(name, "_")
	if len(words) < 4 || words[0] != "CVT" {
		return s, false
	}
	to, from := scaledWidths[words[len(words)-2]], scaledWidths[words[len(words)-1]]
	s = Scaled{Sources: 1, HasScale: words[1] == "SCALEF32", HasRandom: slices.Contains(words, "SR")}
	elements := 1
	switch words[len(words)-3] {
	case "PK":
		if elements = 2; from == 32 && !s.HasRandom {
			s.Sources = 2
		}
	case "PK32":
		elements = 32
	case "2XPK16":
		elements, s.Sources = 32, 2
	}
	s.SourceBits, s.ResultBits = elements*from/s.Sources, elements*to
	s.ChoosesSourcePart = from <= 8 && s.SourceBits < 32
	return s, to != 0 && from != 0 && (s.HasScale || s.HasRandom && to == 16)
}

// Merges reports whether the conversion fills only a part of its result.
func (s Scaled) Merges() bool { return s.ResultBits < 32 }

// Operands counts the operands that the result depends on.
func (s Scaled) Operands() int { return s.Sources + int(Bit(s.HasRandom)+Bit(s.HasScale)) }

// Field is some bits of an operand.
type Field struct{ Operand, At, Width int }

// Reads lists the bits that the result depends on, a word at most at a time. Of the scale, that is its exponent.
func (s Scaled) Reads(sourcePart int) (fields []Field) {
	for i := range s.Sources {
		for at := 0; at < s.SourceBits; at += 32 {
			fields = append(fields, Field{i, at + sourcePart*s.SourceBits%32, min(s.SourceBits, 32)})
		}
	}
	if s.HasRandom {
		fields = append(fields, Field{s.Sources, 0, 32})
	}
	if s.HasScale {
		fields = append(fields, Field{s.Operands() - 1, F32.fractionBits(), 8})
	}
	return fields
}
