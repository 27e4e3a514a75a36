#include "render/renderer.hpp"

#include "inkvis/core/stopwatch.hpp"
#include "session/requests.hpp"

namespace inkvis {

namespace {

std::vector<float> opacities_of(const Layer& layer) {
  std::vector<float> opacities(layer.surfaces.size());
  for (size_t i = 0; i < opacities.size(); ++i) opacities[i] = layer.opacity_of(i);
  return opacities;
}

}  // namespace

bool Renderer::update_meshes(const Scene& scene, const SharedVolume& volume, const SharedSurfaceSet& surface_set) {
  const Extraction extraction = scene.first().extraction();
  const bool finished = surface_set && extraction.finish != Finish{} && surface_set->input == volume->input &&
                        surface_set->extraction == extraction && volume->overview_bin == 1;
  if (stored_extraction_ == extraction && stored_strategy_ == scene.view.strategy && stored_volume_.lock() == volume &&
      stored_finished_ == finished)
    return false;
  MeshStore& store = painter_->store();
  // Buffers that were grown for another file would only keep memory from this one.
  if (stored_file_ != volume->input.file) store.release();
  stored_file_ = volume->input.file;
  stored_extraction_.reset();
  refusal_.clear();
  try {
    finished ? store.show(*surface_set, *volume) : store.extract(scene, *volume);
  } catch (const TooLarge& error) {
    refusal_ = error.what();
  }
  stored_extraction_ = extraction;
  stored_strategy_ = scene.view.strategy;
  stored_volume_ = volume;
  stored_finished_ = finished;
  return true;
}

void Renderer::draw(const Scene& scene, const SharedVolume& volume, const FrameOptions& options) {
  // Each painter has its own mean of the samples so far.
  if (Painter* chosen = choice_.is_rival() ? rival_ : &usual_;
      chosen != painter_ && options.is_live && !options.continues()) {
    release_meshes();
    painter_ = chosen;
  }
  if (opacities_without_room_ && opacities_without_room_ != opacities_of(scene.first())) {
    opacities_without_room_.reset();
    stored_extraction_.reset();
  }
  try {
    draw_shot(scene, volume, options);
  } catch (const TooLarge& error) {
    // Sorting, multisampling or rays found no room beside the meshes, which rays can do without.
    if (painter_->store().is_released()) throw;
    release_meshes();
    if (has_meshes_) {
      refusal_ = error.what();
      stored_extraction_ = scene.first().extraction();
      opacities_without_room_ = opacities_of(scene.first());
    }
    draw_shot(scene, volume, options);
  }
}

void Renderer::release_meshes() {
  painter_->release_meshes();
  stored_extraction_.reset();
}

void Renderer::draw_shot(const Scene& scene, const SharedVolume& volume, const FrameOptions& options) {
  const bool had_meshes = std::exchange(status_, {}).mesh.has_value();
  bool is_same = had_meshes && options.continues();
  has_meshes_ = scene.first().look.shows_meshes();
  if (has_meshes_) {
    if (update_meshes(scene, volume, options.surface_set)) is_same = false;
    status_.too_large = refusal_;
    has_meshes_ = refusal_.empty();
    if (!has_meshes_) choice_.return_to_usual();
  }
  view_ = {options.camera.value_or(view_of(scene, *volume, static_cast<double>(options.width) / options.height)),
           options.width, options.height};

  const Stopwatch stopwatch;
  status_.rays = painter_->paint({scene, *volume, options, view_, has_meshes_, is_same});
  if (!has_meshes_) return;
  status_.mesh.emplace();
  for (const MeshStore::Stored& surface : painter_->store().surfaces()) *status_.mesh += surface.report;
  if (!options.is_live || status_.rays) return;
  painter_->wait();
  status_.mesh_milliseconds = stopwatch.milliseconds();
  if (rival_ != nullptr) choice_.record(status_.mesh_milliseconds, status_.mesh->size.triangles);
}

std::optional<Double3> Renderer::pick_at(double across, double up) const {
  if (!(across >= 0 && across < 1 && up >= 0 && up < 1)) return std::nullopt;
  return pick(static_cast<int>(across * view_.width), static_cast<int>(up * view_.height));
}

std::optional<Double3> Renderer::pick(int x, int y) const {
  if (x < 0 || y < 0 || x >= view_.width || y >= view_.height) return std::nullopt;
  const std::optional<double> depth = painter_->depth_at(x, y, view_);
  if (!depth) return std::nullopt;
  return unproject(view_.camera, {(2 * x + 1.0) / view_.width - 1, (2 * y + 1.0) / view_.height - 1, *depth});
}

}  // namespace inkvis
