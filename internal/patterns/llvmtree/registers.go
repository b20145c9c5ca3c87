package llvmtree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// maxSequence bounds the registers of one (sequence ...), far above what a target has.
const maxSequence = 1 << 14

// members returns the registers of a set in their order, each once. The result may be shared.
func (r *reader) members(v tablegen.Value) []string {
	switch v := v.(type) {
	case *tablegen.Record:
		return r.membersOfRecord(v)
	case *tablegen.List:
		return distinct(slices.Concat(r.membersOfEach(v.Elems)...))
	case *tablegen.Dag:
		if members, ok := r.applySetOperator(v.Op.String(), v.Args); ok {
			return members
		}
	}
	return []string{fmt.Sprint(v)} // what has no meaning as a set is compared as it is written
}

func (r *reader) membersOfEach(values []tablegen.Value) (sets [][]string) {
	for _, v := range values {
		sets = append(sets, r.members(v))
	}
	return sets
}

func (r *reader) membersOfRecord(def *tablegen.Record) []string {
	members, known := r.membersOf[def]
	if known {
		return members
	}
	r.membersOf[def] = nil // a set can name itself
	switch {
	case r.is(def, "RegisterClass"):
		members = r.members(def.Field("MemberList"))
	case r.is(def, "CalleeSavedRegs"):
		members = r.members(def.Field("SaveList"))
	case r.is(def, "RegisterTuples"):
		members = tuples(r.membersOfEach(def.List("SubRegs")))
	default:
		members = []string{def.Name()}
	}
	r.membersOf[def] = members
	return members
}

// tuples names each tuple by its first and last part. Each list has one part of every tuple.
func tuples(parts [][]string) (names []string) {
	if len(parts) == 0 {
		return nil
	}
	shortest := slices.MinFunc(parts, func(a, b []string) int { return len(a) - len(b) })
	for i := range shortest {
		first, _, _ := strings.Cut(parts[0][i], "..") // a part may be a tuple itself
		names = append(names, first+".."+parts[len(parts)-1][i])
	}
	return names
}

// applySetOperator reports false for an operator that it does not know, or for arguments that do not suit it.
func (r *reader) applySetOperator(operator string, args []tablegen.Value) (members []string, ok bool) {
	switch {
	case operator == "add":
		return distinct(slices.Concat(r.membersOfEach(args)...)), true
	case operator == "interleave":
		return distinct(interleaved(r.membersOfEach(args))), true
	case operator == "sequence":
		return sequence(args)
	case len(args) < 2:
		return nil, false
	case operator == "sub" || operator == "and":
		isOther := setOf(slices.Concat(r.membersOfEach(args[1:])...))
		drops := func(member string) bool { return isOther[member] == (operator == "sub") }
		return slices.DeleteFunc(slices.Clone(r.members(args[0])), drops), true
	}
	count, isCount := tablegen.AsInt(args[1])
	if !isCount || count < 0 {
		return nil, false
	}
	return rearranged(operator, r.members(args[0]), int(count))
}

// rearranged applies an operator that takes a set and a count.
func rearranged(operator string, set []string, count int) (members []string, ok bool) {
	cut, turn := min(count, len(set)), count%max(len(set), 1)
	switch operator {
	case "shl":
		return set[cut:], true
	case "trunc":
		return set[:cut], true
	case "rotl":
		return slices.Concat(set[turn:], set[:turn]), true
	case "rotr":
		return slices.Concat(set[len(set)-turn:], set[:len(set)-turn]), true
	case "decimate":
		for group := range slices.Chunk(set, max(cut, 1)) {
			members = append(members, group[0])
		}
		return members, true
	}
	return nil, false
}

// sequence takes a format with %u, the first number and the last, and perhaps a step.
func sequence(args []tablegen.Value) (members []string, ok bool) {
	bounds := []int64{0, 0, 1}
	if len(args) < len(bounds) || len(args) > 1+len(bounds) {
		return nil, false
	}
	for i, arg := range args[1:] {
		bounds[i], _ = tablegen.AsInt(arg)
	}
	first, last, step := bounds[0], bounds[1], bounds[2]
	if min(first, last) < 0 || max(first, last, step) > maxSequence || step <= 0 {
		return nil, false
	}
	format := strings.Trim(args[0].String(), `"`)
	for n := range max(last-first, first-last)/step + 1 {
		if last < first {
			n = -n
		}
		members = append(members, strings.Replace(format, "%u", strconv.FormatInt(first+n*step, 10), 1))
	}
	return members, true
}

func interleaved(sets [][]string) (members []string) {
	for i := 0; len(sets) > 0; i++ {
		sets = slices.DeleteFunc(sets, func(set []string) bool { return len(set) <= i })
		for _, set := range sets {
			members = append(members, set[i])
		}
	}
	return members
}

func setOf(members []string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

// distinct drops the later copies of each member, in place.
func distinct(members []string) []string {
	unseen := setOf(members)
	return slices.DeleteFunc(members, func(member string) bool {
		isCopy := !unseen[member]
		delete(unseen, member)
		return isCopy
	})
}
