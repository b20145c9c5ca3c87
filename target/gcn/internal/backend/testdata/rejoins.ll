; Blocks that bring lanes back, in functions that need a loop which LLVM's DAG does not show.

; The constant for the phi is made where the loop's lanes come back, and must reach all of them.
define void @constant_after_loop(ptr addrspace(1) %out, i32 %a, i32 %n, double %x, ptr %callee) {
entry:
  %enters = icmp ult i32 %a, 5
  br i1 %enters, label %loop, label %join
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %join
join:
  %result = phi double [ %x, %entry ], [ 1.5, %loop ]
  store double %result, ptr addrspace(1) %out
  call void %callee()
  ret void
}

; LLVM makes the second branch an else. The load before it is for the lanes of both arms.
define void @waterfall_before_else(ptr addrspace(1) %out, <4 x i32> %buffer, i32 %a) {
entry:
  %skips = icmp ne i32 %a, 0
  br i1 %skips, label %middle, label %first
first:
  br label %middle
middle:
  %skipped = phi i1 [ false, %first ], [ true, %entry ]
  %loaded = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  br i1 %skipped, label %second, label %join
second:
  store volatile i32 1, ptr addrspace(1) %out
  br label %join
join:
  store volatile i32 %loaded, ptr addrspace(1) %out
  ret void
}

; The halves of a wave64 may permute apart, so uniform operands do not make the result uniform.
define void @permute_of_scalars(ptr addrspace(1) %out, i32 inreg %x) {
  %got = call i32 @llvm.amdgcn.ds.bpermute(i32 0, i32 %x)
  %isZero = icmp eq i32 %got, 0
  %result = select i1 %isZero, i32 100, i32 200
  store i32 %result, ptr addrspace(1) %out
  ret void
}

; The pointer is the stack pointer itself, on both sides of the loop.
define void @alloca_across_waterfall(ptr addrspace(1) %out, <4 x i32> %buffer, i32 %x, i32 inreg %n) {
  %few = and i32 %n, 7
  %count = add i32 %few, 1
  %array = alloca i32, i32 %count, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %array
  %loaded = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  %kept = load volatile i32, ptr addrspace(5) %array
  %sum = add i32 %loaded, %kept
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; LLVM's passes leave a block here that nothing leads to.
define void @dead_block(ptr addrspace(1) %out, i1 %holds) {
entry:
  br i1 %holds, label %again, label %rest
again:
  br i1 %holds, label %early, label %rest
early:
  ret void
rest:
  br i1 %holds, label %arm, label %join
arm:
  br label %join
join:
  %result = phi i32 [ 5, %arm ], [ 0, %rest ]
  store i32 %result, ptr addrspace(1) %out
  ret void
}
