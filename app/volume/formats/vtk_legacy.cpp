// VTK's legacy .vtk files that hold structured points or a rectilinear grid. VTK's own reader loads every array whole
// and accepts a file that is cut short, so this one finds where each array lies and reads only the chosen one.
#include <charconv>

#include "volume/formats.hpp"
#include "volume/formats/vtk_grid.hpp"
#include "volume/io/compression.hpp"
#include "volume/io/encodings.hpp"
#include "volume/io/scanner.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"
#include "volume/resampling/other_grids.hpp"

namespace inkvis::io {
namespace {

/// Names hold spaces and the like as %20.
std::string decode_name(std::string_view word) {
  std::string name;
  for (size_t i = 0; i < word.size(); ++i) {
    uint8_t code = 0;
    const bool escaped = word[i] == '%' && i + 2 < word.size() &&
                         std::from_chars(&word[i + 1], &word[i + 2] + 1, code, 16).ptr == &word[i + 2] + 1;
    name += escaped ? static_cast<char>(code) : word[i];
    if (escaped) i += 2;
  }
  return printable(name);
}

Stored type_of(const std::string& name) {
  if (name == "vtkidtype") return Stored::int32;
  if (name == "long" || name == "unsigned_long") return name == "long" ? Stored::int64 : Stored::uint64;
  const auto type = stored_named(name.starts_with("vtktype") ? name.substr(7) : name);
  if (!type) fail("it has an array of the unsupported type {}; save it as .vti instead", quote(name));
  return *type;
}

BytesPointer open_values(const std::string& path, uint64_t start, bool binary, Stored type) {
  BytesPointer bytes = part_of(open_contents(path), start);
  return binary ? std::move(bytes) : from_numbers(std::move(bytes), type);
}

class Parser {
 public:
  explicit Parser(const Request& request) : request_(request), bytes_(open_contents(request.path)), scanner_(*bytes_) {}

  RowSource parse() {
    const std::string kind = read_preamble();
    rectilinear_ = lowered(kind) == "rectilinear_grid";
    if (!rectilinear_ && lowered(kind) != "structured_points") return open_other_grid(request_, kind);
    read_sections();
    if (!extent_) fail_truncated("it ends before giving its DIMENSIONS");
    place();
    const std::vector<ArrayInfo>& arrays = source_.info.arrays;
    const int index = choose_vtk_array(arrays, request_.options.array, active_);
    use_array(source_, index, extent_->points);
    attach_array(index, source_);
    Blanking blanking(extent_->points, arrays[index], request_);
    for (size_t i = 0; i < arrays.size(); ++i) {
      if (!blanking.wants(arrays[i])) continue;
      RowSource flags;
      attach_array(i, flags);
      blanking.add(arrays[i], flags);
    }
    blanking.apply(source_);
    return std::move(source_);
  }

  bool check_other_grid() {
    const bool is_unstructured = lowered(read_preamble()) == "unstructured_grid";
    points_ = 0;
    read_sections();
    if (points_ == 0) fail_truncated("it ends before giving its POINTS");
    return is_unstructured;
  }

 private:
  struct Location {
    uint64_t start;
    /// Whether its bytes are written as fractions of 255, as colours are in text.
    bool in_fractions = false;
  };

  void read_sections() {
    for (std::string key = keyword(); !key.empty(); key = keyword()) {
      if (!(points_ && pass_mesh_line(key)) && !read_grid_line(key) && !read_attribute(key)) {
        fail(
            "it holds {} where a keyword should be, so it is truncated or an array's size is wrong; get a fresh copy "
            "or export it again",
            quote(key));
      }
    }
  }

  bool pass_mesh_line(const std::string& key) {
    if (key == "points") {
      points_ = count("POINTS");
      last_components_ = 3;
      pass_values(lowered(word()), product({*points_, 3}));
    } else if (key == "cells") {
      const uint64_t cells = count("CELLS"), values = count("CELLS");
      last_components_ = 1;
      cells_ = has_offsets_ && cells > 0 ? cells - 1 : cells;
      if (!has_offsets_) return check_cell_sizes(pass_values("int", values), cells, values), true;
      for (const auto& [name, size] : {std::pair("offsets", cells), {"connectivity", values}}) {
        if (accept("metadata")) pass_metadata();
        if (size > 0 && !accept(name)) fail_damaged("its CELLS have no {}", name);
        if (size > 0) pass_values(lowered(word()), size);
      }
    } else if (key == "cell_types") {
      if (count("CELL_TYPES") != cells_) fail_damaged("its CELL_TYPES are not one for each of its {} cells", cells_);
      pass_values("int", cells_);
    } else if (!extent_ && (key == "point_data" || key == "cell_data")) {
      if (tuples_ = count("the count of samples"); tuples_ != (key == "cell_data" ? cells_ : points_))
        fail_damaged("its count of {} values does not match its points or cells", tuples_);
    } else {
      return false;
    }
    return true;
  }

  /// Before version 5, each cell's points follow their number.
  void check_cell_sizes(uint64_t start, uint64_t cells, uint64_t values) const {
    std::vector<int32_t> list(values);
    open_values(request_.path, start, binary_, Stored::int32)->read(0, std::as_writable_bytes(std::span(list)));
    uint64_t next = 0;
    for (; cells > 0 && next < values; --cells) next += 1 + uint64_t{value_at<uint32_t>(&list[next], binary_)};
    if (cells > 0 || next != values) fail_damaged("its CELLS do not have the sizes that it states");
  }

  void attach_array(size_t index, RowSource& source) const {
    const ArrayInfo& array = source_.info.arrays[index];
    source.type = *stored_named(array.type);
    const auto open = [path = request_.path, at = locations_[index], binary = binary_, type = source.type] {
      return at.in_fractions ? from_fractions(part_of(open_contents(path), at.start))
                             : open_values(path, at.start, binary, type);
    };
    const Extent extent = array.on_cells ? cells_of(extent_->points) : extent_->points;
    attach_packed(source, {open, grid_axes(extent, array.components), 0, binary_}, request_);
  }

  std::string keyword() { return lowered(scanner_.word()); }
  std::string word() { return std::string(scanner_.needed_word()); }
  uint64_t count(std::string_view field) { return count_of(scanner_.needed_word(), field); }

  std::vector<double> reals(size_t count, std::string_view field) {
    std::vector<double> values(count);
    for (double& value : values) value = real_of(scanner_.needed_word(), field);
    return values;
  }

  /// Reads the next word only if it is `key`.
  bool accept(std::string_view key) {
    const uint64_t start = scanner_.offset();
    if (keyword() == key) return true;
    scanner_.seek(start);
    return false;
  }

  /// Returns the kind of data set.
  std::string read_preamble() {
    if (!contains(lowered(scanner_.needed_word()), "#")) fail_damaged("it does not start with '# vtk DataFile'");
    const auto title = words_of(scanner_.needed_line());
    const double version = title.empty() ? 0 : to_real(title.back()).value_or(0);
    has_offsets_ = version >= 5 && version < 100;
    scanner_.needed_line();
    const std::string encoding = lowered(word());
    if (!is_one_of(encoding, {"ascii", "binary"}))
      fail_damaged("its third line is {}, not ASCII or BINARY", quote(encoding));
    binary_ = encoding == "binary";
    const std::string first = word();
    return lowered(first) == "dataset" ? word() : first;
  }

  bool read_grid_line(const std::string& key) {
    if (key == "dimensions" || key == "extent") {
      if (extent_) fail_damaged("it gives its size twice");
      const auto given = reals(key == "extent" ? 6 : 3, "DIMENSIONS");
      extent_ = VtkExtent::from(
          key == "extent" ? given : std::vector<double>{0, given[0] - 1, 0, given[1] - 1, 0, given[2] - 1});
    } else if (key == "spacing" || key == "aspect_ratio") {
      spacing_ = vector_at(reals(3, "SPACING").data());
    } else if (key == "origin") {
      origin_ = vector_at(reals(3, "ORIGIN").data());
    } else if (key == "direction") {
      direction_ = reals(9, "DIRECTION");
    } else if (is_one_of(key, {"x_coordinates", "y_coordinates", "z_coordinates"})) {
      read_coordinates(coordinates_[key[0] - 'x']);
    } else if (key == "point_data" || key == "cell_data") {
      on_cells_ = key == "cell_data";
      tuples_ = count("the count of samples");
      if (!extent_ || tuples_ != sample_count(on_cells_ ? cells_of(extent_->points) : extent_->points)) {
        fail_damaged("its count of {}{} does not match its DIMENSIONS", tuples_, on_cells_ ? " cells" : " points");
      }
    } else {
      return false;
    }
    return true;
  }

  void read_coordinates(std::vector<double>& coordinates) {
    const size_t size = checked_extent(count("the count of coordinates"), 1, 1).x;
    const std::string type_name = lowered(word());
    const Stored type = binary_ ? type_of(type_name) : Stored::float64;
    const uint64_t start = pass_values(type_name, size);
    std::vector<std::byte> values(size * size_of(type));
    open_values(request_.path, start, binary_, type)->read(0, values);
    if (binary_) swap_bytes(values, size_of(type));
    coordinates.resize(size);
    to_doubles(type, values.data(), 1, coordinates);
  }

  bool read_attribute(const std::string& key) {
    if (key == "metadata") {
      pass_metadata();
    } else if (key == "field") {
      read_field();
    } else if (key == "lookup_table") {
      word();
      pass_values(binary_ ? "uint8" : "float", product({count("LOOKUP_TABLE"), 4}));
    } else if (key == "scalars") {
      read_scalars();
    } else if (key == "color_scalars") {
      const std::string name = word();
      const uint64_t components = count("COLOR_SCALARS");
      if (add_array(name, "uint8", components, tuples_)) locations_.back().in_fractions = !binary_;
    } else if (key == "texture_coordinates") {
      const std::string name = word();
      const uint64_t components = count("TEXTURE_COORDINATES");
      add_array(name, word(), components, tuples_);
    } else if (is_one_of(key,
                         {"vectors", "normals", "tensors", "tensors6", "global_ids", "pedigree_ids", "edge_flags"})) {
      const std::string name = word();
      add_array(name, word(), key == "tensors" ? 9 : key == "tensors6" ? 6 : contains(key, "_") ? 1 : 3, tuples_);
    } else {
      return false;
    }
    return true;
  }

  /// It ends at a blank line, but a component without a name is a blank line too.
  void pass_metadata() {
    scanner_.line();
    for (auto line = scanner_.line(); line && !trimmed(*line).empty(); line = scanner_.line()) {
      if (trimmed(*line) != "COMPONENT_NAMES") continue;
      for (uint64_t i = 0; i < last_components_; ++i) scanner_.needed_line();
    }
  }

  void read_scalars() {
    const std::string name = word();
    const std::string type = word();
    const auto rest = words_of(scanner_.needed_line());
    const uint64_t components = rest.empty() ? 1 : count_of(rest[0], "SCALARS");
    // The table's line is required, but hand-written files leave it out.
    const uint64_t next_line = scanner_.offset();
    if (accept("lookup_table")) {
      word();
    } else {
      scanner_.seek(next_line - 1);
    }
    if (add_array(name, type, components, tuples_) && (active_.empty() || (active_on_cells_ && !on_cells_))) {
      active_ = source_.info.arrays.back().name;
      active_on_cells_ = on_cells_;
    }
  }

  void read_field() {
    word();
    for (uint64_t arrays = count("FIELD"); arrays > 0; --arrays) {
      if (accept("metadata")) pass_metadata();
      const std::string name = word();
      if (name == "NULL_ARRAY") continue;
      const uint64_t components = count("FIELD");
      const uint64_t tuples = count("FIELD");
      add_array(name, word(), components, tuples);
    }
  }

  /// Passes over the values, and lists the array if it holds numbers for each point or cell.
  bool add_array(const std::string& name, const std::string& type_name, uint64_t components, uint64_t tuples) {
    const std::string type = lowered(type_name);
    last_components_ = components;
    const uint64_t start = pass_values(type, product({components, tuples}));
    if (tuples == 0 || tuples != tuples_ || is_one_of(type, {"bit", "string", "utf8_string"})) return false;
    source_.info.arrays.push_back(
        {decode_name(name), std::string(name_of(type_of(type))), checked_components(components), on_cells_});
    locations_.push_back({start});
    return true;
  }

  /// From within the line that announces `count` values, moves past them. Returns where they start.
  uint64_t pass_values(const std::string& type, uint64_t count) {
    const bool strings = contains(type, "string");
    if (binary_ || strings) scanner_.line();
    const uint64_t start = scanner_.offset();
    if (strings) {
      for (; count > 0; --count) pass_string();
    } else if (binary_) {
      pass_bytes(type == "bit" ? divide_up<uint64_t>(count, 8) : product({count, size_of(type_of(type))}));
    } else {
      constexpr uint64_t kBatch = 1 << 20;
      for (; count > 0; count -= std::min(count, kBatch)) {
        request_.check_cancelled();
        scanner_.skip_words(std::min(count, kBatch));
      }
    }
    return start;
  }

  void pass_bytes(uint64_t count) {
    const uint64_t end = sum({scanner_.offset(), count});
    bytes_->require(end);
    scanner_.seek(end);
  }

  /// In binary, the top two bits of a string's length say how many bytes the length takes.
  void pass_string() {
    if (!binary_) {
      scanner_.needed_line();
      return;
    }
    const std::string prefix = bytes_->read_text(scanner_.offset(), 8);
    const size_t size = prefix.empty() ? 1 : 8 >> (static_cast<uint8_t>(prefix[0]) >> 6);
    if (prefix.size() < size) fail_truncated("it ends within an array of strings");
    uint64_t length = prefix[0] & 0x3F;
    for (size_t i = 1; i < size; ++i) length = length << 8 | static_cast<uint8_t>(prefix[i]);
    pass_bytes(sum({size, length}));
  }

  void place() {
    Geometry& geometry = source_.info.geometry;
    if (!rectilinear_) {
      geometry = image_geometry(*extent_, origin_, spacing_.value_or(Double3{1, 1, 1}), direction_);
      source_.has_spacing = spacing_.has_value();
      return;
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (std::ssize(coordinates_[axis]) != extent_->points[axis]) {
        fail_damaged("axis {} has {} coordinates for {} points", axis, coordinates_[axis].size(),
                     extent_->points[axis]);
      }
      set_positions(geometry, axis, coordinates_[axis]);
    }
  }

  const Request& request_;
  BytesPointer bytes_;
  Scanner scanner_;
  bool binary_ = false, rectilinear_ = false, has_offsets_ = false;
  /// Set for a grid that is not regular, which is only checked.
  std::optional<uint64_t> points_;
  uint64_t cells_ = 0;

  std::optional<VtkExtent> extent_;
  std::optional<Double3> spacing_;
  Double3 origin_;
  std::vector<double> direction_;
  std::array<std::vector<double>, 3> coordinates_;

  /// Of the POINT_DATA or CELL_DATA section that is being read.
  uint64_t tuples_ = 0;
  bool on_cells_ = false;
  uint64_t last_components_ = 1;

  RowSource source_;
  /// One for each of the source's arrays.
  std::vector<Location> locations_;
  std::string active_;
  bool active_on_cells_ = false;
};

}  // namespace

bool check_legacy_grid(const Request& request) { return Parser(request).check_other_grid(); }

RowSource open_vtk_legacy(const Request& request) { return Parser(request).parse(); }

}  // namespace inkvis::io
