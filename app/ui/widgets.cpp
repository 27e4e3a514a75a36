#include "ui/widgets.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "scene/value_text.hpp"
#include "ui/alarm.hpp"
#include "ui/window_canvas.hpp"

namespace inkvis::ui {
namespace {

constexpr double kTooltipDelay = 0.6;

struct Hints {
  ImVec2 item;
  double since = 0;
  int frame = 0;
  std::string mistake;
  ImVec2 mistake_place;
  int mistake_frame = 0;
} hints;

void show_tooltip(std::string_view words, ImU32 colour) {
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(em(22));
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextUnformatted(words.data(), words.data() + words.size());
  ImGui::PopStyleColor();
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

/// The last `live_text_field` that had the focus.
ImGuiID live_field = 0;

bool input(const std::string& name, const char* hint, std::string& value) {
  constexpr size_t kRoom = 4096;
  std::string buffer = value;
  buffer.resize(std::max(kRoom, value.size() + 1));
  const bool result = ImGui::InputTextWithHint(("##" + name).c_str(), hint, buffer.data(), buffer.size(),
                                               ImGuiInputTextFlags_AutoSelectAll);
  named(name);
  value = buffer.substr(0, buffer.find('\0'));
  return result;
}

/// The width that a table's cell has, short of its column's arrow for sorting.
float room_in_cell() { return ImGui::GetContentRegionAvail().x - em(0.8F); }

}  // namespace

void text(std::string_view words, ImU32 colour, ImFont* font) {
  if (font != nullptr) push_font(font);
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  said(words);
  ImGui::PushTextWrapPos(0);
  ImGui::TextUnformatted(words.data(), words.data() + words.size());
  ImGui::PopTextWrapPos();
  ImGui::PopStyleColor();
  if (font != nullptr) ImGui::PopFont();
}

void copy_button(const std::string& words, ImVec2 size) {
  if (button("Copy", size)) ImGui::SetClipboardText(words.c_str());
}

void problem_text(const std::string& words, ImU32 colour) {
  caption(words, colour);
  push_font(small_font());
  ImGui::PushID(words.c_str());
  copy_button(words);
  ImGui::PopID();
  ImGui::PopFont();
}

std::string fitted(const std::string& words, float room) {
  return WindowCanvas({}, ImGui::GetFont()).fitted(words, room);
}

void draw_text(ImVec2 at, ImVec2 align, ImU32 colour, std::string_view words) {
  said(words);
  const std::string whole(words);
  const ImVec2 corner = at - ImGui::CalcTextSize(whole.c_str()) * align;
  ImGui::GetWindowDrawList()->AddText({std::floor(corner.x), std::floor(corner.y)}, colour, whole.c_str());
}

void tooltip(std::string_view words) {
  if (!ImGui::IsItemHovered() || ImGui::IsAnyItemActive()) return;
  const ImVec2 item = ImGui::GetItemRectMin();
  if (item.x != hints.item.x || item.y != hints.item.y || hints.frame + 1 < ImGui::GetFrameCount())
    hints.since = ImGui::GetTime();
  hints.item = item;
  hints.frame = ImGui::GetFrameCount();
  if (!Alarm::is_before(hints.since + kTooltipDelay) && hints.mistake.empty()) show_tooltip(words, kText);
}

void report_mistake(const std::string& words) {
  hints.mistake = words;
  hints.mistake_place = {ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + em(0.2F)};
  hints.mistake_frame = ImGui::GetFrameCount();
}

void show_mistake() {
  if (hints.mistake.empty()) return;
  const ImVec2 size{em(18), em(6)};
  ImGui::SetNextWindowPos(ImMin(hints.mistake_place, ImGui::GetIO().DisplaySize - size));
  ImGui::SetNextWindowSize({size.x, 0});
  ImGui::PushStyleColor(ImGuiCol_WindowBg, hex(0x3a3020));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.4F));
  ImGui::Begin("mistake", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
  problem_text(hints.mistake);
  const bool is_on_it = ImGui::GetCurrentWindow()->Rect().Contains(ImGui::GetMousePos());
  const bool goes_on =
      !ImGui::GetIO().InputQueueCharacters.empty() || (!is_on_it && ImGui::IsMouseClicked(ImGuiMouseButton_Left));
  if (goes_on && ImGui::GetFrameCount() > hints.mistake_frame) hints.mistake.clear();
  ImGui::End();
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
}

void beside() { ImGui::SameLine(0, em(0.3F)); }

float share_of_row(int count) {
  return (ImGui::GetContentRegionAvail().x + em(0.3F)) / static_cast<float>(count) - em(0.3F);
}

void label(std::string_view words) {
  const float start = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  text(words, kMuted);
  ImGui::SameLine(start + em(6.7F));
  ImGui::SetNextItemWidth(-FLT_MIN);
}

bool is_item_clicked_in_place() {
  return ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
         ImGui::GetIO().MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] < 16;
}

void table_headings(bool (*has_numbers)(int column)) {
  ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
  ImGui::PushStyleColor(ImGuiCol_Text, kMuted);
  for (int column = 0; column < ImGui::TableGetColumnCount(); ++column) {
    if (!ImGui::TableSetColumnIndex(column)) continue;
    // It may hold a unit or a layer's name, which TableHeader would cut at "##".
    const std::string name = ImGui::TableGetColumnName(column);
    const float room = room_in_cell(), align = has_numbers(column) ? 1 : 0;
    draw_text(ImGui::GetCursorScreenPos() + ImVec2{align * room, 0}, {align, 0}, kMuted, fitted(name, room));
    ImGui::PushID(column);
    ImGui::TableHeader("");
    named(name + " column");
    ImGui::PopID();
  }
  ImGui::PopStyleColor();
}

void number_cell(const std::string& number) {
  ImGui::TableNextColumn();
  const float spare = room_in_cell() - ImGui::CalcTextSize(number.c_str()).x;
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(spare, 0.0F));
  ImGui::TextUnformatted(number.c_str());
}

void highlight_row() {
  ImGui::TableSetBgColor(ImGuiTableBgTarget_RowBg1, (kGood & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 80));
}

bool button(const char* words, ImVec2 size) {
  const bool pressed = ImGui::Button(words, size);
  const std::string_view all(words);
  named(contains(all, "###") ? all.substr(all.find("###") + 3) : all);
  return pressed;
}

bool checkbox(const char* words, bool& is_on) {
  const bool changed = ImGui::Checkbox(words, &is_on);
  named(std::string_view(words).substr(words[0] == '#' ? 2 : 0));
  return changed;
}

bool tabs(const std::vector<std::string>& names, int& chosen) {
  const int before = chosen;
  const ImVec2 size{ImGui::GetContentRegionAvail().x / static_cast<float>(names.size()), em(1.7F)};
  for (int i = 0; i < std::ssize(names); ++i) {
    if (i > 0) ImGui::SameLine(0, 0);
    if (ImGui::InvisibleButton(names[i].c_str(), size)) chosen = i;
    named(names[i] + " tab");
    const ImRect area(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
    draw_text(area.GetCenter(), {0.5F, 0.55F}, i == before || ImGui::IsItemHovered() ? kText : kMuted, names[i]);
    ImGui::GetWindowDrawList()->AddRectFilled({area.Min.x, area.Max.y - em(i == before ? 0.125F : 0.0625F)}, area.Max,
                                              i == before ? kAccent : kLine);
  }
  return chosen != before;
}

bool list_row(const std::string& words, bool is_chosen, const std::string& detail) {
  ImGui::PushID(words.c_str());
  ImGui::PushID(detail.c_str());
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float room = ImGui::GetContentRegionAvail().x;
  const bool pressed = ImGui::Selectable("", is_chosen);
  ImGui::PopID();
  ImGui::PopID();
  named(words);
  const std::string main = fitted(words, room);
  draw_text(corner, {}, kText, main);
  push_font(small_font());
  const float left = room - ImGui::CalcTextSize(main.c_str()).x * 1.15F - em(1);
  if (!detail.empty()) draw_text(corner + ImVec2{room, em(0.5F)}, {1, 0.5F}, kMuted, fitted(detail, left));
  ImGui::PopFont();
  return pressed;
}

bool colour_button(const std::string& name, Srgb& colour) {
  const bool changed = ImGui::ColorEdit3(("##" + name).c_str(), &colour.x, ImGuiColorEditFlags_NoInputs);
  named(name);
  if (changed) colour = parse<Srgb>(to_text(colour));
  return changed;
}

bool accent_button(const char* words, ImVec2 size) {
  ImGui::PushStyleColor(ImGuiCol_Button, kAccent);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, hex(0x5592ea));
  const bool pressed = button(words, size);
  ImGui::PopStyleColor(2);
  return pressed;
}

bool segments(const char* id, const std::vector<std::string>& names, int& chosen) {
  const int before = chosen;
  const float gap = em(0.15F);
  const ImVec2 size{(ImGui::GetContentRegionAvail().x + gap) / static_cast<float>(names.size()) - gap, 0};
  ImGui::PushID(id);
  for (int i = 0; i < std::ssize(names); ++i) {
    if (i > 0) ImGui::SameLine(0, gap);
    if (toggle_button(names[i].c_str(), i == before, size)) chosen = i;
  }
  ImGui::PopID();
  return chosen != before;
}

bool combo(const std::string& name, const std::vector<std::string>& names, int& chosen) {
  const int before = chosen;
  const ImVec2 corner = ImGui::GetCursorScreenPos(), size{ImGui::CalcItemWidth(), ImGui::GetFrameHeight()};
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  named(name, {corner, corner + size});
  if (ImGui::BeginCombo(("##" + name).c_str(), nullptr, ImGuiComboFlags_HeightLarge)) {
    for (int i = 0; i < std::ssize(names); ++i) {
      ImGui::PushID(i);
      if (ImGui::Selectable("", i == before)) chosen = i;
      named(names[i]);
      ImGui::SameLine(padding.x);
      ImGui::TextUnformatted(names[i].c_str());
      ImGui::PopID();
    }
    ImGui::EndCombo();
  }
  // BeginCombo would cut the name at "##". Its arrow is square.
  draw_text(corner + padding, {0, 0}, ImGui::GetColorU32(ImGuiCol_Text),
            fitted(names[before], size.x - size.y - padding.x));
  return chosen != before;
}

bool text_field(const std::string& name, std::string& value, const char* hint) {
  // The typed text must outlast the frame in which the field is left, when ImGui no longer has it.
  static std::string typed;
  std::string shown = value;
  if (input(name, hint, shown)) typed = shown;
  if (!ImGui::IsItemDeactivatedAfterEdit()) return false;
  value = typed;
  hints.mistake.clear();
  return true;
}

void live_text_field(const std::string& name, std::string& value, const char* hint) {
  input(name, hint, value);
  if (ImGui::IsItemActive()) live_field = ImGui::GetItemID();
}

bool is_in_live_field() { return live_field != 0 && ImGui::GetActiveID() == live_field; }

Plot::Plot(const char* name, float height) : draw(*ImGui::GetWindowDrawList()) {
  ImGui::InvisibleButton(name, {-FLT_MIN, height},
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight);
  named(name);
  draw.AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), kWell, em(0.3F));
  low = ImGui::GetItemRectMin() + ImVec2{em(0.45F), em(0.45F)};
  high = ImGui::GetItemRectMax() - ImVec2{em(0.45F), em(0.45F)};
}

ImVec2 Plot::at(double x, double y) const {
  return {low.x + static_cast<float>(x) * (high.x - low.x), high.y - static_cast<float>(y) * (high.y - low.y)};
}

ImVec2 Plot::mouse() const {
  const ImVec2 share = (ImGui::GetMousePos() - low) / (high - low);
  return {std::clamp(share.x, 0.0F, 1.0F), std::clamp(1 - share.y, 0.0F, 1.0F)};
}

}  // namespace inkvis::ui
