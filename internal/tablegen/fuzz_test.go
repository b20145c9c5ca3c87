package tablegen

import (
	"encoding/json"
	"errors"
	"testing"
)

// FuzzParse checks that any input yields either valid JSON or a placed error.
func FuzzParse(f *testing.F) {
	for _, c := range valueCases {
		f.Add(c.source())
	}
	for _, c := range programCases {
		f.Add(prelude + c.source)
	}
	for _, c := range errorCases {
		f.Add(prelude + c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		records, err := parseWithin(budget{base: 1 << 17}, Config{}, []File{{Name: "t.td", Text: []byte(source)}})
		if err == nil {
			if dump := dumpJSON(t, records); !json.Valid(dump) {
				t.Errorf("invalid JSON: %s", dump)
			}
			return
		}
		var failure *Error
		if !errors.As(err, &failure) || failure.Pos.Line < 1 || failure.Pos.Col < 1 || failure.Error() == "" {
			t.Errorf("error without a place: %v", err)
		}
	})
}
