; Globals, LDS variables, dynamic stack allocation and traps.
target triple = "amdgcn-amd-amdhsa"

@preemptible = external addrspace(1) global [64 x i32]
@counter = protected addrspace(1) global i64 0
@table = internal addrspace(4) constant [4 x float] [float 1.0, float 3.0, float 5.0, float 9.0]
@tile = internal addrspace(3) global [512 x double] poison
@flags = internal addrspace(3) global [16 x i8] poison
@dynamic = external addrspace(3) global [0 x i32]

define i32 @global_through_got() {
  %r = load i32, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @preemptible, i64 9)
  ret i32 %r
}

define void @global_pc_relative(i64 %x) {
  store i64 %x, ptr addrspace(1) @counter
  ret void
}

define float @constant_table(i32 %i) {
  %p = getelementptr float, ptr addrspace(4) @table, i32 %i
  %r = load float, ptr addrspace(4) %p
  ret float %r
}

define ptr @function_address() {
  ret ptr @constant_table
}

define amdgpu_kernel void @lds_pairs(i32 %i) {
  %p = getelementptr double, ptr addrspace(3) @tile, i32 %i
  %q = getelementptr double, ptr addrspace(3) %p, i32 64
  %x = load <2 x double>, ptr addrspace(3) %p, align 8
  store <2 x double> %x, ptr addrspace(3) %q, align 4
  store i32 %i, ptr addrspace(3) @dynamic
  ret void
}

define internal void @set_flag(i32 %i) noinline {
  %p = getelementptr i8, ptr addrspace(3) @flags, i32 %i
  store i8 1, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @lds_in_callee(ptr addrspace(1) %out) {
  %i = call i32 @llvm.amdgcn.workitem.id.z()
  call void @set_flag(i32 %i)
  store ptr addrspacecast (ptr addrspace(3) @flags to ptr), ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @alloca_uniform_size(i32 %n) {
  %p = alloca i32, i32 %n, align 64, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %p
  ret void
}

define void @alloca_divergent_size(i32 %n) {
  %saved = call ptr addrspace(5) @llvm.stacksave()
  %p = alloca i64, i32 %n, addrspace(5)
  store volatile i64 1, ptr addrspace(5) %p
  call void @llvm.stackrestore(ptr addrspace(5) %saved)
  ret void
}

define i32 @frame_address_as_value(i32 inreg %i) {
  %a = alloca [300 x i32], addrspace(5)
  call void @llvm.lifetime.start(ptr addrspace(5) %a)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store volatile ptr addrspace(5) %a, ptr addrspace(5) %p
  %r = ptrtoint ptr addrspace(5) %p to i32
  call void @llvm.lifetime.end(ptr addrspace(5) %a)
  ret i32 %r
}

define amdgpu_kernel void @trap_always() {
  call void @llvm.trap()
  unreachable
}

define void @end_if_asked(i32 inreg %x) {
  %asked = icmp eq i32 %x, 5
  br i1 %asked, label %stop, label %end
stop:
  call void @llvm.amdgcn.endpgm()
  unreachable
end:
  ret void
}
