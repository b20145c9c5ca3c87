// The kernels of learning.go, for clang.

#include "common.h"

#define IN global const float *restrict
#define EACH for (uint i = ITEM; i < n; i += GROUP_SIZE)
#define SUM(a, b) ((a) + (b))
#define FOLD(result, combine, start, term)                                      \
  float result = start;                                                         \
  EACH result = combine(result, term);                                          \
  partial[ITEM] = result;                                                       \
  BARRIER;                                                                      \
  for (uint step = GROUP_SIZE / 2; step != 0; step >>= 1) {                     \
    if (ITEM < step) partial[ITEM] = combine(partial[ITEM], partial[ITEM + step]); \
    BARRIER;                                                                    \
  }                                                                             \
  result = partial[0];                                                          \
  BARRIER

kernel FIXED(GROUP_SIZE) void softmax(IN in, global float *out, uint n) {
  local float partial[GROUP_SIZE];
  in += GROUP * n, out += GROUP * n;
  FOLD(greatest, __builtin_fmaxf, -__builtin_inff(), in[i]);
  FOLD(sum, SUM, 0, __builtin_expf(in[i] - greatest));
  EACH out[i] = __builtin_expf(in[i] - greatest) / sum;
}

kernel FIXED(GROUP_SIZE) void layer_norm(IN in, global float *out, uint n, IN scale, IN shift) {
  local float partial[GROUP_SIZE];
  in += GROUP * n, out += GROUP * n;
  FOLD(sum, SUM, 0, in[i]);
  float mean = sum / n;
  FOLD(squares, SUM, 0, (in[i] - mean) * (in[i] - mean));
  float inverse = 1 / __builtin_sqrtf(squares / n + 1e-5f);
  EACH out[i] = (in[i] - mean) * inverse * scale[i] + shift[i];
}

kernel FIXED(GROUP_SIZE) void byte_product(global const char16 *restrict a, global const char16 *restrict b,
                                           global int *c, uint n, uint runs) {
  uint row = __builtin_amdgcn_workgroup_id_y(), column = GLOBAL_ID;
  if (column >= n) return;
  int sum = 0;
  for (uint k = 0; k < runs; k++) {
    char16 x = a[row * runs + k], y = b[column * runs + k];
#pragma unroll
    for (int i = 0; i < 16; i++) sum += x[i] * y[i];
  }
  c[row * n + column] = sum;
}

#define SIDE 16
kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1))) void tiled_product(IN a, IN b, global float *c, uint n) {
  local float left[SIDE * SIDE], right[SIDE * SIDE];
  uint x = ITEM, y = __builtin_amdgcn_workitem_id_y();
  uint row = __builtin_amdgcn_workgroup_id_y() * SIDE + y, column = GROUP * SIDE + x;
  float sum = 0;
  for (uint start = 0; start < n; start += SIDE) {
    left[y * SIDE + x] = a[row * n + start + x];
    right[y * SIDE + x] = b[(start + y) * n + column];
    BARRIER;
#pragma unroll
    for (uint k = 0; k < SIDE; k++) sum = __builtin_fmaf(left[y * SIDE + k], right[k * SIDE + x], sum);
    BARRIER;
  }
  c[row * n + column] = sum;
}

kernel FIXED(GROUP_SIZE) void prefix_sum(global const int *restrict in, global int *out) {
  local int sums[GROUP_SIZE];
  uint i = GLOBAL_ID;
  sums[ITEM] = in[i];
  for (uint distance = 1; distance < GROUP_SIZE; distance *= 2) {
    BARRIER;
    int before = 0;
    if (ITEM >= distance) before = sums[ITEM - distance];
    BARRIER;
    sums[ITEM] += before;
  }
  out[i] = sums[ITEM];
}

constant char digits[16] = "0123456789abcdef";
kernel FIXED(GROUP_SIZE) void look_up(global uchar *data, uint n) {
  uint i = GLOBAL_ID;
  if (i >= n) return;
  data[i] = digits[data[i] & 15];
}
