#include "session/colour_range.hpp"

#include <algorithm>
#include <cmath>

#include "session/requests.hpp"

namespace inkvis {
namespace {

/// To three digits of its width, so that it reads well in a field or a scene file.
Range rounded_out(Range range) {
  const double steps = std::pow(10, 2 - std::floor(std::log10(range.high - range.low)));
  return {std::floor(range.low * steps) / steps, std::ceil(range.high * steps) / steps};
}

/// `values` are less the middle of `bulk`, which stands in where they hardly differ.
Range bulk_on_surfaces(std::span<const float> values, Range bulk) {
  constexpr size_t kMostTaken = 1 << 16;
  /// Of the bulk. Less than this may be rounding.
  constexpr double kNarrowest = 1e-5;
  std::vector<float> taken;
  for (size_t i = 0; i < values.size(); i += values.size() / kMostTaken + 1) {
    if (std::isfinite(values[i])) taken.push_back(values[i]);
  }
  if (taken.empty()) return bulk;
  std::ranges::sort(taken);
  const size_t left_out = taken.size() / 100;
  const Range own{bulk.at(0.5) + taken[left_out], bulk.at(0.5) + taken[taken.size() - 1 - left_out]};
  return own.high - own.low > kNarrowest * (bulk.high - bulk.low) ? rounded_out(own) : bulk;
}

}  // namespace

Range usual_colour_range(const Scene& scene, Device& device, const Volume& volume) {
  const ColourArray& colour = volume.colour.value();
  if (!colour.foreign) return colour.bulk;
  const Extraction extraction = scene.first().extraction();
  std::vector<float> values;
  try {
    SurfaceExtractor extractor(device);
    for (size_t i = 0; i < extraction.surfaces.size(); ++i) {
      SurfaceRequest request = surface_request(scene, i, device, volume);
      request.strategy = kOrderedStrategy;
      Mesh mesh = extract(extractor, volume, request, Ordering::kept).mesh;
      if (extraction.pieces != PieceFilter{}) mesh = keep_pieces(device, std::move(mesh), extraction.pieces);
      const std::vector<float> own = values_at_vertices(device, mesh, colour);
      values.insert(values.end(), own.begin(), own.end());
    }
  } catch (const TooLarge&) {
    return colour.bulk;
  }
  return bulk_on_surfaces(values, colour.bulk);
}

Range usual_colour_range(const SurfaceSet& set) {
  const Range bulk = set.value_bulk.value();
  return set.input.colour_source.empty() ? bulk : bulk_on_surfaces(set.values, bulk);
}

}  // namespace inkvis
