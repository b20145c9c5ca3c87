package verify_test

import (
	"testing"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/synth"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// TestRandomPrograms holds that any well-typed function of legal types is selected, that its code
// does what it means, and that llc accepts that code.
func TestRandomPrograms(t *testing.T) {
	const programs, forLLC, depths = 150, 20, 3
	for i, target := range verify.Targets() {
		t.Run(target.CPU+target.Features, func(t *testing.T) {
			t.Parallel()
			c, err := chip.New(target)
			if err != nil {
				t.Fatal(err)
			}
			s, count := selectorFor(t, target), programs**effort
			var agreed []string
			for n := range count {
				text := synth.Program(c, *seed<<40+uint64(i<<32+n), n%depths)
				f, code := selectText(t, s, text)
				switch report := verify.Function(s, f, code, verify.Options{Runs: 9}); report.Status {
				case verify.Mismatch:
					t.Fatalf("%v\n%s\n%s", report, text, code)
				case verify.OK:
					agreed = append(agreed, text)
				case verify.Unchecked: // it branches on an undefined value
				}
			}
			if len(agreed) < count*9/10 {
				t.Fatalf("only %d of %d programs could be checked", len(agreed), count)
			}
			if *effort == 1 {
				agreed = agreed[:forLLC]
			}
			checkWithLLC(t, s, agreed)
		})
	}
}
