#include "volume/named_labels.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "volume/label_columns.hpp"
#include "volume/row_source.hpp"

namespace inkvis {
namespace {

using io::Cells;
using io::fail;
using io::id_in_cell;
using io::LabelColumns;

/// Fields may be in double quotes, which a second one escapes. A space as the separator stands for any white space.
/// `is_open` is set to whether the line ends within quotes.
Cells fields_of(std::string_view line, char separator, bool* is_open = nullptr) {
  Cells fields(1);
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
  if (is_open != nullptr) *is_open = is_quoted;
  for (std::string& field : fields) field = std::string(trimmed(field));
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

bool is_hex(std::string_view digits) {
  return digits.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}
bool is_number(std::string_view field) { return io::to_real(field).has_value(); }

Float3 colour_of(std::string_view red, std::string_view green, std::string_view blue) {
  const auto channel = [](std::string_view field) {
    const double value = io::to_real(field).value_or(NAN);
    if (!(value >= 0 && value <= 255)) fail("{} is not a colour value from 0 to 255", quote(field));
    return static_cast<float>(value / 255);
  };
  return {channel(red), channel(green), channel(blue)};
}

/// Such as #ff8000 or (255, 128, 0). An opacity may follow.
std::optional<Float3> colour_in_cell(std::string_view cell) {
  const std::vector<std::string_view> words = words_of(cell.substr(cell.find_first_of("([") + 1), " ,)]");
  if ((words.size() == 3 || words.size() == 4) && std::ranges::all_of(words, is_number))
    return colour_of(words[0], words[1], words[2]);
  return colour_from_hex(cell);
}

/// Unset for a row that has no id. A colour that cannot be read is added to `unread`.
std::optional<NamedLabel> label_by_header(const Cells& row, const LabelColumns& columns,
                                          std::vector<std::string>& unread) {
  const auto at = [&](size_t column) { return column < row.size() ? std::string_view(row[column]) : ""; };
  const std::optional<LabelId> id = id_in_cell(at(columns.id));
  if (!id) return std::nullopt;
  std::string name(at(columns.name));
  std::ranges::replace(name, '\n', ' ');
  NamedLabel label{*id, printable(name),
                   at(columns.channels[0]).empty()
                       ? colour_in_cell(at(columns.colour))
                       : colour_of(at(columns.channels[0]), at(columns.channels[1]), at(columns.channels[2]))};
  if (!label.colour && !is_one_of(lowered(at(columns.colour)), {"", "n/a", "na", "nan", "none"}))
    unread.push_back(quote(at(columns.colour)));
  return label;
}

/// Unset for a line that has no id. These are its forms, of which the last is ITK-SNAP's:
/// `id name`, `id name r g b a`, `id r g b name` and `id r g b a 1 1 "name"`. The first may be `id = name`.
std::optional<NamedLabel> label_by_shape(std::string_view line, char space = ' ') {
  const size_t end_of_id = std::min(line.find_first_of(" \t,;=:"), line.size());
  const std::string_view rest = trimmed(line.substr(end_of_id));
  // A title may begin with a time of day.
  const bool is_pair = rest.starts_with('=') || (rest.size() > 1 && rest[0] == ':' && !is_digit(rest[1]));
  const Cells row = is_pair ? Cells{std::string(line.substr(0, end_of_id)), std::string(trimmed(rest.substr(1)))}
                            : fields_of(line, rest.find_first_of(",;") == 0 ? rest[0] : space);
  const std::optional<LabelId> id = row.empty() ? std::nullopt : id_in_cell(row[0]);
  if (!id) return std::nullopt;
  const auto words = [&](size_t from, size_t to) {
    return printable(join({row.begin() + static_cast<ptrdiff_t>(from), row.begin() + static_cast<ptrdiff_t>(to)}, " "));
  };
  if (row.size() >= 7 && std::all_of(row.begin(), row.begin() + 7, is_number))
    return NamedLabel{*id, words(7, row.size()), colour_of(row[1], row[2], row[3])};
  if (row.size() >= 4 && row.size() <= 5 && std::ranges::all_of(row, is_number))
    return NamedLabel{*id, "", colour_of(row[1], row[2], row[3])};
  if (const size_t name = std::ranges::find_if_not(row, is_number) - row.begin();
      name >= 4 && name < row.size() && !row[name].starts_with('#'))
    return NamedLabel{*id, words(name, row.size()), colour_of(row[1], row[2], row[3])};
  // "Cell #2" is a name.
  const auto is_comment = [&](size_t i) {
    const bool counts = row[i].size() <= 5 && !row[i].starts_with("#0") && !is_number(row[i - 1]);
    return row[i].starts_with('#') && !(counts && to_label_id(row[i].substr(1)));
  };
  size_t end = std::min<size_t>(2, row.size());
  while (end < row.size() && !is_comment(end)) ++end;
  size_t numbers = end;
  while (numbers > 2 && end - numbers < 4 && is_number(row[numbers - 1])) --numbers;
  if (end - numbers < 3) return NamedLabel{*id, words(1, end)};
  return NamedLabel{*id, words(1, numbers), colour_of(row[numbers], row[numbers + 1], row[numbers + 2])};
}

/// Reads the lines of one table. Titles may come before its header or its first label.
class NameTable {
 public:
  explicit NameTable(std::string_view text) : text_(text), lines_(split(text, '\n')) {}

  LabelNames read() const {
    for (size_t line = 0; line < lines_.size(); ++line) {
      if (const std::optional<char> separator = separator_of_header(line)) return by_header(line, *separator);
      if (is_row(line) && at_line(line, [&] { return label_by_shape(lines_[line]); })) return {by_shape(line)};
    }
    return {};
  }

 private:
  /// What starts with a # is a comment, unless that is a colour.
  bool is_row(size_t line) const {
    const std::string_view text = lines_[line], first = text.substr(0, text.find_first_of(",;\t"));
    if (text.starts_with('#')) return first.size() == 7 && first != text && is_hex(first.substr(1));
    return text.find_first_not_of(",; \t") != std::string_view::npos;
  }
  size_t next_row(size_t line) const {
    ++line;
    while (line < lines_.size() && !is_row(line)) ++line;
    return line;
  }

  /// A tab at the start of a line may end an empty cell.
  std::string_view text_at(size_t line, char separator) const {
    const char* start = lines_[line].data();
    while (separator == '\t' && start != text_.data() && start[-1] == '\t') --start;
    return {start, lines_[line].data() + lines_[line].size()};
  }
  Cells cells_at(size_t line, char separator) const { return fields_of(text_at(line, separator), separator); }

  template <class Work>
  static std::optional<NamedLabel> at_line(size_t line, Work work) try {
    return work();
  } catch (const Error& error) {
    fail("in line {}, {}; correct or remove that line", line + 1, error.what());
  }
  template <class Work>
  NamedLabel label_at(size_t line, Work work) const {
    const auto checked = [&] {
      std::optional<NamedLabel> label = work();
      if (!label) fail("{} has no whole number for a label", quote(lines_[line]));
      return label;
    };
    return at_line(line, checked).value();
  }

  /// The colour tables' own headings are comments or have spaces in them, and those go by shape. So such a line only
  /// counts if it has a cell for each of the next row's.
  std::optional<char> separator_of_header(size_t line) const {
    if (next_row(line) == lines_.size() || (!is_row(line) && next_row(line) != line + 1)) return std::nullopt;
    for (const char separator : is_row(line) ? std::string_view("\t,; ") : std::string_view(",;")) {
      const Cells cells = cells_at(line, separator), next = cells_at(next_row(line), separator);
      if (std::ranges::any_of(cells, is_number) || !LabelColumns::is_header(cells)) continue;
      const bool has_row_names = next.size() == cells.size() + 1 && is_number(next[0]) && is_number(next[1]);
      if ((is_row(line) && (separator != ' ' || has_row_names || lines_[line].starts_with('"'))) ||
          (cells.size() == next.size() && std::ranges::any_of(next, is_number)))
        return separator;
    }
    return std::nullopt;
  }

  /// A cell in quotes may have line breaks, so this moves `line` on to the row's last.
  Cells take_row(size_t& line, char separator) const {
    constexpr size_t kMostLines = 20;
    const size_t first = line, end = std::min(first + kMostLines, lines_.size());
    std::string text(text_at(first, separator));
    for (; line < end; ++line) {
      if (line > first) text.append("\n").append(lines_[line]);
      bool is_open = false;
      if (Cells cells = fields_of(text, separator, &is_open); !is_open) return cells;
    }
    fail("in line {}, a quotation mark is never closed; correct or remove that line", first + 1);
  }

  LabelNames by_header(size_t header, char separator) const {
    std::vector<Cells> rows;
    std::vector<size_t> starts;
    for (size_t line = next_row(header); line < lines_.size(); line = next_row(line)) {
      starts.push_back(line);
      rows.push_back(take_row(line, separator));
    }
    LabelNames names;
    const LabelColumns columns = LabelColumns::of(cells_at(header, separator), rows, names);
    // Someone who types a comma in the last column, and no quotes, puts a space after it. A spreadsheet does not.
    for (size_t i = 0; i < rows.size() && columns.name + 1 == columns.count; ++i) {
      if (rows[i].size() <= columns.count || std::ranges::any_of(std::span(rows[i]).subspan(columns.count), is_number))
        continue;
      const std::string whole = join({rows[i].begin() + static_cast<ptrdiff_t>(columns.name), rows[i].end()}, ", ");
      if (lines_[starts[i]].ends_with(whole)) rows[i][columns.name] = whole;
    }
    std::vector<std::string> unread;
    for (size_t i = 0; i < rows.size(); ++i)
      names.labels.push_back(label_at(starts[i], [&] { return label_by_header(rows[i], columns, unread); }));
    if (!unread.empty())
      names.notes.push_back(
          fmt::format("Of the table's colours, {} cannot be read; write each like #ff8000.", listed(unread)));
    return names;
  }

  /// Some of FreeSurfer's tables end each line with one more number.
  bool has_tissue_types(size_t first) const {
    for (size_t line = first; line < lines_.size(); line = next_row(line)) {
      const Cells cells = cells_at(line, ' ');
      if (cells.size() != 7 || is_number(cells[1]) || std::ranges::count_if(cells, is_number) != 6) return false;
    }
    return true;
  }

  /// The lines of AAL's tables are `id name code`, and a code has four digits or repeats the id. Otherwise, or where
  /// names repeat as in `3 Rib 3`, the number is part of the name.
  bool has_codes(size_t first) const {
    constexpr size_t kFewestRows = 8;
    std::set<std::string> names;
    for (size_t line = first; line < lines_.size(); line = next_row(line)) {
      const Cells cells = cells_at(line, ' ');
      if (cells.size() != 3 || is_number(cells[1]) || !names.insert(cells[1]).second) return false;
      if (!is_number(cells[2]) || (cells[2].size() != 4 && cells[2] != cells[0])) return false;
    }
    return names.size() >= kFewestRows;
  }

  /// Tabs also merely line up colour tables. So they count only if they part every line into an id, a name and as many
  /// numbers, and some name does not end in what could be one more.
  bool has_tab_columns(size_t first) const {
    const size_t count = cells_at(first, '\t').size();
    bool has_plain_name = false;
    for (size_t line = first; line < lines_.size(); line = next_row(line)) {
      const Cells cells = cells_at(line, '\t');
      if (cells.size() != count || count < 5 || count > 6 || cells[1].empty() || is_number(cells[1]) ||
          std::ranges::count_if(cells, is_number) + 1 != std::ssize(cells))
        return false;
      has_plain_name = has_plain_name || !is_number(cells[1].substr(cells[1].rfind(' ') + 1));
    }
    return has_plain_name || count == 6;
  }

  std::vector<NamedLabel> by_shape(size_t first) const {
    std::vector<NamedLabel> labels;
    const char space = has_tab_columns(first) ? '\t' : ' ';
    const bool drops_last = space == ' ' && (has_tissue_types(first) || has_codes(first));
    for (size_t line = first; line < lines_.size(); line = next_row(line)) {
      const std::string_view text =
          lines_[line].substr(0, drops_last ? lines_[line].find_last_of(" \t") : std::string_view::npos);
      labels.push_back(label_at(line, [&] { return label_by_shape(text, space); }));
    }
    // Under headings that are not known, a name of several cells is really several columns.
    for (const char separator : {'\t', ',', ';'}) {
      const Cells cells = cells_at(first, separator);
      const auto is_name = [&](const std::string& cell) { return printable(cell) == labels[0].name; };
      if (cells.size() < 3 || labels[0].name.empty() || std::ranges::any_of(cells, is_name)) continue;
      for (size_t line = 0; line < first; ++line) {
        if (is_row(line) && cells_at(line, separator).size() == cells.size())
          fail("its header {} does not say which columns hold the ids and the names; head them with 'id' and 'name'",
               quote(lines_[line]));
      }
    }
    return labels;
  }

  std::string_view text_;
  /// Trimmed.
  std::vector<std::string_view> lines_;
};

/// A table with no colour value above 1 gives fractions.
void scale_fractions(std::vector<NamedLabel>& labels) {
  const auto is_bright = [](const NamedLabel& label) {
    return label.colour && std::max({label.colour->x, label.colour->y, label.colour->z}) > 1.001F / 255;
  };
  if (std::ranges::any_of(labels, is_bright)) return;
  for (NamedLabel& label : labels) {
    if (label.colour) label.colour = lesser(*label.colour * 255, Float3{1, 1, 1});
  }
}

LabelNames labels_in(std::string text) {
  constexpr const char* kRemedy =
      "give a colour table of 3D Slicer, FreeSurfer or ITK-SNAP, or a CSV with columns for id and name";
  if (contains(text, std::string_view("\0", 1))) fail("it is not UTF-8 text; {}", kRemedy);
  if (!contains(text, "\n")) std::ranges::replace(text, '\r', '\n');
  LabelNames names = NameTable(without_bom(text)).read();
  if (names.labels.empty()) fail("it names no label; {}", kRemedy);
  scale_fractions(names.labels);
  if (std::ranges::any_of(names.labels, [](const NamedLabel& label) { return contains(label.name, "\uFFFD"); }))
    names.notes.emplace_back("Some letters in the table's names are lost; save it as UTF-8.");
  return names;
}

}  // namespace

std::optional<LabelId> to_label_id(std::string_view word) {
  const auto whole = [&]<class T>(T value) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc{} && end == word.data() + word.size() ? std::optional<LabelId>(value) : std::nullopt;
  };
  return word.starts_with('-') ? whole(int64_t{}) : whole(uint64_t{});
}

std::optional<Float3> colour_from_hex(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('#') ? 1 : 0);
  const bool is_short = digits.size() == 3 && text.starts_with('#');
  if ((!is_short && digits.size() != 6 && digits.size() != 8) || !is_hex(digits)) return std::nullopt;
  Float3 colour;
  for (size_t i = 0, width = is_short ? 1 : 2; i < 3; ++i) {
    int value = 0;
    std::from_chars(digits.data() + i * width, digits.data() + (i + 1) * width, value, 16);
    colour[static_cast<int>(i)] = static_cast<float>(value) / (is_short ? 15.0F : 255.0F);
  }
  return colour;
}

LabelNames read_label_names(const std::string& path) {
  constexpr size_t kMostBytes = 64 << 20;
  LabelNames names;
  io::with_file_name(path, [&] {
    const io::BytesPointer bytes = io::open_file(path);
    if (bytes->capacity() > kMostBytes)
      fail("it is over {}, which no table of names is; check the name", describe_bytes(kMostBytes));
    names = labels_in(bytes->read_text(0, bytes->capacity()));
  });
  return names;
}

LabelNames read_label_names(const std::string& path, std::span<const LabelId> present) {
  LabelNames names = read_label_names(path);
  const auto is_present = [&](LabelId id) { return std::binary_search(present.begin(), present.end(), id); };
  const auto named = std::ranges::count_if(names.labels, is_present, &NamedLabel::id);
  for (const LabelNames::Numbering& rival : names.rivals) {
    const auto fitting = std::ranges::count_if(rival.numbers, is_present);
    if (fitting > named) {
      io::with_file_name(path, [&] {
        fail("its column {} has more of the map's labels than {} does; head the right one with 'LabelValue'",
             quote(rival.heading), quote(names.id_heading));
      });
    }
    if (fitting == named && named > 0) names.notes.push_back(io::choice_of_ids(names.id_heading, rival.heading));
  }
  if (named == 0 && !present.empty()) names.notes.emplace_back("The table names none of the labels that are here.");
  return names;
}

}  // namespace inkvis
