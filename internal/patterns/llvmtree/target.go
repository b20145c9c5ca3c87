package llvmtree

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// readTargetRecord reads a record that is no pattern.
func (r *reader) readTargetRecord(def *tablegen.Record) {
	if r.is(def, "Instruction") {
		if def.Int("isPseudo")+def.Int("isCodeGenOnly") != 0 { // the others are encodings of these
			r.instruction(def)
		}
		return
	}
	r.readDeclaration(def)
	switch {
	case r.is(def, "RegisterClass"):
		for _, member := range def.Defs("RegTypes") {
			if types := r.typesOf(member); types != table.AnyType {
				r.legal = r.legal.Or(types)
			}
		}
	case r.is(def, "SubtargetFeature"):
		if def.Text("Value") == "true" {
			r.FeatureOf[strings.ToLower(def.Text("FieldName"))] = def.Text("Name")
		}
	case r.is(def, "Processor"):
		features := map[string]bool{}
		addImplied(features, def.Defs("Features"))
		r.Processors = append(r.Processors, Processor{def.Text("Name"), slices.Sorted(maps.Keys(features))})
	}
}

func addImplied(names map[string]bool, features []*tablegen.Record) {
	for _, feature := range features {
		if name := feature.Text("Name"); !names[name] {
			names[name] = true
			addImplied(names, feature.Defs("Implies"))
		}
	}
}

// properties are the bits of an instruction that selection, or what follows it, acts on.
var properties = strings.Fields(`mayLoad mayStore hasSideEffects mayRaiseFPException isTerminator isCall isReturn
	isBranch isBarrier isConvergent isCommutable isReMaterializable isAsCheapAsAMove isNotDuplicable
	isConvertibleToThreeAddress usesCustomInserter hasPostISelHook isIndirectBranch isCompare isMoveImm isMoveReg
	isBitcast isSelect isAdd isTrap isMeta canFoldAsLoad isPredicable isRegSequence isExtractSubreg isInsertSubreg
	variadicOpsAreDefs hasExtraSrcRegAllocReq hasExtraDefRegAllocReq UseNamedOperandTable`)

func (r *reader) instruction(def *tablegen.Record) *Instruction {
	if known := r.Instructions[def.Name()]; known != nil {
		return known
	}
	inst := &Instruction{Origin: originOf(def), Constraints: def.Text("Constraints"),
		codeSize: int(def.Int("CodeSize"))}
	inst.Results, _ = r.operands(def.Field("OutOperandList"))
	inst.Inputs, inst.Variadic = r.operands(def.Field("InOperandList"))
	inst.Defs, inst.Uses = recordNames(def.Defs("Defs")), recordNames(def.Defs("Uses"))
	for _, property := range properties {
		if def.Int(property) != 0 {
			inst.Properties = append(inst.Properties, property)
		}
	}
	inst.TargetFlags = fmt.Sprintf("%#x", uint64(def.Int("TSFlags")))
	r.Instructions[def.Name()] = inst
	return inst
}

// usedInstruction is instruction for one that a pattern gives.
func (r *reader) usedInstruction(def *tablegen.Record) *Instruction {
	inst := r.instruction(def)
	if inst.Traits == nil {
		inst.Traits = []string{}
		for name, value := range def.Fields() {
			if value == tablegen.Bit(true) && r.records.Class("Instruction").Field(name) == nil {
				inst.Traits = append(inst.Traits, name)
			}
		}
	}
	return inst
}

func recordNames(defs []*tablegen.Record) (names []string) {
	for _, def := range defs {
		names = append(names, def.Name())
	}
	return names
}

func (r *reader) operands(v tablegen.Value) (operands []Operand, variadic bool) {
	list, ok := v.(*tablegen.Dag)
	if !ok {
		return nil, false
	}
	operands = make([]Operand, 0, len(list.Args))
	for i := range list.Args {
		switch def, _ := list.Args[i].(*tablegen.Record); {
		case def == nil:
			operands = append(operands,
				Operand{Name: list.Names[i], Accepts: list.Args[i].String(), types: table.AnyType})
		case def.Name() == "variable_ops":
			variadic = true
		default:
			operand := r.operand(def)
			operand.Name = list.Names[i]
			operands = append(operands, operand)
		}
	}
	return operands, variadic
}

func (r *reader) operand(def *tablegen.Record) Operand {
	if known, ok := r.operandOf[def]; ok {
		return known
	}
	o := Operand{Record: def.Name(), types: r.typesOf(def)}
	switch {
	case r.is(def, "RegisterClass"):
		o.Class, o.Accepts = def.Name(), def.Name()
	case def.Def("RegClass") != nil:
		o.Class = def.Def("RegClass").Name()
		if o.Accepts = o.Class; def.Text("OperandType") != "OPERAND_REGISTER" {
			o.Accepts += " " + def.Text("OperandType")
		}
	default:
		o.Accepts = o.types.String()
	}
	if defaults, ok := def.Field("DefaultOps").(*tablegen.Dag); ok && len(defaults.Args) > 0 {
		o.defaultValue = defaults.Args[0]
	}
	r.operandOf[def] = o
	return o
}
