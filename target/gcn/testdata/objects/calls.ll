; Registers and stack, summed over direct, recursive and indirect calls.
target triple = "amdgcn-amd-amdhsa"

define internal i32 @leaf(i32 %i) noinline norecurse {
  %array = alloca [40 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store volatile i32 %i, ptr addrspace(5) %at
  %v = load volatile i32, ptr addrspace(5) %array
  ret i32 %v
}

define internal i32 @middle(i32 %i) noinline norecurse {
  %a = call i32 @leaf(i32 %i)
  %b = call i32 @leaf(i32 %a)
  %sum = add i32 %a, %b
  ret i32 %sum
}

define internal i32 @forever(i32 %i) noinline {
  %a = call i32 @forever(i32 %i)
  %b = add i32 %a, %i
  %c = tail call i32 @leaf(i32 %b)
  ret i32 %c
}

define internal i32 @ping(i32 %i) noinline {
  %a = call i32 @pong(i32 %i)
  %b = add i32 %a, %i
  ret i32 %b
}

define internal i32 @pong(i32 %i) noinline {
  %a = call i32 @ping(i32 %i)
  %b = call i32 @middle(i32 %a)
  %c = add i32 %b, %i
  ret i32 %c
}

define amdgpu_kernel void @mutual(ptr addrspace(1) %out, i32 %i) {
  %v = call i32 @ping(i32 %i)
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @mutualFromTheLast(ptr addrspace(1) %out, i32 %i) {
  %v = call i32 @pong(i32 %i)
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @direct(ptr addrspace(1) %out, i32 %i) {
  %v = call i32 @middle(i32 %i)
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @recursive(ptr addrspace(1) %out, i32 %i) {
  %v = call i32 @forever(i32 %i)
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @indirect(ptr addrspace(1) %out, ptr %callee) {
  %v = call i32 %callee(i32 1)
  store i32 %v, ptr addrspace(1) %out
  ret void
}
