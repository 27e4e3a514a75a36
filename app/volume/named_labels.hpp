// What files say of their labels and channels.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "inkvis/core/vec.hpp"

namespace inkvis {

/// It holds every int64 and every uint64.
using LabelId = __int128_t;

/// The whole of `word`, in decimal.
std::optional<LabelId> to_label_id(std::string_view word);
/// Such as #ff8000, ff8000 or #f80. An opacity may follow six digits.
std::optional<Float3> colour_from_hex(std::string_view text);

/// Colours are sRGB, from 0 to 1.
struct NamedLabel {
  LabelId id = 0;
  std::string name;
  std::optional<Float3> colour;
  /// In a segmentation whose segments overlap: the component that it is in, and its value there. Otherwise 0 and the
  /// id.
  int plane = 0;
  LabelId value = id;
  /// Whether every value but 0 in that component is of this label.
  bool fills_plane = false;
};

struct Channel {
  std::string name;
  std::optional<Float3> colour;
};

struct LabelNames {
  /// A column of a table, with a whole number in each row and none twice.
  struct Numbering {
    std::string heading;
    std::vector<LabelId> numbers;
  };

  std::vector<NamedLabel> labels;
  /// The heading of the ids, and the other columns that could be those. Only the map can tell.
  std::string id_heading;
  std::vector<Numbering> rivals;
  /// Sentences on what was assumed or passed over.
  std::vector<std::string> notes;
};

/// Reads a colour table of 3D Slicer, FreeSurfer or ITK-SNAP, or a CSV or TSV with a header. Throws Error.
LabelNames read_label_names(const std::string& path);
/// The same, held against the ids that a map has, which rise. It is refused if another column fits those better.
LabelNames read_label_names(const std::string& path, std::span<const LabelId> present);

}  // namespace inkvis
