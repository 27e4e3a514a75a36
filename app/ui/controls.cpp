#include "ui/controls.hpp"

#include <filesystem>
#include <fstream>

#include "base/json.hpp"

namespace inkvis::ui {
namespace {

struct ControlList {
  const char* path = std::getenv("INKVIS_CONTROLS");
  Json controls = Json::object(), texts = Json::array();
  double slowest = 0;
  std::string written;
};

ControlList& control_list() {
  static ControlList list;
  return list;
}

}  // namespace

void named(std::string_view name) {
  if (control_list().path == nullptr) return;
  ImRect area(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
  const ImRect seen = ImGui::GetCurrentWindowRead()->ClipRect;
  // Rows of menus and tables reach a little past their window's sides.
  if (area.Min.y < seen.Min.y - 1 || area.Max.y > seen.Max.y + 1 || !seen.Overlaps(area)) return;
  area.ClipWith(seen);
  named(name, area);
}

void named(std::string_view name, ImRect area) {
  ControlList& list = control_list();
  if (list.path == nullptr) return;
  std::string key(name);
  for (int use = 2; list.controls.contains(key); ++use) key = std::string(name) + " " + std::to_string(use);
  list.controls[key] = {area.Min.x, area.Min.y, area.Max.x, area.Max.y};
}

void said(std::string_view words) {
  if (ControlList& list = control_list(); list.path != nullptr) list.texts.push_back(words);
}

void publish_controls(double milliseconds) {
  ControlList& list = control_list();
  if (list.path == nullptr) return;
  list.slowest = std::max(list.slowest, milliseconds);
  const std::string text = json_text({{"controls", std::exchange(list.controls, Json::object())},
                                      {"texts", std::exchange(list.texts, Json::array())},
                                      {"slowest_frame_ms", list.slowest}});
  if (text == std::exchange(list.written, text)) return;
  // It is replaced whole, but without the wait for the disk that an output has.
  const std::string draft = list.path + std::string(".part");
  std::ofstream(draft) << text;
  std::error_code error;
  std::filesystem::rename(draft, list.path, error);
}

}  // namespace inkvis::ui
