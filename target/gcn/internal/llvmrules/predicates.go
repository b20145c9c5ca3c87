package llvmrules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
)

// generation has LLVM's name for one, and the feature that it and all later ones have.
type generation struct{ name, feature string }

var generations = []generation{
	{"SOUTHERN_ISLANDS", "true"}, {"SEA_ISLANDS", "ci-insts"}, {"VOLCANIC_ISLANDS", "gfx8-insts"},
	{"GFX9", "gfx9-insts"}, {"GFX10", "gfx10-insts"}, {"GFX11", "gfx11-insts"}, {"GFX12", "gfx12-insts"},
	{"", "false"},
}

// questions has the meaning, in features, of what LLVM asks of a subtarget and no one feature answers.
var questions = map[string]string{
	"isWave32()":                  "wavefrontsize32",
	"isWave64()":                  "wavefrontsize64",
	"isXNACKEnabled()":            "xnack",
	"useRealTrue16Insts()":        "true16 && real-true16",
	"enableFlatScratch()":         "architected-flat-scratch || enable-flat-scratch && flat-scratch-insts",
	"hasFlatScratchSVSMode()":     "gfx940-insts || gfx11-insts",
	"d16PreservesUnusedBits()":    "gfx9-insts && !sramecc",
	"hasD16LoadStore()":           "gfx9-insts",
	"hasMed3_16()":                "gfx9-insts",
	"supportsMinMaxDenormModes()": "gfx9-insts",
	"ldsRequiresM0Init()":         "!gfx9-insts",
	"hasAddNoCarry()":             "add-no-carry-insts",
	"hasLDSFPAtomicAddF32()":      "gfx8-insts",
	"hasLdsAtomicAddF64()":        "gfx90a-insts",
	"hasMTBUFInsts()":             "!gfx1250-insts",
	"hasFormattedMUBUFInsts()":    "!gfx1250-insts",
	"hasExportInsts()":            "!gfx940-insts && !gfx1250-insts",
	"getLDSBankCount()==16":       "ldsbankcount16",
	"getLDSBankCount()==32":       "!ldsbankcount16",
}

var generationTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^getGeneration\(\)([<>=!]=?)\w+::(\w+)$`)
})

// InFeatures returns a subtarget predicate with the name of a feature for each of its atoms. ok is
// false if it has C++ whose meaning is not known.
func InFeatures(tree *llvmtree.Tree, f llvmtree.Formula) (features llvmtree.Formula, ok bool) {
	if f.Kind == llvmtree.Atom {
		meaning := meaningOf(tree, strings.TrimPrefix(f.Atom, "Subtarget->"))
		return llvmtree.ParseFormula(meaning), meaning != ""
	}
	features.Kind = f.Kind
	for _, term := range f.Terms {
		if term, ok = InFeatures(tree, term); !ok {
			return features, false
		}
		features.Terms = append(features.Terms, term)
	}
	return features, true
}

func meaningOf(tree *llvmtree.Tree, question string) string {
	if meaning := questions[question]; meaning != "" {
		return meaning
	}
	if test := generationTest().FindStringSubmatch(question); test != nil {
		return compareGeneration(test[1], test[2])
	}
	// The method hasX returns the field HasX or X, which a feature sets.
	method, isCall := strings.CutSuffix(strings.ToLower(question), "()")
	for _, prefix := range []string{"", "has", "is"} {
		if feature := tree.FeatureOf[strings.TrimPrefix(method, prefix)]; isCall && feature != "" {
			return feature
		}
	}
	return ""
}

func compareGeneration(operator, name string) string {
	at := slices.IndexFunc(generations, func(g generation) bool { return g.name == name })
	if at < 0 {
		return ""
	}
	from, after := generations[at].feature, generations[at+1].feature
	return map[string]string{
		">=": from, "<": "!" + from, ">": after, "<=": "!" + after,
		"==": from + " && !" + after, "!=": "!" + from + " || " + after,
	}[operator]
}
