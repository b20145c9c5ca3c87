// The kernels of examples.go, for clang.

#include "common.h"

kernel void saxpy(uint n, float a, global const float *x, global float *y) {
  uint i = GLOBAL_ID;
  if (i < n) y[i] = __builtin_fmaf(a, x[i], y[i]);
}

kernel FIXED(GROUP_SIZE) void reduce(global const float *in, global float *out, uint n) {
  local float partial[GROUP_SIZE];
  uint item = ITEM, i = GROUP * GROUP_SIZE + item;
  partial[item] = i < n ? in[i] : 0;
  for (uint step = GROUP_SIZE / 2; step > 0; step /= 2) {
    BARRIER;
    if (item < step) partial[item] += partial[item + step];
  }
  if (item == 0) out[GROUP] = partial[0];
}

kernel FIXED(GROUP_SIZE) void histogram(global const uchar *data, global uint *bins, uint n) {
  local uint counts[GROUP_SIZE];
  uint item = ITEM;
  counts[item] = 0;
  BARRIER;
  for (uint i = GROUP * GROUP_SIZE + item; i < n; i += GROUP_COUNT * GROUP_SIZE)
    __scoped_atomic_fetch_add(&counts[data[i]], 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  BARRIER;
  __scoped_atomic_fetch_add(&bins[item], counts[item], __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

#define ROW_LENGTH 64

kernel void sort(global int *rows, uint n) {
  int sorted[ROW_LENGTH];
  global int *row = rows + GLOBAL_ID * ROW_LENGTH;
  n = n < ROW_LENGTH ? n : ROW_LENGTH;
  for (uint i = 0; i < n; i++) {
    int key = row[i];
    uint j = i;
    bool moved;
    do {
      int before = sorted[(j > 1 ? j : 1) - 1];
      sorted[j] = before;
      moved = (j != 0) & (before > key);
      j -= moved;
    } while (moved);
    sorted[j] = key;
  }
  for (uint i = 0; i < n; i++) row[i] = sorted[i];
}

#if defined(__GFX11__) || defined(__GFX12__)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define RESULTS (256 / WAVE)
#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
#ifdef __GFX11__
#define INPUTS 16
#define WMMA JOIN(__builtin_amdgcn_wmma_f32_16x16x16_f16_w, WAVE)
#else
#define INPUTS RESULTS
#define WMMA JOIN(JOIN(__builtin_amdgcn_wmma_f32_16x16x16_f16_w, WAVE), _gfx12)
#endif
typedef half fragment __attribute__((ext_vector_type(INPUTS)));
typedef float accumulator __attribute__((ext_vector_type(RESULTS)));

kernel FIXED(WAVE) void tile_product(global const half *a, global const half *b, global float *d, uint k) {
  uint line = ITEM % 16, part = ITEM / 16;
  uint start = line * k, first_row = part, row_step = WAVE / 16;
  if (INPUTS < 16) {
    start += part * INPUTS;
    first_row = (part & 1) * 8 + (part >> 1) * RESULTS;
    row_step = 1;
  }
  accumulator sum = 0;
  for (uint i = 0; i < k; i += 16) sum = WMMA(*(global const fragment *)(a + start + i), *(global const fragment *)(b + start + i), sum);
  for (uint i = 0; i < RESULTS; i++) d[(first_row + i * row_step) * 16 + line] = sum[i];
}
#endif
