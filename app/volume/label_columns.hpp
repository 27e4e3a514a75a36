// Which columns of a table hold the labels' ids, names and colours.
#pragma once

#include <optional>
#include <span>

#include "volume/named_labels.hpp"

namespace inkvis::io {

using Cells = std::vector<std::string>;

/// A data frame may write whole numbers as 3.0.
std::optional<LabelId> id_in_cell(std::string_view cell);

/// A column that the table lacks is SIZE_MAX.
struct LabelColumns {
  size_t id, name, colour, channels[3];
  /// Of the headings.
  size_t count;

  /// Whether these cells could head both a column of ids and one of names.
  static bool is_header(const Cells& cells);
  /// Throws Error if it is not clear which columns those two are, and notes any doubt in `names`.
  static LabelColumns of(Cells header, std::span<const Cells> rows, LabelNames& names);
};

/// A note that the ids are taken from the first of two headings.
std::string choice_of_ids(std::string_view chosen, std::string_view other);

}  // namespace inkvis::io
