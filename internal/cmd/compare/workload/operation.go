package workload

import (
	"fmt"
	"regexp"
	"strings"
)

// An operation is a table row that stands for one function per type and operand form.
//
// The signature reads "result(parameter,...)". Parameters are named %a, %b, ... in order, and the
// body's statements, separated by ";", leave the result in %r. Both may use these macros:
//
//	$T  the row's type            $E  its element type
//	$B  a comparison's result     $I  the integer type of the same shape
//	$W  $I with lanes twice as wide
//	#3  a constant of type $T, splat if that is a vector
type operation struct {
	name      string
	types     string // separated by spaces; empty when the row does not use $T
	signature string
	body      string
}

// each expands a row once for every word, which replaces $O in it.
func each(words string, row operation) []operation {
	var rows []operation
	for word := range strings.FieldsSeq(words) {
		with := strings.NewReplacer("$O", word)
		rows = append(rows,
			operation{with.Replace(row.name), row.types, with.Replace(row.signature), with.Replace(row.body)})
	}
	return rows
}

// intrinsics gives a row for each of the named intrinsics, which share a signature. In it, a
// parameter written "i32=7" is an immediate. A name may end in "/label" to tell rows apart.
func intrinsics(prefix, names, types, signature string) []operation {
	result, parameters := splitSignature(signature)
	var variables, arguments []string
	for _, parameter := range parameters {
		typ, value, isImmediate := strings.Cut(parameter, "=")
		if !isImmediate {
			value = parameterName(len(variables))
			variables = append(variables, typ)
		}
		arguments = append(arguments, typ+" "+value)
	}
	assignment := "%r = "
	if result == "void" {
		assignment = ""
	}
	var rows []operation
	for name := range strings.FieldsSeq(names) {
		callee, _, _ := strings.Cut(name, "/")
		rows = append(rows, operation{
			name, types, result + "(" + strings.Join(variables, ",") + ")",
			fmt.Sprintf("%scall %s @%s%s(%s)", assignment, result, prefix, callee, strings.Join(arguments, ", ")),
		})
	}
	return rows
}

func generic(names, types, signature string) []operation {
	return intrinsics("llvm.", names, types, signature)
}

func amdgcn(names, types, signature string) []operation {
	return intrinsics("llvm.amdgcn.", names, types, signature)
}

func splitSignature(signature string) (result string, parameters []string) {
	result, list, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	return result, strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func parameterName(index int) string { return "%" + string(rune('a'+index)) }

// An operandForm says where a function's operands come from.
type operandForm string

const (
	divergent       operandForm = "v"  // all in VGPRs
	kernelArguments operandForm = "s"  // all uniform, with the result stored
	firstUniform    operandForm = "sv" // the first in SGPRs, the others in VGPRs
	lastUniform     operandForm = "vs"
	literalOperand  operandForm = "vk" // the last a constant too large to be inline
	inlineOperand   operandForm = "sk" // the last an inline constant, the others in SGPRs
)

var allForms = []operandForm{divergent, kernelArguments, firstUniform, lastUniform, literalOperand, inlineOperand}

// A family is a table of operations with what their functions have in common.
type family struct {
	name       string
	attributes string
	forms      []operandForm
	operations []operation
}

var notIdentifier = regexp.MustCompile(`\W+`)

// functions returns one module for each function that the family stands for. A function is named
// "family_operation_type.form".
func (f family) functions() []Module {
	var modules []Module
	for _, op := range f.operations {
		for typ := range strings.SplitSeq(op.types, " ") {
			stem := strings.Trim(notIdentifier.ReplaceAllString(f.name+"_"+op.name+"_"+typ, "_"), "_")
			for _, form := range f.forms {
				name := stem + "." + string(form)
				if text, ok := op.define(name, shortType(typ), form, f.attributes); ok {
					modules = append(modules, Module{Name: name, IR: text})
				}
			}
		}
	}
	return modules
}

// define writes the operation as a function, unless the form does not apply to its operands.
func (op operation) define(name string, typ shortType, form operandForm, attributes string) (string, bool) {
	result, parameters := splitSignature(typ.expandTypeMacros(op.signature))
	body := typ.expandConstants(typ.expandTypeMacros(op.body))
	last := len(parameters) - 1
	if last < 1 && form != divergent && form != kernelArguments {
		return "", false
	}
	if form == literalOperand || form == inlineOperand {
		constant, ok := shortType(parameters[last]).sampleConstant(form)
		if !ok {
			return "", false
		}
		body = regexp.MustCompile(parameterName(last)+`\b`).ReplaceAllLiteralString(body, constant)
		parameters = parameters[:last]
	}
	var declared []string
	for i, parameter := range parameters {
		if form == inlineOperand || form == firstUniform && i == 0 || form == lastUniform && i == last {
			parameter += " inreg"
		}
		declared = append(declared, parameter+" "+parameterName(i))
	}
	head, tail := result, "ret void"
	if result != "void" {
		tail = "ret " + result + " %r"
	}
	if form == kernelArguments {
		head = "amdgpu_kernel void"
		if result != "void" {
			declared = append(declared, "p1 %out")
			tail = "store " + result + " %r, p1 %out; ret void"
		}
	}
	definition := fmt.Sprintf("(%s) %s {; %s; %s", strings.Join(declared, ", "), attributes, body, tail)
	definition = strings.ReplaceAll(spellTypes(definition), "; ", "\n  ")
	return fmt.Sprintf("define %s @%s%s\n}\n", spellTypes(head), name, definition), true
}
