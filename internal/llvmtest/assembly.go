package llvmtest

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	instructionLine = regexp.MustCompile(`(?m)^\t([a-z][^;\n]*)`)
	filler          = regexp.MustCompile(`^s_(wait|nop|delay_alu|clause|code_end)`)
	vgprSymbol      = regexp.MustCompile(`(?m)^\s*\.set \S+\.num_vgpr, (?:max\()?(\d+)`)
)

// Instructions lists the instructions in llc's assembly, less the waits and no-ops, which depend on
// scheduling and not on selection. The halves of a dual-issue pair are listed apart.
func Instructions(assembly string) []string {
	code, _, _ := strings.Cut(assembly, "\t.amdgpu_metadata")
	var instructions []string
	for _, match := range instructionLine.FindAllStringSubmatch(code, -1) {
		if !filler.MatchString(match[1]) {
			instructions = append(instructions, strings.Split(strings.TrimSpace(match[1]), " :: ")...)
		}
	}
	return instructions
}

// VGPRs returns the most vector registers that any function in llc's assembly uses itself.
func VGPRs(assembly string) int {
	most := 0
	for _, match := range vgprSymbol.FindAllStringSubmatch(assembly, -1) {
		count, _ := strconv.Atoi(match[1]) // the pattern admits only digits
		most = max(most, count)
	}
	return most
}
