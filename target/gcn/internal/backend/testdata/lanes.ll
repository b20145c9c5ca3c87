; Values that depend on which lanes are active.

define i32 @whole_wave_scan(i32 %x) {
  %low = and i32 %x, 1
  %odd = icmp ne i32 %low, 0
  br i1 %odd, label %scan, label %end
scan:
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 273, i32 15, i32 15, i1 false)
  %pair = add i32 %all, %left
  %far = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %pair, i32 274, i32 15, i32 15, i1 false)
  %four = add i32 %pair, %far
  %sum = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %four)
  br label %end
end:
  %result = phi i32 [ %sum, %scan ], [ %x, %0 ]
  ret i32 %result
}

; Expanding the sums makes registers of its own, which are written in all lanes too.
define i64 @whole_wave_pairs(i64 %x, i64 %y) {
  %a = call i64 @llvm.amdgcn.set.inactive.i64(i64 %x, i64 0)
  %b = call i64 @llvm.amdgcn.set.inactive.i64(i64 %y, i64 1)
  %sum = add i64 %a, %b
  %left = call i64 @llvm.amdgcn.update.dpp.i64(i64 0, i64 %sum, i32 273, i32 15, i32 15, i1 false)
  %difference = sub i64 %left, %b
  %result = call i64 @llvm.amdgcn.strict.wwm.i64(i64 %difference)
  ret i64 %result
}

define i32 @whole_wave_index(i32 %x, i32 inreg %any) {
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %index = and i32 %any, 15
  %tuple = insertelement <16 x i32> splat (i32 77), i32 %all, i32 %index
  %other = xor i32 %index, 5
  %chosen = extractelement <16 x i32> %tuple, i32 %other
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %chosen)
  ret i32 %result
}

define i32 @reduce_words(i32 %x) {
  %sum = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %x, i32 0)
  %least = call i32 @llvm.amdgcn.wave.reduce.min.i32(i32 %x, i32 0)
  %both = xor i32 %sum, %least
  ret i32 %both
}

define i64 @reduce_pairs(i64 %x) {
  %sum = call i64 @llvm.amdgcn.wave.reduce.add.i64(i64 %x, i32 0)
  %most = call i64 @llvm.amdgcn.wave.reduce.umax.i64(i64 %x, i32 0)
  %both = xor i64 %sum, %most
  ret i64 %both
}

define i32 @booleans_from_two_loops(i32 %x, i32 %y) {
  %rows = and i32 %x, 3
  %columns = and i32 %y, 3
  br label %outer
outer:
  %i = phi i32 [ 0, %0 ], [ %next.i, %latch ]
  %seen = phi i1 [ false, %0 ], [ %seen.now, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %next.j, %inner ]
  %bit = lshr i32 %y, %j
  %last = trunc i32 %bit to i1
  %next.j = add i32 %j, 1
  %more.j = icmp ult i32 %j, %columns
  br i1 %more.j, label %inner, label %latch
latch:
  %seen.now = xor i1 %seen, %last
  %next.i = add i32 %i, 1
  %more.i = icmp ult i32 %i, %rows
  br i1 %more.i, label %outer, label %end
end:
  %first = select i1 %last, i32 1, i32 2
  %second = select i1 %seen.now, i32 %first, i32 %next.i
  ret i32 %second
}

define float @value_for_else_only(float %x, float %y, ptr addrspace(1) %out) {
  %less = fcmp olt float %x, 1.0
  br i1 %less, label %then, label %else
then:
  %square = fmul float %x, %x
  store volatile float %square, ptr addrspace(1) %out
  br label %end
else:
  %sum = fadd float %x, %y
  store volatile float %y, ptr addrspace(1) %out
  br label %end
end:
  %result = phi float [ %square, %then ], [ %sum, %else ]
  ret float %result
}

define <16 x i32> @uniform_index(<16 x i32> %v, i32 inreg %i, i32 inreg %j) {
  %from = and i32 %i, 15
  %to = and i32 %j, 15
  %element = extractelement <16 x i32> %v, i32 %from
  %result = insertelement <16 x i32> %v, i32 %element, i32 %to
  ret <16 x i32> %result
}

define half @rounded_up(float %x) {
  %result = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.upward")
  ret half %result
}

define i32 @traps_on_seven(i32 %x) {
  %seven = icmp eq i32 %x, 7
  br i1 %seven, label %stop, label %end
stop:
  call void @llvm.trap()
  br label %end
end:
  ret i32 %x
}

; Only the active lanes load the divisor, so its read back into a scalar must not run in all.
define i32 @whole_wave_of_volatile(ptr addrspace(1) inreg %p, i32 inreg %k, i32 %x) {
  %divisor = load volatile i32, ptr addrspace(1) %p
  %quotient = udiv i32 %k, %divisor
  %spread = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %sum = add i32 %spread, %quotient
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  ret i32 %result
}

define i32 @whole_wave_of_waterfall(<4 x i32> %buffer, i32 %x) {
  %loaded = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  %spread = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %sum = add i32 %spread, %loaded
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  ret i32 %result
}

define i32 @whole_wave_twice(i32 %x) {
  %spread = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %first = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %spread)
  %shifted = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %first, i32 273, i32 15, i32 15, i1 false)
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %shifted)
  ret i32 %result
}
