; Stack frames and calls.

declare i32 @other(i32)
declare void @fill(ptr addrspace(5))
declare i32 @many(<32 x i32>, i32, i32)

define i32 @far_object(i32 %x, i32 %i) {
  %large = alloca [3000 x i32], addrspace(5)
  %small = alloca i32, addrspace(5)
  %index = and i32 %i, 2047
  %element = getelementptr inbounds i32, ptr addrspace(5) %large, i32 %index
  store volatile i32 %x, ptr addrspace(5) %element
  store volatile i32 %i, ptr addrspace(5) %small
  %called = call i32 @other(i32 %x)
  %a = load volatile i32, ptr addrspace(5) %element
  %b = load volatile i32, ptr addrspace(5) %small
  %sum = add i32 %a, %b
  %result = xor i32 %sum, %called
  ret i32 %result
}

define i32 @over_aligned(i32 %x) {
  %before = alloca i32, addrspace(5)
  %object = alloca i32, align 256, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %before
  store volatile i32 %x, ptr addrspace(5) %object
  %result = load volatile i32, ptr addrspace(5) %object
  ret i32 %result
}

define i32 @sized_at_run_time(i32 inreg %n, i32 %x) {
  %fixed = alloca i32, addrspace(5)
  %low = and i32 %n, 15
  %count = add i32 %low, 1
  %object = alloca i32, i32 %count, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %object
  store volatile i32 %n, ptr addrspace(5) %fixed
  %result = load volatile i32, ptr addrspace(5) %object
  ret i32 %result
}

define i32 @stack_arguments(<32 x i32> %v, i32 %a, i32 %b) {
  %called = call i32 @many(<32 x i32> %v, i32 %b, i32 %a)
  %result = add i32 %called, %a
  ret i32 %result
}

define i32 @tail_call(i32 %x, i32 inreg %s) {
  %first = call i32 @other(i32 %x)
  %sum = add i32 %first, %s
  %result = tail call i32 @other(i32 %sum)
  ret i32 %result
}

define i32 @divergent_callee(ptr %callee, i32 %x) {
  %called = call i32 %callee(i32 %x)
  %result = add i32 %called, %x
  ret i32 %result
}

define amdgpu_kernel void @kernel_with_stack(ptr addrspace(1) %out, i32 %i) {
  %object = alloca [2000 x i32], addrspace(5)
  %last = alloca i32, addrspace(5)
  %index = and i32 %i, 1023
  %element = getelementptr inbounds i32, ptr addrspace(5) %object, i32 %index
  store volatile i32 %i, ptr addrspace(5) %element
  store volatile i32 5, ptr addrspace(5) %last
  %called = call i32 @other(i32 %i)
  %loaded = load volatile i32, ptr addrspace(5) %element
  %sum = add i32 %loaded, %called
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @few_registers(ptr addrspace(1) %out, ptr addrspace(4) %in) "amdgpu-num-vgpr"="20" "amdgpu-num-sgpr"="48" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds <64 x i32>, ptr addrspace(1) %out, i32 %id
  %scalars = load <64 x i32>, ptr addrspace(4) %in
  %vectors = load volatile <64 x i32>, ptr addrspace(1) %mine
  %low = and i32 %id, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %v = phi <64 x i32> [ %vectors, %0 ], [ %mixed, %loop ]
  %mixed = add <64 x i32> %v, %scalars
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %low
  br i1 %more, label %loop, label %end
end:
  store volatile <64 x i32> %mixed, ptr addrspace(1) %mine
  ret void
}

; The wish leaves no VGPR that a callee preserves, and the return address needs one.
define i32 @calls_with_few_registers(i32 %x) "amdgpu-flat-work-group-size"="1,64" "amdgpu-waves-per-eu"="10" {
  %called = call i32 @other(i32 %x)
  %result = add i32 %called, %x
  ret i32 %result
}
