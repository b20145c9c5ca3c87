package casefile

import (
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/lazy"
	"github.com/gcn-isel/gcn-isel/isel"
)

var (
	argumentCopy    = lazy.Regexp(`^(%\d+):\w+ = COPY (\$\w+)$`)
	virtualRegister = lazy.Regexp(`%\d+`)
	registerTuple   = lazy.Regexp(`\b([vs])gpr(\d+)(?:_[vs]gpr(\d+))+`)
	// What follows from the opcode or the processor, or is copied from the DAG, tells nothing about the selection.
	implied = lazy.Regexp(
		`,? implicit \$(exec|mode|flat_scr)\b|,? implicit-def dead \$scc|nofpexcept |_align2| :: .*`)
)

// listing writes code as an expectation: its MIR, less what would change with no change to the
// selection. An argument is named after the register that it arrives in, and other virtual
// registers are numbered in order of appearance.
func listing(code *isel.Function) string {
	var out strings.Builder
	names, count := map[string]string{}, 0
	rename := func(register string) string {
		if names[register] == "" {
			names[register] = "%" + strconv.Itoa(count)
			count++
		}
		return names[register]
	}
	hasBlocks, inPrologue := len(code.Source().Blocks) > 1, true
	for line := range strings.Lines(string(code.AppendBody(nil, isel.Style{}))) {
		line = strings.TrimSpace(line)
		switch copied := argumentCopy().FindStringSubmatch(line); {
		case strings.HasPrefix(line, "liveins:") || strings.HasPrefix(line, "successors:"):
		case strings.HasPrefix(line, "bb."):
			if hasBlocks {
				out.WriteString(line + "\n")
			}
		case inPrologue && copied != nil:
			names[copied[1]] = "%" + registerTuple().ReplaceAllString(copied[2][1:], "${1}gpr[$2:$3]")
		default:
			inPrologue = false
			out.WriteString(virtualRegister().ReplaceAllStringFunc(implied().ReplaceAllString(line, ""), rename) + "\n")
		}
	}
	return out.String()
}
