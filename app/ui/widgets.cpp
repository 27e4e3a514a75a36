#include "ui/widgets.hpp"

#include <algorithm>

#include "inkvis/core/assert.hpp"
#include "scene/settings.hpp"
#include "ui/alarm.hpp"

namespace inkvis::ui {
namespace {

constexpr double kTooltipDelay = 0.6;
constexpr double kMistakeSeconds = 4;

struct Hints {
  ImVec2 item;
  double since = 0;
  int frame = 0;
  std::string mistake;
  double mistake_until = 0;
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

bool input(const char* id, const char* hint, std::string& value, ImGuiInputTextFlags flags) {
  constexpr size_t kRoom = 4096;
  std::string buffer = value;
  buffer.resize(std::max(kRoom, value.size() + 1));
  const bool result =
      ImGui::InputTextWithHint(id, hint, buffer.data(), buffer.size(), flags | ImGuiInputTextFlags_AutoSelectAll);
  value = buffer.substr(0, buffer.find('\0'));
  return result;
}

bool edit_number(const Setting& declared, std::string& value) {
  const bool whole = declared.kind == Setting::Kind::integer;
  if (declared.range.high > 1e5) return text_field("##value", value);
  double number = parse<double>(value);
  const bool wide = declared.range.low > 0 && declared.range.high / declared.range.low > 100;
  if (!ImGui::SliderScalar("##value", ImGuiDataType_Double, &number, &declared.range.low, &declared.range.high,
                           whole ? "%.0f" : "%.2f",
                           ImGuiSliderFlags_AlwaysClamp | (wide ? ImGuiSliderFlags_Logarithmic : 0))) {
    return false;
  }
  value = whole ? to_text(static_cast<int>(number)) : to_text(number);
  return true;
}

bool edit(const Setting& declared, std::string& value) {
  if (declared.kind == Setting::Kind::flag) {
    bool on = value == "true";
    const bool changed = ImGui::Checkbox(std::string(declared.label).c_str(), &on);
    value = to_text(on);
    return changed;
  }
  label(declared.label);
  if (declared.kind == Setting::Kind::choice) {
    auto chosen = static_cast<int>(choose(declared.choices, value));
    const bool changed = combo("##value", declared.choices, chosen);
    value = declared.choices[chosen];
    return changed;
  }
  if (declared.kind == Setting::Kind::colour) {
    Float3 colour = parse<Srgb>(value);
    const bool changed = ImGui::ColorEdit3("##value", &colour.x, ImGuiColorEditFlags_DisplayHex);
    value = to_text(colour);
    return changed;
  }
  if (declared.kind == Setting::Kind::integer || declared.kind == Setting::Kind::number)
    return edit_number(declared, value);
  return text_field("##value", value, std::string(declared.placeholder).c_str());
}

}  // namespace

void text(std::string_view words, ImU32 colour, ImFont* font) {
  if (font != nullptr) push_font(font);
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::PushTextWrapPos(0);
  ImGui::TextUnformatted(words.data(), words.data() + words.size());
  ImGui::PopTextWrapPos();
  ImGui::PopStyleColor();
  if (font != nullptr) ImGui::PopFont();
}

void draw_text(ImVec2 at, ImVec2 align, ImU32 colour, std::string_view words) {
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

void show_mistake() {
  if (!Alarm::is_before(hints.mistake_until)) hints.mistake.clear();
  if (!hints.mistake.empty()) show_tooltip(hints.mistake, kWarning);
}

void label(std::string_view words) {
  const float start = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  text(words, kMuted);
  ImGui::SameLine(start + em(6.8F));
  ImGui::SetNextItemWidth(-FLT_MIN);
}

bool is_item_clicked_in_place() {
  return ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
         ImGui::GetIO().MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] < 16;
}

void align_right(const char* words) {
  const float spare = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(words).x - em(0.8F);
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(spare, 0.0F));
}

void number_cell(const std::string& number) {
  ImGui::TableNextColumn();
  align_right(number.c_str());
  ImGui::TextUnformatted(number.c_str());
}

void highlight_row() {
  ImGui::TableSetBgColor(ImGuiTableBgTarget_RowBg1, (kGood & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 80));
}

bool section(const char* title, std::vector<std::string>& unfolded) {
  ImGui::Separator();
  if (ImGui::InvisibleButton(title, {-FLT_MIN, em(1.35F)}) && std::erase(unfolded, title) == 0)
    unfolded.emplace_back(title);
  const bool open = std::ranges::find(unfolded, title) != unfolded.end();
  const float y = (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2;
  push_font(bold_font());
  draw_text({ImGui::GetItemRectMin().x, y}, {0, 0.5F}, kText, title);
  ImGui::PopFont();
  const ImVec2 middle{ImGui::GetItemRectMax().x - em(0.5F), y};
  const float r = em(0.26F);
  const ImVec2 chevron[] = {middle + (open ? ImVec2{-r, -r / 2} : ImVec2{-r / 2, -r}),
                            middle + (open ? ImVec2{0, r / 2} : ImVec2{r / 2, 0}),
                            middle + (open ? ImVec2{r, -r / 2} : ImVec2{-r / 2, r})};
  ImGui::GetWindowDrawList()->AddPolyline(chevron, 3, ImGui::IsItemHovered() ? kText : kMuted, 0, em(0.1F));
  return open;
}

bool accent_button(const char* words, ImVec2 size) {
  ImGui::PushStyleColor(ImGuiCol_Button, kAccent);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, hex(0x5592ea));
  const bool pressed = ImGui::Button(words, size);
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
    if (i == before ? accent_button(names[i].c_str(), size) : ImGui::Button(names[i].c_str(), size)) chosen = i;
  }
  ImGui::PopID();
  return chosen != before;
}

bool combo(const char* id, const std::vector<std::string>& names, int& chosen) {
  const int before = chosen;
  if (!ImGui::BeginCombo(id, names[chosen].c_str(), ImGuiComboFlags_HeightLarge)) return false;
  for (int i = 0; i < std::ssize(names); ++i) {
    ImGui::PushID(i);
    if (ImGui::Selectable("", i == before)) chosen = i;
    ImGui::SameLine(ImGui::GetStyle().WindowPadding.x);
    ImGui::TextUnformatted(names[i].c_str());
    ImGui::PopID();
  }
  ImGui::EndCombo();
  return chosen != before;
}

bool text_field(const char* id, std::string& value, const char* hint) {
  // The typed text must outlast the frame in which the field is left, when ImGui no longer has it.
  static std::string typed;
  std::string shown = value;
  if (input(id, hint, shown, 0)) typed = shown;
  if (!ImGui::IsItemDeactivatedAfterEdit()) return false;
  value = typed;
  return true;
}

void live_text_field(const char* id, std::string& value, const char* hint) { input(id, hint, value, 0); }

void try_set(Scene& scene, std::string_view name, const std::string& value) {
  try {
    setting_named(name).set(scene, value);
  } catch (const UsageError& error) {
    hints.mistake = error.what();
    hints.mistake_until = ImGui::GetTime() + kMistakeSeconds;
  }
}

bool setting(Scene& scene, std::string_view name) {
  const Setting& declared = setting_named(name);
  std::string value = declared.get(scene);
  ImGui::PushID(&declared);
  const bool changed = edit(declared, value);
  tooltip(std::string(declared.help) + " (--" + std::string(name) + ")");
  ImGui::PopID();
  if (changed) try_set(scene, name, value);
  return changed;
}

bool setting(Layer& layer, std::string_view name) {
  INKVIS_ASSERT(setting_named(name).scope != Setting::Scope::view);
  Scene scene{{layer}};
  const bool changed = setting(scene, name);
  if (changed) layer = scene.first();
  return changed;
}

bool setting(View& view, std::string_view name) {
  INKVIS_ASSERT(setting_named(name).scope == Setting::Scope::view);
  Scene scene{.view = view};
  const bool changed = setting(scene, name);
  if (changed) view = scene.view;
  return changed;
}

Plot::Plot(const char* id, float height) : draw(*ImGui::GetWindowDrawList()) {
  ImGui::InvisibleButton(id, {-FLT_MIN, height}, ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight);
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
