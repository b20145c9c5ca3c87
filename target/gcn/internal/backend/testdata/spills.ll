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
