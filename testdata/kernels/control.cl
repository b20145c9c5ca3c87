// Irregular control flow, calls and aggregates.
#include "common.h"

#define CALLED static __attribute__((noinline))
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

kernel void interpret(global int *results, constant uchar *program) {
  int stack[64], top = 0;
  stack[0] = GLOBAL_ID;
  for (uint pc = 0;;) {
    switch (program[pc++]) {
    case 0: results[GLOBAL_ID] = stack[top]; return;
    case 1: stack[++top] = (char)program[pc++]; break;
    case 2: top--; stack[top] += stack[top + 1]; break;
    case 3: top--; stack[top] *= stack[top + 1]; break;
    case 4: top--; stack[top] /= stack[top + 1]; break;
    case 5: top--; stack[top] = stack[top] < stack[top + 1]; break;
    case 6: stack[top + 1] = stack[top]; top++; break;
    case 7: pc = stack[top--] ? program[pc] : pc + 1; break;
    case 40: stack[top] = results[stack[top]]; break;
    default: __builtin_trap();
    }
  }
}

kernel void count_fields(global ushort *counts, global const char *lines, uint pitch) {
  bool quoted = false, escaped = false;
  ushort fields = 1;
  for (global const char *c = lines + GLOBAL_ID * pitch; *c && (quoted || *c != '\n'); c++) {
    if (escaped) escaped = false;
    else if (*c == '\\') escaped = true;
    else if (*c == '"') quoted = !quoted;
    else fields += !quoted && (*c == ',' || *c == ';' || *c == '\t');
  }
  counts[GLOBAL_ID] = fields;
}

CALLED uint tree_height(global const int2 *children, int node) {
  return node < 0 ? 0 : 1 + MAX(tree_height(children, children[node].x), tree_height(children, children[node].y));
}

kernel void recurse(global uint *heights, global const int2 *children) { heights[GLOBAL_ID] = tree_height(children, GLOBAL_ID); }

typedef struct { float matrix[4][4]; double weight; short bias[3]; char mirrored; } Transform;
typedef struct { float4 position; long tag; } Vertex;

CALLED Vertex apply(Transform t, Vertex v, uint row) {
  for (int i = 0; i < 4; i++) v.position[i] = v.position[i] * t.matrix[row & 3][i] + t.bias[i % 3];
  v.tag += t.mirrored ? -t.weight : t.weight;
  return v;
}

kernel void pass_structs(global Vertex *vertices, Transform t) { vertices[GLOBAL_ID] = apply(t, vertices[GLOBAL_ID], LOCAL_ID); }

CALLED float rectify(float x) { return MAX(x, 0.0f); }
CALLED float logistic(float x) { return 1 / (1 + __builtin_exp2f(-x)); }

kernel void call_through_pointers(global float *data, int smooth) {
  float (*for_all)(float) = smooth ? logistic : rectify, (*for_lane)(float) = LOCAL_ID & 1 ? logistic : rectify;
  data[GLOBAL_ID] = for_lane(for_all(data[GLOBAL_ID]));
}

CALLED void accumulate(int *total, const int *terms, int count) {
  while (count--) *total += terms[count];
}

kernel void generic_pointers(global int *data, int count) {
  local int shared[GROUP_SIZE];
  int own = 0;
  accumulate(&own, data, count);
  shared[LOCAL_ID] = own;
  sync_group();
  accumulate(&data[GLOBAL_ID], count & 1 ? (int *)shared : &own, 1);
}
