#include "ui/piece_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "ui/widgets.hpp"

namespace inkvis::ui {
namespace {

enum PieceColumn { number_column, triangles_column, area_column, volume_column, kind_column, piece_columns };

/// In the order that they sort.
enum PieceKind { solid_piece, capped_piece, cavity_piece, open_piece };
constexpr const char* kKindNames[] = {"solid", "capped", "cavity", "open"};

PieceKind kind_of(const Piece& piece, Box box) {
  return piece.is_open()      ? open_piece
         : piece.is_cavity()  ? cavity_piece
         : piece.touches(box) ? capped_piece
                              : solid_piece;
}

void header_row() {
  constexpr auto kStretch = ImGuiTableColumnFlags_WidthStretch;
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableSetupColumn("No.", kStretch | ImGuiTableColumnFlags_DefaultSort, 0.6F);
  for (const auto& [name, width] : {std::pair("Triangles", 1.25F), {"Area", 1.05F}, {"Volume", 1.1F}, {"Kind", 1.05F}})
    ImGui::TableSetupColumn(name, kStretch | ImGuiTableColumnFlags_PreferSortDescending, width);
  table_headings([](int column) { return column != number_column && column != kind_column; });
}

}  // namespace

void PieceTable::follow(const SharedSurfaceSet& set) {
  if (set && set == set_.lock()) return;
  set_ = set;
  rows_.clear();
  selected_.clear();
  scroll_to_.reset();
}

void PieceTable::toggle_at(Double3 point) {
  const SharedSurfaceSet shown = set();
  if (!shown || shown->size().triangles == 0) return;
  const size_t entry = shown->piece_near(point);
  if (selected_.erase(entry) != 0) return;
  selected_.insert(entry);
  scroll_to_ = entry;
}

void PieceTable::sort(const SurfaceSet& set, int column, bool rises) {
  const Measurements& measured = set.measurements.value();
  const Box box = set.mesh.box;
  const auto key = [&](size_t entry) -> double {
    const Piece& piece = measured.pieces[entry].piece;
    switch (column) {
      case triangles_column: return static_cast<double>(piece.triangles);
      case area_column: return piece.area_without_caps();
      case volume_column: return piece.is_open() ? -1 : std::abs(piece.volume);
      case kind_column: return kind_of(piece, box);
      default: return static_cast<double>(entry);
    }
  };
  rows_.resize(measured.pieces.size());
  std::iota(rows_.begin(), rows_.end(), 0);
  std::ranges::stable_sort(rows_, {}, [&](size_t entry) { return rises ? key(entry) : -key(entry); });
}

void PieceTable::draw_row(const SurfaceSet& set, size_t entry) {
  const Measurements::Entry& row = set.measurements.value().pieces[entry];
  const Piece& piece = row.piece;
  ImGui::TableNextColumn();
  if (selected_.contains(entry)) highlight_row();
  if (ImGui::Selectable(std::to_string(entry + 1).c_str(), false, ImGuiSelectableFlags_SpanAllColumns) &&
      selected_.erase(entry) == 0)
    selected_.insert(entry);
  named("Piece");
  number_cell(grouped(piece.triangles));
  number_cell(amount_text(piece.area_without_caps()));
  number_cell(piece.is_open() ? "" : amount_text(std::abs(piece.volume)));
  ImGui::TableNextColumn();
  const std::string surface = set.parts.size() > 1 ? fmt::format("S{} ", row.surface + 1) : "";
  ImGui::TextDisabled("%s%s", surface.c_str(), kKindNames[kind_of(piece, set.mesh.box)]);
}

void PieceTable::draw(float room_below) {
  const SharedSurfaceSet shown = set();
  const Measurements& measured = shown->measurements.value();
  const std::string& unit = shown->info.geometry.unit;
  caption(fmt::format("{} piece{}{}. Click them here or in the picture.", grouped(measured.pieces.size()),
                      measured.pieces.size() == 1 ? "" : "s",
                      unit.empty() ? "" : fmt::format(", in {0}² and {0}³", unit)));
  push_font(small_font());
  const float height = std::max(ImGui::GetContentRegionAvail().y - room_below, em(6));
  if (ImGui::BeginTable("pieces", piece_columns,
                        ImGuiTableFlags_Sortable | ImGuiTableFlags_ScrollY | ImGuiTableFlags_PadOuterX, {0, height})) {
    header_row();
    if (ImGuiTableSortSpecs* order = ImGui::TableGetSortSpecs();
        order != nullptr && order->SpecsCount > 0 && (std::exchange(order->SpecsDirty, false) || rows_.empty()))
      sort(*shown, order->Specs->ColumnIndex, order->Specs->SortDirection == ImGuiSortDirection_Ascending);
    const float row_height = ImGui::GetTextLineHeight() + 2 * ImGui::GetStyle().CellPadding.y;
    if (const auto entry = std::exchange(scroll_to_, std::nullopt))
      ImGui::SetScrollY(std::max(
          static_cast<float>(std::ranges::find(rows_, *entry) - rows_.begin()) * row_height - height / 2, 0.0F));
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(rows_.size()), row_height); clipper.Step();) {
      for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) draw_row(*shown, rows_[row]);
    }
    ImGui::EndTable();
  }
  ImGui::PopFont();
}

void PieceTable::draw_actions(PieceFilter& filter) {
  std::vector<Seed> seeds;
  if (const SharedSurfaceSet shown = set()) {
    for (const size_t entry : selected_) {
      const Measurements::Entry& row = shown->measurements.value().pieces[entry];
      seeds.push_back({row.seed, shown->parts.size() > 1 ? std::optional(row.surface) : std::nullopt});
    }
  }
  ImGui::BeginDisabled(seeds.empty());
  if (button("Keep only these")) {
    // Surfaces with nothing selected stay as they are.
    std::erase_if(filter.kept, [&](const Seed& old) {
      return !old.surface || !seeds[0].surface || std::ranges::count(seeds, old.surface, &Seed::surface) != 0;
    });
    filter.kept.insert(filter.kept.end(), seeds.begin(), seeds.end());
  }
  beside();
  if (button("Remove")) filter.dropped.insert(filter.dropped.end(), seeds.begin(), seeds.end());
  ImGui::EndDisabled();
  beside();
  ImGui::BeginDisabled(filter.kept.empty() && filter.dropped.empty());
  if (button("Bring back")) filter.kept = filter.dropped = {};
  tooltip("Forget which pieces were kept or removed by hand");
  ImGui::EndDisabled();
}

}  // namespace inkvis::ui
