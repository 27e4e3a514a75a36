#include "scene/layer_frames.hpp"

#include <fmt/format.h>

#include "engine/prepare.hpp"
#include "scene/slices.hpp"
#include "scene/value_text.hpp"
#include "volume/io/numbers.hpp"
#include "volume/placement.hpp"

namespace inkvis {
namespace {

/// From one frame to another.
struct FrameChange {
  Double3 signs{1, 1, 1};
  double scale = 1;
  bool operator==(const FrameChange&) const = default;
};

/// A turn about an axis is reversed if one of the other two is.
Double3 signs_of_turn(Double3 signs) { return {signs.y * signs.z, signs.z * signs.x, signs.x * signs.y}; }

/// Without the last bits that a change of unit leaves, and without a negative zero, since users see it.
double tidied(double value) { return io::to_real(fmt::format("{:.12g}", value)).value_or(value) + 0.0; }
Double3 tidied(Double3 value) { return {tidied(value.x), tidied(value.y), tidied(value.z)}; }

void convert_settings(Layer& layer, FrameChange change) {
  const auto [signs, scale] = change;
  const auto multiply = [&](const char* setting, auto& value, auto factor) {
    if (!layer.given_anew.contains(setting)) value = tidied(value * factor);
  };
  multiply("move", layer.input.move, signs * scale);
  multiply("turn", layer.input.turn, signs_of_turn(signs));
  for (Seed& seed : layer.pieces.kept) multiply("piece-at", seed.point, signs * scale);
  for (Seed& seed : layer.pieces.dropped) multiply("drop-at", seed.point, signs * scale);
  multiply("min-volume", layer.pieces.min_volume, scale * scale * scale);
  multiply("max-volume", layer.pieces.max_volume, scale * scale * scale);
  multiply("tolerance", layer.finish.tolerance, scale);
}

/// Follows the layers of one scene in turn.
///
/// A layer that sets the scene's space or unit, though its file names none, only says what its numbers mean. They stay
/// as they are, and so do those of later layers that name none. Any other change is a conversion, and a layer that
/// names none must then go on meaning what it was taken to.
class FrameFollower {
 public:
  FrameChange follow(Layer& layer, const Geometry& in_file) {
    const WorldFrame now = frame_of(layer.input, in_file);
    const FrameChange change{follow_space(layer, in_file, now.space), follow_unit(layer, in_file, now.unit)};
    if (change != FrameChange{}) convert_settings(layer, change);
    layer.frame = now;
    layer.given_anew.clear();
    return change;
  }

 private:
  Double3 follow_space(Layer& layer, const Geometry& in_file, Space now) {
    Input& input = layer.input;
    const Space before = layer.frame.space;
    if (before == now || before == Space::none || now == Space::none) return {1, 1, 1};
    if (in_file.space == Space::none) {
      renames_space_ = renames_space_ || input.frame.space == Space::none;
      if (input.frame.space == Space::none || (renames_space_ && input.space == Space::none)) return {1, 1, 1};
      // No setting stands for LAS.
      if (input.space == Space::none && before != Space::las) input.space = before;
    }
    return signs_to_lps(before) * signs_to_lps(now);
  }

  double follow_unit(Layer& layer, const Geometry& in_file, const std::string& now) {
    Input& input = layer.input;
    const std::optional<double> from = io::metres_in(layer.frame.unit), to = io::metres_in(now);
    if (!from || !to || from == to) return 1;
    if (in_file.unit.empty()) {
      renames_unit_ = renames_unit_ || input.frame.unit.empty();
      if (input.frame.unit.empty() || (renames_unit_ && input.unit.empty())) return 1;
      if (input.unit.empty()) input.unit = layer.frame.unit;
    }
    return *from / *to;
  }

  bool renames_space_ = false, renames_unit_ = false;
};

}  // namespace

void share_frame(Scene& scene, const FileGeometries& in_file) {
  FrameFollower follower;
  WorldFrame frame;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    Layer& layer = scene.layers[i];
    layer.input.frame = frame;
    if (const Geometry* geometry = in_file(i)) follower.follow(layer, *geometry);
    Geometry last;
    last.space = layer.frame.space;
    last.unit = layer.frame.unit;
    frame = frame_of(layer.input, last);
  }
}

void carry_view_to_frame(Scene& scene, const std::optional<WorldFrame>& stored_as, const Geometry& in_file) {
  Layer& first = scene.first();
  if (stored_as && first.frame == WorldFrame{})
    first.frame = frame_of({.space = stored_as->space, .unit = stored_as->unit}, in_file);
  Layer followed = first;
  followed.input.frame = {};
  const FrameChange change = FrameFollower().follow(followed, in_file);
  if (change == FrameChange{}) return;
  Geometry before, now;
  if (change.signs != FrameChange{}.signs) before.space = first.frame.space, now.space = followed.frame.space;
  io::scale_axes(now, change.signs * change.scale);
  carry_view(scene.view, before, now, first.given_anew);
}

void carry_view(View& view, const Geometry& before, const Geometry& now, const std::set<std::string>& but_for) {
  const auto carry = [&](const char* setting, Double3& world) {
    if (!but_for.contains(setting)) world = now.to_world(before.to_index(world));
  };
  const auto carry_if_set = [&](const char* setting, std::optional<Double3>& world) {
    if (world) carry(setting, *world);
  };
  const double scale = std::cbrt(std::abs(now.axes.determinant() / before.axes.determinant()));
  const auto stretch = [&](const char* setting, double& length) { length *= but_for.contains(setting) ? 1 : scale; };
  carry_if_set("focus", view.camera.focus), stretch("radius", view.camera.radius);
  carry_if_set("crosshair", view.crosshair), carry_if_set("clip-point", view.clip_point);
  carry_if_set("slice-focus", view.slice.focus), stretch("slab", view.slice.slab);
  for (Measure& measure : view.measures) {
    for (Double3& point : measure.points) carry("measure", point);
  }
  for (SavedView& saved : view.views) carry_if_set("views", saved.camera.focus), stretch("views", saved.camera.radius);

  const bool has_spaces = before.space != Space::none && now.space != Space::none;
  const Double3 signs = has_spaces ? signs_to_lps(before.space) * signs_to_lps(now.space) : Double3{1, 1, 1};
  if (!but_for.contains("clip-normal")) view.clip_normal = view.clip_normal * signs + Double3{};
  if (std::string& alone = view.slice.alone;
      signs != FrameChange{}.signs && !alone.empty() && !slice_number(alone) && !but_for.contains("slice"))
    alone = to_text(parse<Double3>(alone) * signs + Double3{});
  if (!but_for.contains("slice-turn")) view.slice.turn = view.slice.turn * signs_of_turn(signs) + Double3{};
}

bool depends_on_frame(const Layer& layer) {
  return layer.input.move != Double3{} || layer.input.turn != Double3{} || !layer.pieces.kept.empty() ||
         !layer.pieces.dropped.empty() || layer.pieces.bounds_volume() || layer.finish.tolerance > 0;
}

}  // namespace inkvis
