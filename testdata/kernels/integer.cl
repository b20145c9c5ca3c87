// Hashing, wide arithmetic and bit manipulation.
#include "common.h"

#define ROTATE __builtin_rotateright32

kernel void sha256_rounds(global uint8 *states, global const uint *blocks, constant uint *round_constants) {
  uint w[16];
  for (int i = 0; i < 16; i++) w[i] = __builtin_bswap32(blocks[GLOBAL_ID * 16 + i]);
  uint8 s = states[GLOBAL_ID];
#pragma nounroll
  for (int i = 0; i < 64; i++) {
    uint t = s.s7 + (ROTATE(s.s4, 6) ^ ROTATE(s.s4, 11) ^ ROTATE(s.s4, 25)) + (s.s4 & s.s5 ^ ~s.s4 & s.s6) + round_constants[i] + w[i & 15];
    uint u = (ROTATE(s.s0, 2) ^ ROTATE(s.s0, 13) ^ ROTATE(s.s0, 22)) + (s.s0 & s.s1 ^ s.s0 & s.s2 ^ s.s1 & s.s2);
    s = (uint8)(t + u, s.s012, s.s3 + t, s.s456);
    uint p = w[i + 1 & 15], q = w[i + 14 & 15];
    w[i & 15] += (ROTATE(p, 7) ^ ROTATE(p, 18) ^ p >> 3) + w[i + 9 & 15] + (ROTATE(q, 17) ^ ROTATE(q, 19) ^ q >> 10);
  }
  states[GLOBAL_ID] += s;
}

kernel void hash_strings(global uint *buckets, global const char *text, global const uint *starts, ulong table_size) {
  ulong hash = 0xcbf29ce484222325;
  for (global const char *c = text + starts[GLOBAL_ID]; *c; c++) hash = __builtin_rotateleft64(hash ^ *c, 27) * 0x100000001b3;
  buckets[GLOBAL_ID] = hash % table_size;
}

kernel void multiply_256(global ulong *products, global const ulong4 *left, ulong4 right) {
  ulong4 a = left[GLOBAL_ID];
  ulong limbs[8] = {0};
  for (int i = 0; i < 4; i++) {
    unsigned __int128 carry = 0;
    for (int j = 0; j < 4; j++) {
      carry += (unsigned __int128)a[i] * right[j] + limbs[i + j];
      limbs[i + j] = carry;
      carry >>= 64;
    }
    limbs[i + 4] = carry;
  }
  for (int i = 0; i < 8; i++) products[GLOBAL_ID * 8 + i] = limbs[i];
}

kernel void power_mod(global uint *values, ulong exponent) {
  const uint prime = 998244353;
  uint result = 1;
  for (uint base = values[GLOBAL_ID]; exponent; exponent >>= 1, base = (ulong)base * base % prime)
    if (exponent & 1) result = (ulong)result * base % prime;
  values[GLOBAL_ID] = result;
}

kernel void decode_varints(global long *out, global const uchar *bytes, global const uint *starts) {
  global const uchar *next = bytes + starts[GLOBAL_ID];
  ulong zigzag = 0;
  for (uint shift = 0; shift < 64; shift += 7) {
    zigzag |= (ulong)(*next & 127) << shift;
    if (*next++ < 128) break;
  }
  out[GLOBAL_ID] = zigzag >> 1 ^ -(zigzag & 1);
}

kernel void sliding_moves(global uchar *mobility, global const ulong2 *boards, constant ulong *rays) {
  ulong2 board = boards[GLOBAL_ID];
  uint moves = 0;
  for (ulong pieces = board.x; pieces; pieces &= pieces - 1) {
    ulong ray = rays[__builtin_ctzl(pieces)], blockers = ray & board.y;
    if (blockers) ray ^= rays[63 - __builtin_clzl(blockers)];
    moves += __builtin_popcountl(ray & ~__builtin_bitreverse64(board.x));
  }
  mobility[GLOBAL_ID] = MIN(moves, 255u);
}
