// NumPy's .npy files, versions 1 to 3. The shape is (z, y, x), with perhaps time before or components after.
#include "volume/formats.hpp"
#include "volume/formats/binary_header.hpp"
#include "volume/io/compression.hpp"
#include "volume/packed.hpp"

namespace inkvis::io {
namespace {

constexpr size_t kLongestHeader = size_t{1} << 20;
/// A last axis of four or more dimensions that is no longer than this holds components.
constexpr uint64_t kMostComponents = 4;

/// The header is a Python dictionary; this is its text from the value of `key` on.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) fail_damaged("its header has no {}", key);
  return trimmed(dictionary.substr(colon + 1));
}

/// Returns the values in a sample: 2 for complex numbers.
uint64_t set_npy_type(std::string_view value, RowSource& source, Packed& packed) {
  const auto words = words_of(value, "'\"");
  std::string_view code = words.empty() || value.starts_with('[') ? "" : words[0];
  packed.big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (const int64_t size = code.empty() ? 0 : to_integer(code.substr(1)).value_or(0); size > 0 && size <= 16) {
    source.is_vector = code[0] == 'c';
    const auto type =
        source.is_vector ? stored_sized('f', size / 2) : stored_sized(code[0] == 'b' ? 'u' : code[0], size);
    if (type) {
      source.type = *type;
      return source.is_vector ? 2 : 1;
    }
  }
  fail("its dtype is not a plain number; save array.astype('float32') instead");
}

/// Slowest first, as in the shape.
std::vector<PackedAxis> axes_of(std::string_view value, const LoadOptions& options, RowSource& source) {
  std::vector<PackedAxis> axes;
  for (const std::string_view size : words_of(value.substr(0, value.find(')')), "(, L")) {
    axes.push_back({Role::space, count_of(size, "the shape")});
  }
  if (axes.size() < 2 || axes.size() > 5) fail("it has {} dimensions; save an array of shape (z, y, x)", axes.size());
  if (axes.size() == 5 && options.channels_first) {
    axes[0].role = Role::time, axes[1].role = Role::component;
    return axes;
  }
  const bool has_components = axes.size() == 5 || (axes.size() == 4 && axes.back().size <= kMostComponents);
  if (has_components) {
    axes.back().role = Role::component;
    source.is_vector = true;
  }
  if (axes.size() == (has_components ? 5 : 4)) {
    const bool wants_components = !has_components && options.needs_components();
    axes.front().role = wants_components ? Role::component : Role::time;
    source.info.steps_may_be_channels = !has_components && !wants_components;
  }
  if (axes.size() > 3) {
    source.note("The shape is read as ({}z, y, x{}",
                axes.front().role == Role::time        ? "time, "
                : axes.front().role == Role::component ? "component, "
                                                       : "",
                has_components ? ", component)." : ").");
  }
  return axes;
}

}  // namespace

RowSource open_npy(const Request& request) {
  const BytesPointer bytes = open_contents(request.path);
  const BinaryHeader start{bytes->read_text(0, 12)};
  start.require(12);
  if (!start.bytes.starts_with("\x93NUMPY")) fail("it is not a NumPy array; write it with numpy.save");
  const bool version1 = start.bytes[6] == 1;
  const size_t length = version1 ? start.get<uint16_t>(8) : start.get<uint32_t>(8);
  if (length > kLongestHeader) fail_damaged("its header claims {} bytes", length);
  const size_t header_start = version1 ? 10 : 12;
  const BinaryHeader header{bytes->read_text(header_start, length)};
  header.require(length);

  RowSource source;
  source.has_spacing = false;
  Packed packed{.bytes = [path = request.path] { return open_contents(path); }, .offset = header_start + length};
  const uint64_t values = set_npy_type(value_of(header.bytes, "descr"), source, packed);
  packed.axes = axes_of(value_of(header.bytes, "shape"), request.options, source);
  if (value_of(header.bytes, "fortran_order").starts_with("True")) {
    // The samples stay as stored, and the axes turn instead.
    source.axis_order = packed.axes.size() == 2 ? Int3{1, 0, 2} : Int3{2, 1, 0};
    source.info.array_order = source.axis_order;
    for (int axis = 0; axis < 3; ++axis) {
      source.info.geometry.axes.column[axis] = Matrix3<double>{}.column[source.axis_order[axis]];
    }
  } else {
    std::reverse(packed.axes.begin(), packed.axes.end());
  }
  packed.axes.insert(packed.axes.begin(), {Role::component, values});
  attach_packed(source, packed, request);
  return source;
}

}  // namespace inkvis::io
