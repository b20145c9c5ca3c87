; cpu: gfx950
; Only the 64-bit encoding of a lane swap has room for its flags, so one with a flag must not be shrunk.
define { i32, i32 } @lane_swap_flags(i32 %a, i32 %b) {
  %rows = call { i32, i32 } @llvm.amdgcn.permlane16.swap(i32 %a, i32 %b, i1 true, i1 false)
  %c = extractvalue { i32, i32 } %rows, 0
  %d = extractvalue { i32, i32 } %rows, 1
  %halves = call { i32, i32 } @llvm.amdgcn.permlane32.swap(i32 %c, i32 %d, i1 false, i1 true)
  ret { i32, i32 } %halves
}
