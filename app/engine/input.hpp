// What to make a volume from.
#pragma once

#include <vector>
#include "base/file_names.hpp"
#include "inkvis/analysis/filters.hpp"
#include "volume/load_options.hpp"

namespace inkvis {

/// What positions are measured in. Either part may be unknown.
struct WorldFrame {
  Space space = Space::none;
  std::string unit;
  bool operator==(const WorldFrame&) const = default;
};

/// Equal inputs give equal volumes.
struct Input {
  /// A path, a store's URL, or builtin:NAME[:SIZE[:PERIODS]]. Empty for an array.
  std::string file;
  LoadOptions load;
  Space space = Space::none;
  Derived derive = Derived::none;
  /// A Gaussian's sigma, in the smallest voxel size.
  double denoise = 0;
  /// The name of another array, or NAME:COMPONENT; or of a layer.
  std::string colour_by;

  /// With `load.as_labels`: "all", or ids and names between commas; and the path of a table of names, or nothing.
  std::string labels;
  std::string label_names;

  /// Lengths are converted to it, or taken to be in it if the file names none.
  std::string unit;
  /// In degrees about the world's x, y and z axes in turn, through the middle of the whole grid. `move` comes after it.
  Double3 turn;
  Double3 move;

  /// These two follow from the other layers of a scene. The volume is converted to the frame before it is turned, and
  /// is coloured by the one entry of `colour_source`, if there is one.
  WorldFrame frame;
  std::vector<Input> colour_source;

  bool operator==(const Input&) const = default;
};

inline constexpr std::string_view kBuiltinPrefix = "builtin:";

inline bool is_builtin(std::string_view file) { return file.starts_with(kBuiltinPrefix); }
inline bool is_path(std::string_view file) { return !is_builtin(file) && !is_url(file); }

}  // namespace inkvis
