// Draws several layers, or labels, planes and atoms: each into films of its own, which are then blended by depth.
#pragma once

#include <map>
#include <memory>

#include "inkvis/film/overlay.hpp"
#include "render/label_renderer.hpp"
#include "render/molecule_renderer.hpp"
#include "render/slice_painter.hpp"

namespace inkvis {

struct PickedLabel {
  size_t layer;
  LabelId id;
};

/// Whether a picture needs a stack, and not just the painter of one layer of values.
bool needs_stack(const Scene& scene, const Contents& contents);

/// Its members are as Renderer's, and the options have a camera. Kernels draw all of it.
class LayerStack {
 public:
  /// A layer's isosurfaces of more than `max_triangles` are traced.
  LayerStack(Device& device, uint64_t max_triangles) : device_(device), max_triangles_(max_triangles) {}

  void draw(const Scene& scene, const Contents& contents, const FrameOptions& options);
  void finish();
  bool light_meshes(const Scene& scene, const Contents& contents, const FrameOptions& options, double milliseconds);
  void release_meshes();

  const Painter& painter() const { return output_; }
  const FrameStatus& status() const { return status_; }
  bool is_tracing() const { return is_tracing_; }
  bool lacks_light() const { return lacks_light_; }
  std::optional<PickedLabel> label_at(double across, double up) const;

 private:
  struct OfValues {
    OfValues(Device& device, uint64_t max_triangles) : painter(device, max_triangles) {}
    ComputePainter painter;
    LayerRenderer renderer{painter};
  };

  /// Gives each of these layers its renderer, and lets the others go.
  void match(const std::vector<size_t>& drawn, const Contents& contents);
  /// The layers' part of a frame.
  FrameOptions options_for_layers(const Scene& scene, const std::vector<size_t>& drawn, FrameOptions options) const;
  /// The slices that are shown as planes, and the atoms.
  void draw_extras(const Scene& scene, const Contents& contents, const FrameOptions& options);
  /// Returns the sum of the samples so far.
  Film blend(const Scene& scene, const std::vector<size_t>& drawn, const FrameOptions& options, FilmBuffer& sum);

  Device& device_;
  uint64_t max_triangles_;
  /// By their places in the scene.
  std::map<size_t, OfValues> of_values_;
  std::map<size_t, LabelRenderer> of_labels_;

  /// By the slices' numbers.
  std::map<int, SlicePainter> planes_;
  std::optional<MoleculeRenderer> atoms_;
  std::vector<BlendedFilm> extras_;

  Blender blender_{device_};
  /// A coarse picture is picked from while the fine one is made.
  FilmBuffer sum_{device_}, coarse_sum_{device_};
  FilmBuffer sample_{device_}, overlay_{device_};
  ComputePainter output_{device_};
  Timer timer_{device_};

  /// These describe the last frame, whose contents are held until it is finished.
  Contents under_way_;
  FrameStatus status_;
  bool is_tracing_ = false;
  bool lacks_light_ = false;
};

}  // namespace inkvis
