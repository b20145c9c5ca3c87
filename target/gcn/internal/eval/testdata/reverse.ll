; Each work-group of 100 reverses its ids through LDS. The .dag and .mir files are LLVM 22's.
@ids = addrspace(3) global [100 x i32] poison

define amdgpu_kernel void @reverse(ptr addrspace(1) %out, i32 %limit) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 100
  %id = add i32 %first, %item
  %mine = getelementptr i32, ptr addrspace(3) @ids, i32 %item
  store i32 %id, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %inside = icmp ult i32 %id, %limit
  br i1 %inside, label %write, label %done
write:
  %mirror = sub i32 99, %item
  %theirs = getelementptr i32, ptr addrspace(3) @ids, i32 %mirror
  %value = load i32, ptr addrspace(3) %theirs
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %to
  br label %done
done:
  ret void
}
