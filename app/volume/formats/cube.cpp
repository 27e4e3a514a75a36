// Gaussian cube files: a grid's origin and steps, the atoms, then the values as text with the third axis fastest.
#include "volume/formats.hpp"
#include "volume/io/compression.hpp"
#include "volume/io/encodings.hpp"
#include "volume/io/scanner.hpp"
#include "volume/packed.hpp"

namespace inkvis::io {
namespace {

struct CountAndVector {
  int64_t count = 0;
  Double3 vector;
  /// On the first such line: the values at each point.
  uint64_t values = 1;
};

CountAndVector read_line(Scanner& scanner, std::string_view field) {
  const std::string_view line = scanner.needed_line();
  std::vector<std::string_view> words;
  for (std::string_view word : words_of(line)) {
    while (!word.empty()) words.push_back(take_touching_number(word));
  }
  if (words.size() < 4) fail_damaged("{} needs a count and three numbers but holds {}", field, quote(line));
  return {integer_of(words[0], field),
          {real_of(words[1], field), real_of(words[2], field), real_of(words[3], field)},
          words.size() > 4 ? std::max<uint64_t>(count_of(words[4], field), 1) : 1};
}

}  // namespace

RowSource open_cube(const Request& request) {
  const BytesPointer bytes = open_contents(request.path);
  Scanner scanner(*bytes);
  scanner.needed_line();
  scanner.needed_line();
  if (contains(bytes->read_text(0, 1024), "LUT_3D_SIZE")) {
    fail("it is a colour table, not a Gaussian cube; open a volume instead");
  }

  RowSource source;
  source.type = Stored::float32;
  source.axis_order = {2, 1, 0};
  Geometry& geometry = source.info.geometry;
  const CountAndVector atoms = read_line(scanner, "the origin line");
  geometry.origin = atoms.vector;
  Vec3<uint64_t> sizes;
  for (int axis = 2; axis >= 0; --axis) {
    const CountAndVector line = read_line(scanner, "an axis line");
    sizes[axis] = std::abs(line.count);
    geometry.axes.column[axis] = line.vector;
    if (axis == 2) geometry.unit = line.count < 0 ? "Å" : "bohr";
  }
  for (int64_t atom = 0; atom < std::abs(atoms.count); ++atom) scanner.needed_line();

  // A negative count of atoms announces a list of orbitals, each with a value at every point.
  uint64_t values = atoms.values;
  if (atoms.count < 0) {
    values = checked_components(count_of(scanner.needed_word(), "the count of orbitals"));
    scanner.skip_words(values);
  }
  const auto numbers = [path = request.path, start = scanner.offset()] {
    return from_numbers(part_of(open_contents(path), start), Stored::float32);
  };
  attach_packed(source, {numbers, grid_axes(checked_extent(sizes.x, sizes.y, sizes.z), values)}, request);
  return source;
}

}  // namespace inkvis::io
