package llvmtree

import (
	"slices"
	"strings"
	"text/scanner"

	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// plainCode returns C++ without its comments, and with a space only between two words.
func plainCode(code string) string {
	if code == "" {
		return ""
	}
	var s scanner.Scanner
	s.Init(strings.NewReader(code))
	s.Mode = scanner.ScanIdents | scanner.ScanInts | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	s.Error = func(*scanner.Scanner, string) {} // what is not C++ is still text
	var plain strings.Builder
	afterWord := false
	for token := s.Scan(); token != scanner.EOF; token = s.Scan() {
		isWord := token == scanner.Ident || token == scanner.Int
		if isWord && afterWord {
			plain.WriteByte(' ')
		}
		plain.WriteString(s.TokenText())
		afterWord = isWord
	}
	return plain.String()
}

// Formula is a subtarget predicate's condition.
type Formula struct {
	Kind  FormulaKind
	Atom  string // as plainCode gives it
	Terms []Formula
}

// FormulaKind says how a [Formula] is answered.
type FormulaKind uint8

// The kinds of formula.
const (
	Atom FormulaKind = iota // C++ that has no logical operator at its top
	AllOf
	AnyOf
	Not
)

// predicate reads a Predicate record, and returns its name.
func (r *reader) predicate(def *tablegen.Record) string {
	if _, known := r.Predicates[def.Name()]; !known {
		r.Predicates[def.Name()] = ParseFormula(def.Text("CondString"))
	}
	return def.Name()
}

// ParseFormula takes a C++ condition apart at its logical operators.
func ParseFormula(code string) Formula {
	const longest = 4096 // far above any real one; the work is quadratic
	if code = plainCode(code); len(code) > longest {
		return Formula{Atom: code}
	}
	return parseFormula(code)
}

func parseFormula(code string) Formula {
	has := func(operators ...string) bool {
		return slices.ContainsFunc(operators, func(operator string) bool { return len(split(code, operator)) > 1 })
	}
	combine := func(kind FormulaKind, parts ...string) Formula {
		f := Formula{Kind: kind}
		for _, part := range parts {
			f.Terms = append(f.Terms, parseFormula(part))
		}
		return f
	}
	switch {
	case code == "" || code == "true":
		return combine(AllOf)
	case code == "false":
		return combine(AnyOf)
	case has("?"):
	case has("||"):
		return combine(AnyOf, split(code, "||")...)
	case has("&&"):
		return combine(AllOf, split(code, "&&")...)
	case has("==", "!="):
	case code[0] == '!':
		return combine(Not, code[1:])
	case code[0] == '(' && closing(code) == len(code)-1:
		return parseFormula(code[1 : len(code)-1])
	}
	return Formula{Atom: code}
}

// split cuts code at each operator that is outside parentheses.
func split(code, operator string) (parts []string) {
	start := 0
	for at := 0; at < len(code); at++ {
		if code[at] == '(' {
			at += closing(code[at:])
		} else if strings.HasPrefix(code[at:], operator) {
			parts, start = append(parts, code[start:at]), at+len(operator)
			at = start - 1
		}
	}
	return append(parts, code[start:])
}

// closing returns the index of the parenthesis that closes the one with which code starts.
func closing(code string) int {
	depth := 0
	for at := range len(code) {
		switch code[at] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return at
			}
		}
	}
	return len(code)
}

func (f Formula) String() string {
	if f.Kind == Atom {
		return f.Atom
	}
	terms := make([]string, len(f.Terms))
	for i, term := range f.Terms {
		terms[i] = term.String()
	}
	return [...]string{AllOf: "all(", AnyOf: "any(", Not: "not("}[f.Kind] + strings.Join(terms, ", ") + ")"
}
