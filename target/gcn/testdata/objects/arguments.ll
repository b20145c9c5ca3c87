; What the metadata and the descriptors say of parameters, attributes and LDS.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [3000 x i32] poison
@sized = external addrspace(3) global [0 x i64]

define amdgpu_kernel void @kinds(i8 %small, <3 x i32> %vector, ptr addrspace(4) byref({ i16, i64 }) align 32 %record,
    ptr addrspace(3) align 8 %local, ptr %flat, ptr addrspace(1) noalias readonly %in,
    ptr addrspace(1) noalias writeonly %out, half %"true", fp128 %quad) {
  %v = load i32, ptr addrspace(1) %in
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @opencl(ptr addrspace(4) %picture, ptr addrspace(4) %sampler, ptr addrspace(1) %pipe,
    ptr addrspace(1) %data) #0 !kernel_arg_type !1 !kernel_arg_base_type !1 !kernel_arg_access_qual !2
    !kernel_arg_type_qual !3 !kernel_arg_name !4 !reqd_work_group_size !5 !work_group_size_hint !5 !vec_type_hint !6 {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %sum = add i32 %y, %z
  store i32 %sum, ptr addrspace(1) %data
  ret void
}

define amdgpu_kernel void @shared(ptr addrspace(1) %out, i32 %i) #1 {
  %at = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store volatile i32 %i, ptr addrspace(3) %at
  %v = load volatile i64, ptr addrspace(3) @sized
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i64, ptr addrspace(4) %hidden
  %sum = add i64 %v, %count
  store i64 %sum, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @capped() #2 {
  ret void
}

define amdgpu_kernel void @preloaded(ptr addrspace(1) inreg %out, i32 inreg %a, i64 inreg %b, i32 inreg %c) #3 {
  %sum = add i32 %a, %c
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "uniform-work-group-size"="true" "amdgpu-max-num-workgroups"="4,8,1" }
attributes #1 = { "amdgpu-flat-work-group-size"="1,256" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
attributes #2 = { "amdgpu-flat-work-group-size"="1,64" "amdgpu-waves-per-eu"="2,5" "amdgpu-ieee"="false" "device-init" }
attributes #3 = { "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-flat-scratch-init" }

!opencl.ocl.version = !{!0}
!llvm.printf.fmts = !{!7}
!0 = !{i32 2, i32 0}
!1 = !{!"image2d_t", !"sampler_t", !"int", !"uint*"}
!2 = !{!"read_only", !"none", !"write_only", !"none"}
!3 = !{!"", !"", !"pipe", !"restrict const volatile"}
!4 = !{!"picture", !"y", !"0x10", !"it's: \22x\22"}
!5 = !{i32 8, i32 8, i32 1}
!6 = !{<4 x i16> poison, i32 0}
!7 = !{!"1:1:4:%d # ; // \5Cn"}
