// Command gen compiles the built-in rules into table.bin. Run it with go generate.
package main

import (
	"log"
	"os"

	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

func main() {
	log.SetFlags(0)
	set, err := rules.Compile(rules.Source{Notes: os.Stderr})
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("table.bin", set.Compiled.Table.Encode(), 0o644); err != nil {
		log.Fatal(err)
	}
}
