package tablegen

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/lazy"
)

func isCode(v Value) bool {
	_, ok := v.(Code)
	return ok
}

func newText(text string, asCode bool) Value {
	if asCode {
		return Code(text)
	}
	return String(text)
}

func (ev *evaluator) foldStrConcat(op *operator, x, y Value) Value {
	a, knownA := textOf(x)
	b, knownB := textOf(y)
	if !knownA || !knownB {
		return nil
	}
	ev.reserveString(op.at, len(a)+len(b))
	return newText(a+b, isCode(x) || isCode(y))
}

func (ev *evaluator) foldInterleave(op *operator, x, y Value) Value {
	list, knownList := x.(*List)
	separator, knownSeparator := textOf(y)
	if !knownList || !knownSeparator {
		return nil
	}
	ev.spend(len(list.Elems) * elementCost)
	pieces := make([]string, len(list.Elems))
	length, asCode := 0, false
	for i, elem := range list.Elems {
		if text, ok := textOf(elem); ok {
			pieces[i] = text
			asCode = asCode || i > 0 && isCode(elem)
		} else if n, ok := AsInt(elem); ok {
			pieces[i] = Int(n).String()
		} else {
			return nil
		}
		length += len(pieces[i]) + len(separator)
	}
	ev.reserveString(op.at, length)
	return newText(strings.Join(pieces, separator), asCode)
}

func (ev *evaluator) foldSubst(op *operator, target, replacement, subject Value) Value {
	switch subject := subject.(type) {
	case *Record:
		return substituteWhole(target, replacement, subject, func(def *Record) bool { return def == subject })
	case *variable:
		return substituteWhole(target, replacement, subject, func(v *variable) bool { return v.sym == subject.sym })
	}
	from, knownFrom := textOf(target)
	to, knownTo := textOf(replacement)
	text, knownText := textOf(subject)
	if !knownFrom || !knownTo || !knownText {
		return nil
	}
	if from == "" {
		ev.failf(op.at, "!subst cannot replace the empty string")
	}
	ev.spend(len(text) / bytesPerStep)
	ev.reserveString(op.at, len(text)+strings.Count(text, from)*(len(to)-len(from)))
	return String(strings.ReplaceAll(text, from, to))
}

// substituteWhole is !subst on three records or on three variables.
func substituteWhole[T Value](target, replacement Value, subject T, isSubject func(T) bool) Value {
	from, okFrom := target.(T)
	if _, okTo := replacement.(T); !okFrom || !okTo {
		return nil
	}
	if isSubject(from) {
		return replacement
	}
	return subject
}

func (ev *evaluator) foldRepr(op *operator, x Value) Value {
	if !isConcrete(x) {
		return nil
	}
	var text string
	if def, ok := x.(*Record); ok {
		text = def.Listing()
	} else {
		text = x.String()
	}
	ev.reserveString(op.at, len(text))
	ev.spend(len(text))
	return String(text)
}

// foldText folds the operators whose first operand, x, is the string text.
func (ev *evaluator) foldText(op *operator, text string, x, y, z Value) Value {
	ev.spend(len(text) / bytesPerStep)
	checkStart := func(start Int) {
		if start < 0 || start > Int(len(text)) {
			ev.failf(op.at, "%s start %d is outside 0...%d", op.code, start, len(text))
		}
	}
	switch op.code {
	case opToLower:
		return String(shiftLetters(text, 'A', 'a'))
	case opToUpper:
		return String(shiftLetters(text, 'a', 'A'))
	case opMatch:
		if source, known := textOf(y); known {
			return Bit(ev.matches(ev.pattern(op, source), text))
		}
	case opSubstr:
		start, knownStart := y.(Int)
		if length, known := z.(Int); known && knownStart {
			checkStart(start)
			if length < 0 {
				ev.failf(op.at, "!substr length %d is negative", length)
			}
			rest := text[start:]
			return newText(rest[:min(length, Int(len(rest)))], isCode(x))
		}
	case opFind:
		wanted, knownWanted := textOf(y)
		if start, known := z.(Int); known && knownWanted {
			checkStart(start)
			if i := strings.Index(text[start:], wanted); i >= 0 {
				return start + Int(i)
			}
			return Int(-1)
		}
	}
	return nil
}

// shiftLetters maps the ASCII alphabet that starts at from to the one at to.
func shiftLetters(text string, from, to byte) string {
	shifted := []byte(text)
	for i, c := range shifted {
		if c-from < 26 {
			shifted[i] = c - from + to
		}
	}
	return string(shifted)
}

// pattern is a compiled regular expression.
type pattern struct {
	*regexp.Regexp
	states int // bounds the work for each byte matched
}

// pattern compiles a POSIX extended regular expression.
func (ev *evaluator) pattern(op *operator, source string) *pattern {
	if known := ev.patterns[source]; known != nil {
		return known
	}
	invalid := func(err error) {
		if err != nil {
			ev.failf(op.at, "%s: invalid regular expression: %s", op.code, abbreviate(err.Error()))
		}
	}
	if source == "" {
		ev.failf(op.at, "%s: the regular expression is empty", op.code)
	}
	ev.spend(len(source) * recordCost)
	// Unlike regexp.CompilePOSIX, these flags make a newline an ordinary character.
	tree, err := syntax.Parse(escapedForGo(source), syntax.POSIX|syntax.OneLine|syntax.MatchNL)
	invalid(err)
	program, err := syntax.Compile(tree.Simplify())
	invalid(err)
	ev.spend(len(program.Inst) * recordCost)
	compiled, err := regexp.Compile(tree.String())
	invalid(err)
	ev.patterns[source] = &pattern{compiled, len(program.Inst)}
	return ev.patterns[source]
}

// posixEscapes finds the two places where a backslash means something else to
// Go: before a letter and inside brackets.
var posixEscapes = lazy.Regexp(`(?s)\\.|\[\^?\]?(?:\[:[a-z]+:\]|[^\]])*\]`)

func escapedForGo(source string) string {
	return posixEscapes().ReplaceAllStringFunc(source, func(match string) string {
		if match[0] == '[' {
			return strings.ReplaceAll(match, `\`, `\\`)
		}
		if isLetter(match[1]) {
			return match[1:]
		}
		return match
	})
}

func (ev *evaluator) matches(p *pattern, text string) bool {
	ev.spend(p.states * (len(text) + 1) / bytesPerStep)
	return p.MatchString(text)
}
