// The histogram, and the surfaces whose levels are dragged on it.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "render/annotations.hpp"
#include "scene/settings.hpp"
#include "ui/panels.hpp"

namespace inkvis::ui {
namespace {

/// The whole range, unless rare extremes would squeeze everything else into a corner.
Range shown_range(const Volume& volume) {
  const Range whole{volume.survey().statistics.histogram.low, volume.survey().statistics.histogram.high()};
  const Range near{std::max(whole.low, volume.survey().bulk.at(-0.5)),
                   std::min(whole.high, volume.survey().bulk.at(1.5))};
  // The histogram of one huge value has no width in a double.
  return near.low < near.high ? near : volume.survey().bulk;
}

/// To as few digits as the drag can tell apart.
double tidy(double value, double resolution) {
  return parse<double>(fmt::format(
      "{:.{}g}", value, std::clamp<int>(std::ceil(std::log10(std::abs(value) / resolution + 1)) + 1, 1, 17)));
}

void histogram_with_levels(Layer& layer, size_t& chosen, const Volume& volume) {
  std::vector<Surface>& surfaces = layer.surfaces;
  const Range range = shown_range(volume);
  const Plot plot("Histogram", em(4.4F));
  tooltip("Drag to move the level; hold Shift for fine steps. Counts are on a log scale.");
  const auto distance = [&](const Surface& surface) {
    return std::abs(range.share_of(surface.level.amount) - plot.mouse().x);
  };
  if (ImGui::IsItemActivated()) chosen = std::ranges::min_element(surfaces, {}, distance) - surfaces.begin();
  if (ImGui::IsItemActive()) {
    const ImGuiIO& io = ImGui::GetIO();
    const double per_pixel = (range.high - range.low) / (plot.high.x - plot.low.x);
    layer.move_level(chosen, io.KeyShift ? surfaces[chosen].level.amount + io.MouseDelta.x * per_pixel / 10
                                         : tidy(range.at(plot.mouse().x), per_pixel));
  }

  draw_histogram(plot, volume.survey().statistics.histogram, range, hex(0x4a5366));
  for (size_t i = 0; i < surfaces.size(); ++i) {
    const Float3 colour = layer.colour_of(i);
    const double x = std::clamp(range.share_of(surfaces[i].level.amount), 0.0, 1.0);
    if (i == chosen) {
      const bool above = surfaces[i].inside == Inside::above;
      plot.draw.PushClipRect(plot.at(above ? x : 0, 1), plot.at(above ? 1 : x, 0), true);
      draw_histogram(plot, volume.survey().statistics.histogram, range, colour_of(colour * 0.62F));
      plot.draw.PopClipRect();
    }
    plot.draw.AddLine(plot.at(x, 0), plot.at(x, 1), colour_of(colour), em(0.12F));
    plot.draw.AddCircleFilled(plot.at(x, 0.97), em(i == chosen ? 0.36F : 0.25F), colour_of(colour));
  }

  push_font(small_font());
  const float y = ImGui::GetItemRectMax().y + em(0.15F);
  const auto& statistics = volume.survey().statistics;
  const Range ends{std::max(range.low, statistics.minimum), std::min(range.high, statistics.maximum)};
  const std::string low = label_in(range, ends.low);
  std::string high = label_in(range, ends.high);
  // Ends that are huge beside their distance take many digits.
  if (ImGui::CalcTextSize((low + high + volume.info.value_unit).c_str()).x + em(1) > plot.high.x - plot.low.x)
    high = fmt::format("+{:.4g}", ends.high - ends.low);
  draw_text({plot.low.x, y}, {0, 0}, kMuted, low);
  draw_text({plot.high.x, y}, {1, 0}, kMuted, high);
  draw_text({plot.at(0.5, 0).x, y}, {0.5F, 0}, kMuted, volume.info.value_unit);
  ImGui::PopFont();
  ImGui::Dummy({0, em(0.45F)});
}

double percent_below(const Statistics& statistics, double value) {
  const Histogram& histogram = statistics.histogram;
  const double place = std::clamp<double>((value - histogram.low) / histogram.bin_width, 0, histogram.counts.size());
  const size_t bin = std::min(static_cast<size_t>(place), histogram.counts.size() - 1);
  const auto below =
      static_cast<double>(std::reduce(histogram.counts.begin(), histogram.counts.begin() + static_cast<int>(bin)));
  return 100 * (below + (place - static_cast<double>(bin)) * static_cast<double>(histogram.counts[bin])) /
         static_cast<double>(std::max<uint64_t>(statistics.finite, 1));
}

/// The level as a value, in sigmas and as a percentile; each can be typed. Returns what was.
std::optional<Level> level_fields(Level level, const Volume& volume) {
  const Statistics& statistics = volume.survey().statistics;
  const auto& bulk = volume.survey().bulk;
  struct Field {
    const char* id;
    std::string shown;
    const char* suffix;
    const char* help;
  };
  const double sigmas = statistics.deviation > 0 ? (level.amount - statistics.mean) / statistics.deviation : 0;
  const double shown_sigmas = std::abs(sigmas) < 0.005 ? 0 : sigmas;  // Never "-0.00".
  Field fields[] = {
      {"Level", spelled_within(level.amount, bulk.high - bulk.low, std::abs(level.amount) < 0.01 ? 4 : 6), "",
       "The level. Type a number, 3sigma, 99% or otsu."},
      {"Level in sigmas", fmt::format("{:.2f} σ", shown_sigmas), "sigma", "Standard deviations above the mean"},
      {"Level in percent", fmt::format("{:.2f} %", percent_below(statistics, level.amount)), "%",
       "The share of samples below the level"}};
  const float width = (ImGui::GetContentRegionAvail().x - 2 * em(0.3F)) / 3;
  std::optional<Level> result;
  for (Field& field : fields) {
    if (&field != fields) beside();
    ImGui::SetNextItemWidth(width);
    if (text_field(field.id, field.shown)) {
      Scene typed;
      const std::string words =
          &field == fields ? field.shown : field.shown.substr(0, field.shown.find_first_of(" %s")) + field.suffix;
      if (try_set(typed, "iso", words) && typed.first().surfaces.size() == 1) result = typed.first().surfaces[0].level;
    }
    tooltip(field.help);
  }
  return result;
}

/// Returns whether the surface is to go.
bool surface_row(Layer& layer, size_t i) {
  if (Srgb colour = layer.colour_of(i); colour_button("Colour", colour)) layer.surfaces[i].colour = colour;
  beside();
  Inside& inside = layer.surfaces[i].inside;
  if (button(inside == Inside::above ? "above" : "below", {em(3.8F), 0}))
    inside = inside == Inside::above ? Inside::below : Inside::above;
  tooltip("Which side of the level is inside");
  beside();
  const bool removable = layer.surfaces.size() > 1;
  ImGui::SetNextItemWidth(removable ? -em(1.9F) : -FLT_MIN);
  if (double opacity = layer.opacity_of(i); percent_slider("Opacity", opacity)) layer.surfaces[i].opacity = opacity;
  tooltip("The surface's opacity (--opacity)");
  if (!removable) return false;
  beside();
  if (!button("×", {-FLT_MIN, 0})) return false;
  // Default colours go by place, and the surfaces that stay should keep theirs.
  for (size_t other = 0; other < layer.surfaces.size(); ++other) layer.surfaces[other].colour = layer.colour_of(other);
  return true;
}

}  // namespace

void draw_histogram(const Plot& plot, const Histogram& histogram, Range range, ImU32 colour) {
  const auto size = static_cast<double>(histogram.counts.size());
  const double tallest = std::log1p(static_cast<double>(*std::ranges::max_element(histogram.counts)));
  const int columns = static_cast<int>((plot.high.x - plot.low.x) / std::max(1.0F, em(1.0F / 16)));
  for (int column = 0; column < columns && tallest > 0; ++column) {
    const auto bin_at = [&](int edge) {
      return (range.at(static_cast<double>(edge) / columns) - histogram.low) / histogram.bin_width;
    };
    if (bin_at(column + 1) <= 0 || bin_at(column) >= size) continue;
    const auto first = histogram.counts.begin() + static_cast<int>(std::max(bin_at(column), 0.0));
    const auto end = histogram.counts.begin() + static_cast<int>(std::min(bin_at(column + 1) + 1, size));
    const double height = std::log1p(static_cast<double>(*std::max_element(first, end))) / tallest;
    plot.draw.AddRectFilled(plot.at(static_cast<double>(column) / columns, 0.92 * height),
                            plot.at((column + 1.0) / columns, 0), colour);
  }
}

std::optional<Level> level_panel(Layer& layer, size_t& chosen, const Volume& volume) {
  chosen = std::min(chosen, layer.surfaces.size() - 1);
  histogram_with_levels(layer, chosen, volume);
  const std::optional<Level> typed = level_fields(layer.surfaces[chosen].level, volume);
  for (size_t i = 0; i < layer.surfaces.size(); ++i) {
    ImGui::PushID(static_cast<int>(i));
    if (surface_row(layer, i)) layer.surfaces.erase(layer.surfaces.begin() + static_cast<int>(i));
    ImGui::PopID();
  }
  chosen = std::min(chosen, layer.surfaces.size() - 1);
  ImGui::BeginDisabled(layer.surfaces.size() == kMaxSurfaces);
  if (button("Add surface")) {
    layer.add_surface(Level::of(std::midpoint(layer.surfaces.back().level.amount, volume.survey().bulk.high)));
    chosen = layer.surfaces.size() - 1;
  }
  beside();
  const bool is_pair = layer.opposite_of(0).has_value();
  if (!is_pair && button("± pair") && layer.surfaces.size() < kMaxSurfaces) add_opposite_surface(layer);
  if (!is_pair) tooltip("Add the opposite surface, at minus the level (--pair)");
  ImGui::EndDisabled();
  if (is_pair) setting(layer, "link-pair");
  ImGui::SameLine(0, em(0.7F));
  setting(layer, "cap");
  return typed;
}

}  // namespace inkvis::ui
