package tablegen

import (
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// nearest returns the end of a message about a name that is not defined, which suggests the nearest of
// those that are. It is empty if none shares at least half of its letters.
func nearest(name string, defined iter.Seq[string]) string {
	if len(name) > quotedWidth {
		return ""
	}
	best, least := "", len(name)/2+1
	for _, candidate := range slices.Sorted(defined) {
		if len(candidate) > len(name)+least || strings.HasPrefix(candidate, "anonymous_") {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(name),
			strings.ToLower(candidate)); distance < least {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; the nearest is '" + best + "'"
}

func (p *parser) valueNames() iter.Seq[string] {
	return slices.Values(slices.AppendSeq(slices.Collect(p.records.defByName.all()), p.records.globals.all()))
}
