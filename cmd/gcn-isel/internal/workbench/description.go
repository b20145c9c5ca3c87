package workbench

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// description works out the definitions of a set in our dialect, in a form that does not depend on its table.
type description struct {
	*ruleSet
	definitions
}

// definitions holds everything but the rules, under titles such as "instruction V_ADD_U32_e64".
type definitions map[string]definition

type definition struct {
	place string // where it is written, if that is known
	facts []fact // the same labels for every definition of one kind
	// onlyIfUsed says that adding or removing it matters only through the rules that use it.
	onlyIfUsed bool
	// hasLongLists says to show only the words that a fact gains and loses.
	hasLongLists bool
}

// fact is one property of a definition: as it is shown, and as it is compared.
type fact struct{ label, text, meaning string }

func plain(label string, value any) fact { return fact{label, fmt.Sprint(value), fmt.Sprint(value)} }

func definitionsOf(s *ruleSet) definitions {
	if s.tree != nil {
		return treeDefinitions(s.tree)
	}
	d, t, set := &description{s, definitions{}}, s.Table, s.compiled
	for i := range t.Instructions {
		d.addInstruction(set.Compiled.InstructionNames[i], &t.Instructions[i])
	}
	d.addRegisters()
	d.addConversions(&set.Compiled)
	for _, op := range t.Ops {
		signature := fmt.Sprintf("%+v", op.Signature)
		d.define("node "+op.Name, plain("properties", op.Properties), plain("signature", signature))
	}
	for _, m := range t.Mappings {
		d.define(fmt.Sprintf("%s from %s to %s", m.Kind, t.NameOf(m.From), t.NameOf(m.To)))
	}
	for _, hook := range t.Hooks {
		hook.Pos = table.Pos{}
		d.defineIfUsed("hook "+hook.Name, plain("declaration", fmt.Sprintf("%+v", hook)))
	}
	// The code is not run, but whoever wrote the Go hook for it must hear that it changed.
	for _, code := range set.Compiled.CodeRecords() {
		text := strings.Join(strings.Fields(code.Text), " ")
		d.defineIfUsed(fmt.Sprint(code.Kind, " ", code.Def.Name()), plain("code", text))
	}
	return d.definitions
}

func (d *description) defineIfUsed(title string, facts ...fact) {
	d.definitions[title] = definition{facts: facts, onlyIfUsed: true}
}

func (d *description) define(title string, facts ...fact) {
	for d.definitions[title].facts != nil {
		title += ", redefined" // an added file may give a built-in name a new meaning
	}
	d.definitions[title] = definition{facts: facts}
}

// when compares conditions by the processors on which they hold, and not by their names.
func (d *description) when(label string, conditions ...table.ConditionID) fact {
	text := guardText(d.Table, patterns.Guard{Conditions: conditions})
	return fact{label, text, d.sets.all(conditions).Text(big.MaxBase)}
}

func (d *description) addInstruction(name string, inst *table.Instruction) {
	properties := patterns.PropertyNames(inst.Properties)
	d.define("instruction "+name, plain("opcode", d.StringOf(inst.Name)),
		d.operands("outs", inst.Results), d.operands("ins", inst.Inputs),
		d.registers("Defs", inst.Defs), d.registers("Uses", inst.Uses), plain("ConstantBusLimit", inst.Bus),
		fact{"properties", strings.Join(properties, ", "), fmt.Sprint(inst.Properties)},
		plain("TargetData, which holds its Encoding", wordsOf(d.TargetDataOf(inst))),
		d.when("predicates", d.ConditionLists.At(inst.Available)...))
}

func wordsOf(data table.TargetData) (words []int32) {
	for i := range data.Len() {
		words = append(words, data.At(i))
	}
	return words
}

// operands compares what each operand accepts, and not the name of the record that says so.
func (d *description) operands(label string, span table.Span[table.Operand]) fact {
	var texts, meanings []string
	for _, o := range d.Operands.At(span) {
		kind, text := d.OperandTypes[o.Type], "$"+o.Name
		if o.TiedTo != 0 {
			text += fmt.Sprint(" tied to result ", o.TiedTo-1)
		}
		if o.EarlyClobber {
			text += " early-clobber"
		}
		texts = append(texts, cmp.Or(kind.Name, "immediate")+":"+text)
		text += d.limits(d.Fields[o.Field])
		rest := kind // the fields that are not indices into this table
		rest.Name, rest.Scalar, rest.Vector, rest.Implicit, rest.Literal = "", 0, 0, 0, 0
		meanings = append(meanings, fmt.Sprintln(text, d.Classes[kind.Scalar].Name, d.Classes[kind.Vector].Name,
			d.Registers[kind.Implicit].Name, d.when("", kind.Literal).meaning, rest))
	}
	return fact{label, strings.Join(texts, ", "), strings.Join(meanings, "")}
}

// limits says what an immediate operand may be.
func (d *description) limits(field table.Field) string {
	text := field.Check
	for _, r := range d.Ranges.At(field.Ranges) {
		text += fmt.Sprintln(r.Min, r.Max, r.Step, d.when("", r.If).meaning)
	}
	return text
}

func (d *description) registers(label string, span table.Span[table.RegisterID]) fact {
	var names []string
	for _, id := range d.RegisterLists.At(span) {
		names = append(names, "$"+d.Registers[id].Name)
	}
	return plain(label, strings.Join(names, ", "))
}

func (d *description) addRegisters() {
	for _, c := range d.Classes[1:] {
		// A class that is no default only carries types, until an instruction or a rule names it.
		d.definitions["register class "+c.Name] = definition{
			facts: []fact{
				plain("bank", c.Bank), plain("size", c.Bits), plain("members", c.Members), plain("role", c.Role),
				d.when("IsDefault", c.Default), d.when("If", c.If),
				plain("Then", d.Classes[c.Then].Name), plain("Else", d.Classes[c.Else].Name),
			},
			onlyIfUsed: c.Default == table.Never && c.Role == table.PlainClass,
		}
	}
	for _, r := range d.Registers[1:] {
		d.define("register $"+r.Name, plain("class", d.Classes[r.Class].Name))
	}
}

// addConversions numbers the conversions of each kind, since the first that suits wins.
func (d *description) addConversions(set *patterns.RuleSet) {
	earlier := map[string]int{}
	for i := range d.Conversions {
		c := &d.Conversions[i]
		kinds := [...]string{"FromInline", "FromLiteral", "FromVector", "FromFlag", "FromMask"}
		title := "conversion " + kinds[c.Kind]
		earlier[title]++
		d.define(fmt.Sprint(title, " number ", earlier[title]), plain("class", d.Classes[c.Class].Name),
			fact{"result", d.StringOf(c.Rule.Name), meaningOf(set, &c.Rule).result},
			d.when("predicates", d.ConditionLists.At(c.Rule.Conditions)...))
	}
}
