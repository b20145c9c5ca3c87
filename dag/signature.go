package dag

import "slices"

// Signature says what a node's value results and value operands must be.
// Chain and glue edges are not counted in it.
type Signature struct {
	Results     uint8
	Operands    uint8
	Variadic    bool // Operands is the least number, not the exact one
	Constraints []Constraint
}

// Constraint relates the types at positions A and B. Positions count the results first and
// then the operands, as in TableGen's SDTypeProfile. One-position kinds have B equal to A.
type Constraint struct {
	Kind ConstraintKind
	A, B uint8
	Type Type // for IsType and HasElem
}

// ConstraintKind is the relation that a [Constraint] states.
type ConstraintKind uint8

// The relations between the type at A and the type at B.
const (
	IsType    ConstraintKind = iota // A is Constraint.Type
	HasElem                         // A is a vector of Constraint.Type
	IsInt                           // A is an integer or integer vector
	IsFloat                         // A is a float or float vector
	IsVector                        // A is a vector
	SameType                        // A is B
	SameBits                        // A is as wide as B
	SameLanes                       // A has as many elements as B
	Narrower                        // A's elements are narrower than B's
	ElemOf                          // A is the element type of the vector B
)

// Holds reports whether the types a and b, found at positions A and B, meet the constraint.
func (c Constraint) Holds(a, b Type) bool {
	switch c.Kind {
	case IsType:
		return a == c.Type
	case HasElem:
		return a.IsVector() && a.Elem() == c.Type
	case IsInt:
		return a.IsInt()
	case IsFloat:
		return a.IsFloat()
	case IsVector:
		return a.IsVector()
	case SameType:
		return a == b
	case SameBits:
		return a.Bits() == b.Bits()
	case SameLanes:
		return a.Lanes() == b.Lanes()
	case Narrower:
		return a.Elem().Bits() < b.Elem().Bits()
	case ElemOf:
		return b.IsVector() && a == b.Elem()
	}
	return false
}

// Requirement puts a broken constraint in words: the position at fault, and what it must do, such
// as "be a float". describe names the other position.
func (c Constraint) Requirement(describe func(position uint8) string) (at uint8, must string) {
	a, b := c.A, c.B
	if symmetric := c.Kind == SameType || c.Kind == SameBits || c.Kind == SameLanes; symmetric && a < b {
		a, b = b, a
	}
	other := describe(b)
	return a, [...]string{
		IsType:    "be " + c.Type.String(),
		HasElem:   "be a vector of " + c.Type.String(),
		IsInt:     "be an integer",
		IsFloat:   "be a float",
		IsVector:  "be a vector",
		SameType:  "have the type of " + other,
		SameBits:  "be as wide as " + other,
		SameLanes: "have as many elements as " + other,
		Narrower:  "be narrower than " + other,
		ElemOf:    "be an element of " + other,
	}[c.Kind]
}

// plainestTypes returns a type for each position: the one that the signature fixes, or else one of 32 bits.
func (s *Signature) plainestTypes() []Type {
	types := slices.Repeat([]Type{I32}, int(s.Results)+int(s.Operands))
	for _, c := range s.Constraints {
		if !inRange(max(c.A, c.B), types) {
			continue
		}
		switch c.Kind {
		case IsType:
			types[c.A] = c.Type
		case IsFloat:
			types[c.A] = F32
		case SameType:
			types[max(c.A, c.B)] = types[min(c.A, c.B)]
		}
	}
	return types
}

func signature(results, operands uint8, constraints ...Constraint) Signature {
	return Signature{Results: results, Operands: operands, Constraints: constraints}
}

func variadic(results, operands uint8, constraints ...Constraint) Signature {
	return Signature{Results: results, Operands: operands, Variadic: true, Constraints: constraints}
}

func is(at uint8, t Type) Constraint { return Constraint{IsType, at, at, t} }
func isInt(at uint8) Constraint      { return Constraint{Kind: IsInt, A: at, B: at} }
func isFloat(at uint8) Constraint    { return Constraint{Kind: IsFloat, A: at, B: at} }
func isVector(at uint8) Constraint   { return Constraint{Kind: IsVector, A: at, B: at} }
func same(a, b uint8) Constraint     { return Constraint{Kind: SameType, A: a, B: b} }
func lanes(a, b uint8) Constraint    { return Constraint{Kind: SameLanes, A: a, B: b} }
func narrower(a, b uint8) Constraint { return Constraint{Kind: Narrower, A: a, B: b} }

// The signatures that several target-independent nodes share.
var (
	leaf         = signature(1, 0)
	token        = signature(0, 0)
	identity     = signature(1, 1, same(0, 1))
	intUnary     = signature(1, 1, isInt(0), same(0, 1))
	intBinary    = signature(1, 2, isInt(0), same(0, 1), same(0, 2))
	intShift     = signature(1, 2, isInt(0), same(0, 1), isInt(2), lanes(0, 2))
	funnelShift  = signature(1, 3, isInt(0), same(0, 1), same(0, 2), isInt(3))
	intPair      = signature(2, 2, isInt(0), same(0, 1), same(0, 2), same(0, 3))
	carryOut     = signature(2, 2, isInt(0), is(1, I1), same(0, 2), same(0, 3))
	carryThrough = signature(2, 3, isInt(0), is(1, I1), same(0, 2), same(0, 3), is(4, I1))
	intExtend    = signature(1, 1, isInt(0), isInt(1), narrower(1, 0), lanes(0, 1))
	intAssert    = signature(1, 2, isInt(0), same(0, 1))
	floatUnary   = signature(1, 1, isFloat(0), same(0, 1))
	floatBinary  = signature(1, 2, isFloat(0), same(0, 1), same(0, 2))
	floatTernary = signature(1, 3, isFloat(0), same(0, 1), same(0, 2), same(0, 3))
	floatToInt   = signature(1, 1, isInt(0), isFloat(1), lanes(0, 1))
	intToFloat   = signature(1, 1, isFloat(0), isInt(1), lanes(0, 1))
	intAtomic    = signature(1, 2, isInt(0), isInt(1), same(0, 2))
	floatAtomic  = signature(1, 2, isFloat(0), isInt(1), same(0, 2))
)
