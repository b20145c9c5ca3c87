package patterns

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// instruction is what the compiler knows of an Instruction record.
type instruction struct {
	name            string
	id              table.InstructionID
	results, inputs []operand
	variadic        bool // takes extra operands after its inputs
	properties      table.Properties
	available       []table.ConditionID
}

type operand struct {
	table.Operand
	*operandKind
}

var propertyFields = [...]struct {
	field    string
	property table.Properties
}{
	{"mayLoad", table.MayLoad}, {"mayStore", table.MayStore}, {"hasSideEffects", table.SideEffects},
	{"mayRaiseFPException", table.MayRaiseFPException}, {"isTerminator", table.Terminator}, {"isCall", table.Call},
	{"hasExplicitExtraOperands", table.Variadic}, {"isBlockPrologue", table.Prologue},
	{"usesConstantBus", table.UsesBus}, {"isScalarUnit", table.ScalarUnit},
}

// PropertyNames returns the fields that give an instruction its properties.
func PropertyNames(properties table.Properties) (names []string) {
	for _, p := range propertyFields {
		if properties&p.property != 0 {
			names = append(names, p.field)
		}
	}
	return names
}

// maxOperands bounds the operands of a node, and an operand list before it is read.
const maxOperands = 32

// instruction returns what is known of an instruction. One from a snapshot is read when it is first used.
func (c *compiler) instruction(r *tablegen.Record) *instruction {
	switch {
	case c.instructions[r] != nil:
	case r.Restored():
		c.addInstruction(r)
	default:
		c.fail("the instruction %s does not compile: %s", r.Name(), c.tolerated[r.Name()])
	}
	return c.instructions[r]
}

func (c *compiler) addInstruction(r *tablegen.Record) {
	if r.Bool("hasPostISelHook") {
		c.fail("%s sets hasPostISelHook, but an emitted instruction is final. Say it in rules: choose between opcodes "+
			"with a predicate such as HasNoUse, and state ties and register classes on the operands (see "+
			"docs/rules.md)", r.Name())
	}
	c.limit(len(c.table.Instructions), math.MaxUint16, "instructions")
	inst := &instruction{name: r.Name(), id: table.InstructionID(len(c.table.Instructions))}
	inst.results, _ = c.operandList(c.dagField(r, "OutOperandList"))
	inst.inputs, inst.variadic = c.operandList(c.dagField(r, "InOperandList"))
	c.limit(len(inst.results), len(table.Rule{}.Results), "results of one instruction")
	for i, result := range inst.results {
		if isFlag := result.bank == table.Flag; !result.IsRegister() || isFlag != (result.Implicit != 0) ||
			isFlag && i < len(inst.results)-1 {
			c.fail("the result $%s must have a register class; only the last may be an ImplicitOperand, and only "+
				"for the flag", result.Name)
		}
	}
	c.limit(len(inst.results)+len(inst.inputs), table.MaxOperands, "operands of one instruction")
	c.pack(inst.inputs)
	c.constrain(inst, r.Text("Constraints"))
	for _, p := range propertyFields {
		if r.Bool(p.field) {
			inst.properties |= p.property
		}
	}
	defs, uses := c.registerList(r, "Defs"), c.registerList(r, "Uses")
	writesFlag := func(id table.RegisterID) bool {
		return c.table.Classes[c.table.Registers[id].Class].Bank == table.Flag
	}
	if inst.properties&table.Call != 0 || slices.ContainsFunc(c.table.RegisterLists.At(defs), writesFlag) {
		inst.properties |= table.WritesFlag
	}
	var busTaken uint8
	for _, input := range inst.inputs {
		if input.Scalar != 0 && input.Vector == 0 {
			busTaken++
		}
	}
	guard := c.guardOf(r)
	if guard.ModeMask != 0 {
		c.fail("an instruction cannot depend on the function's mode; put the predicate on its rules")
	}
	inst.available = guard.Conditions
	c.instructions[r] = inst
	if id, isInTable := r.Mark(); isInTable {
		inst.id = table.InstructionID(id)
		return
	}
	c.table.Instructions = append(c.table.Instructions, table.Instruction{
		Name: c.table.AddText(cmp.Or(r.Text("Mnemonic"), inst.name)), Results: c.poolOperands(inst.results),
		Inputs: c.poolOperands(inst.inputs), Defs: defs, Uses: uses,
		Properties: inst.properties, Bus: uint8(r.Int("ConstantBusLimit")), BusTaken: busTaken,
		Available: c.pools.conditions.add(&c.table.ConditionLists, inst.available),
		Target:    c.table.AddText(string(c.targetData(r))),
	})
}

func (c *compiler) operandList(list *tablegen.Dag) (operands []operand, variadic bool) {
	c.limit(len(list.Args), maxOperands, "operands")
	operands = make([]operand, 0, len(list.Args))
	for i, arg := range list.Args {
		r, ok := arg.(*tablegen.Record)
		switch {
		case ok && r.Name() == "variable_ops":
			variadic = true
		case !ok || list.Names[i] == "":
			c.fail("operand %d must be written Type:$name, not %s", i, arg)
		default:
			kind := c.operandKind(r)
			declared := table.Operand{Name: list.Names[i], Type: kind.id, Field: kind.field, TargetTag: kind.targetTag}
			operands = append(operands, operand{declared, kind})
		}
	}
	return operands, variadic
}

// constrain applies a Constraints string: "$vdst = $src2, @earlyclobber $vdst".
func (c *compiler) constrain(inst *instruction, constraints string) {
	index := func(operands []operand, word string) int {
		return slices.IndexFunc(operands, func(o operand) bool { return "$"+o.Name == strings.TrimSpace(word) })
	}
	for constraint := range strings.SplitSeq(constraints, ",") {
		if constraint = strings.TrimSpace(constraint); constraint == "" {
			continue
		}
		if name, ok := strings.CutPrefix(constraint, "@earlyclobber"); ok && index(inst.results, name) >= 0 {
			inst.results[index(inst.results, name)].EarlyClobber = true
			continue
		}
		left, right, _ := strings.Cut(constraint, "=")
		result, input := max(index(inst.results, left), index(inst.results, right)),
			max(index(inst.inputs, left), index(inst.inputs, right))
		if result < 0 || input < 0 {
			c.fail("the constraint %q must be `$result = $input` or `@earlyclobber $result`", constraint)
		}
		inst.inputs[input].TiedTo = uint8(result + 1)
	}
}

func (c *compiler) poolOperands(operands []operand) table.Span[table.Operand] {
	var plain [maxOperands]table.Operand
	for i, o := range operands {
		plain[i] = o.Operand
	}
	return c.pools.operands.add(&c.table.Operands, plain[:len(operands)])
}

func (c *compiler) registerList(r *tablegen.Record, field string) table.Span[table.RegisterID] {
	var ids []table.RegisterID
	for _, reg := range r.Defs(field) {
		ids = append(ids, c.register(reg))
	}
	return c.pools.registers.add(&c.table.RegisterLists, ids)
}
