package dag

import (
	"slices"
	"strings"
)

// genericSpellings are the other names under which LLVM prints a target-independent operation.
var genericSpellings = map[string]Op{
	"ptradd":               Add,
	"build_vector":         BuildVector,
	"addcarry":             UAddOCarry,
	"subcarry":             USubOCarry,
	"OpaqueConstant":       Constant,
	"OpaqueTargetConstant": TargetConstant,
}

const addrSpaceCastName = "addrspacecast"

// spelling is what one operation name in the text means.
type spelling struct {
	text      string
	name      string // as LLVM 22 prints it
	op        Op     // NoOp if the set lacks it
	flags     Flags  // implied by the text
	intrinsic bool
}

// spellings remembers the operation names seen.
type spellings struct {
	ops      *OpSet
	all      map[string]*spelling
	prefixes []string // the "XXXISD::" prefixes in ops; nil until needed
}

func (s *spellings) lookup(text []byte) *spelling {
	found := s.all[string(text)]
	if found == nil {
		if s.all == nil || len(s.all) > maxOps {
			s.all = make(map[string]*spelling)
		}
		found = s.resolve(string(text))
		s.all[found.text] = found
	}
	return found
}

func (s *spellings) resolve(text string) *spelling {
	found := &spelling{text: text, name: text, op: s.ops.Lookup(text), intrinsic: isIntrinsic(text)}
	if op, ok := genericSpellings[text]; ok {
		found.op = op
		if op == Add {
			found.flags = PointerAdd
		}
	}
	if found.op != NoOp {
		return found
	}
	prefix, bare := splitOpName(text)
	newName, renamed := s.ops.Conventions.Renamed[bare]
	if renamed {
		bare, found.name = newName, prefix+newName
	}
	// A target's node is never the generic one of the same name, unless it was renamed to it.
	if op := s.ops.Lookup(bare); op >= FirstTargetOp || renamed && op != NoOp {
		found.op = op
		return found
	}
	candidates := []string{prefix}
	if prefix == "" {
		candidates = s.targetPrefixes()
	}
	for _, prefix := range candidates {
		if found.op = s.ops.Lookup(prefix + bare); found.op != NoOp {
			break
		}
	}
	return found
}

func (s *spellings) targetPrefixes() []string {
	if s.prefixes == nil {
		s.prefixes = []string{}
		for _, info := range s.ops.infos[FirstTargetOp:] {
			if prefix, _ := splitOpName(info.Name); prefix != "" && !slices.Contains(s.prefixes, prefix) {
				s.prefixes = append(s.prefixes, prefix)
			}
		}
	}
	return s.prefixes
}

// splitOpName cuts "AMDGPUISD::RCP" after the colons.
func splitOpName(name string) (prefix, bare string) {
	if i := strings.LastIndex(name, "::"); i >= 0 {
		return name[:i+2], name[i+2:]
	}
	return "", name
}

func isIntrinsic(name string) bool { return strings.HasPrefix(name, "llvm.") }

// flagNames spells the flags that are written as words, in LLVM's order.
var flagNames = [...]named[Flags]{
	{"nuw", NoUnsignedWrap}, {"nsw", NoSignedWrap}, {"exact", Exact}, {"disjoint", Disjoint},
	{"samesign", SameSign}, {"inbounds", InBounds}, {"nneg", NonNeg}, {"nnan", NoNaNs}, {"ninf", NoInfs},
	{"nsz", NoSignedZeros}, {"arcp", AllowReciprocal}, {"contract", AllowContract}, {"afn", ApproxFunc},
	{"reassoc", AllowReassoc}, {"nofpexcept", NoFPExcept}, {"unpredictable", Unpredictable},
}

// named is a row of a table that serves both the reader and the writer.
type named[T comparable] struct {
	name  string
	value T
}

func valueNamed[T comparable](table []named[T], name []byte) (value T, ok bool) {
	for _, row := range table {
		if row.name == string(name) {
			return row.value, true
		}
	}
	return value, false
}

func nameOf[T comparable](table []named[T], value T) string {
	for _, row := range table {
		if row.value == value {
			return row.name
		}
	}
	return ""
}

func indexOfWord(words []string, word []byte) int {
	return slices.IndexFunc(words, func(known string) bool { return known == string(word) })
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
