// What users can ask of a saved picture or movie, beyond its scene.
#pragma once

#include "scene/scene.hpp"

namespace inkvis {

inline constexpr int kMaxFigureSide = 32768;

struct FigureOptions {
  int width = 1280;
  int height = 960;
  /// Pixels drawn for each along a side.
  int supersample = 1;
  /// Of traced pictures; 0 lets the back end's speed decide.
  int samples = 0;
  /// Whether each step is to take about a frame's time, as a window needs.
  bool is_paced = false;
  /// Whether it is one of a movie's, which must all be laid out alike.
  bool is_frame = false;
};

struct MovieOptions {
  enum class Kind { time, turntable, level, views };

  Kind kind = Kind::turntable;
  /// 0: one per time step, two seconds from each view to the next, or 120.
  int frames = 0;
  int per_second = 30;
  /// Of a level sweep; unset for the bulk of the values.
  std::optional<Range> levels;
};

}  // namespace inkvis
