package spelling

// ModeKeys names the bits of a dag.Mode from the lowest up, on a mode line and in MIR.
var ModeKeys = []string{
	"ieee", "dx10-clamp", "fp32-input-denormals", "fp32-output-denormals",
	"fp64-fp16-input-denormals", "fp64-fp16-output-denormals",
}

// MemFlagWords names the target's flags of a memory operand, from chip.NoClobber up.
var MemFlagWords = []string{
	"amdgpu-noclobber", "amdgpu-last-use",
	"amdgpu-no-fine-grained-memory", "amdgpu-no-remote-memory", "amdgpu-ignore-denormal-mode",
	"amdgpu-no-private-memory",
}

// MemFlagWords returns the words that MIR has, which are not those of the promises.
func (*Names) MemFlagWords() []string { return MemFlagWords[:2] }
