// How far a label is off its volume, and what is to be done about it. Only .cu files may include this.
#pragma once

#include "inkvis/labels/push_step.hpp"
#include "inkvis/labels/weighing.hpp"

namespace inkvis::labelling {

/// What is known of one label, in the units of `Weights`.
struct Account {
  /// Labels are pushed until none is beyond this share of its volume.
  static constexpr double kLimit = 0.01;
  /// Those beyond this share of that limit are listed too, since their neighbours' pushes would soon take them past it.
  static constexpr double kListed = 0.93;

  int64_t gain, at_rest;
  /// These two are over the nodes in the list.
  int64_t listed_gain, stiffness;
  /// What `gained` was when a list last left it out.
  double gained_when_left;
  /// Whether the list has all its nodes. If not, it has those that the label shares with listed ones.
  bool is_listed;
  /// Whether its mean voxels are true ones, so that the limit for a label of under 27 can be wider.
  bool is_even;

  /// These two are in mean voxels.
  INKVIS_HD double gained() const {
    return static_cast<double>(gain) * (1.0 / 6 / Scale::kUnits / Scale::kUnits / Scale::kUnits);
  }
  INKVIS_HD double voxels() const { return std::fabs(static_cast<double>(at_rest)) * (0.5 / Scale::kUnits); }

  INKVIS_HD double most_error() const { return kLimit * (is_even && voxels() < 27 ? 5 : 1) * voxels(); }
  INKVIS_HD bool is_off() const { return std::fabs(gained()) > most_error(); }
  INKVIS_HD bool is_worth_listing() const { return std::fabs(gained()) > kListed * most_error(); }

  /// Beyond this, thin parts must have collapsed. Retreating gives the volume back where it was lost, whereas a push
  /// would give it to the whole label, and so move its centroid. But it also brings back some of the steps, which show
  /// more on a large label.
  INKVIS_HD double most_to_push() const { return lesser(greater(0.004 * std::sqrt(voxels()), 0.035), 0.14) * voxels(); }
  INKVIS_HD bool has_collapsed() const { return is_off() && std::fabs(gained()) > most_to_push(); }

  /// By a quarter, or as far as brings a collapsed label within the reach of a push.
  INKVIS_HD float retreat() const {
    return kRetreat / static_cast<float>(lesser(greater(0.9 * most_to_push() / std::fabs(gained()), 0.25), 0.75));
  }

  /// What its neighbours' pushes gave or took, it can undo on the same nodes, which saves making a new list. It goes no
  /// further than that, since those nodes may be few for its size.
  INKVIS_HD float push_back() const {
    const double side = gained() < 0 ? -1 : 1;
    return push_for(side * greater(side * gained_when_left, most_error() / 2) - gained(), stiffness);
  }

  INKVIS_HD float push(bool must_retreat) const {
    if (!is_listed) return is_worth_listing() && !must_retreat ? push_back() : 0;
    if (has_collapsed() || (must_retreat && is_off())) return retreat();
    return must_retreat ? 0 : push_for(wanted(), stiffness);
  }

  /// In mean voxels. A small label's volume goes with the cube of its width.
  INKVIS_HD double wanted() const { return -gained() * (1 - gained() / greater(3 * voxels(), 1e-9)); }

  INKVIS_HD static float push_for(double gain, int64_t stiffness) {
    /// Both labels of a wall may push it, so each does only part.
    constexpr double kDamping = 0.95;
    const double rate = 2 * static_cast<double>(greater(stiffness, int64_t{1})) / Scale::kUnits;
    return static_cast<float>(kDamping * gain / rate * Site::kVoxel / 4);
  }
};

}  // namespace inkvis::labelling
