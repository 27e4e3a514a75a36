// The bottom row: the position and the values there, any work under way, and the size of what is shown.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "scene/layers.hpp"
#include "session/finer_data.hpp"
#include "session/requests.hpp"
#include "ui/alarm.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

/// A picture that is finished within this needs no mention.
constexpr double kQuietSeconds = 0.5;

struct StatusItem {
  std::string words;
  ImU32 colour = kMuted;
  std::string help;
};
using StatusItems = std::vector<StatusItem>;

float width_of(const StatusItems& items) {
  float sum = 0;
  for (const StatusItem& item : items) sum += ImGui::CalcTextSize(item.words.c_str()).x + em(1.2F);
  return sum;
}

/// From `left`, and cut short at `right`.
void draw_items(const StatusItems& items, float left, float right) {
  for (const auto& [words, colour, help] : items) {
    const std::string shown = fitted(words, right - left);
    ImGui::SetCursorPos({left, std::floor(em(0.4F))});
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextUnformatted(shown.c_str());
    ImGui::PopStyleColor();
    said(shown);
    if (!help.empty()) tooltip(help);
    left += ImGui::GetItemRectSize().x + em(1.2F);
    if (shown != words) return;
  }
}

/// With as many decimals as tell the samples apart.
std::string position_text(Double3 world, const Geometry& geometry) {
  const Double3 spacing = geometry.spacing();
  const int decimals = static_cast<int>(std::ceil(-std::log10(std::min({spacing.x, spacing.y, spacing.z}) / 5)));
  std::vector<std::string> numbers(3);
  for (int axis = 0; axis < 3; ++axis)
    numbers[axis] = decimals > 6 || length(world) > 1e12 ? fmt::format("{:.5g}", world[axis])
                                                         : fmt::format("{:.{}f}", world[axis], std::max(decimals, 0));
  return std::string(trimmed(join(numbers, ", ") + " " + geometry.unit + " " + std::string(name_of(geometry.space))));
}

/// The position under the pointer, or else of the crosshair, and what each layer has there.
StatusItems reading(Workspace& workspace) {
  const auto [scene, contents] = workspace.session.shown_layers();
  if (!workspace.pointed && !scene.view.shows_slices()) return {};
  const Double3 world = workspace.pointed.value_or(scene.view.crosshair.value());
  StatusItems items{
      {(workspace.pointed ? "" : "Crosshair ") + position_text(world, contents.lead().info.geometry), kText}};
  const std::vector<size_t> drawn = drawn_layers(scene, contents);
  const auto with_values = std::ranges::count_if(drawn, [&all = contents](size_t i) { return !all[i].volume->labels; });
  for (const size_t i : drawn) {
    const SharedVolume& volume = volume_for_slice(contents[i], world, {});
    if (const auto& picked = workspace.pointed_label; picked && picked->layer == i && volume->labels) {
      if (const uint32_t number = volume->labels->number_of(picked->id); number != 0)
        items.push_back({title_of((*volume->labels)[number]), kText});
      continue;
    }
    const std::optional<Int3> at = sample_at(volume->info, world);
    if (!at) continue;
    if (volume->labels) {
      if (const Label* label = label_at(workspace, scene, contents, i, world))
        items.push_back({title_of(*label), kText});
      continue;
    }
    const double value = value_at(workspace.device(), *volume, *at);
    const std::string& unit = volume->info.value_unit;
    const std::string what = with_values > 1 ? name_of(scene.layers[i]) + ":" : unit.empty() ? "value" : "";
    items.push_back({std::string(trimmed(fmt::format("{} {:.6g} {}", what, value, unit))), kText});
    if (drawn.size() == 1 && volume == workspace.session.of_layer(i).volume() && !volume->overview)
      items.push_back({fmt::format("sample {}, {}, {}", at->x, at->y, at->z), kMuted,
                       "Along the file's own axes i, j and k, counting from 0"});
  }
  return items;
}

StatusItems sizes(Workspace& workspace) {
  const VolumeInfo& info = workspace.volume().full_info();
  const Double3 size = info.extent.as<double>() * info.geometry.spacing();
  StatusItems items{{std::string(trimmed(fmt::format("{} × {} × {} {}", to_four_digits(size.x), to_four_digits(size.y),
                                                     to_four_digits(size.z), info.geometry.unit))),
                     kMuted, "The size of the present layer, out to the faces of its voxels"}};
  const auto& mesh = workspace.view.shown().status.mesh;
  if (!mesh || !workspace.scene().view.slice.alone.empty()) return items;
  // The view's own count includes the pieces that it leaves out.
  const std::vector<Layer>& layers = workspace.scene().layers;
  if (std::ranges::all_of(layers, [](const Layer& layer) { return layer.pieces == PieceFilter{}; })) {
    items.push_back({grouped(mesh->size.triangles) + " triangles"});
  } else if (const SharedSurfaceSet set = workspace.session.shown_surface_set(); set && layers.size() == 1) {
    items.push_back({grouped(set->mesh.span().size.triangles) + " triangles"});
  }
  return items;
}

StatusItems timings(Workspace& workspace) {
  const ViewThread::Shown& shown = workspace.view.shown();
  const FrameStatus& status = shown.status;
  const std::string strategy(strategy_on(workspace.device(), workspace.scene().view.strategy).name);
  StatusItems items;
  if (needs_stack(workspace.scene(), workspace.session.contents())) {
    if (status.mesh) items.push_back({grouped(status.mesh->size.triangles) + " triangles"});
    if (const SharedLabelSet& set = workspace.session.of_layer(workspace.session.current()).label_set())
      items.push_back({fmt::format("labels extracted in {:.2f} ms", set->milliseconds)});
    items.push_back(
        {fmt::format("drawn in {:.2f} ms", status.mesh_milliseconds + (status.rays ? status.rays->milliseconds : 0)),
         kText});
  } else if (status.mesh) {
    const SurfaceReport& mesh = *status.mesh;
    const StageTimes& times = mesh.milliseconds;
    items = {
        {mesh.used_bars ? strategy + " on bars" : strategy, kText,
         mesh.used_bars
             ? "It compacts bars of 32 × 8 × 8 cells, and single cells while the lab is open; S or a digit changes it"
             : "The compaction strategy; S or a digit changes it"},
        {grouped(mesh.active_cells) + " active cells"},
        {grouped(mesh.size.triangles) + " triangles"},
        {mesh.used_bars && mesh.used_index
             ? fmt::format("classify and select {:.2f}  +  emit {:.2f}", times.classify + times.select, times.emit)
             : fmt::format("classify {:.2f}  +  select {:.2f}  +  emit {:.2f}", times.classify, times.select,
                           times.emit)},
        {fmt::format("{:.2f} ms", times.total()), kText},
        {shown.is_by_opengl ? "OpenGL raster" : "compute raster", kMuted,
         "What draws the triangles; --raster chooses it"}};
  } else if (status.rays) {
    items = {{status.rays->launches == 1 ? "one kernel" : strategy, kText},
             {fmt::format("rays {:.2f} ms", status.rays->milliseconds), kText}};
  }
  if (status.rays) items.push_back({shown.is_preview ? "preview" : fmt::format("{} per pixel", shown.samples)});
  if (workspace.device().on_gpu() && shown.copy_reason.empty()) {
    items.push_back({"interop", kGood, "Results reach OpenGL without leaving the GPU"});
  } else {
    items.push_back({"host copy", workspace.device().on_gpu() ? kWarning : kMuted,
                     "Results pass through host memory: " + shown.copy_reason});
  }
  return items;
}

StatusItem device_item(const Workspace& workspace) {
  const std::string &name = workspace.device().info().name, &reason = workspace.view.fallback_reason();
  if (workspace.device().on_gpu()) return {workspace.shows_timings() ? name : "GPU", kMuted, name};
  return {"CPU", reason.empty() ? kMuted : kWarning, name + (reason.empty() ? "" : "\nCUDA is not used: " + reason)};
}

/// It ends at `right`. Returns where it starts.
float activity(Workspace& workspace, const Session::Activity& work, float right) {
  const float left = right - em(15) - width_of({{work.label}}), bar = right - em(15);
  draw_items({{work.label, kText}}, left, right);
  ImGui::SetCursorPos({bar, em(0.68F)});
  ImGui::ProgressBar(static_cast<float>(work.share), {em(10), em(0.35F)}, "");
  ImGui::SetCursorPos({bar + em(10.6F), std::floor(em(0.4F))});
  if (ImGui::SmallButton("Cancel")) workspace.saving ? workspace.view.progress().cancel() : workspace.session.cancel();
  named("Cancel the work");
  // The bar need not move at every frame, and drawing it would take a core from the work.
  Alarm::is_before(ImGui::GetTime() + 0.1);
  return left;
}

}  // namespace

void status_bar(Workspace& workspace) {
  push_font(small_font());
  const float margin = ImGui::GetStyle().WindowPadding.x, end = ImGui::GetWindowWidth();
  const bool has_volume = workspace.session.volume() != nullptr;
  const std::optional<Session::Activity> work =
      workspace.saving ? Session::Activity{workspace.saving->label, workspace.view.progress().share()}
                       : workspace.session.activity();
  StatusItems right = !has_volume || work         ? StatusItems()
                      : workspace.shows_timings() ? timings(workspace)
                                                  : sizes(workspace);
  if (workspace.is_drawing && !Alarm::is_before(workspace.drawing_since + kQuietSeconds))
    right.insert(right.begin(), {"Drawing…", kText, "The 3D view is not final yet"});
  right.push_back(device_item(workspace));
  float start = std::max(end + em(1.2F) - margin - width_of(right), margin);
  draw_items(right, start, end);
  if (work) start = activity(workspace, *work, start);
  if (has_volume) draw_items(reading(workspace), margin, start - em(1.2F));
  ImGui::PopFont();
}

}  // namespace inkvis::ui
