; Each way to the first element must find the same word: directly, by an index, and from another block.
define i32 @dynamic_indexed(i32 %n, i32 %x) noinline {
entry:
  %few = and i32 %n, 7
  %count = add i32 %few, 32
  %plain = alloca i32, i32 %count, addrspace(5)
  %aligned = alloca i32, i32 %count, align 64, addrspace(5)
  %far = getelementptr i32, ptr addrspace(5) %aligned, i32 25
  store volatile i32 7, ptr addrspace(5) %plain
  store volatile i32 9, ptr addrspace(5) %far
  %zero = lshr i32 %x, 31
  %indexed = getelementptr i32, ptr addrspace(5) %plain, i32 %zero
  %first = load volatile i32, ptr addrspace(5) %indexed
  %isSmall = icmp sgt i32 %x, -1
  br i1 %isSmall, label %later, label %exit
later:
  %again = getelementptr i32, ptr addrspace(5) %aligned, i32 25
  %second = load volatile i32, ptr addrspace(5) %again
  %sum = add i32 %first, %second
  br label %exit
exit:
  %result = phi i32 [ %sum, %later ], [ 16, %entry ]
  ret i32 %result
}

define amdgpu_kernel void @dynamic_launched(ptr addrspace(1) %out, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = call i32 @dynamic_indexed(i32 %n, i32 %lane)
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %own
  ret void
}
