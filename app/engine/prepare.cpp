#include "engine/prepare.hpp"

#include <algorithm>

namespace inkvis {

void describe_blurred(VolumeInfo& info) {
  info.type = blurred_type(info.type, info.rescale);
  info.rescale = {};
}

void apply_space(VolumeInfo& info, Space space) {
  if (space != Space::none && info.geometry.space == Space::none) {
    info.notes.emplace_back(
        "The file names no anatomical space, so its positions are taken to be in the one asked for.");
  }
  info.geometry = info.geometry.in_space(space);
  if (info.geometry.space == Space::las) {
    info.notes.emplace_back(
        "The file's LAS space is left-handed, so 3D views and meshes are the body's mirror image; "
        "asking for the space lps or ras turns them round.");
  }
}

Double3 denoising_sigmas(const Input& input, const VolumeInfo& info) {
  const Double3 spacing = info.geometry.spacing();
  const double sigma = input.denoise * std::min({spacing.x, spacing.y, spacing.z});
  return {sigma / spacing.x, sigma / spacing.y, sigma / spacing.z};
}

}  // namespace inkvis
