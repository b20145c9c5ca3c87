package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sync/errgroup"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

type scoreOptions struct {
	match   string
	every   int
	jobs    int
	verify  bool
	keepDir string
}

// A result is how one case came out. The measurements are set only if it passed.
type result struct {
	testCase
	refusal string // why LLVM cannot compile it, which leaves it out
	failure string // why it does not pass

	illegalCopies    int
	memoryDifference string
	abiDifference    string
	size, vgprs      float64 // ours over LLVM's
}

func (c *comparison) score(ctx context.Context, options scoreOptions) ([]result, error) {
	cases, err := c.chooseCases(ctx, options)
	if err != nil {
		return nil, err
	}
	results := make([]result, len(cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(options.jobs)
	for i, tc := range cases {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				results[i], err = c.scoreCase(ctx, tc, options)
			}
			return err
		})
	}
	return results, group.Wait()
}

func (c *comparison) chooseCases(ctx context.Context, options scoreOptions) ([]testCase, error) {
	wanted, err := regexp.Compile(options.match)
	if err != nil {
		return nil, fmt.Errorf("--match: %w", err)
	}
	var chosen []testCase
	matched := 0
	for _, source := range c.sources {
		for _, target := range c.targets {
			cases, err := c.casesOf(ctx, source, target)
			if err != nil {
				return nil, err
			}
			for _, tc := range cases {
				if !wanted.MatchString(tc.String()) {
					continue
				}
				if matched%options.every == 0 {
					chosen = append(chosen, tc)
				}
				matched++
			}
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("no function matches")
	}
	return chosen, nil
}

func (c *comparison) scoreCase(ctx context.Context, tc testCase, options scoreOptions) (result, error) {
	r := result{testCase: tc}
	ref, err := c.reference(ctx, tc)
	if r.refusal = ref.Refusal; err != nil || r.refusal != "" {
		return r, err
	}
	ours, err := c.compileWithTool(ctx, ref.DAG, tc.target, options.verify)
	switch {
	case isVerdict(err):
		r.failure = err.Error()
	case err != nil:
		return r, err
	default:
		r.measure(ours, ref)
	}
	if options.keepDir == "" {
		return r, nil
	}
	return r, keepFiles(options.keepDir, tc, ours, ref)
}

// A selection is our side of a case, as far as it got.
type selection struct {
	mir, assembly string
}

func (c *comparison) compileWithTool(
	ctx context.Context, dag string, target llvmtest.Target, verify bool,
) (selection, error) {
	ctx, cancel := context.WithTimeout(ctx, caseTimeout)
	defer cancel()
	selected, err := llvmtest.Exec(ctx, c.tool, dag, "select", "--emit", "mir", "-")
	ours := selection{mir: selected.Stdout}
	if err == nil {
		// llc takes a few descriptor fields from -mcpu alone, whatever the MIR says.
		ours.assembly, err = c.llvm.FinishMIR(ctx, ours.mir, target.Flags()...)
	}
	if err == nil && verify {
		if _, err = llvmtest.Exec(ctx, c.tool, dag, "verify", "-"); err != nil {
			err = fmt.Errorf("verify: %w", err)
		}
	}
	return ours, err
}

func (r *result) measure(ours selection, ref reference) {
	if got, want := countEffects(ours.mir), countEffects(ref.MIR); got != want {
		r.failure = fmt.Sprintf("effects: %d stores, atomics and volatile loads, where LLVM has %d", got, want)
		return
	}
	r.illegalCopies = countIllegalCopies(ours.mir)
	r.memoryDifference = difference(memoryInstructions(ours.assembly), memoryInstructions(ref.Assembly))
	r.abiDifference = abiDifference(abiDirectives(ours.assembly), ref.ABI)
	r.size = countRatio(len(llvmtest.Instructions(ours.assembly)), len(llvmtest.Instructions(ref.Assembly)))
	r.vgprs = countRatio(llvmtest.VGPRs(ours.assembly), llvmtest.VGPRs(ref.Assembly))
}

// countRatio takes none as one, since a zero would swallow a geometric mean.
func countRatio(ours, theirs int) float64 { return float64(max(ours, 1)) / float64(max(theirs, 1)) }

func keepFiles(root string, tc testCase, ours selection, ref reference) error {
	dir := filepath.Join(root, tc.source, tc.target.String())
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	const longestStem = 200 // mangled names can pass the limit on a file name
	stem := url.PathEscape(tc.function)
	stem = filepath.Join(dir, stem[:min(len(stem), longestStem)])
	for suffix, text := range map[string]string{
		".ll": ref.IR, ".dag": ref.DAG, ".mir": ours.mir, ".s": ours.assembly, ".llvm.mir": ref.MIR,
		".llvm.s": ref.Assembly,
	} {
		if err := os.WriteFile(stem+suffix, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
