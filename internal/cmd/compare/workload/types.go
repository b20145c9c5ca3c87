package workload

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A shortType is an IR type as intrinsic names spell it: i32, f16, bf16, v4f32, p3.
type shortType string

var (
	// A type stands alone: it is no part of a value's or an intrinsic's name.
	shortTypeInText = regexp.MustCompile(`[%@][\w.]+|"[^"]*"|\b(v\d+)?(i|f|bf|p)\d+\b`)
	shortTypeParts  = regexp.MustCompile(`^(?:v(\d+))?(i|f|bf|p)(\d+)$`)
	constantMacro   = regexp.MustCompile(`#(-?[\d.]+)`)
	floatNames      = map[string]string{"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}
)

// A typeShape is a shortType taken apart.
type typeShape struct {
	lanes string // empty for a scalar
	kind  string // i, f, bf or p; empty if the text is no type
	size  int    // bits, or a pointer's address space
}

func (t shortType) shape() typeShape {
	parts := shortTypeParts.FindStringSubmatch(string(t))
	if parts == nil {
		return typeShape{}
	}
	size, _ := strconv.Atoi(parts[3]) // the pattern admits only digits
	return typeShape{parts[1], parts[2], size}
}

func (s typeShape) element() string { return s.kind + strconv.Itoa(s.size) }

func (s typeShape) withIntegerLanes(bits int) string {
	if s.lanes == "" {
		return fmt.Sprintf("i%d", bits)
	}
	return fmt.Sprintf("v%si%d", s.lanes, bits)
}

func (s typeShape) constant(value string) string {
	if s.lanes == "" {
		return value
	}
	return fmt.Sprintf("splat (%s %s)", s.element(), value)
}

func (t shortType) expandTypeMacros(text string) string {
	s := t.shape()
	return strings.NewReplacer("$T", string(t), "$E", s.element(), "$B", s.withIntegerLanes(1),
		"$I", s.withIntegerLanes(s.size), "$W", s.withIntegerLanes(2*s.size)).Replace(text)
}

func (t shortType) expandConstants(text string) string {
	return constantMacro.ReplaceAllStringFunc(text, func(macro string) string { return t.shape().constant(macro[1:]) })
}

// sampleConstant returns a constant of the type for a constant operand form.
func (t shortType) sampleConstant(form operandForm) (string, bool) {
	s := t.shape()
	var inline, literal string
	switch {
	case s.kind == "f" || s.kind == "bf":
		inline, literal = "2.0", "-10.5"
	case s.kind != "i" || s.size < 8:
		return "", false
	case s.size == 8:
		inline, literal = "5", "100"
	case s.size < 64:
		inline, literal = "5", "-1234"
	default:
		inline, literal = "5", "81985529216486895"
	}
	if form == inlineOperand {
		return s.constant(inline), true
	}
	return s.constant(literal), true
}

// spellTypes rewrites every short type in the text as IR spells it.
func spellTypes(text string) string {
	return shortTypeInText.ReplaceAllStringFunc(text, func(word string) string {
		s := shortType(word).shape()
		if s.kind == "" {
			return word
		}
		element := cmp.Or(floatNames[s.element()], s.element())
		if s.kind == "p" {
			element = fmt.Sprintf("ptr addrspace(%d)", s.size)
		}
		if s.lanes == "" {
			return element
		}
		return fmt.Sprintf("<%s x %s>", s.lanes, element)
	})
}
