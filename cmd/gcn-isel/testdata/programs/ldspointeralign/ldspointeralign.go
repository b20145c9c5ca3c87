// Package ldspointeralign is the program of the script code-lds-pointer-align.
package ldspointeralign

import (
	"log"
	"os"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
)

// Main runs the program.
func Main() {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx900"})
	check(err)
	b := kernel.New(selector, "k", kernel.Options{})
	bytes, words := b.Pointer("bytes", kernel.Local), b.Pointer("words", kernel.Local)
	b.Store(bytes, b.Param("x", dag.I8))
	b.Store(words, b.Param("y", dag.I64))
	f, err := b.Finish()
	check(err)
	code, err := selector.Select(f)
	check(err)
	check(selector.WriteMIR(os.Stdout, code))
}

func check(err error) {
	if err != nil {
		log.Fatal("error: ", err)
	}
}
