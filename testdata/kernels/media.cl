// Images and sound: bytes, shorts, saturation and unaligned access.
#include "common.h"

kernel void sobel(global uchar *edges, global const uchar *image, int width, int height) {
  int x = GLOBAL_ID, y = ROW;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  global const uchar *middle = image + y * width + x, *above = middle - width, *below = middle + width;
  int across = above[1] - above[-1] + 2 * (middle[1] - middle[-1]) + below[1] - below[-1];
  int down = below[-1] - above[-1] + 2 * (below[0] - above[0]) + below[1] - above[1];
  edges[y * width + x] = MIN(__builtin_abs(across) + __builtin_abs(down), 255);
}

kernel void alpha_blend(global uchar4 *canvas, global const uchar4 *layer) {
  ushort4 top = CONVERT(ushort4, layer[GLOBAL_ID]), bottom = CONVERT(ushort4, canvas[GLOBAL_ID]);
  ushort4 sum = top * top.wwww + bottom * ((ushort4)255 - top.wwww) + (ushort4)128;
  canvas[GLOBAL_ID] = CONVERT(uchar4, sum + (sum >> 8) >> 8);
}

kernel void yuv_to_rgb(global uchar *rgb, global const uchar *luma, global const uchar2 *chroma) {
  float2 c = CONVERT(float2, chroma[GLOBAL_ID / 2]) - 128.0f;
  float3 colour = (float)luma[GLOBAL_ID] + (float3)(1.402f * c.y, -0.344f * c.x - 0.714f * c.y, 1.772f * c.x);
  colour = CLAMP(colour, (float3)0, (float3)255);
  for (int i = 0; i < 3; i++) rgb[3 * GLOBAL_ID + i] = colour[i];
}

kernel void median_of_rows(global uchar8 *out, global const uchar8 *in, uint pitch) {
  uchar8 a = in[GLOBAL_ID], b = in[GLOBAL_ID + pitch], c = in[GLOBAL_ID + 2 * pitch];
  out[GLOBAL_ID] = MAX(MIN(a, b), MIN(MAX(a, b), c));
}

kernel void mix_audio(global short4 *mix, global const short4 *track, short gain) {
  int4 scaled = CONVERT(int4, track[GLOBAL_ID]) * (int)gain >> 12;
  mix[GLOBAL_ID] = __builtin_elementwise_add_sat(mix[GLOBAL_ID], CONVERT(short4, CLAMP(scaled, (int4)-32768, (int4)32767)));
}
