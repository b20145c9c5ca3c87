// Single- and double-precision simulation and geometry.
#include "common.h"

kernel void fft(global float2 *signal) {
  local float2 x[2 * GROUP_SIZE];
  global float2 *mine = signal + GROUP_ID * 2 * GROUP_SIZE;
  for (uint i = LOCAL_ID; i < 2 * GROUP_SIZE; i += GROUP_SIZE) x[__builtin_bitreverse32(i) >> 23] = mine[i];
#pragma nounroll
  for (uint span = 1; span <= GROUP_SIZE; span *= 2) {
    sync_group();
    uint k = LOCAL_ID & span - 1, at = 2 * LOCAL_ID - k;
    float turns = -0.5f * k / span;
    float2 odd = x[at + span], even = x[at];
    odd = odd * __builtin_amdgcn_cosf(turns) + (float2)(-odd.y, odd.x) * __builtin_amdgcn_sinf(turns);
    x[at] = even + odd;
    x[at + span] = even - odd;
  }
  sync_group();
  ((global float4 *)mine)[LOCAL_ID] = ((local float4 *)x)[LOCAL_ID];
}

kernel void gravity(global double3 *accelerations, constant double4 *bodies, int count) {
  double3 here = bodies[GLOBAL_ID].xyz, sum = 0;
  for (int i = 0; i < count; i++) {
    double3 d = bodies[i].xyz - here;
    double squared = d.x * d.x + d.y * d.y + d.z * d.z + 1e-9;
    sum += d * (bodies[i].w / (squared * __builtin_sqrt(squared)));
  }
  accelerations[GLOBAL_ID] = sum;
}

kernel void mandelbrot(global ushort *counts, double2 corner, double step, ushort limit) {
  double2 c = corner + step * (double2)(GLOBAL_ID, ROW), z = 0;
  ushort n = 0;
  for (; n < limit && z.x * z.x + z.y * z.y < 4; n++) z = (double2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  counts[ROW * 1024 + GLOBAL_ID] = n;
}

typedef struct { float3 low, high; int left, right; } Box;

kernel void trace_boxes(global int *hits, global const Box *tree, global const float3 *directions, float3 eye) {
  float3 inverse = 1 / directions[GLOBAL_ID];
  float nearest = __builtin_inff();
  int stack[48], depth = 1, hit = -1;
  stack[0] = 0;
  while (depth) {
    int index = stack[--depth];
    Box box = tree[index];
    float3 a = (box.low - eye) * inverse, b = (box.high - eye) * inverse, near = MIN(a, b), far = MAX(a, b);
    float enter = MAX(MAX(near.x, near.y), near.z), leave = MIN(MIN(far.x, far.y), far.z);
    if (enter > leave || leave < 0 || enter >= nearest) continue;
    if (box.left < 0) {
      nearest = enter;
      hit = index;
    } else {
      stack[depth++] = box.left;
      stack[depth++] = box.right;
    }
  }
  hits[GLOBAL_ID] = hit;
}

kernel void gaussian_noise(global float *out, ulong seed, float deviation) {
  ulong state = (seed + GLOBAL_ID) * 6364136223846793005ul + 1442695040888963407ul;
  float u = (float)(state | 1) * 0x1p-64f, v = (uint)(state >> 11) * 0x1p-32f;
  float sample = __builtin_sqrtf(-2 * __builtin_logf(u)) * __builtin_amdgcn_cosf(v);
  out[GLOBAL_ID] = __builtin_isfinite(sample) ? deviation * sample : __builtin_copysignf(deviation, sample);
}
