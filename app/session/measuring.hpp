// What is read off a scene at given positions: lengths, angles, values, and the values along a line.
#pragma once

#include "session/contents.hpp"

namespace inkvis {

/// Such as "12.5 mm" or "38.2°".
std::string measure_text(const Measure& measure, const std::string& unit);
/// The last of the view's lengths, or null.
const Measure* last_length(const View& view);

/// The one that is nearest, unless the position is outside the volume.
std::optional<Int3> sample_at(const VolumeInfo& info, Double3 world);
/// In rescaled units. `at` is within the volume.
double value_at(Device& device, const Volume& volume, Int3 at);

/// The values of each drawn layer that has any, at even steps along a line.
struct Profile {
  struct Curve {
    /// With the values' unit, and with what stands in for the volume, if anything does.
    std::string name;
    Float3 colour;
    /// Trilinear, and NaN outside the layer's box.
    std::vector<double> values;
  };

  std::vector<Double3> positions;
  std::string unit;
  std::vector<Curve> curves;

  double distance(size_t step) const { return length(positions[step] - positions[0]); }
};

/// It takes two steps for each voxel of the finest layer, and at most 4,096.
Profile profile_along(Device& device, const Scene& scene, const Contents& contents, const Measure& line);
std::string profile_csv(const Profile& profile);

}  // namespace inkvis
