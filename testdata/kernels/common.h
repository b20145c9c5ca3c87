// What the kernels need of an OpenCL runtime, in terms of clang's builtins, so that they compile
// with -nogpulib. Work-groups have 256 work-items.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define GROUP_SIZE 256
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP_ID __builtin_amdgcn_workgroup_id_x()
#define GLOBAL_ID (GROUP_ID * GROUP_SIZE + LOCAL_ID)
#define ROW (__builtin_amdgcn_workgroup_id_y() * 4 + __builtin_amdgcn_workitem_id_y())

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define CLAMP(x, low, high) MIN(MAX(x, low), high)
#define CONVERT(type, x) __builtin_convertvector(x, type)
#define ATOMIC_ADD(pointer, x) __atomic_fetch_add(pointer, x, __ATOMIC_RELAXED)

static inline void sync_group(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
