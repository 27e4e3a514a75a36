#include "scene/colours.hpp"

#include <algorithm>

#include "engine/volume.hpp"

namespace inkvis {
namespace {

constexpr Float3 rgb(uint32_t hex) { return Vec3<uint32_t>{hex >> 16, hex >> 8 & 255, hex & 255}.as<float>() / 255; }

struct NamedMap {
  std::string_view name;
  std::vector<uint32_t> stops;
};

/// Even samples of the maps by van der Walt and Smith (viridis, magma, inferno) and by Moreland (cool-warm).
const NamedMap kMaps[] = {
    {"viridis", {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21908c, 0x27ad81, 0x5dc863, 0xaadc32, 0xfde725}},
    {"magma", {0x000004, 0x1d1147, 0x51127c, 0x822681, 0xb63679, 0xe65164, 0xfb8861, 0xfec287, 0xfcfdbf}},
    {"inferno", {0x000004, 0x210c4a, 0x56106e, 0x89226a, 0xbb3754, 0xe35932, 0xf98c0a, 0xf9c932, 0xfcffa4}},
    {"cool-warm", {0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb8d0f9, 0xdddddd, 0xf5c4ad, 0xf49a7b, 0xde604d, 0xb40426}},
    {"grey", {0x000000, 0xffffff}},
    {"hues", {0xf0c98f, 0xe6df62, 0x7fd36b, 0x45c9b8, 0x5aa9f0, 0x8f86f2, 0xd77fe0, 0xf0716b, 0xf5a04f}},
};

struct PresetPoint {
  /// 0 at the level, -1 at the bottom of the data and 1 at its top.
  double place;
  double hounsfield;
  float opacity;
  uint32_t colour;
};

struct Preset {
  std::string_view name;
  bool for_ct;
  std::vector<PresetPoint> points;
};

const Preset kPresets[] = {
    {"ct-bone",
     true,
     {{-0.08, 130, 0, 0xa8492f}, {0.06, 230, 0.12F, 0xdba072}, {0.3, 450, 0.5F, 0xf3e2c0}, {1, 1400, 0.85F, 0xffffff}}},
    {"ct-vessels",
     true,
     {{-0.1, 110, 0, 0x7a0f0f},
      {0.02, 170, 0.08F, 0xc42a1e},
      {0.2, 300, 0.45F, 0xf0624a},
      {0.55, 600, 0.6F, 0xf7dcc0},
      {1, 1400, 0.85F, 0xffffff}}},
    {"ct-lung",
     true,
     {{-0.97, -960, 0, 0x2f5fa8},
      {-0.85, -860, 0.006F, 0x4f8fd0},
      {-0.6, -620, 0.04F, 0x9cc9e8},
      {-0.42, -450, 0.09F, 0xf2b5a0},
      {-0.3, -330, 0, 0xf2b5a0}}},
    {"soft-tissue",
     true,
     {{-0.6, -600, 0, 0x6fa3c7},
      {-0.35, -350, 0.02F, 0xe6b9a0},
      {-0.12, -120, 0.001F, 0xe9c98f},
      {0, 0, 0.003F, 0xb8402f},
      {0.12, 110, 0.06F, 0xd9553f},
      {0.3, 280, 0.4F, 0xf5deb8},
      {1, 1400, 0.85F, 0xffffff}}},
    {"mri",
     false,
     {{-0.3, 0, 0, 0x7a3b35}, {0.1, 0, 0.12F, 0xcf8f7c}, {0.5, 0, 0.45F, 0xf2d3bd}, {1, 0, 0.7F, 0xffffff}}},
    {"fluorescence",
     false,
     {{-0.6, 0, 0, 0x06501e}, {0, 0, 0.025F, 0x1fbf4a}, {0.45, 0, 0.12F, 0x7dfa7a}, {1, 0, 0.4F, 0xf4ffd9}}},
    {"fire",
     false,
     {{-0.85, 0, 0, 0x3b1470},
      {-0.5, 0, 0.008F, 0x92268a},
      {-0.05, 0, 0.025F, 0xe8502c},
      {0.35, 0, 0.09F, 0xffa51e},
      {1, 0, 0.45F, 0xfffbd0}}},
};

/// Blue below zero and red above, clear within about half the level.
std::vector<TransferPoint> signed_points(double level, double reach) {
  const double inner = std::abs(level) > 0.01 * reach && std::abs(level) < 0.8 * reach ? std::abs(level) : 0.2 * reach;
  return {{-reach, 0.4F, rgb(0xcfe8ff)},   {-inner, 0.06F, rgb(0x3f7ff0)}, {-0.4 * inner, 0, rgb(0x2a3fb0)},
          {0.4 * inner, 0, rgb(0xb01f2a)}, {inner, 0.06F, rgb(0xf0603f)},  {reach, 0.4F, rgb(0xffe9c9)}};
}

std::vector<TransferPoint> map_points(const ColourMap& map, Range range) {
  std::vector<TransferPoint> points;
  for (int i = 0; i <= 8; ++i) points.push_back({range.at(i / 8.0), 0.3F * std::pow(i / 8.0F, 2.0F), map(i / 8.0)});
  return points;
}

}  // namespace

Srgb Layer::colour_of(size_t surface) const { return surfaces[surface].colour.value_or(usual_surface_colour(surface)); }

Srgb usual_surface_colour(size_t place) {
  constexpr uint32_t kDefaults[kMaxSurfaces] = {0xf0c98f, 0x5aa9f0, 0xf0716b, 0x6fd0a0,
                                                0xb794f0, 0xf0e070, 0x6fd8e0, 0xd8d8d8};
  return rgb(kDefaults[place % kMaxSurfaces]);
}

std::vector<std::string> colour_map_names() {
  std::vector<std::string> names;
  for (const NamedMap& map : kMaps) names.emplace_back(map.name);
  return names;
}

ColourMap::ColourMap(std::string_view name) {
  for (const uint32_t stop : std::ranges::find(kMaps, name, &NamedMap::name)->stops) stops_.push_back(rgb(stop));
}

Float3 ColourMap::operator()(double share) const {
  if (std::isnan(share)) return {0.5F, 0.5F, 0.5F};
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops_.size() - 1);
  const size_t i = std::min(static_cast<size_t>(place), stops_.size() - 2);
  return stops_[i] + (stops_[i + 1] - stops_[i]) * static_cast<float>(place - static_cast<double>(i));
}

std::vector<TransferPoint> window_points(const Layer& layer) {
  const Range window = layer.look.window.value();
  const std::string& name = layer.look.window_map;
  if (name == "colour" || name == "grey")
    return {{window.low, 0, {}}, {window.high, 0, name == "grey" ? Srgb{1, 1, 1} : layer.colour_of(0)}};
  return map_points(ColourMap(name), window);
}

std::vector<std::string> preset_names() {
  std::vector<std::string> names{"auto"};
  for (const Preset& preset : kPresets) names.emplace_back(preset.name);
  names.insert(names.end(), {"signed", "colour-map"});
  return names;
}

std::vector<TransferPoint> transfer_points(const Layer& layer, const Volume& volume) {
  if (!layer.look.transfer.empty()) return layer.look.transfer;
  const Range bulk = layer.look.preset_range.value_or(volume.survey().bulk);
  const double given = layer.surfaces[0].level.amount;
  const double level = std::clamp(given, bulk.at(0.01), bulk.at(0.99));
  std::string_view name = layer.look.preset;
  if (name == "auto" && layer.look.window_map == "colour") {
    // A channel glows in its own colour, across its window.
    const Range window = layer.look.window.value_or(bulk);
    return {{window.at(0.1), 0, layer.colour_of(0)},
            {window.at(0.4), 0.03F, layer.colour_of(0)},
            {window.high, 0.3F, layer.colour_of(0)}};
  }
  if (name == "auto") {
    const bool anatomical = volume.info.geometry.space != Space::none;
    const bool is_signed = layer.look.preset_range ? bulk.is_about_zero() : volume.survey().is_signed;
    name = volume.survey().is_ct ? "ct-bone" : is_signed ? "signed" : anatomical ? "mri" : "fire";
  }
  if (name == "signed") return signed_points(given, std::max(-bulk.low, bulk.high));
  if (name == "colour-map")
    return map_points(ColourMap(layer.look.colour_map), {Range{bulk.low, level}.at(0.4), bulk.high});

  const Preset& preset = *std::ranges::find(kPresets, name, &Preset::name);
  std::vector<TransferPoint> points;
  for (const auto& [place, hounsfield, opacity, colour] : preset.points) {
    const double relative = level + place * (place < 0 ? level - bulk.low : bulk.high - level);
    points.push_back({preset.for_ct && volume.survey().is_ct ? hounsfield : relative, opacity, rgb(colour)});
  }
  return points;
}

TransferPoint transfer_at(const std::vector<TransferPoint>& points, double value) {
  const auto after = std::ranges::upper_bound(points, value, {}, &TransferPoint::value);
  const TransferPoint& a = after == points.begin() ? *after : after[-1];
  const TransferPoint& b = after == points.end() ? a : *after;
  const auto t = static_cast<float>(a.value < b.value ? Range{a.value, b.value}.share_of(value) : 0);
  return {value, a.opacity + (b.opacity - a.opacity) * t, a.colour + (b.colour - a.colour) * t};
}

TransferTable tabulate(const std::vector<TransferPoint>& points, double density, std::optional<Range> values) {
  // One spare bin at each end holds the end point's own values, which reach outward from there.
  constexpr int kBins = 1022;
  Range range{points.front().value, points.back().value};
  if (values) {
    const double margin = std::max(values->high - values->low, 1e-4 * std::abs(values->high)) / 2;
    const Range near{std::max(range.low, values->low - margin), std::min(range.high, values->high + margin)};
    // Otherwise the table stays the same from one time step to the next.
    if (near.low < near.high && range.high - range.low > 16 * margin) range = near;
  }
  TransferTable table{range.at(-1.0 / kBins), range.at(1 + 1.0 / kBins), {}};
  table.bins.reserve(kBins + 2);
  for (int bin = -1; bin <= kBins; ++bin) {
    const TransferPoint point = transfer_at(points, range.at((bin + 0.5) / kBins));
    table.bins.push_back(
        {point.colour, density == 1 ? point.opacity : static_cast<float>(1 - std::pow(1 - point.opacity, density))});
  }
  return table;
}

}  // namespace inkvis
