// Which samples a triangle covers, in exact integers. After Pineda, "A Parallel Algorithm for Polygon Rasterization",
// 1988. Shared by both kinds of device.
//
// A pixel has four samples on a rotated grid, as with OpenGL's multisampling. Each lies in a row of its own, so a
// picture has four rows of samples for each row of pixels, and a row has one sample in each pixel:
//
//   row 3   . . x .
//   row 2   x . . .
//   row 1   . . . x
//   row 0   . x . .
#pragma once

#include "inkvis/core/portable.hpp"

namespace inkvis::raster {

inline constexpr int kSubpixelBits = 8;
/// Across a pixel.
inline constexpr int kSubpixels = 1 << kSubpixelBits;
inline constexpr int kSamples = 4;
inline constexpr float kSampleShare = 1.0F / kSamples;

/// These two are in subpixels from the picture's lower left corner.
INKVIS_HD int sample_x(int column, int row) {
  return column * kSubpixels + static_cast<int>(0xa020e060U >> (row & 3) * 8 & 255);
}
INKVIS_HD int sample_y(int row) { return row * 64 + 32; }

struct ScreenPoint {
  /// In subpixels.
  int32_t x, y;
  /// 1 on the near plane and 0 on the far one. Like `kept`, it is linear across the picture.
  float nearness;
  /// Negative where the clip plane cuts away.
  float kept;
};

/// From `first` up to, but without, `end`.
struct Run {
  int first, end;

  INKVIS_HD int size() const { return end - first; }
  INKVIS_HD Run within(Run other) const { return {greater(first, other.first), lesser(end, other.end)}; }
};

/// The part of the picture that is being drawn: whole rows of pixels.
struct Strip {
  int width;
  /// Of samples.
  Run rows;

  /// Samples are stored pixel by pixel.
  INKVIS_HD uint32_t sample(int column, int row) const {
    return (static_cast<uint32_t>(row - rows.first) / kSamples * width + column) * kSamples + (row & 3);
  }
};

struct ScreenTriangle {
  ScreenPoint a, b, c;

  INKVIS_HD int low_x() const { return lesser(a.x, lesser(b.x, c.x)); }
  INKVIS_HD int high_x() const { return greater(a.x, greater(b.x, c.x)); }
  INKVIS_HD int low_y() const { return lesser(a.y, lesser(b.y, c.y)); }
  INKVIS_HD int high_y() const { return greater(a.y, greater(b.y, c.y)); }

  /// These two give the samples within its bounds.
  INKVIS_HD Run rows(const Strip& strip) const {
    return Run{(low_y() + 31) >> 6, (high_y() + 32) >> 6}.within(strip.rows);
  }
  INKVIS_HD Run columns(const Strip& strip, int row) const {
    const int offset = sample_x(0, row);
    return Run{(low_x() - offset + kSubpixels - 1) >> kSubpixelBits, ((high_x() - offset) >> kSubpixelBits) + 1}.within(
        {0, strip.width});
  }

  /// Whether its edge functions fit in 32 bits throughout its bounds.
  INKVIS_HD bool is_compact() const { return greater(high_x() - low_x(), high_y() - low_y()) < 1 << 14; }
};

/// A triangle's three edge functions, which are positive inside it whichever way it faces.
template <class Int>
class Edges {
 public:
  INKVIS_HD explicit Edges(const ScreenTriangle& triangle) : triangle_(triangle) {
    const auto& [a, b, c] = triangle;
    const Int doubled_area = Int{b.x - a.x} * (c.y - a.y) - Int{b.y - a.y} * (c.x - a.x);
    // Without area, all three edges have no length, and so cover nothing.
    const int sign = doubled_area > 0 ? 1 : doubled_area < 0 ? -1 : 0;
    edges_[0] = Edge(b, c, sign);
    edges_[1] = Edge(c, a, sign);
    edges_[2] = Edge(a, b, sign);
    per_area_ = quick_divide(1.0F, static_cast<float>(greater<Int>(doubled_area * sign, 1)));
  }

  /// Tests each sample in the bounds, and calls `put(sample, nearness)` for those that show.
  template <class Put>
  INKVIS_HD void draw_by_tests(const Strip& strip, Put put) const {
    const Run rows = triangle_.rows(strip);
    for (int row = rows.first; row < rows.end; ++row) {
      const Run columns = triangle_.columns(strip, row);
      INKVIS_ROLLED
      for (int column = columns.first; column < columns.end; ++column) {
        const Int at[] = {edges_[0].at(column, row), edges_[1].at(column, row), edges_[2].at(column, row)};
        if (((at[0] - edges_[0].least) | (at[1] - edges_[1].least) | (at[2] - edges_[2].least)) < 0) continue;
        const Values change = change_of(at[1], at[2]);
        show(strip.sample(column, row), triangle_.a.nearness + change.nearness, triangle_.a.kept + change.kept, put);
      }
    }
  }

  /// The same for one row, by solving for the ends of its run.
  template <class Put>
  INKVIS_HD void draw_row(const Strip& strip, int row, Put put) const {
    const Run bounds = triangle_.columns(strip, row);
    Int first = 0, end = bounds.size();
    INKVIS_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Int margin = edges_[i].at(bounds.first, row) - edges_[i].least, step = edges_[i].per_column();
      if (margin < 0 && step <= 0) return;
      if (margin < 0) first = greater(first, divide_up(-margin, step));
      if (step < 0) end = lesser(end, margin / -step + 1);
    }
    if (first >= end) return;
    const int column = bounds.first + static_cast<int>(first);
    const Values start = change_of(edges_[1].at(column, row), edges_[2].at(column, row));
    const Values step = change_of(edges_[1].per_column(), edges_[2].per_column());
    INKVIS_ROLLED
    for (int i = 0; i < static_cast<int>(end - first); ++i) {
      const auto along = static_cast<float>(i);
      show(strip.sample(column + i, row), triangle_.a.nearness + (start.nearness + step.nearness * along),
           triangle_.a.kept + (start.kept + step.kept * along), put);
    }
  }

 private:
  struct Edge {
    int32_t x = 0, y = 0, along_x = 0, along_y = 0;
    /// The fill rule. Two triangles run along their shared edge in opposite directions, so a sample that lies exactly
    /// on it goes to just one of them.
    int32_t least = 1;

    Edge() = default;
    INKVIS_HD Edge(const ScreenPoint& from, const ScreenPoint& to, int sign)
        : x(from.x),
          y(from.y),
          along_x((to.x - from.x) * sign),
          along_y((to.y - from.y) * sign),
          least(along_y < 0 || (along_y == 0 && along_x < 0) ? 0 : 1) {}

    INKVIS_HD Int at(int column, int row) const {
      return Int{along_x} * (sample_y(row) - y) - Int{along_y} * (sample_x(column, row) - x);
    }
    INKVIS_HD Int per_column() const { return Int{-along_y} * kSubpixels; }
  };

  struct Values {
    float nearness, kept;
  };

  /// From corner a, by the functions of the edges opposite b and c.
  INKVIS_HD Values change_of(Int towards_b, Int towards_c) const {
    const auto& [a, b, c] = triangle_;
    const float share_b = static_cast<float>(towards_b) * per_area_,
                share_c = static_cast<float>(towards_c) * per_area_;
    return {share_b * (b.nearness - a.nearness) + share_c * (c.nearness - a.nearness),
            share_b * (b.kept - a.kept) + share_c * (c.kept - a.kept)};
  }

  template <class Put>
  INKVIS_HD static void show(uint32_t sample, float nearness, float kept, Put put) {
    if (nearness > 0 && kept >= 0) put(sample, nearness);
  }

  ScreenTriangle triangle_;
  Edge edges_[3];
  float per_area_;
};

}  // namespace inkvis::raster
