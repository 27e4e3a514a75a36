#include "volume/label_columns.hpp"

#include <algorithm>
#include <set>

#include "volume/row_source.hpp"

namespace inkvis::io {
namespace {

/// Without letter case, spaces or punctuation, so that "Label ID" is the same as "label_id".
std::string heading_key(std::string_view heading) {
  std::string key = lowered(heading);
  std::erase_if(key, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); });
  return key;
}

/// What a table may call the things that it lists. Alone, such a word heads either their ids or their names.
constexpr std::string_view kThings[] = {"label", "structure", "region", "segment", "organ", "roi", "class"};

/// Such as "id" for "Region ID".
std::string property_in(std::string_view heading) {
  const std::string key = heading_key(heading);
  const auto* thing = std::ranges::find_if(kThings, [&](std::string_view word) { return key.starts_with(word); });
  return thing != std::end(kThings) ? key.substr(thing->size()) : key;
}

bool is_thing(std::string_view heading) { return std::ranges::count(kThings, heading_key(heading)) > 0; }

/// These may as well head a measurement.
bool is_any_number(std::string_view heading) {
  return is_one_of(property_in(heading), {"value", "number", "no", "intensity"});
}

bool may_head_ids(std::string_view heading) {
  return is_thing(heading) || is_one_of(property_in(heading), {"id", "index", "idx", "label"}) ||
         is_any_number(heading);
}

bool heads_names(std::string_view heading) { return property_in(heading) == "name"; }
bool may_head_names(std::string_view heading) {
  return heads_names(heading) || is_thing(heading) || is_one_of(property_in(heading), {"label", "description"});
}

std::optional<LabelId> id_at(const Cells& row, size_t column) {
  return column < row.size() ? id_in_cell(row[column]) : std::nullopt;
}

/// Some rows may be mistakes, which are reported later.
bool has_numbers(std::span<const Cells> rows, size_t column) {
  return 2 * std::ranges::count_if(rows, [&](const Cells& row) { return id_at(row, column).has_value(); }) >=
         std::ssize(rows);
}

/// R numbers the rows in a first column, and may leave that out of the header.
bool has_row_names(const Cells& header, std::span<const Cells> rows) {
  const auto is_longer = [&](const Cells& row) { return row.size() == header.size() + 1; };
  const size_t ids = std::ranges::find_if(header, may_head_ids) - header.begin();
  return std::ranges::all_of(rows, is_longer) && has_numbers(rows, 0) && has_numbers(rows, ids + 1);
}

bool has_repeats(std::span<const Cells> rows, size_t column) {
  std::set<std::optional<LabelId>> seen;
  return !std::ranges::all_of(rows, [&](const Cells& row) { return seen.insert(id_at(row, column)).second; });
}

size_t id_column(const Cells& header, std::span<const Cells> rows, std::vector<std::string>& notes) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < header.size(); ++i) {
    // 3D Slicer's word, which can mean nothing else.
    if (heading_key(header[i]) == "labelvalue") return i;
    if (may_head_ids(header[i]) && has_numbers(rows, i)) columns.push_back(i);
  }
  if (columns.empty()) fail("none of its columns for ids has whole numbers; head those with 'id'");
  // A region or a value that several labels share is no id.
  const auto is_group = [&](size_t i) {
    return (is_thing(header[i]) || is_any_number(header[i])) && heading_key(header[i]) != "label" &&
           has_repeats(rows, i);
  };
  if (!std::ranges::all_of(columns, is_group)) std::erase_if(columns, is_group);
  const auto plain = std::ranges::find(columns, "id", [&](size_t i) { return heading_key(header[i]); });
  const size_t chosen = plain != columns.end() ? *plain : columns[0];
  for (const size_t other : columns) {
    if (std::ranges::all_of(rows, [&](const Cells& row) { return id_at(row, other) == id_at(row, chosen); })) continue;
    if (plain == columns.end() || !is_any_number(header[other])) {
      fail("its columns {} and {} could each hold the labels' ids; remove one, or head the right one with 'LabelValue'",
           quote(header[std::min(chosen, other)]), quote(header[std::max(chosen, other)]));
    }
    notes.push_back(choice_of_ids(header[chosen], header[other]));
  }
  return chosen;
}

size_t name_column(const Cells& header, std::span<const Cells> rows) {
  // The plainest heading wins, since the others may name a group that the label is in.
  const auto rank = [&](size_t i) {
    const std::string key = heading_key(header[i]);
    if (!may_head_names(key) || (!heads_names(key) && has_numbers(rows, i))) return 0;
    return key == "name"        ? 6
           : key == "labelname" ? 5
           : key == "label"     ? 4
           : heads_names(key)   ? 3
           : is_thing(key)      ? 2
                                : 1;
  };
  size_t best = 0;
  for (size_t i = 1; i < header.size(); ++i) best = rank(i) > rank(best) ? i : best;
  if (rank(best) == 0) fail("none of its columns for names has text; head the names with 'name'");
  return best;
}

bool counts_rows(std::span<const Cells> rows, size_t column) {
  const LabelId first = id_at(rows[0], column).value_or(-1);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (id_at(rows[i], column) != first + i) return false;
  }
  return first == 0 || first == 1;
}

/// Where the ids may merely number the rows: the columns that no heading gives a meaning to, and that could be ids.
std::vector<LabelNames::Numbering> rivals_of(const LabelColumns& columns, const Cells& header,
                                             std::span<const Cells> rows) {
  const std::string& heading = header[columns.id];
  if (!is_one_of(heading_key(heading), {"no", "number", "index", "idx"}) &&
      (heading_key(heading) == "labelvalue" || !counts_rows(rows, columns.id)))
    return {};
  std::vector<LabelNames::Numbering> rivals;
  for (size_t i = 0; i < header.size(); ++i) {
    if (header[i].empty() || may_head_ids(header[i]) || i == columns.name || i == columns.colour ||
        std::ranges::count(columns.channels, i) > 0 || has_repeats(rows, i) || counts_rows(rows, i))
      continue;
    LabelNames::Numbering own{header[i]};
    for (const Cells& row : rows) {
      if (const std::optional<LabelId> number = id_at(row, i)) own.numbers.push_back(*number);
    }
    const auto is_id = [&](const Cells& row) { return id_at(row, i) == id_at(row, columns.id); };
    if (own.numbers.size() == rows.size() && !std::ranges::all_of(rows, is_id)) rivals.push_back(std::move(own));
  }
  return rivals;
}

}  // namespace

std::string choice_of_ids(std::string_view chosen, std::string_view other) {
  return fmt::format("The table's column {} is taken for the labels' ids, and not {}.", quote(chosen), quote(other));
}

std::optional<LabelId> id_in_cell(std::string_view cell) {
  if (cell.find("e+") == 1) {
    // R writes 100000 as 1e+05.
    const double value = to_real(cell).value_or(0);
    return value >= 1 && value < 1e15 ? std::optional<LabelId>(std::llround(value)) : std::nullopt;
  }
  const size_t point = cell.find('.');
  return to_label_id(cell.find_first_not_of('0', point + 1) == std::string_view::npos ? cell.substr(0, point) : cell);
}

bool LabelColumns::is_header(const Cells& cells) {
  const auto is_either = [](const std::string& cell) { return may_head_ids(cell) || may_head_names(cell); };
  return std::ranges::any_of(cells, may_head_ids) && std::ranges::any_of(cells, may_head_names) &&
         std::ranges::count_if(cells, is_either) >= 2;
}

LabelColumns LabelColumns::of(Cells header, std::span<const Cells> rows, LabelNames& names) {
  if (has_row_names(header, rows)) header.emplace(header.begin());
  const auto find = [&](std::initializer_list<std::string_view> properties) -> size_t {
    const auto found =
        std::ranges::find_if(header, [&](const std::string& cell) { return is_one_of(property_in(cell), properties); });
    return found != header.end() ? found - header.begin() : SIZE_MAX;
  };
  LabelColumns columns{id_column(header, rows, names.notes),
                       name_column(header, rows),
                       find({"color", "colour", "hex", "rgb", "hexcolor", "colorhex", "colorhextriplet"}),
                       {find({"colorr", "r", "red"}), find({"colorg", "g", "green"}), find({"colorb", "b", "blue"})},
                       header.size()};
  // Alone, R is more likely a coordinate.
  if (std::ranges::count(columns.channels, SIZE_MAX) > 0) std::ranges::fill(columns.channels, SIZE_MAX);
  names.id_heading = header[columns.id];
  names.rivals = rivals_of(columns, header, rows);
  return columns;
}

}  // namespace inkvis::io
