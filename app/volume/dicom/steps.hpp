// Sorts the parallel frames of a series into time steps, each with at most one frame at a position.
#pragma once

#include "volume/dicom/frames.hpp"

namespace inkvis::io::dicom {

struct Steps {
  /// In order of time, and each by rising height. A step that lacks an image is that much shorter.
  std::vector<std::vector<Frame>> frames;
  /// How many frames are in no step, since they repeat another's position.
  size_t left_out = 0;
  /// Whether images are missing, and the files do not say from which steps.
  bool is_ambiguous = false;
  /// Whether these are scans of different ranges, rather than steps of one.
  bool are_separate_scans = false;
};

/// `frames` have their heights. `pixel` is the smaller pixel spacing, in the heights' unit.
Steps sort_into_steps(const std::vector<Frame>& frames, double pixel);

}  // namespace inkvis::io::dicom
