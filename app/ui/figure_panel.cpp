// The side panel's page for figures: what a picture says, its views, and the ways to take it along.
#include <algorithm>

#include "base/text.hpp"
#include "scene/saved_views.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

void saved_views(Workspace& workspace) {
  View& view = workspace.scene().view;
  if (button("Save this view", {-FLT_MIN, 0})) save_view(workspace);
  tooltip("Keep the camera in the scene, to come back to or to fly through in a movie (K, --views)");
  for (size_t i = 0; i < view.views.size(); ++i) {
    ImGui::PushID(static_cast<int>(i));
    ImGui::SetNextItemWidth(-em(5.6F));
    if (std::string name = view.views[i].name; text_field("View's name", name) && !trimmed(name).empty())
      view.views[i].name = trimmed(name);
    beside();
    if (button("Go", {em(3.3F), 0})) view.camera = camera_of(view.views[i], view.camera);
    beside();
    if (button("×", {-FLT_MIN, 0})) view.views.erase(view.views.begin() + static_cast<int>(i));
    ImGui::PopID();
  }
}

}  // namespace

void save_view(Workspace& workspace) {
  View& view = workspace.scene().view;
  if (view.views.size() >= View::kMostEntries)
    return report_mistake("A scene holds at most " + std::to_string(View::kMostEntries) + " views; remove some");
  int number = 1;
  const auto name = [&] { return "View " + std::to_string(number); };
  while (std::ranges::find(view.views, name(), &SavedView::name) != view.views.end()) ++number;
  view.views.push_back({name(), view.camera});
  view.views.back().camera.orthographic = false;
  workspace.session.messages.push_back("Kept as " + name());
}

void figure_panel(Workspace& workspace) {
  View& view = workspace.scene().view;
  if (accent_button("Save picture…", {share_of_row(2), 0})) ask_to_save_picture(workspace);
  beside();
  if (button("Save movie…", {-FLT_MIN, 0})) ask_to_save_movie(workspace);
  if (button("Copy picture", {share_of_row(2), 0})) copy_picture(workspace);
  beside();
  if (button("Copy command", {-FLT_MIN, 0})) copy_command(workspace);
  tooltip("The command line that makes this picture (Ctrl+Shift+C)");
  setting(view, "title");
  const bool had_axes = view.captions.axes;
  for (const auto& [left, right] :
       {std::pair("legend", "time-stamp"), {"scale-bar", "orientation"}, {"axes", "outline"}}) {
    setting(view, left);
    second_column();
    setting(view, right);
  }
  // Their numbers lie outside the box, which the camera may not even hold.
  if (view.captions.axes && !had_axes) {
    std::tie(view.camera.focus, view.camera.radius, view.camera.zoom, view.camera.fit) =
        std::tuple(std::nullopt, 0, 1, Camera::Fit::object);
    view.outline = true;
  }
  label("Style");
  if (auto style = static_cast<int>(view.style); segments("style", {"Dark", "White"}, style))
    try_set(workspace.scene(), "style", style == 0 ? "dark" : "white");
  setting(view, "roll");
  setting(view, "orthographic");
  second_column();
  saved_views(workspace);
  setting(view, "background");
}

}  // namespace inkvis::ui
