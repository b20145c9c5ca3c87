package table

// About is what tools show of a rule, and the matcher does not need. The table keeps it encoded, so
// that it costs nothing until it is asked for.
type About struct {
	// Record is the name of the record that the rule came from, and Alternative which expansion of its
	// PatFrags. Rules that have both in common, and their Pos, differ only in the order of operands.
	Record      string
	Alternative uint16
	Commuted    bool  // an earlier rule has the same source with operands swapped
	Trail       []Pos // the defms that made the record, innermost first
	// Source and Result are the rule's two sides, with PatFrags expanded.
	Source, Result string
	Bindings       []NamedSlot
}

// NamedSlot says where the matcher keeps a name that a rule's source binds.
type NamedSlot struct {
	Name string
	Slot Slot
}

// About describes the rule with the given index.
func (t *Table) About(rule int) (a About) {
	(&codec{in: t.Abouts, at: uint(t.AboutAt[rule])}).about(&a)
	return a
}

// Append appends the form that a has in Table.Abouts.
func (a About) Append(buf []byte) []byte {
	c := &codec{writing: true, out: buf}
	c.about(&a)
	return c.out
}

func (c *codec) about(a *About) {
	c.string(&a.Record)
	number(c, &a.Alternative)
	c.bool(&a.Commuted)
	list(c, &a.Trail, (*codec).pos)
	c.string(&a.Source)
	c.string(&a.Result)
	list(c, &a.Bindings, func(c *codec, b *NamedSlot) {
		c.string(&b.Name)
		number(c, &b.Slot)
	})
}
