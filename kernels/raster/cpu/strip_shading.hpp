// Shades one strip on one of the CPU's threads.
#pragma once

#include <vector>

#include "inkvis/raster/shading.hpp"

namespace inkvis::raster {

/// A value for each of a pixel's samples, in one register.
using SampleLanes [[gnu::vector_size(kSamples * sizeof(float))]] = float;

/// One translucent triangle at one pixel. Each pixel has a linked list of them, in no order.
struct PixelFragment {
  /// 0 at the samples where it does not show.
  float nearness[kSamples];
  uint32_t triangle;
  uint32_t next;

  int samples() const {
    return (nearness[0] > 0 ? 1 : 0) + (nearness[1] > 0 ? 1 : 0) + (nearness[2] > 0 ? 1 : 0) +
           (nearness[3] > 0 ? 1 : 0);
  }
};

/// What is visible in a strip.
struct StripSamples {
  /// For each sample.
  std::vector<uint64_t> keys;
  /// For each pixel, if any surface is translucent.
  std::vector<uint32_t> heads;
  std::vector<PixelFragment> fragments;
};

void shade_strip(const Shader& shader, const Strip& strip, const StripSamples& visible, const Film& film);

}  // namespace inkvis::raster
