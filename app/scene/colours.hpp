// Colour maps and transfer functions.
#pragma once

#include <string>
#include <vector>

#include "inkvis/rays/request.hpp"
#include "scene/scene.hpp"

namespace inkvis {

class Volume;

std::vector<std::string> colour_map_names();

class ColourMap {
 public:
  /// `name` is one of `colour_map_names`.
  explicit ColourMap(std::string_view name);
  /// From 0 to 1, and constant beyond. NaN is grey.
  Float3 operator()(double share) const;

 private:
  std::vector<Float3> stops_;
};

/// For slices and maximum intensity: the colours across the layer's window, which must be set.
std::vector<TransferPoint> window_points(const Layer& layer);

std::vector<std::string> preset_names();

/// The layer's own points, or else its preset's. CT presets are in Hounsfield units where the data is; otherwise a
/// preset is laid between the first surface's level, which must be a value, and the ends of `preset_range` or the data.
std::vector<TransferPoint> transfer_points(const Layer& layer, const Volume& volume);

/// Linear between points, and constant beyond them.
TransferPoint transfer_at(const std::vector<TransferPoint>& points, double value);

/// Given the least and greatest of the `values`, it spends no bins on points that lie far beyond them.
TransferTable tabulate(const std::vector<TransferPoint>& points, double density, std::optional<Range> values = {});

}  // namespace inkvis
