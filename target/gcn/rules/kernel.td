// What a kernel is given when it starts. No rule selects these: before selection, the kernel's ABI
// is laid out and each becomes a read of its register.

foreach axis = ["x", "y", "z"] in {
  def int_amdgcn_workitem_id_#axis : Intrinsic<[i32], [], [SDNPDivergent]>;
  def int_amdgcn_workgroup_id_#axis : Intrinsic<[i32], [], [SDNPUniform]>;
}
foreach name = ["dispatch_ptr", "queue_ptr", "kernarg_segment_ptr", "dispatch_id", "implicitarg_ptr"] in
  def int_amdgcn_#name : Intrinsic<[i64], [], [SDNPUniform]>;
