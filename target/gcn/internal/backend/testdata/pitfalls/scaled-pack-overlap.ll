; cpu: gfx950
; The conversion takes several passes, so its result must not take the registers of a source that it is still reading.
define <6 x i32> @scaled_pack_overlap(<16 x float> %a) {
  %packed = call <6 x i32> @llvm.amdgcn.cvt.scalef32.2xpk16.fp6.f32(<16 x float> %a, <16 x float> %a, float 2.0)
  ret <6 x i32> %packed
}
