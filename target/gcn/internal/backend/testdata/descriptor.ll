; The scratch descriptor, in a kernel that has no stack and at a call that would overwrite it.

declare void @takes_scalar(i32 inreg)

define amdgpu_kernel void @private_without_stack(ptr addrspace(5) %p) {
  store volatile i32 1, ptr addrspace(5) %p
  ret void
}

define void @passes_scalar(i32 inreg %x) {
  call void @takes_scalar(i32 inreg %x)
  ret void
}
