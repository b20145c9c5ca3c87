// Cooperative building blocks: LDS, barriers, atomics and wave operations.
#include "common.h"

kernel void exclusive_scan(global uint *data, global uint *totals) {
  local uint tree[2 * GROUP_SIZE];
  uint id = LOCAL_ID, stride = 1;
  ((local uint2 *)tree)[id] = ((global uint2 *)data)[GLOBAL_ID];
  for (uint active = GROUP_SIZE; active; active >>= 1, stride <<= 1) {
    sync_group();
    if (id < active) tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
  }
  if (id == 0) {
    totals[GROUP_ID] = tree[2 * GROUP_SIZE - 1];
    tree[2 * GROUP_SIZE - 1] = 0;
  }
  for (uint active = 1; active <= GROUP_SIZE; active <<= 1) {
    stride >>= 1;
    sync_group();
    if (id < active) {
      uint left = stride * (2 * id + 1) - 1, right = left + stride, carried = tree[left];
      tree[left] = tree[right];
      tree[right] += carried;
    }
  }
  sync_group();
  ((global uint2 *)data)[GLOBAL_ID] = ((local uint2 *)tree)[id];
}

kernel void radix_scatter(global ulong *sorted, global const ulong *keys, global uint *next, uint shift) {
  local uint count[16], base[16];
  if (LOCAL_ID < 16) count[LOCAL_ID] = 0;
  sync_group();
  ulong key = keys[GLOBAL_ID];
  uint digit = key >> shift & 15, rank = ATOMIC_ADD(&count[digit], 1);
  sync_group();
  if (LOCAL_ID < 16) base[LOCAL_ID] = ATOMIC_ADD(&next[LOCAL_ID], count[LOCAL_ID]);
  sync_group();
  sorted[base[digit] + rank] = key;
}

kernel void bitonic_sort(global short *data, local short *tile, int descending) {
  uint id = LOCAL_ID;
  tile[id] = data[GLOBAL_ID];
  for (uint run = 2; run <= GROUP_SIZE; run *= 2)
#pragma nounroll
    for (uint gap = run / 2; gap; gap /= 2) {
      sync_group();
      short mine = tile[id], other = tile[id ^ gap];
      bool keep_low = ((id & run) == 0) == ((id & gap) == 0) != (descending != 0);
      sync_group();
      tile[id] = keep_low ? MIN(mine, other) : MAX(mine, other);
    }
  data[GLOBAL_ID] = tile[id];
}

kernel void compact_positive(global float *out, global uint *length, global const float *in) {
  float x = in[GLOBAL_ID];
  ulong kept = __builtin_amdgcn_ballot_w64(x > 0);
  uint rank = __builtin_amdgcn_mbcnt_hi(kept >> 32, __builtin_amdgcn_mbcnt_lo(kept, 0)), base = 0;
  if (x > 0) {
    if (rank == 0) base = ATOMIC_ADD(length, __builtin_popcountl(kept));
    out[__builtin_amdgcn_readfirstlane(base) + rank] = x;
  }
}

kernel void sparse_multiply(global double *y, global const uint *starts, global const ushort *columns,
                            global const double *values, global const double *x, uint rows) {
  uint row = GLOBAL_ID;
  if (row >= rows) return;
  double sum = 0;
  for (uint i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
  y[row] = sum;
}

kernel void union_find(global int *parent, global const int2 *edges) {
  int2 edge = edges[GLOBAL_ID];
  for (;;) {
    for (int up; (up = __atomic_load_n(&parent[edge.x], __ATOMIC_ACQUIRE)) != edge.x;) edge.x = up;
    for (int up; (up = __atomic_load_n(&parent[edge.y], __ATOMIC_ACQUIRE)) != edge.y;) edge.y = up;
    int high = MAX(edge.x, edge.y), low = MIN(edge.x, edge.y);
    if (high == low || __atomic_compare_exchange_n(&parent[high], &high, low, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) break;
  }
}
