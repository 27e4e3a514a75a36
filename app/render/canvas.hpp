// What annotations are drawn on, in the window or in a saved picture. It keeps them from covering each other.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "inkvis/film/camera.hpp"

namespace inkvis {

/// In pixels from the top left.
struct Point {
  float x = 0, y = 0;

  friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend Point operator*(Point a, float factor) { return {a.x * factor, a.y * factor}; }
  float length() const { return std::hypot(x, y); }
};

struct Rect {
  float left = 0, top = 0, right = 0, bottom = 0;

  static Rect round(Point middle, Point half) {
    return {middle.x - half.x, middle.y - half.y, middle.x + half.x, middle.y + half.y};
  }
  float width() const { return right - left; }
  float height() const { return bottom - top; }
  bool overlaps(const Rect& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

/// The ends of what lies within `area` of a line in pixels, whose z is ignored.
std::optional<std::array<Point, 2>> cut_to(Rect area, Double3 from, Double3 to);

enum class Lettering { plain, title };
/// The height of a title's line, in plain ones.
inline constexpr float kTitleSize = 1.375F;

/// Of x, y and z, and of the slices that lie across them.
inline constexpr Float3 kAxisInks[3] = {{0.94F, 0.48F, 0.45F}, {0.5F, 0.83F, 0.54F}, {0.44F, 0.69F, 1}};
inline constexpr Float3 kLightInk{0.9F, 0.91F, 0.94F}, kDarkInk{0.1F, 0.11F, 0.13F};

/// Of the dark plate behind words that lie over data.
inline constexpr float kChipOpacity = 0.8F;

/// Nothing is drawn beyond its edges.
class Canvas {
 public:
  virtual ~Canvas() = default;
  virtual void rectangle(Rect area, Float3 colour, float opacity) = 0;
  virtual void disc(Point middle, float radius, Float3 colour) = 0;
  /// `align` is the share of the text's width that lies left of `at`, which is at the middle of the line's height.
  virtual void text(Point at, float align, const std::string& words, Float3 colour, Lettering lettering) = 0;
  virtual float width_of(const std::string& words, Lettering lettering) const = 0;

  /// Its ends may lie anywhere.
  void segment(Point from, Point to, float thickness, Float3 colour, float opacity = 1);

  /// Takes the area, unless it reaches beyond the canvas or into one that is taken.
  bool claim(Rect area);
  /// Half the size that `tag` takes for such words.
  Point half_tag(const std::string& words) const;
  /// Writes them round `middle` if that room is free. A chip is a dark plate behind them.
  bool tag(Point middle, const std::string& words, Float3 colour, bool on_chip);
  /// Printable, and cut short with an ellipsis if they are wider than that.
  std::string fitted(const std::string& words, float room, Lettering lettering = Lettering::plain) const;

  /// Where a camera that fills the canvas sees a point. Unset behind its eye.
  std::optional<Point> place_of(const RayCamera& camera, Double3 world) const;
  float thin() const { return std::max(1.0F, line / 15); }

  float width = 0;
  float height = 0;
  /// Of the text, and the unit of the layout.
  float line = 0;

 protected:
  /// Its ends are on or near the canvas.
  virtual void stroke(Point from, Point to, float thickness, Float3 colour, float opacity) = 0;

 private:
  std::vector<Rect> taken_;
};

}  // namespace inkvis
