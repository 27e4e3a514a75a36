// The atoms that a file lists beside its field, and the bonds that their distances suggest.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "inkvis/core/geometry.hpp"

namespace inkvis {

struct Atom {
  /// Its atomic number.
  int element = 0;
  /// In the world.
  Double3 position;
};

struct Molecule {
  static constexpr size_t kMostAtoms = 20000;

  std::vector<Atom> atoms;
  /// One ångström, as a world length.
  double angstrom = 1;

  /// The pairs that are no further apart than their covalent radii and 0.4 Å.
  std::vector<std::array<size_t, 2>> bonds() const;
};

/// Keeps the atoms among the same samples when their grid is moved, turned or scaled. `molecule` may be null.
void move_with_grid(std::shared_ptr<const Molecule>& molecule, const Geometry& before, const Geometry& now);

/// In ångströms.
double covalent_radius(int element);
/// sRGB, in the usual scheme of chemists: carbon grey, oxygen red, and so on.
Float3 element_colour(int element);

}  // namespace inkvis
