#include "render/layer_renderer.hpp"

#include "session/piece_colours.hpp"
#include "session/requests.hpp"

namespace inkvis {

LayerRenderer::Demands::Demands(const Scene& scene) : is_cut(scene.view.clip), has_silhouettes(scene.view.silhouettes) {
  for (size_t i = 0; i < scene.first().surfaces.size(); ++i) opacities.push_back(scene.first().opacity_of(i));
}

LayerRenderer::~LayerRenderer() {
  try {
    finish();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the frame is no longer wanted.
  }
}

bool LayerRenderer::update_meshes(const Scene& scene, const LayerContents& contents, const FrameOptions& options,
                                  bool may_spoil) {
  const Layer& layer = scene.first();
  const SharedVolume& volume = contents.volume;
  const SharedSurfaceSet& surface_set = contents.surfaces;
  const bool lists_cells = options.compares_strategies || layer.look.show_order;
  const Extraction extraction = layer.extraction();
  const bool finished = surface_set && layer.is_drawn_finished() && surface_set->input == volume->input &&
                        surface_set->extraction == extraction && !volume->overview;
  std::optional<std::pair<PieceColours, std::optional<Range>>> piece_colours;
  if (finished && layer.look.piece_colours != PieceColours::off)
    piece_colours = {layer.look.piece_colours, layer.look.colour_range};
  if (stored_extraction_ == extraction && stored_strategy_ == scene.view.strategy && stored_volume_.lock() == volume &&
      stored_finished_ == finished && stored_piece_colours_ == piece_colours && stored_lists_cells_ == lists_cells)
    return false;
  MeshStore& store = painter_->store();
  // Buffers that were grown for another file would only keep memory from this one.
  if (stored_file_ != volume->input.file) store.release();
  stored_file_ = volume->input.file;
  stored_extraction_.reset();
  refusal_.clear();
  try {
    if (finished) {
      store.show(*surface_set, *volume,
                 piece_colours ? piece_colour_places(*surface_set, layer) : std::vector<float>());
    } else if (!may_spoil || !store.start_extracting(scene, *volume, lists_cells)) {
      store.extract(scene, *volume, lists_cells);
    }
  } catch (const TooLarge& error) {
    refusal_ = error.what();
  }
  stored_extraction_ = extraction;
  stored_strategy_ = scene.view.strategy;
  stored_lists_cells_ = lists_cells;
  stored_volume_ = volume;
  stored_finished_ = finished;
  stored_piece_colours_ = piece_colours;
  return true;
}

void LayerRenderer::with_room(const Scene& scene, const std::function<void()>& work) {
  finish();
  if (without_room_ && without_room_ != Demands(scene)) {
    without_room_.reset();
    stored_extraction_.reset();
  }
  try {
    work();
  } catch (const TooLarge& error) {
    // Sorting, multisampling, light or rays found no room beside the meshes, which rays can do without.
    if (painter_->store().is_released()) throw;
    release_meshes();
    if (scene.first().look.shows_meshes()) {
      if (refusal_.empty()) refusal_ = error.what();
      stored_extraction_ = scene.first().extraction();
      without_room_ = Demands(scene);
    }
    work();
  }
}

void LayerRenderer::draw(const Scene& scene, const LayerContents& contents, const FrameOptions& options) {
  finish();
  // Each painter has its own film of the samples so far.
  if (Painter* chosen = choice_.is_rival() ? rival_ : &usual_;
      chosen != painter_ && options.is_live && !options.continues()) {
    release_meshes();
    painter_ = chosen;
  }
  with_room(scene, [&] { draw_shot(scene, contents, options); });
  is_timed_ = options.is_live;
  under_way_ = contents.volume;
  if (!options.is_live) finish();
}

void LayerRenderer::release_meshes() {
  finish();
  painter_->release_meshes();
  stored_extraction_.reset();
}

void LayerRenderer::draw_shot(const Scene& scene, const LayerContents& contents, const FrameOptions& options) {
  const Projection last = std::exchange(view_, options.view());
  const bool may_spoil =
      options.is_live && !options.continues() && !options.is_layer && !is_spoiled_ && painter_->can_spoil(view_);
  bool is_same = has_meshes_ && options.continues() && last.width == view_.width && last.height == view_.height;
  has_meshes_ = scene.first().look.shows_meshes();
  is_refused_ = false;
  if (has_meshes_) {
    if (update_meshes(scene, contents, options, may_spoil)) is_same = false;
    is_refused_ = !refusal_.empty();
    has_meshes_ = !is_refused_;
    if (is_refused_) choice_.return_to_usual();
  }
  const Shot shot{scene,       *contents.volume, options,   view_,
                  has_meshes_, is_same,          may_spoil, stored_piece_colours_.has_value()};
  is_tracing_ = shot.traces();
  lacks_light_ = has_meshes_ && !painter_->store().has_all_light(shot);
  painter_->paint(shot);
}

bool LayerRenderer::finish() {
  const SharedVolume held = std::exchange(under_way_, nullptr);
  if (!held) return !is_spoiled_;
  const Painted painted = painter_->finish();
  is_spoiled_ = !painter_->store().finish_extracting() || !painted.is_whole;
  if (is_spoiled_) {
    stored_extraction_.reset();
    return false;
  }
  status_ = {.rays = painted.rays, .too_large = is_refused_ ? refusal_ : ""};
  if (!has_meshes_) return true;
  status_.mesh = painter_->store().total();
  if (status_.rays) return true;
  status_.mesh_milliseconds = painted.milliseconds;
  if (is_timed_ && rival_ != nullptr) choice_.record(status_.mesh_milliseconds, status_.mesh->size.triangles);
  return true;
}

bool LayerRenderer::light_meshes(const Scene& scene, const LayerContents& contents, const FrameOptions& options,
                                 double milliseconds) {
  bool is_lit = true;
  if (!scene.first().look.shows_meshes()) return true;
  with_room(scene, [&] {
    update_meshes(scene, contents, options, false);
    if (!refusal_.empty()) return;
    const Shot shot{scene, *contents.volume, options, options.view(), true};
    is_lit = painter_->store().bake_light(shot, milliseconds);
  });
  return is_lit;
}

}  // namespace inkvis
