; Functions with more live values than registers.

; No run of registers that a call preserves is long enough for %wide. A word of it is then read where all
; lanes are active, and the caller's inactive lanes must outlive that.
define i32 @reloaded_in_all_lanes(<16 x i32> %wide, i32 inreg %any) {
  %called = call i32 @other(i32 0)
  %x = extractelement <16 x i32> %wide, i32 3
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 273, i32 15, i32 15, i1 false)
  %sum = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %left)
  %index = and i32 %any, 15
  %chosen = extractelement <16 x i32> %wide, i32 %index
  %result = add i32 %sum, %chosen
  ret i32 %result
}

; %x is spilled, and then read three times where there is room for it.
define amdgpu_kernel void @reloaded_once(ptr addrspace(1) %p) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %id
  %x = load volatile i32, ptr addrspace(1) %mine
  %a = load volatile <16 x i32>, ptr addrspace(1) %mine
  %b = load volatile <4 x i32>, ptr addrspace(1) %mine
  %c = load volatile <3 x i32>, ptr addrspace(1) %mine
  store volatile <16 x i32> %a, ptr addrspace(1) %mine
  store volatile <4 x i32> %b, ptr addrspace(1) %mine
  store volatile <3 x i32> %c, ptr addrspace(1) %mine
  %late = load volatile i32, ptr addrspace(1) %mine
  %first = xor i32 %late, %x
  %quotient = udiv i32 %first, %id
  %second = xor i32 %quotient, %x
  %rest = urem i32 %second, %late
  %third = xor i32 %rest, %x
  store i32 %third, ptr addrspace(1) %mine
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,64" "amdgpu-num-vgpr"="24" }
declare i32 @other(i32)

declare hidden <4 x double> @callee(i32) nounwind

; The phi and its inputs are spilled, and there is no room for a whole one to pass between them.
define void @wide_phi_across_call(ptr addrspace(1) %out, i32 inreg %u, i32 %x) {
entry:
  %sparse = insertelement <24 x i32> zeroinitializer, i32 %x, i32 23
  %first = bitcast <24 x i32> %sparse to <12 x double>
  %loads = icmp eq i32 %u, 0
  br i1 %loads, label %arm, label %join
arm:
  %loaded = load <3 x i32>, ptr addrspace(1) %out
  %repeated = shufflevector <3 x i32> %loaded, <3 x i32> poison, <24 x i32> <i32 0, i32 1, i32 2, i32 0, i32 1, i32 2, i32 0, i32 1, i32 2, i32 0, i32 1, i32 2, i32 0, i32 1, i32 2, i32 0, i32 1, i32 2, i32 0, i32 1, i32 2, i32 0, i32 1, i32 2>
  %second = bitcast <24 x i32> %repeated to <12 x double>
  br label %join
join:
  %wide = phi <12 x double> [ %second, %arm ], [ %first, %entry ]
  call <4 x double> @callee(i32 0)
  %rounds = and i32 %x, 3
  br label %loop
loop:
  %left = phi i32 [ %rounds, %join ], [ 0, %loop ]
  %again = icmp sgt i32 %left, 0
  br i1 %again, label %loop, label %exit
exit:
  store <12 x double> %wide, ptr addrspace(1) null, align 4
  ret void
}
