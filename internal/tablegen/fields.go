package tablegen

// These readers return the zero value for a field that is absent, unset or of another type.

// Int reads an int, a bit or a bits field.
func (r *Record) Int(field string) int64 {
	n, _ := AsInt(r.Field(field))
	return n
}

// Bool reads a bit field.
func (r *Record) Bool(field string) bool { return r.Int(field) != 0 }

// Text reads a string or a code field.
func (r *Record) Text(field string) string {
	text, _ := textOf(r.Field(field))
	return text
}

// Def reads a field that holds a record.
func (r *Record) Def(field string) *Record {
	def, _ := r.Field(field).(*Record)
	return def
}

// List reads a list field.
func (r *Record) List(field string) []Value {
	if list, ok := r.Field(field).(*List); ok {
		return list.Elems
	}
	return nil
}

// Defs reads the records of a list field.
func (r *Record) Defs(field string) (defs []*Record) {
	for _, v := range r.List(field) {
		if def, ok := v.(*Record); ok {
			defs = append(defs, def)
		}
	}
	return defs
}
