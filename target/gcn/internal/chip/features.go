package chip

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// The features that are no fact of a supported processor.
const (
	// defaultOptions are on everywhere, and hsaOptions under the amdhsa operating system.
	defaultOptions = "promote-alloca load-store-opt enable-ds128 enable-prt-strict-null "
	hsaOptions     = "unaligned-access-mode trap-handler "

	// options are all those that users switch.
	options = defaultOptions + hsaOptions + `flat-for-global enable-flat-scratch real-true16 xnack sramecc
		cumode tgsplit precise-memory unaligned-scratch-access unaligned-buffer-access relaxed-buffer-oob-mode
		auto-waitcnt-before-barrier unsafe-ds-offset-folding safe-smem-prefetch safe-cu-prefetch block-vgpr-csr
		max-private-element-size-4 max-private-element-size-8 max-private-element-size-16
		si-scheduler dumpcode DumpCode assembler-permissive-wavesize `

	// foreign features are those of processors that only LLVM supports.
	foreign = `gfx1250-insts 1024-addressable-vgprs 45-bit-num-records-buffer-resource 64-bit-literals
		addressablelocalmemorysize327680 add-min-max-insts add-sub-u64-insts atomic-csub-no-rtn-insts
		bf16-pk-insts bf16-trans-insts clusters emulated-system-scope-atomics flat-gvs-mode fma-mix-bf16-insts
		fmaf fp8e5m3-insts globally-addressable-scratch lds-barrier-arrive-atomic mad-u32-inst mcast-load-insts
		min3-max3-pkf16 pk-add-min-max-insts s-wakeup-barrier-inst setprio-inc-wg-inst setreg-vgpr-msb-fixup
		tanh-insts tensor-cvt-lut-insts transpose-load-f4f6-insts vmem-pref-insts wait-xcnt wavefrontsize16 `

	// retired features are those of LLVM 12 to 21 that LLVM 22 does not have. They have no effect.
	retired = `atomic-fadd-insts atomic-pk-fadd-no-rtn-insts dynamic-vgpr dynamic-vgpr-block-size-32
		force-store-sc0-sc1 gfx11-full-vgprs localmemorysize0 localmemorysize32768 localmemorysize65536
		nsa-max-size-5 nsa-max-size-13 register-banking vgpr-singleuse-hint `
)

// known holds the name of every feature.
var known = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	add := func(list string) {
		for word := range strings.FieldsSeq(list) {
			names[strings.TrimPrefix(word, "-")] = true
		}
	}
	add(options + foreign + retired)
	for _, p := range processors {
		add(p.features)
	}
	return names
})

// switches yields the items of a list such as "+xnack,-sramecc".
func switches(features string) iter.Seq[string] {
	return strings.FieldsFuncSeq(features, func(r rune) bool { return r == ',' || r == ' ' })
}

// CheckFeatures reports a misspelling: a name in a list that is no feature of LLVM 12 to 22, and
// is not among the further names.
func CheckFeatures(features string, further ...string) error {
	for feature := range switches(features) {
		name := strings.TrimLeft(feature, "+-")
		if !isOption(name) && !slices.Contains(further, name) && !known()[name] {
			return fmt.Errorf("unknown feature %q; docs/processors.md lists the features", name)
		}
	}
	return nil
}

// CheckFeaturesFor is [CheckFeatures] for the chip's own list. A feature that the table's rules ask
// about is known too, so that users can add their own.
func (c *Chip) CheckFeaturesFor(t *table.Table) error {
	var asked []string
	for i := 0; c.Features != "" && i < len(t.Conditions); i++ {
		asked = append(asked, t.Conditions[i].Feature)
	}
	return CheckFeatures(c.Features, asked...)
}

func isOption(name string) bool {
	return name == "wavefrontsize32" || name == "wavefrontsize64" || hasWord(options, name)
}

func hasWord(list, word string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

// LLVMFeatures returns the changes to the processor's features as LLVM 22 takes them: each once,
// and with at most one wave size turned on.
func (c *Chip) LLVMFeatures() string {
	var list []string
	for feature := range switches(c.Features) {
		name := feature[1:]
		list = slices.DeleteFunc(list, func(earlier string) bool { return earlier[1:] == name })
		overruled := feature[0] == '+' && strings.HasPrefix(name, "wavefrontsize") && !c.Has(name)
		if !overruled && !hasWord(retired, name) {
			list = append(list, feature)
		}
	}
	return strings.Join(list, ",")
}
