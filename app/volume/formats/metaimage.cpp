// ITK's MetaImage: .mha with the samples attached, or .mhd with them in other files.
#include "volume/formats.hpp"
#include "volume/formats/text_header.hpp"
#include "volume/io/compression.hpp"
#include "volume/io/encodings.hpp"
#include "volume/io/paths.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

/// Reads up to and including ElementDataFile, which ends the header.
Fields read_metaimage_fields(Scanner& scanner) {
  Fields fields;
  while (!fields.find({"ElementDataFile"})) {
    const std::string_view line = scanner.needed_line();
    const size_t equals = line.find_first_of("=:");
    if (equals != std::string_view::npos) fields.set(line.substr(0, equals), line.substr(equals + 1));
  }
  return fields;
}

bool is_true(std::optional<std::string_view> value) { return value && value->find_first_of("Tt1") == 0; }

Stored metaimage_type(std::string_view name) {
  std::string bare = lowered(name);
  if (bare.starts_with("met_")) bare.erase(0, 4);
  if (bare.ends_with("_array")) bare.resize(bare.size() - 6);
  // MetaIO's long has 32 bits on every system.
  const auto type = stored_named(bare == "long" ? "int32" : bare == "ulong" ? "uint32" : bare);
  if (!type) fail("its ElementType {} is not a number; convert it to MET_FLOAT", quote(name));
  return *type;
}

std::vector<std::string> metaimage_data_files(std::string_view value, Scanner& scanner, const std::string& header,
                                              const Packed& packed) {
  const auto words = words_of(value);
  if (words.empty()) fail_truncated("ElementDataFile names no file");
  if (words[0] == "LIST") return listed_files(scanner, header);
  if (!contains(value, "%") || exists(referred_file(header, value))) return {referred_file(header, value)};

  // A pattern, which may hold spaces, and then up to three numbers: first, last and step.
  std::vector<int64_t> numbers;
  size_t pattern_words = words.size();
  while (pattern_words > 1 && numbers.size() < 3 && to_integer(words[pattern_words - 1])) {
    numbers.insert(numbers.begin(), integer_of(words[--pattern_words], "ElementDataFile"));
  }
  const auto slices = static_cast<int64_t>(std::max<uint64_t>(packed.axes.back().size, 1));
  const int64_t first = numbers.empty() ? 1 : numbers[0];
  const int64_t last = numbers.size() > 1 ? numbers[1] : first + slices - 1;
  const int64_t step = numbers.size() > 2 ? numbers[2] : slices > 1 ? (last - first) / (slices - 1) : 1;
  return numbered_files(header, {value.begin(), words[pattern_words - 1].end()}, first, last, step);
}

void attach_metaimage_data(const Fields& fields, Scanner& scanner, const Request& request, RowSource& source,
                           Packed& packed) {
  const Stored type = source.type;
  const std::string_view where = fields.needed("ElementDataFile");
  const bool local = lowered(where) == "local";
  const bool text = !is_true(fields.find({"BinaryData"}).value_or("True"));
  const bool compressed = is_true(fields.find({"CompressedData"}));
  const int64_t header_size = integer_of(fields.find({"HeaderSize"}).value_or("0"), "HeaderSize");
  const uint64_t packed_size = count_of(fields.find({"CompressedDataSize"}).value_or("0"), "CompressedDataSize");
  const uint64_t start = header_size > 0 ? header_size : local ? scanner.offset() : 0;

  const auto decode = [=](const std::string& path, uint64_t size) {
    BytesPointer bytes = part_of(local        ? open_contents(path)
                                 : compressed ? open_file(path)
                                              : open_headerless(path),
                                 start);
    if (text) return from_numbers(std::move(bytes), type);
    if (header_size < 0 && (!compressed || packed_size > 0)) {
      bytes = tail_of(std::move(bytes), compressed ? packed_size : size);
    }
    return compressed ? decompressed(std::move(bytes), Compression::wrapped_deflate) : std::move(bytes);
  };
  packed.big_endian = !text && is_true(fields.find({"BinaryDataByteOrderMSB", "ElementByteOrderMSB"}));
  source.info.files = local ? std::vector{request.path} : metaimage_data_files(where, scanner, request.path, packed);
  packed.bytes = spread_over(source.info.files, product({packed.values(), size_of(type)}), decode);
}

void place_metaimage(const Fields& fields, size_t dimensions, const Request& request, RowSource& source) {
  const auto values = [&](std::initializer_list<std::string_view> names, size_t count, double missing) {
    const auto text = fields.find(names);
    auto numbers = text ? reals_of(*text, count, *names.begin()) : std::vector<double>();
    numbers.resize(std::max<size_t>(count, 4), missing);
    return numbers;
  };
  Geometry& geometry = source.info.geometry;
  const std::initializer_list<std::string_view> matrix_names = {"TransformMatrix", "Rotation", "Orientation"};
  if (fields.find(matrix_names)) {
    const auto matrix = values(matrix_names, dimensions * dimensions, 0);
    const int spatial = static_cast<int>(std::min<size_t>(dimensions, 3));
    for (int axis = 0; axis < spatial; ++axis) {
      for (int i = 0; i < spatial; ++i) geometry.axes.column[axis][i] = matrix[axis * dimensions + i];
    }
  }
  // ITK works in LPS. AnatomicalOrientation only restates the matrix, and ITK ignores it.
  if (fields.find(matrix_names) || fields.find({"AnatomicalOrientation"})) geometry.space = Space::lps;
  geometry.unit = unit_named(fields.find({"DistanceUnits"}).value_or(""));

  const auto spacing = values({"ElementSpacing", "ElementSize"}, dimensions, 1);
  const auto origin = values({"Offset", "Position", "Origin"}, dimensions, 0);
  source.has_spacing = fields.find({"ElementSpacing", "ElementSize"}).has_value();
  scale_axes(geometry, vector_at(spacing.data()));
  geometry.origin = vector_at(origin.data());
  if (dimensions == 4) set_steps(source, source.info.times.size(), request.options.time, origin[3], spacing[3]);
}

}  // namespace

RowSource open_metaimage(const Request& request) {
  const BytesPointer bytes = open_contents(request.path);
  Scanner scanner(*bytes);
  const Fields fields = read_metaimage_fields(scanner);
  if (const auto object = fields.find({"ObjectType"}); object && lowered(*object) != "image") {
    fail("it holds a {} object, not an image; export an image instead", quote(*object));
  }
  const uint64_t dimensions = count_of(fields.needed("NDims"), "NDims");
  const auto sizes = words_of(fields.needed("DimSize"));
  if (dimensions < 2 || dimensions > 4) fail("it has {} dimensions; export an image with 2, 3 or 4", dimensions);
  if (sizes.size() != dimensions) fail_damaged("NDims is {} but DimSize holds {} sizes", dimensions, sizes.size());

  RowSource source;
  source.type = metaimage_type(fields.needed("ElementType"));
  const uint64_t channels = count_of(fields.find({"ElementNumberOfChannels"}).value_or("1"), "ElementNumberOfChannels");
  source.is_vector = source.type == Stored::float32 || source.type == Stored::float64;
  Packed packed{.axes = {{Role::component, channels}}};
  for (size_t i = 0; i < dimensions; ++i) {
    packed.axes.push_back({i < 3 ? Role::space : Role::time, count_of(sizes[i], "DimSize")});
  }
  attach_metaimage_data(fields, scanner, request, source, packed);
  attach_packed(source, packed, request);
  place_metaimage(fields, dimensions, request, source);
  source.info.rescale = {real_of(fields.find({"ElementToIntensityFunctionSlope"}).value_or("1"), "the slope"),
                         real_of(fields.find({"ElementToIntensityFunctionOffset"}).value_or("0"), "the offset")};
  return source;
}

}  // namespace inkvis::io
