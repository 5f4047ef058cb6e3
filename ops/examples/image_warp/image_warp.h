// Bilinear warp: out[n, y, x] is the image sampled at (x, y) + flow[n, y, x], and the image is zero
// outside its borders. This header has the arithmetic for one pixel, which both devices share.
#pragma once

#include <math.h>

#ifdef __CUDACC__
#define WARP_SHARED __host__ __device__
#else
#define WARP_SHARED
#endif

namespace image_warp {

struct Warp {
  const float *image;  // [batch, height, width, channels]
  const float *flow;   // [batch, height, width, 2], as (dx, dy) in pixels
  long long pixels;    // batch * height * width
  int height, width, channels;
};

// One of the four pixels around a sampling point.
struct Corner {
  long long offset;  // of its first channel in the image
  float weight;
  float weight_dx, weight_dy;  // the weight's derivatives by the flow
};

// Finds the corners that lie inside the image, and returns how many there are.
WARP_SHARED inline int FindCorners(const Warp &warp, long long pixel, Corner corners[4]) {
  long long row = pixel / warp.width;
  long long top_row = row - row % warp.height;
  float x = pixel % warp.width + warp.flow[2 * pixel];
  float y = row % warp.height + warp.flow[2 * pixel + 1];
  if (!(x > -1 && x < warp.width && y > -1 && y < warp.height)) return 0;  // NaN too

  int left = static_cast<int>(floorf(x)), top = static_cast<int>(floorf(y));
  int count = 0;
  for (int down = 0; down < 2; down++) {
    for (int right = 0; right < 2; right++) {
      int cx = left + right, cy = top + down;
      if (cx < 0 || cx >= warp.width || cy < 0 || cy >= warp.height) continue;
      float wx = right ? x - left : 1 - (x - left);
      float wy = down ? y - top : 1 - (y - top);
      corners[count++] = {((top_row + cy) * warp.width + cx) * warp.channels, wx * wy,
                          right ? wy : -wy, down ? wx : -wx};
    }
  }
  return count;
}

WARP_SHARED inline void ForwardPixel(const Warp &warp, long long pixel, float *out) {
  Corner corners[4];
  int count = FindCorners(warp, pixel, corners);
  for (int c = 0; c < warp.channels; c++) {
    float sum = 0;
    for (int k = 0; k < count; k++) sum += corners[k].weight * warp.image[corners[k].offset + c];
    out[pixel * warp.channels + c] = sum;
  }
}

// Many pixels may sample one place, so d_image is summed through `add`: atomically on the GPU.
template <class Add>
WARP_SHARED void BackwardPixel(const Warp &warp, long long pixel, const float *d_out,
                               float *d_image, float *d_flow, Add add) {
  Corner corners[4];
  int count = FindCorners(warp, pixel, corners);
  float dx = 0, dy = 0;
  for (int k = 0; k < count; k++) {
    for (int c = 0; c < warp.channels; c++) {
      float incoming = d_out[pixel * warp.channels + c];
      float value = warp.image[corners[k].offset + c];
      add(d_image + corners[k].offset + c, incoming * corners[k].weight);
      dx += incoming * value * corners[k].weight_dx;
      dy += incoming * value * corners[k].weight_dy;
    }
  }
  d_flow[2 * pixel] = dx;
  d_flow[2 * pixel + 1] = dy;
}

// Defined in image_warp.cu.cc. `stream` is a cudaStream_t.
void ForwardOnGpu(void *stream, const Warp &warp, float *out);
void BackwardOnGpu(void *stream, const Warp &warp, const float *d_out, float *d_image,
                   float *d_flow);

}  // namespace image_warp
