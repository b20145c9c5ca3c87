package main

import (
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/mirfailedselection"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/mirotherprocessor"
)

// programs are the commands that scripts can run: gcn-isel, and small users of the Go API. They are
// linked into the test, since building each would take longer than all the scripts do.
var programs = map[string]func(){
	"gcn-isel": main,

	"mirfailedselection": mirfailedselection.Main,
	"mirotherprocessor":  mirotherprocessor.Main,
}
