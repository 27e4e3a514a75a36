#include "volume/molecule.hpp"

#include <algorithm>
#include <numeric>

namespace inkvis {

void move_with_grid(std::shared_ptr<const Molecule>& molecule, const Geometry& before, const Geometry& now) {
  if (!molecule) return;
  Molecule moved = *molecule;
  for (Atom& atom : moved.atoms) atom.position = now.to_world(before.to_index(atom.position));
  moved.angstrom *= std::cbrt(std::abs(now.axes.determinant() / before.axes.determinant()));
  molecule = std::make_shared<const Molecule>(std::move(moved));
}

std::vector<std::array<size_t, 2>> Molecule::bonds() const {
  constexpr double kSlack = 0.4, kLongest = 5.3;
  // No atom has more neighbours, unless the file has put many in one place.
  constexpr int kMostEach = 12;
  std::vector<size_t> order(atoms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return atoms[i].position.x; });
  std::vector<std::array<size_t, 2>> found;
  for (auto first = order.begin(); first != order.end(); ++first) {
    const Atom& one = atoms[*first];
    int count = 0;
    for (auto second = first + 1; second != order.end() && count < kMostEach; ++second) {
      const Atom& other = atoms[*second];
      const Double3 way = (other.position - one.position) / angstrom;
      if (way.x > kLongest) break;
      const double reach = covalent_radius(one.element) + covalent_radius(other.element) + kSlack;
      if (dot(way, way) < kSlack * kSlack || dot(way, way) > reach * reach) continue;
      found.push_back({*first, *second});
      ++count;
    }
  }
  return found;
}

double covalent_radius(int element) {
  // In picometres, from hydrogen to radon: Cordero and others, "Covalent radii revisited", 2008.
  constexpr int kRadii[] = {31,  28,  128, 96,  84,  76,  71,  66,  57,  58,  166, 141, 121, 111, 107, 105, 102, 106,
                            203, 176, 170, 160, 153, 139, 139, 132, 126, 124, 132, 122, 122, 120, 119, 120, 120, 116,
                            220, 195, 190, 175, 164, 154, 147, 146, 142, 139, 145, 144, 142, 139, 139, 138, 139, 140,
                            244, 215, 207, 204, 203, 201, 199, 198, 198, 196, 194, 192, 192, 189, 190, 187, 187, 175,
                            170, 162, 151, 144, 141, 136, 136, 132, 145, 146, 148, 140, 150, 150};
  constexpr double kHeavier = 2;
  return element >= 1 && element <= std::ssize(kRadii) ? kRadii[element - 1] / 100.0 : kHeavier;
}

Float3 element_colour(int element) {
  constexpr std::pair<int, uint32_t> kColours[] = {
      {1, 0xf2f2f2},  {3, 0xc584f0},  {5, 0xf5b3b0},  {6, 0x80858c},  {7, 0x3d62ee},  {8, 0xe8332a},
      {9, 0x96dc5a},  {11, 0xa862ea}, {12, 0x8ce22a}, {13, 0xbba6a6}, {14, 0xe8c39e}, {15, 0xf5881e},
      {16, 0xf0dc3a}, {17, 0x38d648}, {19, 0x8c46ce}, {20, 0x54d830}, {26, 0xd8683a}, {29, 0xc48038},
      {30, 0x7e82ae}, {35, 0xa4302c}, {47, 0xc4c4c4}, {53, 0x921c96}, {78, 0xd0d0de}, {79, 0xf5cb30}};
  const auto* found = std::ranges::find(kColours, element, &std::pair<int, uint32_t>::first);
  const uint32_t rgb = found != std::end(kColours) ? found->second : 0xd98fb5;
  return Vec3<uint32_t>{rgb >> 16, rgb >> 8 & 255, rgb & 255}.as<float>() / 255;
}

}  // namespace inkvis
