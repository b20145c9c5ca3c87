// Command gen compiles the built-in rules into table.bin, and names their opcodes in package op.
// Run it with go generate.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

func main() {
	log.SetFlags(0)
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.FromSlash(name), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the content of each file, by its path from the folder of the rules.
func generate() (map[string][]byte, error) {
	set, precompiled, err := rules.Precompile(os.Stderr)
	if err != nil {
		return nil, err
	}
	names := set.InstructionNames
	opcodes, err := opcodesFile(names)
	if err != nil {
		return nil, err
	}
	relatives, err := relativesFile(names)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		"table.bin":                       precompiled,
		"../internal/isa/op/opcodes.go":   opcodes,
		"../internal/isa/op/relatives.go": relatives,
	}, nil
}
