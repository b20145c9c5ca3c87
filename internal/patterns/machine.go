package patterns

import (
	"math"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// startTable adds the entries that have a fixed place in every table.
func (c *compiler) startTable() {
	t := c.table
	t.Conditions = []table.Condition{table.Never: {Name: "false", Kind: table.AnyOf},
		table.Always: {Name: "true", Kind: table.AllOf}}
	c.conditions[c.records.Def("FalsePredicate")] = table.Never
	c.conditions[c.records.Def("TruePredicate")] = table.Always
	c.pools.fields.add(&t.Fields, table.Field{})
	t.Classes = make([]table.Class, 1)
	t.Registers = make([]table.Register, 1)
	t.Instructions = []table.Instruction{
		table.Copy:         {Name: t.AddText("COPY")},
		table.Phi:          {Name: t.AddText("PHI")},
		table.ImplicitDef:  {Name: t.AddText("IMPLICIT_DEF")},
		table.RegSequence:  {Name: t.AddText("REG_SEQUENCE")},
		table.InsertSubreg: {Name: t.AddText("INSERT_SUBREG")},
		table.InlineAsm:    {Name: t.AddText("INLINEASM"), Properties: table.SideEffects},
	}
}

func (c *compiler) bank(r *tablegen.Record) table.Bank {
	return table.Bank(c.rangedField(r, "Number", int(table.Scalar), int(table.Flag)))
}

func (c *compiler) regClass(r *tablegen.Record) table.ClassID {
	if id, ok := idOf(c.regClasses, r); ok {
		return id
	}
	c.limit(len(c.table.Classes), table.MaxClasses-1, "register classes")
	id := table.ClassID(len(c.table.Classes))
	c.regClasses[r] = id
	c.table.Classes = append(c.table.Classes, table.Class{})
	class := table.Class{
		Name:    strings.ToLower(r.Name()),
		Bank:    c.bank(c.requiredRecord(r, "Bank")),
		Bits:    uint16(c.rangedField(r, "Size", 1, machine.MaxTupleBits)),
		Members: uint16(c.rangedField(r, "Members", 1, math.MaxUint16)),
		Role:    table.ClassRole(c.rangedField(r, "Role", 0, int(table.MergedClass))),
		Default: c.condition(r.Def("IsDefault")),
		If:      c.condition(r.Def("If")),
		Then:    id,
		Else:    id,
	}
	if class.Bits != 1 && class.Bits != 16 && class.Bits%32 != 0 {
		c.fail("a register has 1 bit, 16, or a multiple of 32, not %d", class.Bits)
	}
	if then := r.Def("Then"); then != nil {
		class.Then = c.regClass(then)
	}
	if otherwise := r.Def("Else"); otherwise != nil {
		class.Else = c.regClass(otherwise)
	}
	c.table.Classes[id] = class
	return id
}

func (c *compiler) register(r *tablegen.Record) table.RegisterID {
	id, ok := idOf(c.registers, r)
	if !ok {
		c.limit(len(c.table.Registers), math.MaxUint8, "physical registers")
		id = table.RegisterID(len(c.table.Registers))
		c.registers[r] = id
		register := table.Register{Name: r.Text("AsmName"), Class: c.regClass(c.requiredRecord(r, "RegClass"))}
		c.table.Registers = append(c.table.Registers, register)
	}
	return id
}

// operandKind is what the compiler knows of a record that gives an operand its type.
type operandKind struct {
	table.OperandType
	id           table.OperandTypeID
	types        table.TypeSet  // of the values that it holds
	defaultValue tablegen.Value // nil if the operand must be given
	defaultTree  *Tree
	bank         table.Bank // of a result
	field        table.FieldID
	targetTag    uint8
}

func (c *compiler) operandKind(r *tablegen.Record) *operandKind {
	if kind, ok := c.operandKinds[r]; ok {
		return kind
	}
	kind := &operandKind{types: table.AnyType}
	kind.AnyLane = r.Bool("AnyLane")
	kind.field = c.field(r)
	kind.targetTag = uint8(c.rangedField(r, "TargetTag", 0, math.MaxUint8))
	holds := r
	switch {
	case r.IsA(c.class.implicitOperand):
		reg := c.requiredRecord(r, "Reg")
		kind.Implicit, holds = c.register(reg), c.requiredRecord(reg, "RegClass")
	case r.IsA(c.class.regOperand):
		holds = c.requiredRecord(r, "RegClass")
		kind.Imm = table.ImmKind(c.requiredRecord(r, "Imm").Int("Number"))
		kind.Literal = c.condition(r.Def("AllowsLiteral"))
		if vector := r.Def("VectorClass"); vector != nil {
			kind.Vector = c.regClass(vector)
		}
	case r.IsA(c.class.valueType), r.IsA(c.class.operand):
		holds = nil
	case !r.IsA(c.class.regClass):
		c.fail("%s is not a register class, an operand or a value type", r.Name())
	}
	if holds != nil {
		id := c.regClass(holds)
		kind.types, _ = c.typesOf(holds)
		kind.AnyLane = kind.AnyLane || c.table.Classes[id].Role != table.PlainClass
		if kind.bank = c.table.Classes[id].Bank; kind.bank == table.Vector {
			kind.Vector = id
		} else {
			kind.Scalar = id
		}
		kind.Name = r.Name()
	}
	if defaults, ok := r.Field("DefaultOps").(*tablegen.Dag); ok && len(defaults.Args) > 0 {
		kind.defaultValue = defaults.Args[0]
	}
	at := slices.Index(c.table.OperandTypes, kind.OperandType)
	if at < 0 {
		at = len(c.table.OperandTypes)
		c.limit(at, math.MaxUint8, "operand types")
		c.table.OperandTypes = append(c.table.OperandTypes, kind.OperandType)
	}
	kind.id = table.OperandTypeID(at)
	c.operandKinds[r] = kind
	return kind
}

// needsUniform reports whether the operand can hold only a value that all lanes share.
func (k *operandKind) needsUniform() bool { return k.Scalar != 0 && k.Vector == 0 && !k.AnyLane }

func (c *compiler) addMapping(r *tablegen.Record) {
	classes := r.Classes()
	c.table.Mappings = append(c.table.Mappings, table.Mapping{
		Kind: classes[len(classes)-1].Name(),
		From: c.instruction(c.requiredRecord(r, "From")).id,
		To:   c.instruction(c.requiredRecord(r, "To")).id,
	})
}
