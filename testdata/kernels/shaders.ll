; Shader calling conventions: integers return in SGPRs and floats in VGPRs.
target triple = "amdgcn-amd-amdpal"

declare amdgpu_gfx float @graphics(float, i32 inreg)
declare amdgpu_cs_chain void @next_stage(<3 x i32> inreg, float)

define amdgpu_cs void @compute(ptr addrspace(6) inreg %table, <3 x i32> %id) {
  %buffer = load <4 x i32>, ptr addrspace(6) %table
  %x = extractelement <3 x i32> %id, i32 0
  call void @llvm.amdgcn.raw.buffer.store(i32 %x, <4 x i32> %buffer, i32 %x, i32 0, i32 0)
  ret void
}

define amdgpu_cs float @compute_with_stack(i32 %i, float %x) {
  %a = alloca [100 x float], addrspace(5)
  %p = getelementptr float, ptr addrspace(5) %a, i32 %i
  store volatile float %x, ptr addrspace(5) %p
  %r = load volatile float, ptr addrspace(5) %a
  ret float %r
}

define amdgpu_vs {i32, float} @return_both_banks(i32 inreg %s, float %v) {
  %x = mul i32 %s, 3
  %partial = insertvalue {i32, float} poison, i32 %x, 0
  %r = insertvalue {i32, float} %partial, float %v, 1
  ret {i32, float} %r
}

define amdgpu_ps i64 @return_vector_result_in_sgprs(double inreg %x) {
  %y = fmul double %x, 3.0
  %r = bitcast double %y to i64
  ret i64 %r
}

define amdgpu_gs <2 x half> @return_packed(<2 x half> inreg %x, <2 x half> %y) {
  %r = fsub <2 x half> %x, %y
  ret <2 x half> %r
}

define amdgpu_hs float @set_exec(float %x) {
  call void @llvm.amdgcn.init.exec(i64 -1)
  ret float %x
}

define amdgpu_gs float @set_exec_from_input(i32 inreg %count, float %x) {
  call void @llvm.amdgcn.init.exec.from.input(i32 %count, i32 8)
  ret float %x
}

define amdgpu_ps float @discard_lanes(float %x, i32 inreg %keep) {
  %positive = fcmp ogt float %x, 0.0
  call void @llvm.amdgcn.kill(i1 %positive)
  %wanted = icmp ne i32 %keep, 0
  call void @llvm.amdgcn.wqm.demote(i1 %wanted)
  %live = call i1 @llvm.amdgcn.live.mask()
  %covered = call i1 @llvm.amdgcn.ps.live()
  %both = and i1 %live, %covered
  %r = select i1 %both, float %x, float 1.0
  ret float %r
}

define amdgpu_cs i32 @relocated_constant() {
  %r = call i32 @llvm.amdgcn.reloc.constant(metadata !{!"stride"})
  ret i32 %r
}

define amdgpu_gfx float @tail_call_graphics(float %x, i32 inreg %y) {
  %r = tail call amdgpu_gfx float @graphics(float %x, i32 inreg %y)
  ret float %r
}

define amdgpu_cs_chain void @chain(<3 x i32> inreg %s, float %v) {
  call void (ptr, i32, <3 x i32>, float, i32, ...) @llvm.amdgcn.cs.chain(ptr @next_stage, i32 -1, <3 x i32> inreg %s, float %v, i32 0)
  unreachable
}
