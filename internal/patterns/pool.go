package patterns

import (
	"hash/maphash"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// pools index what is already in the table, so that equal things are stored once.
type pools struct {
	conditions  sequences[table.ConditionID]
	registers   sequences[table.RegisterID]
	operands    sequences[table.Operand]
	ranges      sequences[table.Range]
	fields      values[table.Field]
	steps       sequences[table.Step]
	slots       sequences[table.Slot]
	emits       sequences[table.Emit]
	args        sequences[table.Arg]
	typeSets    values[table.TypeSet]
	memoryTests values[table.MemoryTest]
	builds      values[table.Build]
	ints        values[int64]
	files       values[string]
}

type values[T comparable] map[T]uint32

// add returns the index of v in list, appending it if it is new.
func (index *values[T]) add(list *[]T, v T) uint32 {
	at, ok := (*index)[v]
	if !ok {
		if *index == nil {
			*index = values[T]{}
		}
		at = uint32(len(*list))
		(*index)[v] = at
		*list = append(*list, v)
	}
	return at
}

// know notes the values that a list has already.
func (index *values[T]) know(list []T) {
	*index = values[T]{}
	for at, v := range list {
		(*index)[v] = uint32(at)
	}
}

type sequences[T comparable] map[uint64]table.Span[T]

var seed = maphash.MakeSeed()

func hashOf[T comparable](sequence []T) (hash uint64) {
	for _, v := range sequence {
		hash = (hash + maphash.Comparable(seed, v)) * intbits.Golden
	}
	return hash
}

// add returns the span of sequence in pool, appending it if it is new.
func (index *sequences[T]) add(pool *table.Pool[T], sequence []T) table.Span[T] {
	if len(sequence) == 0 {
		return table.Span[T]{}
	}
	span, ok := (*index)[hashOf(sequence)]
	if !ok || !slices.Equal(pool.At(span), sequence) {
		span = table.Span[T]{Start: uint32(len(*pool)), End: uint32(len(*pool) + len(sequence))}
		*pool = append(*pool, sequence...)
		index.know(*pool, span)
	}
	return span
}

// know notes a sequence that the pool has already.
func (index *sequences[T]) know(pool table.Pool[T], span table.Span[T]) {
	if *index == nil {
		*index = sequences[T]{}
	}
	(*index)[hashOf(pool.At(span))] = span
}
