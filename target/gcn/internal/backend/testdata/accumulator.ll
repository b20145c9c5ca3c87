; Accumulators, and the ways into and out of their registers.

; One that goes round a loop, and is then read by ordinary arithmetic.
define amdgpu_kernel void @accumulate(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds <4 x float>, ptr addrspace(1) %out, i32 %id
  %a = uitofp i32 %id to float
  %trips = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %0 ], [ %more, %loop ]
  %more = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float 2.0, <4 x float> %sum, i32 0, i32 0, i32 0)
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %trips
  br i1 %again, label %loop, label %end
end:
  %halved = fmul <4 x float> %more, <float 0.5, float 0.5, float 0.5, float 0.5>
  store <4 x float> %halved, ptr addrspace(1) %mine
  ret void
}

; One that starts in scalar registers.
define amdgpu_kernel void @from_scalars(ptr addrspace(1) %out, float %a, <4 x float> %start) {
  %sum = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float 2.0, <4 x float> %start, i32 0, i32 0, i32 0)
  store <4 x float> %sum, ptr addrspace(1) %out
  ret void
}

; Three at once, which take more than half of the registers that a work-group of 1,024 leaves a wave.
define amdgpu_kernel void @three_tiles(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr inbounds [3 x <32 x float>], ptr addrspace(1) %out, i32 %id
  %second = getelementptr inbounds <32 x float>, ptr addrspace(1) %first, i32 1
  %third = getelementptr inbounds <32 x float>, ptr addrspace(1) %first, i32 2
  %a = uitofp i32 %id to float
  %trips = and i32 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %x = phi <32 x float> [ zeroinitializer, %0 ], [ %x1, %loop ]
  %y = phi <32 x float> [ zeroinitializer, %0 ], [ %y1, %loop ]
  %z = phi <32 x float> [ zeroinitializer, %0 ], [ %z1, %loop ]
  %x1 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %a, float 1.0, <32 x float> %x, i32 0, i32 0, i32 0)
  %y1 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %a, float 2.0, <32 x float> %y, i32 0, i32 0, i32 0)
  %z1 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float %a, float 4.0, <32 x float> %z, i32 0, i32 0, i32 0)
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %trips
  br i1 %again, label %loop, label %end
end:
  store <32 x float> %x1, ptr addrspace(1) %first
  store <32 x float> %y1, ptr addrspace(1) %second
  store <32 x float> %z1, ptr addrspace(1) %third
  ret void
}

declare hidden i32 @callee() nounwind

; Three words of the product are spilled across the call, and no class of AGPRs has that size.
define void @part_spilled(ptr addrspace(1) %out, <4 x half> %x) "amdgpu-waves-per-eu"="8,8" {
  %product = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %x, <4 x half> %x, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %spread = shufflevector <4 x float> %product, <4 x float> zeroinitializer, <16 x i32> <i32 6, i32 0, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2>
  %words = bitcast <4 x float> %product to <4 x i32>
  %changed = insertelement <4 x i32> %words, i32 0, i32 0
  call i32 @callee()
  store <4 x i32> %changed, ptr addrspace(1) %out, align 4
  store <16 x float> %spread, ptr addrspace(1) null, align 4
  ret void
}
