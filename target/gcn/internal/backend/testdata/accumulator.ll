; An accumulator that goes round a loop, and is then read by ordinary arithmetic.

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
