// What the window shows without a volume: where to drop a file, the recent ones, and the built-in fields.
#include "engine/load.hpp"
#include "inkvis/analysis/builtin.hpp"
#include "render/thumbnails.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void drop_zone(Workspace& workspace) {
  const ImVec2 corner = ImGui::GetCursorScreenPos(), size{ImGui::GetContentRegionAvail().x, em(8)};
  const ImVec2 middle = corner + size * 0.5F;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(corner, corner + size, kWell, em(0.5F));
  draw.AddRect(corner, corner + size, kLine, em(0.5F));
  named("Drop zone", {corner, corner + size});
  push_font(title_font());
  draw_text(middle - ImVec2{0, em(2.1F)}, {0.5F, 0.5F}, kText,
            workspace.screen.is_local() ? "Drop a volume, a folder or a scene here"
                                        : "Open a volume, a folder or a scene on the server");
  ImGui::PopFont();
  push_font(small_font());
  draw_text(middle - ImVec2{0, em(0.5F)}, {0.5F, 0.5F}, kMuted,
            "DICOM, NIfTI, NRRD, MRC, TIFF, VTK, Zarr, HDF5, cube, npy, raw and more");
  ImGui::PopFont();
  ImGui::SetCursorScreenPos(middle + ImVec2{-em(8.15F), em(1)});
  if (accent_button("Open a file…", {em(8), 0})) ask_to_open(workspace);
  beside();
  if (button("Open a folder…", {em(8), 0})) ask_to_open_folder(workspace);
  ImGui::SetCursorScreenPos(corner + ImVec2{0, size.y + em(1.2F)});
}

void recent_files(Workspace& workspace) {
  constexpr size_t kMostRows = 7;
  const std::vector<std::string>& recent = workspace.preferences.recent;
  if (recent.empty()) return;
  text("Recent", kText, bold_font());
  for (size_t i = 0; i < std::min(recent.size(), kMostRows); ++i) {
    if (list_row(short_name(recent[i]), false, std::filesystem::path(recent[i]).parent_path()))
      workspace.session.open(recent[i]);
  }
  ImGui::Dummy({0, em(0.4F)});
}

void builtin_tiles(Workspace& workspace) {
  const std::span<const FieldInfo> fields = builtin_fields();
  const float width = std::floor(share_of_row(static_cast<int>(fields.size())));
  const ImVec2 size{width, std::floor(0.8F * width)};
  workspace.thumbnails.want(workspace.device(), fields.size(),
                            [fields, across = ThumbnailSet::pixels_for(size.x), up = ThumbnailSet::pixels_for(size.y)](
                                size_t i, Renderer& renderer, Progress& progress) {
                              const Scene scene = first_scene_of({"builtin:" + std::string(fields[i].name) + ":64"});
                              return thumbnail_of(
                                  renderer, scene,
                                  load_to_show(renderer.device(), open_input(scene.first().input, progress), progress),
                                  across, up, progress);
                            });
  text("Built-in volumes", kText, bold_font());
  for (size_t i = 0; i < fields.size(); ++i) {
    if (i > 0) beside();
    if (workspace.thumbnails.tile(i, size, {std::string(fields[i].name)}))
      workspace.session.open("builtin:" + std::string(fields[i].name));
    tooltip(fields[i].summary);
  }
}

}  // namespace

void start_screen(Workspace& workspace) {
  const ImVec2 room = ImGui::GetWindowSize();
  if (workspace.session.activity())
    return draw_text(ImGui::GetWindowPos() + room * 0.5F, {0.5F, 0.5F}, kMuted, "Loading…");
  const float rows = static_cast<float>(std::min<size_t>(workspace.preferences.recent.size(), 7));
  const ImVec2 size{std::min(em(44), room.x - em()),
                    em(19.5F) + (rows > 0 ? em(2.3F) + rows * ImGui::GetTextLineHeightWithSpacing() : 0)};
  if (size.x < em(10)) return;
  ImGui::SetCursorPos(ImFloor(ImMax((room - size) * ImVec2{0.5F, 0.42F}, {0, em(0.5F)})));
  ImGui::BeginChild("column", size, 0, ImGuiWindowFlags_NoScrollbar);
  drop_zone(workspace);
  recent_files(workspace);
  builtin_tiles(workspace);
  ImGui::EndChild();
}

}  // namespace inkvis::ui
