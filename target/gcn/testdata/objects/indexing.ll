; Registers chosen by an index, whose ties the final MIR must spell out.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @insert(ptr addrspace(1) %data, i32 %i, <16 x i32> %uniform) {
  %lanes = load volatile <16 x i32>, ptr addrspace(1) %data
  %a = insertelement <16 x i32> %lanes, i32 7, i32 %i
  store volatile <16 x i32> %a, ptr addrspace(1) %data
  %b = insertelement <16 x i32> %uniform, i32 7, i32 %i
  store volatile <16 x i32> %b, ptr addrspace(1) %data
  ret void
}
