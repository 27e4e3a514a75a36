#include "render/renderer.hpp"

#include "session/requests.hpp"

namespace inkvis {

namespace {

std::vector<float> opacities_of(const Layer& layer) {
  std::vector<float> opacities(layer.surfaces.size());
  for (size_t i = 0; i < opacities.size(); ++i) opacities[i] = layer.opacity_of(i);
  return opacities;
}

}  // namespace

void Renderer::update_meshes(const Scene& scene, const SharedVolume& volume, const SharedSurfaceSet& surface_set) {
  const Extraction extraction = scene.first().extraction();
  const bool finished = surface_set && extraction.finish != Finish{} && surface_set->input == volume->input &&
                        surface_set->extraction == extraction && volume->overview_bin == 1;
  if (stored_extraction_ == extraction && stored_strategy_ == scene.view.strategy && stored_volume_.lock() == volume &&
      stored_finished_ == finished)
    return;
  // Buffers that were grown for another file would only keep memory from this one.
  if (stored_file_ != volume->input.file) store_.release();
  stored_file_ = volume->input.file;
  stored_extraction_.reset();
  refusal_.clear();
  try {
    finished ? store_.show(*surface_set, *volume) : store_.extract(scene, *volume);
  } catch (const TooLarge& error) {
    refusal_ = error.what();
  }
  stored_extraction_ = extraction;
  stored_strategy_ = scene.view.strategy;
  stored_volume_ = volume;
  stored_finished_ = finished;
}

void Renderer::draw_rays(const Scene& scene, RayMode mode, const Volume& volume, const FrameOptions& options,
                         bool behind_meshes) {
  RayRequest request = ray_request(scene, mode, interop_.device(), volume);
  request.sample = options.sample;
  request.width = divide_up(options.width, options.coarseness);
  request.height = divide_up(options.height, options.coarseness);
  request.camera = view_.camera;
  if (behind_meshes) {
    limits_.resize(request.width, request.height);
    multisampled_.copy_to(resolved_, GL_DEPTH_BUFFER_BIT);
    resolved_.copy_to(limits_, GL_DEPTH_BUFFER_BIT);
  }
  status_.rays = rays_.trace(request, volume, behind_meshes ? &limits_ : nullptr);
  canvas().bind();
  rays_.draw(!behind_meshes, view_);
}

void Renderer::draw(const Scene& scene, const SharedVolume& volume, const FrameOptions& options) {
  if (opacities_without_room_ && opacities_without_room_ != opacities_of(scene.first())) {
    opacities_without_room_.reset();
    stored_extraction_.reset();
  }
  try {
    draw_passes(scene, volume, options);
  } catch (const TooLarge& error) {
    // Sorting, multisampling or rays found no room beside the meshes, which rays can do without.
    if (store_.is_released()) throw;
    release_meshes();
    if (has_meshes_) {
      refusal_ = error.what();
      stored_extraction_ = scene.first().extraction();
      opacities_without_room_ = opacities_of(scene.first());
    }
    draw_passes(scene, volume, options);
  }
}

void Renderer::release_meshes() {
  store_.release();
  multisampled_ = gl::Framebuffer(kMultisamples);
  stored_extraction_.reset();
}

void Renderer::draw_passes(const Scene& scene, const SharedVolume& volume, const FrameOptions& options) {
  const Look& look = scene.first().look;
  const bool marched = look.mode == Mode::volume || look.mode == Mode::mip;
  bool meshed = look.shows_meshes();
  status_ = {};
  if (meshed) {
    update_meshes(scene, volume, options.surface_set);
    status_.too_large = refusal_;
    meshed = refusal_.empty();
  }

  view_ = {options.camera.value_or(view_of(scene, *volume, static_cast<double>(options.width) / options.height)),
           options.width, options.height};
  has_meshes_ = meshed;
  if (meshed) multisampled_.resize(options.width, options.height);
  resolved_.resize(options.width, options.height);
  canvas().bind();
  glDisable(GL_SCISSOR_TEST);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  const float alpha = scene.view.transparent && options.allow_transparent ? 0 : 1;
  glClearColor(scene.view.background.x * alpha, scene.view.background.y * alpha, scene.view.background.z * alpha,
               alpha);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);

  const Box box = shown_box(scene.first(), *volume);
  const auto draw_outline = [&](OutlinePass::Edges edges) {
    if (!scene.view.outline || !box.has_cells()) return;
    outline_.draw(corners_of(volume->info.geometry, box), edges, {0.52F, 0.57F, 0.66F}, 0.5F, options.line_width,
                  view_);
  };
  draw_outline(OutlinePass::Edges::behind);
  if (meshed) {
    meshes_.draw_opaque(store_, scene, *volume, view_);
    status_.mesh.emplace();
    for (const MeshStore::Stored& surface : store_.surfaces()) *status_.mesh += surface.report;
  }
  if (marched || !meshed) {
    draw_rays(scene,
              !marched                 ? RayMode::surfaces
              : look.mode == Mode::mip ? RayMode::mip
                                       : RayMode::volume,
              *volume, options, meshed);
  }
  if (meshed) meshes_.draw_translucent(store_, scene, *volume, view_);
  draw_outline(OutlinePass::Edges::in_front);
  if (meshed) multisampled_.copy_to(resolved_, GL_COLOR_BUFFER_BIT);
  gl::check("drawing");
}

std::optional<Double3> Renderer::pick(int x, int y) const {
  if (x < 0 || y < 0 || x >= resolved_.width() || y >= resolved_.height()) return std::nullopt;
  if (has_meshes_) multisampled_.copy_to(resolved_, GL_DEPTH_BUFFER_BIT);
  resolved_.bind();
  float depth = 1;
  glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
  if (depth >= 1) return std::nullopt;
  return unproject(view_.camera,
                   {(2 * x + 1.0) / view_.width - 1, (2 * y + 1.0) / view_.height - 1, view_.depth_of(depth)});
}

}  // namespace inkvis
