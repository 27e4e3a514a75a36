#include "volume/named_labels.hpp"

#include <algorithm>
#include <charconv>

#include "volume/row_source.hpp"

namespace inkvis {
namespace {

using io::fail;
using Row = std::vector<std::string>;

/// Fields may be in double quotes, which a second one escapes. A space as the separator stands for any white space.
Row fields_of(std::string_view line, char separator) {
  Row fields(1);
  bool is_quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"' && is_quoted && line.substr(i + 1).starts_with('"')) {
      fields.back() += line[i++];
    } else if (line[i] == '"' && (is_quoted || trimmed(fields.back()).empty())) {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (separator == ' ' ? is_space(line[i]) : line[i] == separator)) {
      if (separator != ' ' || !is_space(line[i - 1])) fields.emplace_back();
    } else {
      fields.back() += line[i];
    }
  }
  for (std::string& field : fields) field = std::string(trimmed(field));
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

bool is_number(const std::string& field) { return io::to_real(field).has_value(); }

/// A data frame may write whole numbers as 3.0.
std::optional<LabelId> id_in_cell(std::string_view cell) {
  const size_t point = cell.find('.');
  return to_label_id(cell.find_first_not_of('0', point + 1) == std::string_view::npos ? cell.substr(0, point) : cell);
}

/// Where a table's columns are, by its header.
struct Columns {
  char separator;
  size_t id, name, hex, channels[3];

  /// Unset unless the line names both an id and a name.
  static std::optional<Columns> in(std::string_view line) {
    for (const char separator : {'\t', ',', ';', ' '}) {
      const Row row = fields_of(lowered(line), separator);
      const auto find = [&](std::initializer_list<std::string_view> names, size_t other = SIZE_MAX) {
        for (const std::string_view name : names) {
          if (const size_t at = std::ranges::find(row, name) - row.begin(); at < row.size() && at != other) return at;
        }
        return SIZE_MAX;
      };
      const size_t id = find({"labelvalue", "index", "id", "value", "label"}), name = find({"name", "label"}, id);
      if (id == SIZE_MAX || name == SIZE_MAX) continue;
      return Columns{separator,
                     id,
                     name,
                     find({"color", "colour"}),
                     {find({"color_r", "r", "red"}), find({"color_g", "g", "green"}), find({"color_b", "b", "blue"})}};
    }
    return std::nullopt;
  }
};

Float3 colour_of(std::string_view red, std::string_view green, std::string_view blue) {
  const auto channel = [](std::string_view field) {
    const double value = io::to_real(field).value_or(NAN);
    if (!(value >= 0 && value <= 255)) fail("{} is not a colour value from 0 to 255", quote(field));
    return static_cast<float>(value / 255);
  };
  return {channel(red), channel(green), channel(blue)};
}

/// Unset for a line that has no id.
std::optional<NamedLabel> label_by_header(std::string_view line, const Columns& columns) {
  const Row row = fields_of(line, columns.separator);
  const auto at = [&](size_t column) { return column < row.size() ? std::string_view(row[column]) : ""; };
  const std::optional<LabelId> id = id_in_cell(at(columns.id));
  if (!id) return std::nullopt;
  NamedLabel label{*id, printable(at(columns.name))};
  const std::string_view hex = at(columns.hex);
  if (uint32_t rgb = 0; hex.size() == 7 && std::from_chars(&hex[1], hex.data() + 7, rgb, 16).ptr == hex.data() + 7)
    label.colour = Vec3<uint32_t>{rgb >> 16, rgb >> 8 & 255, rgb & 255}.as<float>() / 255;
  if (!at(columns.channels[0]).empty())
    label.colour = colour_of(at(columns.channels[0]), at(columns.channels[1]), at(columns.channels[2]));
  return label;
}

/// The same for `id name r g b a`, of which the colour may be left out, or for ITK-SNAP's `id r g b a 1 1 "name"`.
std::optional<NamedLabel> label_by_shape(std::string_view line) {
  const size_t end_of_id = std::min(line.find_first_of(" \t,;"), line.size());
  const std::string_view rest = trimmed(line.substr(end_of_id));
  const Row row = fields_of(line, rest.starts_with(',') || rest.starts_with(';') ? rest[0] : ' ');
  const std::optional<LabelId> id = row.empty() ? std::nullopt : id_in_cell(row[0]);
  if (!id) return std::nullopt;
  const auto words = [&](size_t from, size_t to) {
    return printable(join({row.begin() + static_cast<ptrdiff_t>(from), row.begin() + static_cast<ptrdiff_t>(to)}, " "));
  };
  if (row.size() >= 7 && std::all_of(row.begin(), row.begin() + 7, is_number))
    return NamedLabel{*id, words(7, row.size()), colour_of(row[1], row[2], row[3])};
  if (row.size() >= 4 && row.size() <= 5 && std::ranges::all_of(row, is_number))
    return NamedLabel{*id, "", colour_of(row[1], row[2], row[3])};
  const auto is_comment = [](const std::string& field) { return field.starts_with('#'); };
  const size_t end =
      std::find_if(row.begin() + std::min<ptrdiff_t>(2, std::ssize(row)), row.end(), is_comment) - row.begin();
  size_t numbers = end;
  while (numbers > 2 && end - numbers < 4 && is_number(row[numbers - 1])) --numbers;
  if (end - numbers < 3) return NamedLabel{*id, words(1, end)};
  return NamedLabel{*id, words(1, numbers), colour_of(row[numbers], row[numbers + 1], row[numbers + 2])};
}

std::vector<NamedLabel> labels_in(std::string text) {
  constexpr const char* kRemedy =
      "give a colour table of 3D Slicer, FreeSurfer or ITK-SNAP, or a CSV with columns for id and name";
  if (contains(text, std::string_view("\0", 1))) fail("it is not UTF-8 text; {}", kRemedy);
  if (!contains(text, "\n")) std::ranges::replace(text, '\r', '\n');
  std::vector<NamedLabel> labels;
  std::optional<Columns> columns;
  size_t number = 0;
  for (const std::string_view line : split(without_bom(text), '\n')) {
    ++number;
    if (line.starts_with('#') || line.find_first_not_of(",; \t") == std::string_view::npos) continue;
    try {
      if (std::optional<NamedLabel> label = columns ? label_by_header(line, *columns) : label_by_shape(line)) {
        labels.push_back(std::move(*label));
      } else if (columns || !labels.empty()) {
        fail("{} has no whole number for a label", quote(line));
      } else if (const std::optional<Columns> header = Columns::in(line)) {
        columns = header;
      }
    } catch (const Error& error) {
      fail("in line {}, {}; correct or remove that line", number, error.what());
    }
  }
  if (labels.empty()) fail("it names no label; {}", kRemedy);
  return labels;
}

}  // namespace

std::optional<LabelId> to_label_id(std::string_view word) {
  const auto whole = [&]<class T>(T value) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc{} && end == word.data() + word.size() ? std::optional<LabelId>(value) : std::nullopt;
  };
  return word.starts_with('-') ? whole(int64_t{}) : whole(uint64_t{});
}

std::vector<NamedLabel> read_label_names(const std::string& path) {
  constexpr size_t kMostBytes = 64 << 20;
  std::vector<NamedLabel> labels;
  io::with_file_name(path, [&] {
    const io::BytesPointer bytes = io::open_file(path);
    if (bytes->capacity() > kMostBytes)
      fail("it is over {}, which no table of names is; check the name", describe_bytes(kMostBytes));
    labels = labels_in(bytes->read_text(0, bytes->capacity()));
  });
  return labels;
}

}  // namespace inkvis
