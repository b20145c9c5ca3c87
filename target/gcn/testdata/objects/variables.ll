; Variables in every section and of every linkage, with each way to refer to one.
target triple = "amdgcn-amd-amdhsa"

@table = addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@inner = internal addrspace(4) constant { i8, double, <3 x half> } { i8 -1, double 1.5, <3 x half> splat (half 2.0) }
@toTable = protected addrspace(1) global ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @table, i32 2)
@toZeros = protected addrspace(1) global { i32, ptr addrspace(1), i16 } { i32 7, ptr addrspace(1) @zeros, i16 9 }
@toCode = hidden addrspace(4) constant ptr @hidden
@zeros = internal addrspace(1) global [100 x i32] zeroinitializer
@weak = weak addrspace(1) global i32 3
@named = protected addrspace(1) global i64 5, section "mine", align 32
@"a name; with # marks" = protected addrspace(4) constant [3 x i8] c"a\00b"
@.str = internal addrspace(4) constant [3 x i8] c"hi\00"
@"0" = internal addrspace(4) constant i32 8
@v0 = protected addrspace(1) global [2 x ptr addrspace(4)] [ptr addrspace(4) @.str, ptr addrspace(4) @"0"]
@quad = protected addrspace(4) constant fp128 0xL00000000000000014000800000000000
@second = protected alias i32, getelementptr (i32, ptr addrspace(4) @table, i32 1)
@other = hidden alias void (), ptr @hidden
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(4) @inner to ptr)], section "llvm.metadata"

define hidden void @hidden() noinline norecurse {
  store volatile i32 1, ptr addrspace(1) @zeros
  ret void
}

define void @exported() noinline norecurse {
  store volatile i32 1, ptr addrspace(1) @weak
  ret void
}

define protected amdgpu_kernel void @reads(i32 %i) {
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %v = load volatile i32, ptr addrspace(4) %at
  %w = load volatile i32, ptr addrspace(4) @inner
  %sum = add i32 %v, %w
  store volatile i32 %sum, ptr addrspace(1) @named
  store volatile i32 %sum, ptr addrspace(1) @v0
  call void @hidden()
  call void @exported()
  ret void
}

define amdgpu_kernel void @"n"() {
  ret void
}
