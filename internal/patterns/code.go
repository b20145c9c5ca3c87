package patterns

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// CodeRecord is a record whose work is done by the Go hook of its name.
type CodeRecord struct {
	Def  *tablegen.Record
	Kind table.HookKind
	Text string // the code that the record has in the hook's place
}

// CodeRecords returns the records that need a hook, whether or not a rule uses them.
func (s *RuleSet) CodeRecords() (all []CodeRecord) {
	c := &compiler{records: s.records, class: findClasses(s.records)}
	for _, r := range s.records.Defs() {
		add := func(kind table.HookKind, text string) {
			if text = strings.TrimSpace(text); text != "" || kind == table.ComplexHook {
				all = append(all, CodeRecord{r, kind, text})
			}
		}
		switch {
		case r.IsA(c.class.fragment):
			add(table.PredicateHook, r.Text("PredicateCode")+r.Text("ImmediateCode"))
		case r.IsA(c.class.complex) && !c.borrows(r):
			add(table.ComplexHook, r.Text("SelectFunc"))
		case r.IsA(c.class.transform):
			add(table.TransformHook, r.Text("XFormFunction"))
		case r.IsA(c.class.predicate):
			if text := strings.TrimSpace(r.Text("CondString")); text != "true" && text != "false" {
				add(table.ConditionHook, text)
			}
		}
	}
	return all
}

// borrows reports whether a ComplexPattern uses the hook of another.
func (c *compiler) borrows(r *tablegen.Record) (borrows bool) {
	c.try(r, func() { borrows = c.lender(r) != r })
	return borrows
}
