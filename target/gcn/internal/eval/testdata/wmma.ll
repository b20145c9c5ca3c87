; One 16x16x16 multiply. The .dag and .mir files are LLVM 22's.
define amdgpu_kernel void @wmma(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %d) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %line = and i32 %lane, 15
  %pa = getelementptr <16 x half>, ptr addrspace(1) %a, i32 %line
  %pb = getelementptr <16 x half>, ptr addrspace(1) %b, i32 %line
  %pd = getelementptr <8 x float>, ptr addrspace(1) %d, i32 %lane
  %row = load <16 x half>, ptr addrspace(1) %pa
  %column = load <16 x half>, ptr addrspace(1) %pb
  %product = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %row, <16 x half> %column, <8 x float> zeroinitializer)
  store <8 x float> %product, ptr addrspace(1) %pd
  ret void
}
