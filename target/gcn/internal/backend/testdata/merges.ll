; Neighbouring accesses, with and without something between them that they must not pass.

define i32 @loads(ptr addrspace(1) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(1) %p, i64 1
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %q
  %sum = sub i32 %a, %b
  ret i32 %sum
}

define i32 @lds_pairs(ptr addrspace(3) %p) {
  %near = getelementptr inbounds i32, ptr addrspace(3) %p, i32 3
  %far = getelementptr inbounds i32, ptr addrspace(3) %p, i32 1001
  %farther = getelementptr inbounds i32, ptr addrspace(3) %p, i32 1006
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %near
  store i32 %a, ptr addrspace(3) %far
  store i32 %b, ptr addrspace(3) %farther
  ret i32 %a
}

define i32 @store_between(ptr addrspace(3) %p, i32 %x) {
  %bit = and i32 %x, 3
  %maybe = getelementptr inbounds i32, ptr addrspace(3) %p, i32 %bit
  %q = getelementptr inbounds i32, ptr addrspace(3) %p, i32 2
  %a = load i32, ptr addrspace(3) %p
  store i32 %x, ptr addrspace(3) %maybe
  %b = load i32, ptr addrspace(3) %q
  %sum = sub i32 %a, %b
  ret i32 %sum
}

define i32 @load_between(ptr addrspace(3) %p, i32 %x) {
  %bit = and i32 %x, 3
  %maybe = getelementptr inbounds i32, ptr addrspace(3) %p, i32 %bit
  %q = getelementptr inbounds i32, ptr addrspace(3) %p, i32 2
  store i32 %x, ptr addrspace(3) %p
  %a = load i32, ptr addrspace(3) %maybe
  store i32 %x, ptr addrspace(3) %q
  ret i32 %a
}

define i32 @far_fields(ptr addrspace(1) %p) {
  %first = getelementptr inbounds i8, ptr addrspace(1) %p, i64 8192
  %second = getelementptr inbounds i8, ptr addrspace(1) %p, i64 8200
  %third = getelementptr inbounds i8, ptr addrspace(1) %p, i64 10240
  %a = load <2 x i32>, ptr addrspace(1) %first
  %b = load volatile i32, ptr addrspace(1) %second
  %c = load i32, ptr addrspace(1) %third
  %a0 = extractelement <2 x i32> %a, i32 0
  %a1 = extractelement <2 x i32> %a, i32 1
  %product = mul i32 %a0, %a1
  %sum = add i32 %b, %c
  %result = xor i32 %product, %sum
  ret i32 %result
}

define amdgpu_kernel void @apart(ptr addrspace(3) noalias %to, ptr addrspace(3) noalias %from) {
  %next_to = getelementptr inbounds i32, ptr addrspace(3) %to, i32 3
  %next_from = getelementptr inbounds i32, ptr addrspace(3) %from, i32 5
  %a = load i32, ptr addrspace(3) %from
  store i32 %a, ptr addrspace(3) %to
  %b = load i32, ptr addrspace(3) %next_from
  store i32 %b, ptr addrspace(3) %next_to
  ret void
}
