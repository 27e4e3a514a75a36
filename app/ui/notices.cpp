// What the window says over its views: the resolution, what a tool wants, what went wrong, and what was saved.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "scene/layers.hpp"
#include "ui/alarm.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

/// Wraps within the area, and moves `top` on past it. A warning or a failure can be copied by a click.
void notice(ImRect area, float& top, ImU32 colour, const std::string& words) {
  const ImVec2 padding{em(0.7F), em(0.35F)};
  const float room = std::max(area.GetWidth() - 4 * padding.x, em(4));
  const ImVec2 size = ImGui::CalcTextSize(words.c_str(), nullptr, false, room) + padding * 2;
  const ImVec2 corner = ImFloor(ImVec2{area.GetCenter().x - size.x / 2, std::min(top, area.Max.y - size.y - em(0.5F))});
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(corner, corner + size, hex(0x262b35, 235), em(0.4F));
  draw.AddText(nullptr, 0, corner + padding, colour, words.c_str(), nullptr, room);
  said(words);
  top += size.y + em(0.3F);
  if (colour != kBad && colour != kWarning) return;
  ImGui::SetCursorScreenPos(corner);
  ImGui::PushID(words.c_str());
  if (ImGui::InvisibleButton("copy", size)) ImGui::SetClipboardText(words.c_str());
  ImGui::PopID();
  named("Warning");
  tooltip("Click to copy");
}

}  // namespace

void notices(Workspace& workspace, const Scene& shown, const Contents& contents, ImRect area) {
  const bool has_view = shown.view.slice.alone.empty();
  float top = area.Min.y + em(has_view ? 0.7F : 2);
  const auto show = [&](ImU32 colour, const std::string& words) { notice(area, top, colour, words); };
  const std::vector<size_t> drawn = drawn_layers(shown, contents);
  const auto coarsest = std::ranges::max_element(drawn, {}, [&](size_t i) {
    return std::pair(contents[i].volume->overview.coarseness, contents[i].volume->info.resolutions.size());
  });
  if (const Volume* volume = drawn.empty() ? nullptr : contents[*coarsest].volume.get();
      volume != nullptr && volume->overview) {
    if (has_view || volume->full_info().resolutions.empty())
      show(kWarning, fmt::format("Overview, {}. Crop to see every sample.", volume->overview.description()));
  } else if (has_view && volume != nullptr && !volume->info.resolutions.empty()) {
    show(kMuted, "Resolution " + level_text(volume->info));
  }
  if (drawn.empty()) show(kMuted, "All layers are hidden");
  if (workspace.quitting)
    show(kText, workspace.screen.is_local() ? "Closing once the file is written. Esc keeps the window open."
                                            : "Ending once the file is written.");
  const ViewThread::Shown& picture = workspace.view.shown();
  if (has_view && picture.problem)
    show(kBad, "Cannot draw: " + with_controls_to_try(*picture.problem, Session::Controls::panels));
  for (const auto& [layer, cause] : picture.omissions) {
    // The picture may be of the scene before a layer was removed.
    if (!has_view || layer >= shown.layers.size()) continue;
    show(kBad, fmt::format("{} shows only in slices.\n{}", quote(name_of(shown.layers[layer])),
                           with_controls_to_try(cause, Session::Controls::panels)));
  }
  if (has_view && !picture.status.too_large.empty()) show(kWarning, "Shown with rays: " + picture.status.too_large);
  if (const auto& mesh = picture.status.mesh;
      has_view && mesh && mesh->size.triangles == 0 && !workspace.volume().labels && workspace.layer().shows_meshes())
    show(kMuted, mesh->active_cells == 0 || workspace.layer().pieces == PieceFilter{}
                     ? "No surface at this level"
                     : "The choice of pieces leaves nothing");
  if (workspace.tool != Tool::none)
    show(kText, fmt::format("Click {} points on a slice or a surface. Esc ends.",
                            workspace.tool == Tool::angle ? "three" : "two"));
  if (float foot = area.Max.y - em(3.4F); Alarm::is_before(workspace.toast_until))
    notice(area, foot, kGood, workspace.toast);
}

}  // namespace inkvis::ui
