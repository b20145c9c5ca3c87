; gfx950's small floats: a block is rounded to 6 and 4 bits, multiplied with scales in a loop, and read back.

define amdgpu_kernel void @scaled(ptr addrspace(1) %data, float %scale, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds <32 x half>, ptr addrspace(1) %data, i32 %id
  %block = load <32 x half>, ptr addrspace(1) %mine
  %seed = call i32 @llvm.amdgcn.prng.b32(i32 %id)
  %a = call <6 x i32> @llvm.amdgcn.cvt.scalef32.sr.pk32.fp6.f16(<32 x half> %block, i32 %seed, float %scale)
  %pair = shufflevector <32 x half> %block, <32 x half> poison, <2 x i32> <i32 2, i32 3>
  %low = call i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f16(i32 %seed, <2 x half> %pair, i32 %seed, float %scale, i32 0)
  %word = call i32 @llvm.amdgcn.cvt.scalef32.pk.fp4.f16(i32 %low, <2 x half> %pair, float 2.0, i32 1)
  %b = insertelement <4 x i32> zeroinitializer, i32 %word, i32 1
  %trips = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %0 ], [ %more, %loop ]
  %more = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<6 x i32> %a, <4 x i32> %b, <4 x float> %sum,
                                                                        i32 2, i32 4, i32 1, i32 %i, i32 2, i32 127)
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %trips
  br i1 %again, label %loop, label %end
end:
  %first = extractelement <4 x float> %more, i32 0
  %byte = call float @llvm.amdgcn.cvt.scalef32.f32.fp8(i32 %word, float %first, i32 2)
  %result = insertelement <4 x float> %more, float %byte, i32 0
  store <4 x float> %result, ptr addrspace(1) %mine
  ret void
}
