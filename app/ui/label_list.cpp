#include "ui/label_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "scene/value_text.hpp"
#include "session/label_rows.hpp"
#include "ui/widgets.hpp"

namespace inkvis::ui {
namespace {

/// That of the check box and the colour, and then one for each LabelColumn.
constexpr int kLabelColumns = 10;

void label_header(const LabelSet& set, const std::string& mean_of) {
  const std::string& unit = set.info.geometry.unit;
  const auto with_unit = [&](const char* name, const char* power) {
    return unit.empty() ? std::string(name) : fmt::format("{}, {}{}", name, unit, power);
  };
  const auto column = [](const std::string& name, LabelColumn id, float width, ImGuiTableColumnFlags flags) {
    ImGui::TableSetupColumn(name.c_str(), flags | ImGuiTableColumnFlags_WidthStretch, width, static_cast<ImGuiID>(id));
  };
  constexpr auto kFalling = ImGuiTableColumnFlags_PreferSortDescending;
  const auto id_digits =
      static_cast<float>(set.table->highest() > 0 ? to_text((*set.table)[set.table->highest()].id).size() : 0);
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed | ImGuiTableColumnFlags_NoSort, em(2.3F));
  column("Name", LabelColumn::name, 2.6F, 0);
  column("Id", LabelColumn::id, 0.4F + 0.11F * id_digits, ImGuiTableColumnFlags_DefaultSort);
  column("Voxels", LabelColumn::voxels, 1.1F, kFalling);
  column(with_unit("Volume", "³"), LabelColumn::volume, 1.35F, kFalling);
  column(with_unit("Area", "²"), LabelColumn::area, 1.15F, kFalling);
  column("Centroid x", LabelColumn::x, 1.1F, 0);
  column("y", LabelColumn::y, 0.8F, 0);
  column("z", LabelColumn::z, 0.8F, 0);
  const std::string mean = "Mean of " + mean_of;
  column(mean, LabelColumn::mean, 0.11F * static_cast<float>(std::min<size_t>(mean.size(), 24)),
         kFalling | (mean_of.empty() ? ImGuiTableColumnFlags_Disabled : 0));
  table_headings([](int index) { return index > 1; });
}

OtherLabels in_time_series(const LabelSet& set, OtherLabels others) {
  return set.info.times.size() > 1 ? others : OtherLabels::none_exist;
}

}  // namespace

void LabelList::follow(uint64_t layer) {
  if (std::exchange(layer_, layer) == layer) return;
  selected_.clear();
  search_.clear();
}

void LabelList::select(uint64_t layer, LabelId label) {
  follow(layer);
  if (!ImGui::GetIO().KeyCtrl) selected_.clear();
  if (selected_.erase(label) == 0) selected_.insert(label);
  scroll_to_ = label;
}

void LabelList::draw_tools(const LabelSet& set, Layer& layer) {
  follow(layer.id);
  looks_.follow(set.table, layer.look);
  ImGui::SetNextItemWidth(em(11));
  const std::string before = search_;
  live_text_field("Search labels", search_, "Search names and ids");
  // Or else the buttons would act on labels that are no longer listed.
  if (search_ != before) selected_.clear();
  const auto button = [&](const char* words, const char* help) {
    beside();
    const bool pressed = ui::button(words);
    tooltip(help);
    return pressed;
  };
  // They act on the selection, or else on what the search has found.
  const auto set_chosen = [&](std::vector<uint8_t> shown, uint8_t value) {
    for (const LabelId id : selected_) shown[set.table->number_of(id)] = value;
    for (const uint32_t number : selected_.empty() ? rows_ : std::vector<uint32_t>()) {
      if (number < shown.size()) shown[number] = value;
    }
    set_shown_labels(layer.look, *set.table, shown,
                     in_time_series(set, value != 0 ? OtherLabels::hidden : OtherLabels::unchanged));
  };
  ImGui::BeginDisabled(rows_.empty() && selected_.empty());
  if (button("Only these", "Show only the selected labels, or else those that are listed"))
    set_chosen(std::vector<uint8_t>(looks_->shown.size()), 1);
  if (button("Hide", "Hide the selected labels, or else those that are listed")) set_chosen(looks_->shown, 0);
  ImGui::EndDisabled();
  if (button("Show all", "Show every label")) layer.look.hidden_labels = layer.look.shown_labels = "";
  ImGui::SameLine(0, em(0.7F));
  const auto hidden = std::ranges::count_if(
      rows_, [&](uint32_t number) { return number < looks_->shown.size() && looks_->shown[number] == 0; });
  ImGui::TextDisabled("%s label%s%s", grouped(rows_.size()).c_str(), rows_.size() == 1 ? "" : "s",
                      hidden > 0 ? fmt::format(", {} hidden", grouped(hidden)).c_str() : "");
}

bool LabelList::draw_row(const LabelSet& set, const LabelMeans* means, uint32_t number, Look& look) {
  const Label& label = (*set.table)[number];
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  if (selected_.contains(label.id)) highlight_row();
  if (bool is_shown = looks_->shown[number] != 0; ImGui::Checkbox("##shown", &is_shown)) {
    std::vector<uint8_t> shown = looks_->shown;
    shown[number] = is_shown ? 1 : 0;
    set_shown_labels(look, *set.table, shown, in_time_series(set, OtherLabels::unchanged));
  }
  ImGui::SameLine(0, em(0.35F));
  if (Srgb colour = looks_->colours[number]; ImGui::ColorEdit3("##colour", &colour.x, ImGuiColorEditFlags_NoInputs))
    set_label_colour(look, label.id, colour);
  ImGui::TableNextColumn();
  // The check box and the colour were added before it, and so keep the pointer.
  const bool clicked = ImGui::Selectable("##row", false, ImGuiSelectableFlags_SpanAllColumns);
  named(title_of(label));
  ImGui::SameLine(0, 0);
  ImGui::PushStyleColor(ImGuiCol_Text, looks_->shown[number] != 0 ? kText : kMuted);
  ImGui::TextUnformatted(title_of(label).c_str());
  for (const std::string& cell : label_cells(set, means, number, decimals_)) number_cell(cell);
  ImGui::PopStyleColor();
  return clicked;
}

uint32_t LabelList::draw_rows(const SharedLabelSet& set, const LabelMeans* means, const std::string& mean_of,
                              Layer& layer) {
  uint32_t clicked = 0;
  looks_.follow(set->table, layer.look);
  push_font(small_font());
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_FrameRounding, em(0.15F));
  if (ImGui::BeginTable("labels", kLabelColumns,
                        ImGuiTableFlags_Sortable | ImGuiTableFlags_ScrollY | ImGuiTableFlags_PadOuterX)) {
    label_header(*set, mean_of);
    const std::string shown_mean_of = means != nullptr ? mean_of : "";
    ImGuiTableSortSpecs& order = *ImGui::TableGetSortSpecs();
    if (std::exchange(order.SpecsDirty, false) || listed_set_.lock() != set || listed_mean_of_ != shown_mean_of ||
        listed_search_ != search_) {
      const bool is_sorted = order.SpecsCount > 0;
      rows_ = label_rows(*set, means, search_,
                         is_sorted ? static_cast<LabelColumn>(order.Specs->ColumnUserID) : LabelColumn::id,
                         !is_sorted || order.Specs->SortDirection == ImGuiSortDirection_Ascending);
      decimals_ = decimals_for(*set, means, rows_);
      listed_set_ = set;
      listed_mean_of_ = shown_mean_of;
      listed_search_ = search_;
    }
    const float row_height = ImGui::GetTextLineHeight() + 2 * ImGui::GetStyle().CellPadding.y;
    if (const auto id = std::exchange(scroll_to_, std::nullopt)) {
      const auto row = static_cast<float>(std::ranges::find(rows_, set->table->number_of(*id)) - rows_.begin());
      ImGui::SetScrollY(std::max(row + 1 - std::floor(ImGui::GetWindowHeight() / 2 / row_height), 0.0F) * row_height);
    }
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(rows_.size()), row_height); clipper.Step();) {
      for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
        ImGui::PushID(static_cast<int>(rows_[row]));
        if (draw_row(*set, means, rows_[row], layer.look)) clicked = rows_[row];
        ImGui::PopID();
      }
    }
    ImGui::EndTable();
  }
  ImGui::PopStyleVar(2);
  ImGui::PopFont();
  if (clicked != 0) select(layer.id, (*set->table)[clicked].id);
  scroll_to_.reset();
  return clicked;
}

}  // namespace inkvis::ui
