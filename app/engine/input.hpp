// What to make a volume from.
#pragma once

#include "inkvis/analysis/filters.hpp"
#include "volume/load_options.hpp"

namespace inkvis {

/// Equal inputs give equal volumes.
struct Input {
  /// A path, or builtin:NAME[:SIZE[:PERIODS]]. Empty for an array.
  std::string file;
  LoadOptions load;
  Space space = Space::none;
  Derived derive = Derived::none;
  /// A Gaussian's sigma, in the smallest voxel size.
  double denoise = 0;
  /// The name of another array, or NAME:COMPONENT.
  std::string colour_by;

  bool operator==(const Input&) const = default;
};

inline constexpr std::string_view kBuiltinPrefix = "builtin:";

inline bool is_builtin(std::string_view file) { return file.starts_with(kBuiltinPrefix); }

}  // namespace inkvis
