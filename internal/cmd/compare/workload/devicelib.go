package workload

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// deviceLibraryVariable may name the directory that holds ocml.bc and ockl.bc.
const deviceLibraryVariable = "GCN_ISEL_DEVICE_LIBS"

var (
	discardable    = regexp.MustCompile(`(?m)^define linkonce_odr (protected |hidden )?`)
	targetFeatures = regexp.MustCompile(` "target-features"="[^"]*"`)
	controlGlobal  = regexp.MustCompile(`(?m)^@__oclc_(\w+) = external .*constant (i\d+).*$`)
)

// deviceLibrary is one of AMD's bitcode libraries, specialised for the processor and optimised.
func deviceLibrary(name string) Source {
	return Source{name, func(ctx context.Context, llvm *llvmtest.Toolchain, target llvmtest.Target) ([]Module, error) {
		path, err := findDeviceLibrary(name)
		if err != nil {
			return nil, err
		}
		ir, err := llvm.Run(ctx, "llvm-dis", "", path, "-o", "-")
		if err != nil {
			return nil, err
		}
		ir, err = llvm.Run(ctx, "opt", specialise(ir, target), append(target.Flags(), "-S", "-O2")...)
		return []Module{{name, ir}}, err
	}}
}

func findDeviceLibrary(name string) (string, error) {
	for _, directory := range []string{os.Getenv(deviceLibraryVariable), "/usr/lib/*/amdgcn/bitcode",
		"/opt/rocm/amdgcn/bitcode"} {
		if paths, _ := filepath.Glob(filepath.Join(directory, name+".bc")); directory != "" && len(paths) > 0 {
			return paths[0], nil
		}
	}
	return "", fmt.Errorf("cannot find %s.bc: install rocm-device-libs or set %s", name, deviceLibraryVariable)
}

// specialise exports the library's functions and defines the control variables that a driver would
// link in. Those not set here are options that relax IEEE arithmetic, and are off.
func specialise(ir string, target llvmtest.Target) string {
	settings := map[string]int{"ISA_version": isaVersion(target.CPU), "ABI_version": 500, "correctly_rounded_sqrt32": 1}
	if firstWave32 := isaVersion("gfx1010"); target.Wave64 || isaVersion(target.CPU) < firstWave32 {
		settings["wavefrontsize64"] = 1
	}
	ir = targetFeatures.ReplaceAllString(discardable.ReplaceAllString(ir, "define "), "")
	return controlGlobal.ReplaceAllStringFunc(ir, func(line string) string {
		parts := controlGlobal.FindStringSubmatch(line)
		return fmt.Sprintf("@__oclc_%s = internal addrspace(4) constant %s %d", parts[1], parts[2], settings[parts[1]])
	})
}

// isaVersion numbers a processor as the libraries do: gfx90a is 9010 and gfx1030 is 10300.
func isaVersion(cpu string) int {
	last := len(cpu) - 1
	majorMinor, _ := strconv.Atoi(cpu[len("gfx"):last]) // llvmtest.ParseTarget has checked the name
	stepping, _ := strconv.ParseInt(cpu[last:], 16, 0)
	return majorMinor*100 + int(stepping)
}
