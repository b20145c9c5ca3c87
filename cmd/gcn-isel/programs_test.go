package main

import (
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/atomicadddenormals"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/flatatomicprivate"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/flatunaligned"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/flatwide"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/launchargumentcount"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/launchargumenttype"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/launchnilcode"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/launchoutofbounds"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/ldspointeralign"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/mirfailedselection"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/mirotherprocessor"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/misspelthook"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/systemfloatatomic"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/testdata/programs/systemintegeratomic"
)

// programs are the commands that scripts can run: gcn-isel, and small users of the Go API. They are
// linked into the test, since building each would take longer than all the scripts do.
var programs = map[string]func(){
	"gcn-isel": main,

	"atomicadddenormals":  atomicadddenormals.Main,
	"flatatomicprivate":   flatatomicprivate.Main,
	"flatunaligned":       flatunaligned.Main,
	"flatwide":            flatwide.Main,
	"launchargumentcount": launchargumentcount.Main,
	"launchargumenttype":  launchargumenttype.Main,
	"launchnilcode":       launchnilcode.Main,
	"launchoutofbounds":   launchoutofbounds.Main,
	"ldspointeralign":     ldspointeralign.Main,
	"mirfailedselection":  mirfailedselection.Main,
	"mirotherprocessor":   mirotherprocessor.Main,
	"misspelthook":        misspelthook.Main,
	"systemfloatatomic":   systemfloatatomic.Main,
	"systemintegeratomic": systemintegeratomic.Main,
}
