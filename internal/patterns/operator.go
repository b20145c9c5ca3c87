package patterns

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// operator is what the compiler knows of an SDNode record.
type operator struct {
	op     dag.Op
	info   dag.OpInfo
	hidden int // trailing operands that patterns leave out
	// A carry that travels as glue is, to a pattern, one more i1 operand or result.
	carryIn, carryOut bool
}

var nodeProperties = map[string]dag.Properties{
	"SDNPCommutative": dag.Commutative, "SDNPHasChain": dag.Chained, "SDNPMemOperand": dag.Memory,
	"SDNPDivergent": dag.AlwaysDivergent, "SDNPUniform": dag.AlwaysUniform,
}

// operator compiles an SDNode record, and defines its operation unless that is known already.
func (c *compiler) operator(r *tablegen.Record) *operator {
	if o, ok := c.operators[r]; ok {
		return o
	}
	name := r.Text("Opcode")
	if r.IsA(c.class.intrinsic) {
		name = "llvm." + strings.ReplaceAll(strings.TrimPrefix(r.Name(), "int_"), "_", ".")
	} else if generic, ok := strings.CutPrefix(name, "ISD::"); ok {
		if name = generic; c.ops.Lookup(name) == dag.NoOp {
			name = strings.ToLower(name)
		}
	}
	o := &operator{op: c.ops.Lookup(name), hidden: c.rangedField(r, "HiddenOperands", 0, maxOperands),
		carryIn: r.Bool("TakesCarryGlue"), carryOut: r.Bool("GivesCarryGlue")}
	if o.op == dag.NoOp {
		c.limit(c.ops.Len(), table.MaxOps-1, "kinds of node")
		o.op = c.ops.Define(c.describeOp(name, r))
	}
	o.info = *c.ops.Info(o.op)
	c.operators[r] = o
	return o
}

func (c *compiler) describeOp(name string, r *tablegen.Record) dag.OpInfo {
	info := dag.OpInfo{Name: name}
	if r.IsA(c.class.intrinsic) {
		info.Signature = c.intrinsicSignature(r)
	} else {
		info.Signature = c.profileSignature(c.requiredRecord(r, "TypeProfile"))
	}
	for _, property := range r.Defs("Properties") {
		info.Properties |= nodeProperties[property.Name()]
		info.Signature.Variadic = info.Signature.Variadic || property.Name() == "SDNPVariadic"
	}
	c.limit(int(info.Signature.Results), len(table.Rule{}.Results), "value results of one node")
	for _, k := range info.Signature.Constraints {
		if count := info.Signature.Results + info.Signature.Operands; max(k.A, k.B) >= count {
			c.fail("a type constraint of %s names position %d, but it has only %d results and operands", name,
				max(k.A, k.B), count)
		}
	}
	return info
}

func (c *compiler) constraintKind(r *tablegen.Record) dag.ConstraintKind {
	return dag.ConstraintKind(c.rangedField(r, "Kind", 0, int(dag.ElemOf)))
}

func (c *compiler) profileSignature(profile *tablegen.Record) dag.Signature {
	operands := profile.Int("NumOperands")
	c.limit(int(operands), maxOperands, "operands")
	s := dag.Signature{Results: uint8(profile.Int("NumResults")), Operands: uint8(max(operands, 0)),
		Variadic: operands < 0}
	for _, k := range profile.Defs("Constraints") {
		constraint := dag.Constraint{Kind: c.constraintKind(k), A: uint8(k.Int("A")), B: uint8(k.Int("B"))}
		if vt := k.Def("VT"); vt != nil {
			types, _ := c.typesOf(vt)
			if constraint.Type = types.Only(); constraint.Type == dag.NoType {
				continue
			}
		}
		s.Constraints = append(s.Constraints, constraint)
	}
	return s
}

// intrinsicSignature reads two lists of types, in which an entry is a value type or stands for
// a constraint at its own position.
func (c *compiler) intrinsicSignature(r *tablegen.Record) dag.Signature {
	results, operands := r.Defs("RetTypes"), r.Defs("ParamTypes")
	c.limit(len(operands), maxOperands, "operands")
	s := dag.Signature{Results: uint8(len(results)), Operands: uint8(len(operands))}
	for i, entry := range append(results, operands...) {
		k := dag.Constraint{A: uint8(i), B: uint8(i)}
		if types, _ := c.typesOf(entry); types.Only() != dag.NoType {
			k.Kind, k.Type = dag.IsType, types.Only()
		} else if entry.Field("Kind") != nil {
			if k.Kind = c.constraintKind(entry); k.Kind == dag.SameType {
				k.B = uint8(entry.Int("B"))
			}
		} else {
			continue
		}
		s.Constraints = append(s.Constraints, k)
	}
	return s
}

// operandRange returns the least and the most children that a pattern of the operator has.
func (o *operator) operandRange() (least, most int) {
	least = int(o.info.Signature.Operands) - o.hidden
	if o.carryIn {
		least++
	}
	if o.info.Signature.Variadic {
		return least, maxOperands
	}
	return least, least
}

func (o *operator) results() int {
	if o.carryOut {
		return int(o.info.Signature.Results) + 1
	}
	return int(o.info.Signature.Results)
}
