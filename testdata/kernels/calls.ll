; Calls, tail calls, and every way to pass an argument or a result.
target triple = "amdgcn-amd-amdhsa"

declare i32 @external(i32)
declare hidden fastcc float @nearby(float, i64)
declare extern_weak void @optional()
declare void @takes_small(i1 zeroext, i8 signext, i16, half, bfloat, <3 x i16>)
declare void @takes_uniform(i32 inreg, ptr addrspace(1) inreg, half inreg)
declare void @takes_many(<32 x i32>, i16, double)
declare void @takes_byval(ptr addrspace(5) byval([5 x i32]))
declare void @fills(ptr addrspace(5) sret([40 x i32]))
declare {i1, double, <3 x float>} @gives_struct()

define amdgpu_kernel void @call_from_kernel(ptr addrspace(1) %out, i32 %x) {
  %r = call i32 @external(i32 %x)
  store i32 %r, ptr addrspace(1) %out
  ret void
}

define float @call_nearby(float %x) {
  %r = call fastcc float @nearby(float %x, i64 4294967297)
  %s = fadd float %r, %x
  ret float %s
}

define void @call_if_linked() {
  %linked = icmp ne ptr @optional, null
  br i1 %linked, label %call, label %end
call:
  call void @optional()
  br label %end
end:
  ret void
}

define i32 @call_divergent_pointer(ptr %callee, i32 %x) {
  %r = call i32 %callee(i32 %x)
  ret i32 %r
}

define amdgpu_kernel void @call_uniform_pointer(ptr %callee) {
  call void %callee(i32 7)
  ret void
}

define i32 @tail_call(i32 %x) {
  %r = tail call i32 @external(i32 %x)
  ret i32 %r
}

define i32 @tail_call_pointer(ptr inreg %callee, i32 %x) {
  %r = tail call i32 %callee(i32 %x)
  ret i32 %r
}

define void @tail_call_stack_arguments(<32 x i32> %v, i16 %x, double %y) {
  %z = fneg double %y
  tail call void @takes_many(<32 x i32> %v, i16 3, double %z)
  ret void
}

define void @pass_small(i8 %x, half %h) {
  %k = icmp sgt i8 %x, 0
  call void @takes_small(i1 zeroext %k, i8 signext %x, i16 -2, half %h, bfloat 1.0, <3 x i16> <i16 1, i16 poison, i16 300>)
  ret void
}

define void @pass_uniform(float inreg %x, ptr addrspace(1) inreg %p) {
  %i = fptosi float %x to i32
  call void @takes_uniform(i32 inreg %i, ptr addrspace(1) inreg %p, half inreg 2.0)
  ret void
}

define amdgpu_kernel void @pass_on_stack(i16 %x, double %y) {
  call void @takes_many(<32 x i32> zeroinitializer, i16 %x, double %y)
  ret void
}

define i32 @forward_byval(ptr addrspace(5) byval([5 x i32]) %s, i32 %i) {
  call void @takes_byval(ptr addrspace(5) byval([5 x i32]) %s)
  %p = getelementptr i32, ptr addrspace(5) %s, i32 %i
  %r = load i32, ptr addrspace(5) %p
  ret i32 %r
}

define i32 @receive_in_memory() {
  %s = alloca [40 x i32], align 128, addrspace(5)
  call void @fills(ptr addrspace(5) sret([40 x i32]) %s)
  %p = getelementptr inbounds i32, ptr addrspace(5) %s, i32 39
  %r = load i32, ptr addrspace(5) %p
  ret i32 %r
}

define double @receive_struct() {
  %s = call {i1, double, <3 x float>} @gives_struct()
  %k = extractvalue {i1, double, <3 x float>} %s, 0
  %x = extractvalue {i1, double, <3 x float>} %s, 1
  %r = select i1 %k, double %x, double 0.25
  ret double %r
}

define [34 x i32] @return_in_memory(i32 %x) {
  %r = insertvalue [34 x i32] poison, i32 %x, 33
  ret [34 x i32] %r
}

define amdgpu_kernel void @small_kernel_arguments(i1 %k, i8 %b, <3 x i8> %v, ptr addrspace(4) byref([4 x i16]) %s, ptr addrspace(3) %out) {
  %x = load i8, ptr addrspace(4) %s
  %y = select i1 %k, i8 %b, i8 %x
  %r = insertelement <3 x i8> %v, i8 %y, i32 1
  store <3 x i8> %r, ptr addrspace(3) %out
  ret void
}
