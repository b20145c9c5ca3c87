package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A summary totals some results. Cases that LLVM refused count only as left out.
type summary struct {
	cases, leftOut      int
	pass, legal         int
	sameMemory, sameABI int
	logSizes, logVGPRs  float64
}

func summarize(results []result) summary {
	var s summary
	countIf := func(counter *int, condition bool) {
		if condition {
			*counter++
		}
	}
	for _, r := range results {
		countIf(&s.leftOut, r.refusal != "")
		countIf(&s.cases, r.refusal == "")
		if r.refusal != "" || r.failure != "" {
			continue
		}
		s.pass++
		countIf(&s.legal, r.illegalCopies == 0)
		countIf(&s.sameMemory, r.memoryDifference == "")
		countIf(&s.sameABI, r.abiDifference == "")
		s.logSizes += math.Log(r.size)
		s.logVGPRs += math.Log(r.vgprs)
	}
	return s
}

// size and vgprs are geometric means over the cases that pass.
func (s summary) size() float64  { return math.Exp(s.logSizes / float64(s.pass)) }
func (s summary) vgprs() float64 { return math.Exp(s.logVGPRs / float64(s.pass)) }

const scoreRow = "%-16s %6v %7s %7s %7s %7s %6s %6s %9v\n"

func (s summary) row(name string) string {
	share := func(count int) string {
		if s.cases == 0 {
			return "-"
		}
		// Rounded down, so that 100.0% means every case.
		return fmt.Sprintf("%.1f%%", float64(1000*count/s.cases)/10)
	}
	size, vgprs := "-", "-"
	if s.pass > 0 {
		size, vgprs = fmt.Sprintf("%.3f", s.size()), fmt.Sprintf("%.3f", s.vgprs())
	}
	return fmt.Sprintf(scoreRow, name, s.cases, share(s.pass), share(s.legal), share(s.sameMemory), share(s.sameABI),
		size, vgprs, s.leftOut)
}

// shortfalls lists what is worth a look in a result.
func (r result) shortfalls() []string {
	const notableGrowth = 1.05
	var notes []string
	noteIf := func(condition bool, note string) {
		if condition {
			notes = append(notes, note)
		}
	}
	noteIf(r.refusal != "", "left out: "+r.refusal)
	noteIf(r.failure != "", r.failure)
	noteIf(r.illegalCopies > 0, fmt.Sprintf("%d illegal copies", r.illegalCopies))
	noteIf(r.abiDifference != "", "abi: "+r.abiDifference)
	noteIf(r.memoryDifference != "", "memory: "+r.memoryDifference)
	noteIf(r.size > notableGrowth, fmt.Sprintf("size %.2f", r.size))
	return notes
}

type resultGroup struct {
	name    string
	results []result
}

// groupBy keeps groups in the order in which they first appear.
func groupBy(results []result, nameOf func(result) string) []resultGroup {
	var groups []resultGroup
	position := map[string]int{}
	for _, r := range results {
		name := nameOf(r)
		if _, seen := position[name]; !seen {
			position[name] = len(groups)
			groups = append(groups, resultGroup{name: name})
		}
		group := &groups[position[name]]
		group.results = append(group.results, r)
	}
	return groups
}

// particulars are what tell apart two failures with one cause: positions, node ids and numbers.
var particulars = regexp.MustCompile(`\S+:\d+:\d+: |\b(t|0x)?\d+\b`)

func failureCauses(results []result) []resultGroup {
	const longestCause = 120
	failed := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.failure == "" })
	causes := groupBy(failed, func(r result) string {
		cause := particulars.ReplaceAllString(r.failure, "")
		return cause[:min(len(cause), longestCause)]
	})
	slices.SortStableFunc(causes, func(a, b resultGroup) int { return cmp.Compare(len(b.results), len(a.results)) })
	return causes
}

func printScores(out io.Writer, results []result, verbose bool) error {
	var report strings.Builder
	for _, r := range results {
		if notes := r.shortfalls(); verbose && len(notes) > 0 {
			fmt.Fprintf(&report, "%s: %s\n", r.testCase, strings.Join(notes, "; "))
		}
	}
	for _, cause := range failureCauses(results) {
		fmt.Fprintf(&report, "%5d x %s (first: %s)\n", len(cause.results), cause.name, cause.results[0].testCase)
	}
	fmt.Fprintf(&report, scoreRow, "", "cases", "pass", "legal", "memory", "abi", "size", "vgprs", "left out")
	for _, group := range slices.Concat(
		groupBy(results, func(r result) string { return r.source }),
		groupBy(results, func(r result) string { return r.target.String() }),
		[]resultGroup{{"all", results}},
	) {
		report.WriteString(summarize(group.results).row(group.name))
	}
	_, err := io.WriteString(out, report.String())
	return err
}
