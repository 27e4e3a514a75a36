// Gaussian cube files: a grid's origin and steps, the atoms, then the values as text with the third axis fastest.
#include "volume/formats.hpp"
#include "volume/io/compression.hpp"
#include "volume/io/encodings.hpp"
#include "volume/io/scanner.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

struct CountAndVector {
  int64_t count = 0;
  Double3 vector;
  /// On the first such line: the values at each point.
  uint64_t values = 1;
};

std::vector<std::string_view> numbers_in(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::string_view word : words_of(line)) {
    while (!word.empty()) words.push_back(take_touching_number(word));
  }
  return words;
}

CountAndVector read_line(Scanner& scanner, std::string_view field) {
  const std::string_view line = scanner.needed_line();
  const std::vector<std::string_view> words = numbers_in(line);
  if (words.size() < 4) fail_damaged("{} needs a count and three numbers but holds {}", field, quote(line));
  return {integer_of(words[0], field),
          {real_of(words[1], field), real_of(words[2], field), real_of(words[3], field)},
          words.size() > 4 ? std::max<uint64_t>(count_of(words[4], field), 1) : 1};
}

/// A line has the element, a charge that some programs leave out, and the position.
std::optional<Atom> atom_in(std::string_view line) {
  const std::vector<std::string_view> words = numbers_in(line);
  const std::optional<double> element = words.size() == 4 || words.size() == 5 ? to_real(words[0]) : std::nullopt;
  if (!element || !(*element >= 0 && *element < 200)) return std::nullopt;
  Atom atom{static_cast<int>(*element)};
  for (int axis = 0; axis < 3; ++axis) atom.position[axis] = to_real(words[words.size() - 3 + axis]).value_or(NAN);
  return length(atom.position) < 1e12 ? std::optional(atom) : std::nullopt;
}

void read_atoms(Scanner& scanner, uint64_t count, RowSource& source) {
  Molecule molecule{.angstrom = metres_in("Å").value() / metres_in(source.info.geometry.unit).value()};
  bool is_whole = count <= Molecule::kMostAtoms;
  for (uint64_t i = 0; i < count; ++i) {
    const std::optional<Atom> atom = atom_in(scanner.needed_line());
    is_whole = is_whole && atom;
    // Element 0 marks a point that is no atom.
    if (is_whole && atom->element > 0) molecule.atoms.push_back(*atom);
  }
  if (count > Molecule::kMostAtoms) {
    source.note("It lists {} atoms, and at most {} can be drawn, so none is.", count, Molecule::kMostAtoms);
  } else if (!is_whole) {
    source.note("Not every atom's line has an atomic number and a position, so no atom is drawn.");
  } else if (!molecule.atoms.empty()) {
    source.info.molecule = std::make_shared<const Molecule>(std::move(molecule));
  }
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
  read_atoms(scanner, std::abs(atoms.count), source);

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
