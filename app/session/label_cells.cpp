#include "session/label_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/text.hpp"

namespace inkvis {
namespace {

int decimals_of(double size, int digits) {
  return std::max(digits - 1 - static_cast<int>(std::floor(std::log10(size))), 0);
}

/// Enough for four digits of the median size.
int decimals_of(const std::vector<uint32_t>& rows, const std::function<double(uint32_t)>& amount_of) {
  std::vector<double> sizes;
  for (const uint32_t number : rows) {
    if (const double size = std::abs(amount_of(number)); std::isnormal(size)) sizes.push_back(size);
  }
  if (sizes.empty()) return 0;
  std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 2);
  return decimals_of(sizes[sizes.size() / 2], 4);
}

/// What would be too long that way gets an exponent.
std::string with_decimals(double value, int decimals) {
  constexpr int kMostDecimals = 6;
  if (std::isnan(value)) return "";
  if (decimals > kMostDecimals || std::abs(value) >= 1e15) return fmt::format("{:.3e}", value);
  const std::string digits = fmt::format("{:.{}f}", std::abs(value), decimals);
  const bool is_zero = digits.find_first_not_of("0.") == std::string::npos;
  return (value < 0 && !is_zero ? "-" : "") + grouped(std::stoull(digits)) +
         digits.substr(std::min(digits.find('.'), digits.size()));
}

/// A speck among organs, or a mean that is small beside the others, still has a value.
std::string size_text(double size, int decimals) {
  const bool would_vanish = size != 0 && std::abs(size) < std::pow(10, -decimals);
  return would_vanish ? fmt::format("{:.2g}", size) : with_decimals(size, decimals);
}

std::string coordinate_text(double coordinate, int decimals) {
  constexpr size_t kMostLetters = 7;
  const std::string text = with_decimals(coordinate, decimals);
  return text.size() <= kMostLetters ? text : fmt::format("{:.4g}", coordinate);
}

}  // namespace

LabelDecimals decimals_for(const LabelSet& set, const LabelMeans* means, const std::vector<uint32_t>& rows) {
  const Double3 spacing = set.info.geometry.spacing();
  return {decimals_of(rows, [&](uint32_t number) { return set.measures[number].volume; }),
          decimals_of(rows, [&](uint32_t number) { return set.measures[number].area; }),
          decimals_of(std::min({spacing.x, spacing.y, spacing.z}), 2),
          decimals_of(rows, [&](uint32_t number) { return means != nullptr ? (*means)[number] : 0; })};
}

std::vector<std::string> label_cells(const LabelSet& set, const LabelMeans* means, uint32_t number,
                                     const LabelDecimals& decimals) {
  const LabelMeasures& measures = set.measures[number];
  const Double3 step = set.overview.step;
  const uint64_t voxels = std::llround(static_cast<double>(set.voxels[number]) * step.x * step.y * step.z);
  std::vector cells{to_text((*set.table)[number].id), (set.overview ? "~" : "") + grouped(voxels),
                    size_text(measures.volume, decimals.volume), size_text(measures.area, decimals.area)};
  for (int axis = 0; axis < 3; ++axis) cells.push_back(coordinate_text(measures.centroid[axis], decimals.centroid));
  if (means != nullptr) cells.push_back(size_text((*means)[number], decimals.mean));
  return cells;
}

}  // namespace inkvis
