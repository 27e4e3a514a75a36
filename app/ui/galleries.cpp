// The dialogs that choose by pictures: a folder's series, and the presets of the transfer function.
#include <fmt/core.h>

#include "render/thumbnails.hpp"
#include "scene/colours.hpp"
#include "scene/value_text.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

/// Rows of tiles that scroll if there are too many. `tile(i, width)` draws one.
void tile_grid(size_t count, int columns, float height_share, int lines,
               const std::function<void(size_t, float)>& tile) {
  const size_t rows = divide_up<size_t>(count, columns);
  const float width = std::floor(share_of_row(columns) - ImGui::GetStyle().ScrollbarSize / static_cast<float>(columns));
  const float row =
      std::floor(width * height_share) + em(0.3F + 1.05F * static_cast<float>(lines)) + ImGui::GetStyle().ItemSpacing.y;
  ImGui::BeginChild("tiles", {0, std::min(row * static_cast<float>(rows), 0.68F * ImGui::GetIO().DisplaySize.y)});
  for (size_t i = 0; i < count; ++i) {
    if (i % columns != 0) beside();
    tile(i, width);
  }
  ImGui::EndChild();
}

void save_preset_row(Workspace& workspace, bool& is_done) {
  Layer& layer = workspace.layer();
  const auto store = [&](const std::string& name, const std::vector<TransferPoint>& points) {
    attempt(workspace, [&] {
      // Another window may have saved one meanwhile.
      OwnPresets& all = workspace.own_presets = read_own_presets();
      points.empty() ? void(all.erase(name)) : void(all[name] = points);
      workspace.session.write_text(presets_path(), own_presets_text(all));
      if (!points.empty()) layer.look.transfer = points;
    });
    is_done = true;
  };
  ImGui::SetNextItemWidth(em(13));
  live_text_field("Preset's name", workspace.typed_name, "A name for the present curve");
  const std::string name(trimmed(workspace.typed_name));
  const bool is_taken = workspace.own_presets.contains(name);
  beside();
  const bool is_allowed = !name.empty() && (is_taken || std::ranges::count(preset_names(), name) == 0);
  ImGui::BeginDisabled(!is_allowed);
  if (button(is_taken ? "Replace the preset" : "Save as a preset") || (entered(workspace) && is_allowed && !is_taken))
    store(name, transfer_points(layer, workspace.volume()));
  ImGui::EndDisabled();
  if (!is_allowed && !name.empty()) ImGui::SameLine(), caption("A built-in one has that name.", kWarning);
  if (is_taken && (beside(), button("Delete the preset"))) store(name, {});
}

}  // namespace

bool series_gallery(Workspace& workspace) {
  const VolumeInfo& info = workspace.volume().info;
  Layer& layer = workspace.layer();
  std::optional<size_t> chosen;
  tile_grid(info.series.size(), 4, 1, 2, [&](size_t i, float width) {
    workspace.thumbnails.want(workspace.device(), info.series.size(),
                              [file = layer.input.file, all = info.series, side = ThumbnailSet::pixels_for(width)](
                                  size_t number, Renderer& renderer, Progress& progress) {
                                return middle_slice_of(renderer.device(), {file, {.series = all[number].id}},
                                                       all[number].extent.z, side, progress);
                              });
    const auto& [id, description, extent] = info.series[i];
    const std::string size = extent.x > 0 ? fmt::format("{} × {} × {}", extent.x, extent.y, extent.z) : "";
    if (workspace.thumbnails.tile(i, {width, width}, {id + ": " + description, size},
                                  static_cast<int>(i) == info.chosen_series))
      chosen = i;
    tooltip(description + " (--series " + id + ")");
  });
  if (chosen && static_cast<int>(*chosen) != info.chosen_series) {
    layer.input.load = {.series = info.series[*chosen].id, .resample = layer.input.load.resample};
    layer.set_labels(layer.input.labels);
  }
  return cancelled(workspace, "Close") || chosen || entered(workspace);
}

bool preset_gallery(Workspace& workspace) {
  Look& look = workspace.layer().look;
  std::vector<std::pair<std::string, Look>> choices;
  const auto add = [&](const std::string& name, const std::string& preset, const std::vector<TransferPoint>& points) {
    Look& own = choices.emplace_back(name, look).second;
    std::tie(own.preset, own.transfer) = std::tie(preset, points);
  };
  for (const std::string& name : preset_names()) add(name, name, {});
  for (const auto& [name, points] : workspace.own_presets) add(name, look.preset, points);
  bool is_done = false;
  tile_grid(choices.size(), 5, 0.85F, 1, [&](size_t i, float width) {
    const ImVec2 size{width, std::floor(0.85F * width)};
    if (i == 0) {
      const auto [scene, volume] = workspace.session.shown();
      workspace.thumbnails.want(
          workspace.device(), choices.size(),
          [scene, volume, choices, across = ThumbnailSet::pixels_for(size.x), up = ThumbnailSet::pixels_for(size.y)](
              size_t number, Renderer& renderer, Progress& progress) {
            Scene own = scene;
            own.first().visible = true;
            own.first().look = choices[number].second;
            own.first().look.with_surfaces = false;
            return thumbnail_of(renderer, own, volume, across, up, progress);
          });
    }
    const auto& [name, own] = choices[i];
    if (!workspace.thumbnails.tile(i, size, {name}, own == look)) return;
    look = own;
    workspace.transfer = {};
    is_done = true;
  });
  save_preset_row(workspace, is_done);
  ImGui::SameLine(ImGui::GetWindowWidth() - ImGui::GetStyle().WindowPadding.x - em(6));
  return cancelled(workspace, "Close") || is_done;
}

}  // namespace inkvis::ui
