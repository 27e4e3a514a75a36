// Teem's NRRD, versions 1 to 5: .nrrd with the samples attached, or .nhdr with them in other files.
#include <limits>

#include "volume/formats.hpp"
#include "volume/formats/segment_names.hpp"
#include "volume/formats/text_header.hpp"
#include "volume/io/compression.hpp"
#include "volume/io/encodings.hpp"
#include "volume/io/paths.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
constexpr size_t kMostAxes = 16;

struct Axis {
  uint64_t size = 0;
  std::string kind, unit;
  bool node_centred = false;
  double spacing = kUnknown, min = kUnknown, max = kUnknown;
  /// Empty for an axis that is not in space. A fourth entry is time.
  std::vector<double> direction;
  Role role = Role::space;
};

/// Reads up to the blank line, or the list of files, that ends the header.
Fields read_nrrd_fields(Scanner& scanner, KeyValues& keys) {
  if (!scanner.needed_line().starts_with("NRRD0")) fail_damaged("it does not start with NRRD000");
  Fields fields;
  for (auto line = scanner.line(); line && !trimmed(*line).empty(); line = scanner.line()) {
    if (trimmed(*line).starts_with('#')) continue;
    const size_t colon = line->find(':');
    if (colon == std::string_view::npos) {
      fail("the header line {} is no field; the file is truncated, or lacks a blank line before its data",
           quote(*line));
    }
    if (const size_t sign = line->find(":="); sign < line->find(": ")) {
      keys.emplace_back(trimmed(line->substr(0, sign)), trimmed(line->substr(sign + 2)));
      continue;
    }
    fields.set(line->substr(0, colon), line->substr(colon + 1));
    if (const auto file = fields.find({"data file"}); file && (*file == "LIST" || file->starts_with("LIST "))) break;
  }
  return fields;
}

/// Words, "quoted strings" without their quotes, and (vectors) with their brackets.
std::vector<std::string_view> items_of(std::string_view text) {
  std::vector<std::string_view> items;
  for (text = trimmed(text); !text.empty(); text = trimmed(text)) {
    const bool quoted = text[0] == '"', vector = text[0] == '(';
    const size_t end = std::min(text.find_first_of(quoted ? "\"" : vector ? ")" : " \t", 1), text.size());
    items.push_back(quoted ? text.substr(1, end - 1) : text.substr(0, end + (vector ? 1 : 0)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return items;
}

/// Empty for "none", which some writers spell as a vector of NaNs.
std::vector<double> vector_of(std::string_view item, std::string_view field) {
  std::vector<double> values;
  if (lowered(item) == "none") return values;
  for (const std::string_view word : words_of(item, "(), \t")) values.push_back(real_of(word, field));
  if (values.empty() || values.size() > 4) fail_damaged("{} holds {}, which is not a vector", field, quote(item));
  if (std::isnan(values[0])) return {};
  values.resize(4);
  return values;
}

std::vector<Axis> read_axes(const Fields& fields) {
  const uint64_t dimension = count_of(fields.needed("dimension"), "dimension");
  if (dimension < 1 || dimension > kMostAxes) fail_damaged("it claims {} dimensions", dimension);
  std::vector<Axis> axes(dimension);
  const auto each = [&](std::string_view name, bool vital, auto read) {
    const auto items = items_of(fields.find({name}).value_or(""));
    if (items.size() == dimension) {
      for (size_t i = 0; i < dimension; ++i) read(axes[i], items[i]);
    } else if (vital && !items.empty()) {
      fail_damaged("it has {} dimensions, but '{}' has {} entries", dimension, name, items.size());
    }
  };
  fields.needed("sizes");
  each("sizes", true, [](Axis& axis, auto item) { axis.size = count_of(item, "sizes"); });
  each("kinds", false,
       [](Axis& axis, auto item) { axis.kind = is_one_of(item, {"???", "none"}) ? "" : lowered(item); });
  each("units", false, [](Axis& axis, auto item) { axis.unit = item; });
  for (const char* name : {"centers", "centerings"}) {
    each(name, false, [](Axis& axis, auto item) { axis.node_centred = lowered(item) == "node"; });
  }
  each("spacings", true, [](Axis& axis, auto item) { axis.spacing = real_of(item, "spacings"); });
  each("axis mins", true, [](Axis& axis, auto item) { axis.min = real_of(item, "axis mins"); });
  each("axis maxs", true, [](Axis& axis, auto item) { axis.max = real_of(item, "axis maxs"); });
  each("space directions", true, [](Axis& axis, auto item) { axis.direction = vector_of(item, "space directions"); });
  return axes;
}

/// Decides which axes are space, time and components: by direction, then kind, then spacing, then size.
void assign_roles(std::vector<Axis>& axes, const LoadOptions& options, RowSource& source) {
  const bool directed = std::any_of(axes.begin(), axes.end(), [](const Axis& axis) { return !axis.direction.empty(); });
  std::vector<Axis*> space;
  for (Axis& axis : axes) {
    const bool in_space =
        directed ? !axis.direction.empty() && (axis.direction[3] == 0 || length(vector_at(axis.direction.data())) > 0)
                 : is_one_of(axis.kind, {"", "domain", "space"});
    if (in_space) space.push_back(&axis);
  }
  const auto is_unspaced = [](const Axis* axis) { return std::isnan(axis->spacing) && axis->kind.empty(); };
  if (space.size() > 3 && std::count_if(space.begin(), space.end(), is_unspaced) + 3 == std::ssize(space)) {
    std::erase_if(space, is_unspaced);
  }
  if (space.size() > 3) {
    const bool leading = !directed && space[0]->kind.empty() && space[0]->size <= 4;
    if (leading) space.erase(space.begin());
    space.resize(3);
    if (!directed)
      source.note("The header does not say which axes are space, so the {}",
                  leading ? "first is taken as components." : "first three are.");
  }

  const bool has_time = std::any_of(axes.begin(), axes.end(), [](const Axis& axis) { return axis.kind == "time"; });
  const bool has_planes = options.as_labels && source.info.is_segmentation;
  const bool wants_components =
      axes.size() == 4 && (options.component.value_or(0) > 0 || options.magnitude || has_planes);
  for (Axis& axis : axes) {
    if (std::find(space.begin(), space.end(), &axis) != space.end()) continue;
    // A list, such as diffusion gradients or a 3D Slicer sequence, serves as whichever is asked for.
    const bool open = is_one_of(axis.kind, {"", "list", "domain", "space"});
    const bool leads = &axis == axes.data() && options.time == 0 && (axis.kind.empty() || axes.size() > 4);
    axis.role =
        axis.kind == "time" || (open && !leads && !wants_components && !has_time) ? Role::time : Role::component;
    source.is_vector |= contains(axis.kind, "vector") || contains(axis.kind, "gradient") ||
                        is_one_of(axis.kind, {"normal", "3-normal", "complex"});
  }
}

std::vector<std::string> nrrd_data_files(std::string_view value, Scanner& scanner, const std::string& header) {
  const auto words = words_of(value);
  if (words.empty()) fail_truncated("'data file' names no file");
  if (words[0] == "LIST") return listed_files(scanner, header);
  if (words.size() < 4 || !contains(words[0], "%")) return {referred_file(header, value)};
  return numbered_files(header, words[0], integer_of(words[1], "data file"), integer_of(words[2], "data file"),
                        integer_of(words[3], "data file"));
}

void attach_nrrd_data(const Fields& fields, Scanner& scanner, const Request& request, RowSource& source,
                      Packed& packed) {
  const std::string encoding = lowered(fields.needed("encoding"));
  const bool text = is_one_of(encoding, {"ascii", "text", "txt"});
  const bool gzip = is_one_of(encoding, {"gzip", "gz"}), bzip2 = is_one_of(encoding, {"bzip2", "bz2"});
  if (!text && !gzip && !bzip2 && !is_one_of(encoding, {"raw", "hex"})) {
    fail("its encoding {} is not supported; save it as raw, gzip, bzip2, ascii or hex", quote(encoding));
  }
  if (!text && size_of(source.type) > 1) {
    const std::string endian = lowered(fields.find({"endian"}).value_or(""));
    if (endian.empty()) source.note("The header gives no byte order, so little-endian is assumed.");
    if (!is_one_of(endian, {"", "little", "big"})) fail_damaged("its byte order is {}", quote(endian));
    packed.big_endian = endian == "big";
  }

  const auto detached = fields.find({"data file"});
  const uint64_t start = detached ? 0 : scanner.offset();
  const uint64_t lines = count_of(fields.find({"line skip"}).value_or("0"), "line skip");
  const int64_t skip = integer_of(fields.find({"byte skip"}).value_or("0"), "byte skip");
  if (skip < -1 || (skip == -1 && (text || encoding == "hex"))) fail_damaged("its byte skip is {}", skip);

  // Lines are skipped in the file, and bytes in the decompressed data.
  const auto decode = [=, type = source.type, attached = !detached](const std::string& path, uint64_t size) {
    BytesPointer bytes = part_of(attached ? open_contents(path) : open_file(path), start);
    if (lines > 0) {
      Scanner skipper(*bytes);
      for (uint64_t i = 0; i < lines; ++i) {
        if (!skipper.line()) fail_truncated("it ends within the lines to skip");
      }
      bytes = part_of(std::move(bytes), skipper.offset());
    }
    if (gzip || bzip2) bytes = decompressed(std::move(bytes), gzip ? Compression::wrapped_deflate : Compression::bzip2);
    bytes = skip < 0 ? tail_of(std::move(bytes), size) : part_of(std::move(bytes), skip);
    if (text) return from_numbers(std::move(bytes), type);
    return encoding == "hex" ? from_hex(std::move(bytes)) : std::move(bytes);
  };
  source.info.files = detached ? nrrd_data_files(*detached, scanner, request.path) : std::vector{request.path};
  packed.bytes = spread_over(source.info.files, product({packed.values(), size_of(source.type)}), decode);
}

/// For an axis without a direction. Cell centring is the format's default.
struct Ruler {
  double first, step;

  explicit Ruler(const Axis& axis) {
    const auto intervals = static_cast<double>(axis.size - (axis.node_centred ? 1 : 0));
    step = std::isnan(axis.spacing) ? (axis.max - axis.min) / intervals : axis.spacing;
    first = std::isnan(axis.min) ? 0 : axis.min + (axis.node_centred || !std::isfinite(step) ? 0 : step / 2);
  }
};

void place_nrrd(const Fields& fields, const std::vector<Axis>& axes, const Request& request, RowSource& source) {
  Geometry& geometry = source.info.geometry;
  const auto origin = vector_of(fields.find({"space origin"}).value_or("none"), "space origin");
  int index = 0;
  for (const Axis& axis : axes) {
    const Ruler ruler(axis);
    if (axis.role == Role::time && axis.size == source.info.times.size()) {
      const bool directed = !axis.direction.empty() && !origin.empty();
      set_steps(source, axis.size, request.options.time, directed ? origin[3] : ruler.first,
                directed ? axis.direction[3] : ruler.step);
      const auto units = items_of(fields.find({"space units"}).value_or(""));
      if ((directed ? axis.direction[3] : ruler.step) > 0)
        source.info.time_unit = printable(directed && units.size() > 3 ? std::string(units[3]) : axis.unit);
    }
    if (axis.role != Role::space) continue;
    Double3& column = geometry.axes.column[index];
    if (geometry.unit.empty()) geometry.unit = unit_named(axis.unit);
    if (axis.direction.empty()) {
      const double ratio = unit_ratio(axis.unit, source);
      column = column * (ruler.step * ratio);
      geometry.origin[index] = ruler.first * ratio;
    } else {
      column = vector_at(axis.direction.data());
    }
    ++index;
  }
  if (index == 2) geometry.axes.column[2] = {};  // Completed later, at right angles to the picture.
  if (!origin.empty()) geometry.origin = vector_at(origin.data());
  if (const auto units = items_of(fields.find({"space units"}).value_or("")); !units.empty()) {
    // These are the units of the world's axes, so of each vector's components.
    geometry.unit = unit_named(units[0]);
    Double3 ratios{1, 1, 1};
    for (int i = 1; i < std::min<int>(3, std::ssize(units)); ++i) ratios[i] = unit_ratio(units[i], source);
    geometry.origin = geometry.origin * ratios;
    for (Double3& column : geometry.axes.column) column = column * ratios;
  }
  source.info.value_unit = printable(fields.find({"sample units"}).value_or(""));
  std::erase(source.info.value_unit, '"');

  std::string space = lowered(fields.find({"space"}).value_or(""));
  std::replace_if(space.begin(), space.end(), [](char c) { return c == ' ' || c == '_'; }, '-');
  if (space.starts_with("ras") || space.starts_with("right-anterior-superior")) geometry.space = Space::ras;
  if (space.starts_with("lps") || space.starts_with("left-posterior-superior")) geometry.space = Space::lps;
  if (space.starts_with("las") || space.starts_with("left-anterior-superior")) {
    geometry.space = Space::las;
  }
}

}  // namespace

RowSource open_nrrd(const Request& request) {
  const BytesPointer bytes = open_contents(request.path);
  Scanner scanner(*bytes);
  KeyValues keys;
  const Fields fields = read_nrrd_fields(scanner, keys);

  RowSource source;
  const auto type = stored_named(fields.needed("type"));
  if (!type) fail("its type {} is not a number; convert it to float", quote(fields.needed("type")));
  source.type = *type;
  std::vector<Axis> axes = read_axes(fields);
  read_slicer_segments(keys, axes.size() > 3, source.info);
  assign_roles(axes, request.options, source);

  Packed packed;
  for (const Axis& axis : axes) packed.axes.push_back({axis.role, axis.size});
  attach_nrrd_data(fields, scanner, request, source, packed);
  attach_packed(source, packed, request);
  if (request.options.as_labels && source.info.is_segmentation) source.info.label_planes = source.components;
  place_nrrd(fields, axes, request, source);
  return source;
}

}  // namespace inkvis::io
