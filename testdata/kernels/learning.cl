// Neural-network layers in int8, int4, half and bfloat16.
#include "common.h"

kernel void dot_int8(global char *out, global const char4 *weights, constant char4 *input, uint length, float scale) {
  int sum = 0;
  for (uint i = 0; i < length; i++) {
    int4 products = CONVERT(int4, weights[GLOBAL_ID * length + i]) * CONVERT(int4, input[i]);
    sum += products.x + products.y + products.z + products.w;
  }
  out[GLOBAL_ID] = CLAMP((int)__builtin_rintf(sum * scale), -128, 127);
}

kernel void dequantize_int4(global half8 *out, global const int *packed, global const half *scales) {
  int8 nibbles = (int8)packed[GLOBAL_ID] << (int8)(28, 24, 20, 16, 12, 8, 4, 0) >> 28;
  out[GLOBAL_ID] = CONVERT(half8, nibbles) * scales[GLOBAL_ID / 16];
}

kernel void softmax_half(global half2 *rows, uint pairs) {
  global half2 *row = rows + GLOBAL_ID * pairs;
  half2 peak = row[0];
  for (uint i = 1; i < pairs; i++) peak = MAX(peak, row[i]);
  half top = MAX(peak.x, peak.y);
  float total = 0;
  for (uint i = 0; i < pairs; i++) {
    row[i] = __builtin_elementwise_exp(row[i] - top);
    total += (float)row[i].x + (float)row[i].y;
  }
  for (uint i = 0; i < pairs; i++) row[i] *= (half)(1 / total);
}

kernel void adam_bfloat(global __bf16 *weights, global float2 *moments, global const __bf16 *gradients, float rate) {
  float gradient = gradients[GLOBAL_ID];
  float2 m = moments[GLOBAL_ID] * (float2)(0.9f, 0.999f) + (float2)(0.1f * gradient, 0.001f * gradient * gradient);
  moments[GLOBAL_ID] = m;
  weights[GLOBAL_ID] = (__bf16)((float)weights[GLOBAL_ID] - rate * m.x / (__builtin_sqrtf(m.y) + 1e-8f));
}

kernel void mixed_precision_gemm(global float4 *c, global const half *a, global const half4 *b, uint depth) {
  local half4 tile[GROUP_SIZE];
  float4 sum = 0;
  for (uint k = 0; k < depth; k += GROUP_SIZE) {
    tile[LOCAL_ID] = b[GROUP_ID * depth + k + LOCAL_ID];
    sync_group();
#pragma unroll 4
    for (uint i = 0; i < GROUP_SIZE; i++) sum += (float)a[LOCAL_ID * depth + k + i] * CONVERT(float4, tile[i]);
    sync_group();
  }
  c[GLOBAL_ID] = MAX(sum, (float4)0);
}
