// What the kernels for clang share. They use builtins, so they need no device library.

#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define GLOBAL_ID (GROUP * __builtin_amdgcn_workgroup_size_x() + ITEM)
#define GROUP_COUNT (*(constant uint *)__builtin_amdgcn_implicitarg_ptr())
#define BARRIER                                              \
  do {                                                       \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");   \
    __builtin_amdgcn_s_barrier();                            \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");   \
  } while (0)
#define GROUP_SIZE 256
#define FIXED(size) __attribute__((reqd_work_group_size(size, 1, 1)))
