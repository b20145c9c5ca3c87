package irmodule

import (
	"strconv"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Address is a symbol's address plus an offset, or with no symbol a plain number.
type Address struct {
	Symbol string
	Offset int64
}

// Aliasee reads the address that an alias names, which may be given through another alias.
func (m *Module) Aliasee(a *Alias) (Address, error) {
	r := m.readerAt(a.rest)
	for r.peek() != ',' && !r.atEnd() {
		r.skipToken()
	}
	r.expect(',')
	// LLVM leaves the type out before an expression.
	if ahead := r.cursor; ahead.word() == "ptr" {
		return r.typedAddress(), r.result()
	}
	return r.address(pointer(0)), r.result()
}

func (r *reader) typedAddress() Address { return r.address(r.readType()) }

// address reads an integer or a pointer of at most 64 bits, or an expression that gives one.
func (r *reader) address(t *Type) Address {
	r.enter()
	defer r.leave()
	if r.peek() == '@' {
		return Address{Symbol: r.name()}
	}
	start := r.pos
	word := r.word()
	switch word {
	case "null", "false", "zeroinitializer", "undef", "poison":
		return Address{}
	case "true":
		return Address{Offset: 1}
	case "dso_local_equivalent", "no_cfi":
		return r.address(t)
	case "getelementptr":
		return r.elementAddress()
	case "addrspacecast", "bitcast", "inttoptr", "ptrtoint", "ptrtoaddr", "trunc":
		return r.cast(word)
	case "add", "sub":
		return r.sum(word == "sub")
	}
	if n, err := strconv.ParseInt(word, 10, 64); err == nil {
		return Address{Offset: n}
	}
	n, err := strconv.ParseUint(word, 10, 64)
	if err != nil {
		r.pos = start
		r.expected("a number, or a symbol's address with an offset")
	}
	return Address{Offset: int64(n)}
}

// openOperands skips an expression's flags, such as inbounds, and its opening parenthesis.
func (r *reader) openOperands() {
	for word := r.word(); word != ""; word = r.word() {
		if word == "inrange" {
			r.skipToken()
		}
	}
	r.expect('(')
}

func (r *reader) elementAddress() Address {
	r.openOperands()
	t := r.readType()
	r.expect(',')
	address := r.typedAddress()
	for i := 1; r.more(i, ')'); i++ {
		index := r.typedAddress()
		switch {
		case index.Symbol != "" || t.Kind == Opaque:
			r.fail("the offset of a getelementptr is not a number")
		case i == 1:
			address.Offset += index.Offset * int64(t.Size)
		case t.Elem != nil:
			t = t.Elem
			address.Offset += index.Offset * int64(t.Size)
		case uint64(index.Offset) < uint64(len(t.Fields)):
			address.Offset += int64(t.Fields[index.Offset].Offset)
			t = t.Fields[index.Offset].Type
		default:
			r.fail("a getelementptr names a field that its type lacks")
		}
	}
	return address
}

// nullOf returns the value that stands for no address. In LDS, GDS and scratch, 0 is an address.
func nullOf(t *Type) int64 {
	switch t.Space {
	case uint32(chip.Region), uint32(chip.Local), uint32(chip.Private):
		return 1<<32 - 1
	}
	return 0
}

func (r *reader) cast(op string) Address {
	r.openOperands()
	from := r.readType()
	address := r.address(from)
	r.expectWord("to")
	to := r.readType()
	r.expect(')')
	if address.Symbol == "" && from.Bits < 64 {
		address.Offset &= 1<<from.Bits - 1
	}
	switch {
	case op == "addrspacecast" && address == (Address{Offset: nullOf(from)}):
		return Address{Offset: nullOf(to)}
	case op == "addrspacecast" && from.Bits != to.Bits:
		r.fail("a cast from address space %d to %d is known only at run time", from.Space, to.Space)
	case address.Symbol != "" && from.Bits < to.Bits:
		r.fail("no relocation widens the address of @%s", address.Symbol)
	case address.Symbol == "" && to.Bits < 64:
		address.Offset &= 1<<to.Bits - 1
	}
	return address
}

func (r *reader) sum(subtract bool) Address {
	r.openOperands()
	a := r.typedAddress()
	r.expect(',')
	b := r.typedAddress()
	r.expect(')')
	switch {
	case subtract && b.Symbol == "":
		return Address{a.Symbol, a.Offset - b.Offset}
	case subtract && a.Symbol == b.Symbol:
		return Address{Offset: a.Offset - b.Offset}
	case !subtract && (a.Symbol == "" || b.Symbol == ""):
		return Address{a.Symbol + b.Symbol, a.Offset + b.Offset}
	}
	r.fail("an initial value that combines the addresses of two symbols is not supported")
	return Address{}
}
