#include "scene/layer_frames.hpp"

#include "engine/prepare.hpp"
#include "volume/placement.hpp"

namespace inkvis {
namespace {

/// From one frame to another.
struct FrameChange {
  Double3 signs{1, 1, 1};
  double scale = 1;
};

void convert_settings(Layer& layer, FrameChange change) {
  const auto [signs, scale] = change;
  const auto multiply = [&](const char* setting, auto& value, auto factor) {
    // The sum leaves no negative zero.
    if (!layer.given_anew.contains(setting)) value = value * factor + std::remove_cvref_t<decltype(value)>{};
  };
  multiply("move", layer.input.move, signs * scale);
  multiply("turn", layer.input.turn, Double3{signs.y * signs.z, signs.z * signs.x, signs.x * signs.y});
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
  void follow(Layer& layer, const Geometry& in_file) {
    const WorldFrame now = frame_of(layer.input, in_file);
    convert_settings(layer, {follow_space(layer, in_file, now.space), follow_unit(layer, in_file, now.unit)});
    layer.frame = now;
    layer.given_anew.clear();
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

bool depends_on_frame(const Layer& layer) {
  return layer.input.move != Double3{} || layer.input.turn != Double3{} || !layer.pieces.kept.empty() ||
         !layer.pieces.dropped.empty() || layer.pieces.bounds_volume() || layer.finish.tolerance > 0;
}

}  // namespace inkvis
