package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

var (
	memoryMnemonic = regexp.MustCompile(
		`^((buffer|scratch|global|flat)_(load|store|atomic)|ds_|v_(wmma|swmmac|mfma))\S*`)
	memoryModifier = regexp.MustCompile(`\b((offset\d?|th|neg_\w+|op_sel):\S+|offen|idxen|addr64|glc|sc0|clamp)`)
)

// memoryInstructions lists the vector memory and matrix instructions, without their registers.
func memoryInstructions(assembly string) []string {
	var shapes []string
	for _, instruction := range llvmtest.Instructions(assembly) {
		if mnemonic := memoryMnemonic.FindString(instruction); mnemonic != "" {
			shapes = append(shapes,
				strings.Join(append([]string{mnemonic}, memoryModifier.FindAllString(instruction, -1)...), " "))
		}
	}
	return shapes
}

var (
	kernelDirective = regexp.MustCompile(`(?m)^\s*(\.amdhsa_\w+ .*)$`)
	// These follow from register allocation and spilling, and so may differ with the code.
	notABI = regexp.MustCompile(`^\.amdhsa_(next_free_|accum_offset|reserve_|` +
		`private_segment_fixed_size|inst_pref_size|code_object_version)`)
)

// abiDirectives lists the kernel descriptor's fields on which the code and the hardware must agree.
func abiDirectives(assembly string) []string {
	var directives []string
	for _, match := range kernelDirective.FindAllStringSubmatch(assembly, -1) {
		if !notABI.MatchString(match[1]) {
			directives = append(directives, match[1])
		}
	}
	return directives
}

var symbolicDirective = regexp.MustCompile(`^(\S+) .*[(|]`)

// abiDifference passes over fields that either side leaves for the assembler to work out from the
// callees' stack use, as llc does when it meets a caller before its callee.
func abiDifference(ours, theirs []string) string {
	symbolic := map[string]bool{}
	for _, directive := range slices.Concat(ours, theirs) {
		if match := symbolicDirective.FindStringSubmatch(directive); match != nil {
			symbolic[match[1]] = true
		}
	}
	known := func(directives []string) []string {
		return slices.DeleteFunc(slices.Clone(directives), func(d string) bool {
			return symbolic[strings.Fields(d)[0]]
		})
	}
	return difference(known(ours), known(theirs))
}

// difference describes how two lists differ, order aside. It is empty if they do not.
func difference(ours, theirs []string) string {
	extra, missing := []string{}, slices.Clone(theirs)
	for _, item := range ours {
		if i := slices.Index(missing, item); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else {
			extra = append(extra, item)
		}
	}
	if len(extra)+len(missing) == 0 {
		return ""
	}
	const shown = 3
	return fmt.Sprintf("ours %q, LLVM's %q", extra[:min(shown, len(extra))], missing[:min(shown, len(missing))])
}

var observableAccess = regexp.MustCompile(` :: \(.*\b(store|volatile) `)

// countEffects counts the stores, atomics and volatile loads in MIR, which selection must preserve.
func countEffects(mir string) int {
	count := 0
	for line := range strings.Lines(mir) {
		// A bundle's header repeats the accesses of its instructions.
		if observableAccess.MatchString(line) && !strings.Contains(line, "invariant") &&
			!strings.Contains(line, "BUNDLE ") {
			count++
		}
	}
	return count
}

var (
	classDeclaration = regexp.MustCompile(`id: (\d+), class: (\w+)|%(\d+):(\w+)`)
	plainMove        = regexp.MustCompile(`([%$]\w+)\S* = (?:[\w-]+ )*?(?:COPY|PHI|REG_SEQUENCE|INSERT_SUBREG) (.*)`)
	register         = regexp.MustCompile(`%\d+|\$\w+`)
	scalarClass      = regexp.MustCompile(`^(sreg|sgpr|ccr_sgpr)`)
	// vreg_1 is a lane mask, which lives in scalar registers.
	vectorClass = regexp.MustCompile(`^(vreg_\d\d|vgpr|areg|agpr|av_)`)
)

// countIllegalCopies counts the places in MIR where a vector register flows into a scalar one with
// no instruction to move it. llc repairs these, so its verdict alone would not show them.
func countIllegalCopies(mir string) int {
	count := 0
	for function := range strings.SplitSeq(mir, "\nname:") {
		classes := map[string]string{}
		for _, match := range classDeclaration.FindAllStringSubmatch(function, -1) {
			classes["%"+match[1]+match[3]] = match[2] + match[4]
		}
		classOf := func(register string) string {
			if name, physical := strings.CutPrefix(register, "$"); physical {
				return name
			}
			return classes[register]
		}
		isVector := func(register string) bool { return vectorClass.MatchString(classOf(register)) }
		for _, move := range plainMove.FindAllStringSubmatch(function, -1) {
			if scalarClass.MatchString(classOf(move[1])) &&
				slices.ContainsFunc(register.FindAllString(move[2], -1), isVector) {
				count++
			}
		}
	}
	return count
}
