#include "session/layer_session.hpp"

#include <algorithm>
#include "engine/prepare.hpp"
#include "scene/layer_frames.hpp"
#include "session/defaults.hpp"
#include "session/export.hpp"

namespace inkvis {
namespace {

/// That is, in what follows from the other layers.
bool differ_only_in_links(Input one, const Input& other) {
  one.frame = other.frame;
  one.colour_source = other.colour_source;
  return one == other;
}

/// The file's last time step, if the error is that it has none so late.
std::optional<int> last_step_in(const std::exception& error) {
  const auto* refusal = dynamic_cast<const NeedsOptions*>(&error);
  if (refusal == nullptr) return std::nullopt;
  for (const Advice& advice : refusal->advice()) {
    if (advice.options == std::vector{LoadOption::time}) return advice.range.value_or(Advice::Range{}).last;
  }
  return std::nullopt;
}

bool differ_only_in_time(Input one, const Input& other) {
  one.load.time = other.load.time;
  return differ_only_in_links(std::move(one), other);
}

}  // namespace

template <class Key, class Value, class Fail>
void LayerSession::poll(Async<Key, Value>& work, Fail fail) try {
  work.poll();
} catch (const DeviceError&) {
  throw;
} catch (const std::exception& error) {
  fail(error);
}

template <class Key, class Value>
void LayerSession::poll_and_report(Async<Key, Value>& work, size_t layer) {
  poll(work, [&](const std::exception& error) { host_.report(error, layer); });
}

void LayerSession::want_volume(Async<Input, SharedVolume>& work, const Input& input,
                               const std::vector<SharedVolume>& volumes, int least) {
  if (work.wanted() == input) return;
  Opened earlier = volume_ ? opened_of(*volume_) : Opened{};
  earlier.at_hand = of_use_to(input, volumes);
  work.want(input, [&device = host_.device, input, earlier, least](Progress& progress) {
    return load_to_show(*device.sibling(), open_input(input, progress, earlier), progress, least);
  });
}

void LayerSession::start(const Input& input, SharedVolume volume, std::string problem) {
  loading_.forget();
  level_.forget();
  last_labels_.reset();
  tried_ = input;
  may_refine_ = volume_ && volume && volume->overview;
  show(std::move(volume));
  problem_ = std::move(problem);
}

void LayerSession::show(SharedVolume volume) {
  if (last_labels_ && !(volume && volume->labels && volume->info.extent == last_labels_->info.extent))
    last_labels_.reset();
  refused_.reset();
  replaced_ = std::exchange(volume_, std::move(volume));
  finer_.forget();
  detail_.forget();
  for (auto& section : sections_) section.forget();
  surface_set_.forget();
  labels_.forget();
  means_.forget();
  quick_set_.reset();
  problem_.clear();
  finishing_problem_.clear();
}

bool LayerSession::retire() {
  start({}, nullptr, "");
  next_step_.forget();
  const bool stopped[] = {loading_.clear_stopped(),     next_step_.clear_stopped(),  finer_.clear_stopped(),
                          detail_.clear_stopped(),      level_.clear_stopped(),      surface_set_.clear_stopped(),
                          labels_.clear_stopped(),      means_.clear_stopped(),      sections_[0].clear_stopped(),
                          sections_[1].clear_stopped(), sections_[2].clear_stopped()};
  return std::ranges::count(stopped, false) == 0;
}

void LayerSession::update_volume(Scene& scene, size_t layer, const Turn& turn, const std::vector<SharedVolume>& volumes,
                                 bool is_edit) {
  Input& input = scene.layers[layer].input;
  const auto collect = [&] {
    poll(loading_, [&](const std::exception& error) {
      // The time holds through edits and undos, which may leave the layer fewer steps.
      if (const int last = last_step_in(error).value_or(input.load.time);
          last < input.load.time && !(volume_ && differ_only_in_time(input, volume_->input))) {
        input.load.time = last;
        return;
      }
      const Input failed = input;
      host_.report(error, layer);
      // An undo may lead back to a file that was missing, and then the layer is as it was without it.
      if (volume_ && !is_edit && failed.file != volume_->input.file &&
          std::ranges::count(volumes, nullptr) + 1 < std::ssize(volumes))
        show(nullptr);
      if (volume_ && differ_only_in_links(failed, volume_->input)) refused_ = failed;
      if (volume_) input = volume_->input;
      if (!volume_) problem_ = host_.explain(error);
      tried_ = input;
    });
    if (const SharedVolume loaded = loading_.result().value_or(nullptr)) {
      // Different values, or a different grid, make the old choices meaningless.
      if (volume_ && input == loaded->input && is_edit) forget_choices(scene, layer, *volume_, *loaded);
      if (volume_ && input == loaded->input && !is_edit && layer == 0) carry_viewpoint(scene.view, *volume_, *loaded);
      if (!volume_ && layer == 0) carry_view_to_frame(scene, std::nullopt, loaded->unplaced.geometry);
      may_refine_ = bool(loaded->overview);
      show(loaded);
    }
    if (!loading_.is_running()) loading_.forget();
  };
  collect();
  next_step_.clear_stopped();
  if (!host_.playing) next_step_.forget();
  // A scrubbed step finishes before the next starts, or none would ever be seen.
  if (turn.is_opening || (turn.dragging && loading_.is_running())) return;
  if (is_current(scene.layers[layer]) || input == refused_ || (!problem_.empty() && has_same_samples(input, tried_)))
    return loading_.forget();
  if (next_step_.wanted() != input) return want_volume(loading_, input, volumes);
  loading_.take_over(next_step_);
  collect();
}

bool LayerSession::fetch_ahead(const Input& next, const std::vector<SharedVolume>& volumes) {
  if (!volume_ || next == volume_->input) return true;
  // Once a step has had to be binned, the later ones are too, or the picture would flicker between the two.
  want_volume(next_step_, next, volumes, volume_->overview.coarseness);
  return next_step_.has_ended();
}

void LayerSession::set_level(Layer& layer, size_t surface, Level level) {
  level_.forget();
  const Level present = layer.surfaces[surface].level;
  if (Progress progress; level.kind != Level::Kind::percent) {
    layer.move_level(surface, volume_->value_of(level, host_.device, progress));
    return;
  }
  level_.want({surface, present}, [&device = host_.device, volume = volume_, level](Progress& progress) {
    return volume->value_of(level, *device.sibling(), progress);
  });
}

void LayerSession::update_results(Scene& scene, size_t layer, const Turn& turn, const SharedVolume& values) {
  if (!volume_) return;
  update_level(scene.layers[layer], layer);
  update_overview(turn);
  poll_and_report(detail_, layer);
  if (const std::optional<Input> input = detail_input(scene.layers[layer], *volume_); input && !turn.dragging)
    want_volume(detail_, *input, {});
  update_sections(scene, layer, turn);
  volume_->labels ? update_labels(scene.layers[layer], turn, values) : update_surface_set(scene, layer, turn);
}

void LayerSession::update_level(Layer& layer, size_t number) {
  poll_and_report(level_, number);
  if (!level_.result()) return;
  if (const LevelEdit edit = *level_.wanted();
      edit.surface < layer.surfaces.size() && layer.surfaces[edit.surface].level == edit.before)
    layer.move_level(edit.surface, *level_.result());
  level_.forget();
}

void LayerSession::update_overview(const Turn& turn) {
  // If this fails, the overview stays, and says what it is.
  poll(finer_, [](const std::exception&) {});
  if (finer_.result()) show(*finer_.result());
  if (!is_about_to_refine() || turn.is_opening || loading_.is_running()) return;
  if (surface_set_.is_running()) surface_set_.forget();
  // Jobs that were cancelled hold memory until they stop.
  if (turn.is_stopping || !loading_.clear_stopped() || !next_step_.clear_stopped() || !surface_set_.clear_stopped())
    return;
  may_refine_ = false;
  const int coarseness = coarseness_to_refine_to(host_.device, *volume_);
  if (coarseness >= volume_->overview.coarseness) return;
  finer_.want(volume_->input, [&device = host_.device, same = opened_of(*volume_), coarseness](Progress& progress) {
    return load_overview(*device.sibling(), same, coarseness, progress);
  });
}

void LayerSession::update_sections(const Scene& scene, size_t number, const Turn& turn) {
  for (int axis = 0; axis < 3; ++axis) {
    Async<Section, SharedVolume>& work = sections_[axis];
    // If this fails, the slice stays coarse, and says so.
    poll(work, [](const std::exception&) {});
    const std::optional<Section> wanted = section_for(scene, number, *volume_, axis, host_.device);
    if (work.wanted() != wanted) work.forget();
    if (!wanted || turn.dragging || host_.playing) continue;
    work.want(*wanted, [&device = host_.device, source = volume_->source, section = *wanted](Progress& progress) {
      return load_section(*device.sibling(), source, section, progress);
    });
  }
}

LayerContents LayerSession::shown(Layer& layer) const {
  if (!volume_) return {};
  const SharedSurfaceSet set = shown_surface_set(layer);
  const bool has_detail = detail_.result() && detail_.wanted() == detail_input(layer, *volume_);
  layer.input = volume_->input;
  if (set) layer.set_extraction(set->extraction);
  std::array<SharedVolume, 3> sections;
  for (int axis = 0; axis < 3; ++axis) sections[axis] = sections_[axis].result().value_or(nullptr);
  if (!has_detail) return {volume_, set, last_labels_, sections};
  layer.input = *detail_.wanted();
  layer.box.reset();
  return {*detail_.result(), set, nullptr, sections};
}

void LayerSession::update_surface_set(const Scene& scene, size_t number, const Turn& turn) {
  // Nobody asked for this work, so a level that is too much for it must not interrupt.
  const bool was_running = surface_set_.is_running();
  poll(surface_set_, [&](const std::exception& error) { finishing_problem_ = host_.explain(error); });
  const Layer& layer = scene.layers[number];
  if (was_running && !surface_set_.is_running()) quick_set_ = surface_set_.result().value_or(nullptr);
  const bool is_wanted =
      !host_.playing && is_current(layer) && (turn.wants_measurements || (layer.visible && layer.is_drawn_finished()));
  if (!is_wanted || !layer.is_drawn_finished() || volume_->overview ||
      (was_running && finishing_time_.milliseconds() > turn.following_milliseconds))
    quick_set_.reset();
  // Work that follows a drag ends before the next starts, or none would ever be seen.
  if (quick_set_ && surface_set_.is_running()) return;

  const std::pair key(layer.input, layer.extraction());
  if (surface_set_.wanted() != key || (!is_wanted && !surface_set_.result())) {
    surface_set_.forget();
    finishing_problem_.clear();
  }
  // A finer view comes first, since both would want the same memory.
  if (!is_wanted || (turn.dragging && !quick_set_) || is_about_to_refine() || finer_.is_running()) return;
  if (surface_set_.wanted() != key) finishing_time_ = {};
  surface_set_.want(key, [&device = host_.device, volume = volume_, extraction = key.second,
                          options = export_options(scene.only(number), host_.device, Measuring::with_vertices)](
                             Progress& progress) {
    return std::make_shared<const SurfaceSet>(make_surfaces(*device.sibling(), volume, extraction, options, progress));
  });
}

void LayerSession::update_labels(const Layer& layer, const Turn& turn, const SharedVolume& values) {
  poll(labels_, [&](const std::exception& error) {
    finishing_problem_ = host_.explain(error);
    last_labels_.reset();
  });
  poll(means_, [](const std::exception&) {});
  if (labels_.result()) last_labels_ = *labels_.result();
  if ((turn.dragging && labels_.is_running()) || !(layer.visible || turn.wants_measurements)) return;
  const LabelExtraction extraction = layer.label_extraction();
  if (labels_.wanted() != extraction) finishing_problem_.clear();
  labels_.want(extraction, [&device = host_.device, volume = volume_, extraction](Progress& progress) {
    return std::make_shared<const LabelSet>(make_labels(*device.sibling(), *volume, extraction, nullptr, progress));
  });
  if (!values) return means_.forget();
  if (!turn.wants_measurements && means_.wanted() != std::pair(layer.box, values->input)) return means_.forget();
  means_.want({layer.box, values->input},
              [&device = host_.device, volume = volume_, box = layer.box, values](Progress&) {
                return means_over(*device.sibling(), *volume, box, *values);
              });
}

const LabelMeans* LayerSession::label_means() const {
  const std::optional<LabelMeans>& means = means_.result();
  return means && last_labels_ && last_labels_->table == volume_->labels ? &*means : nullptr;
}

SharedSurfaceSet LayerSession::surface_set(const Layer& layer) const {
  const SharedSurfaceSet last = surface_set_.result().value_or(nullptr);
  return last && is_of(*last, layer) ? last : nullptr;
}

SharedSurfaceSet LayerSession::shown_surface_set(const Layer& layer) const {
  if (SharedSurfaceSet current = surface_set(layer)) return current;
  const bool fits = quick_set_ && quick_set_->input == layer.input && quick_set_->parts.size() == layer.surfaces.size();
  return fits ? quick_set_ : nullptr;
}

std::optional<Activity> LayerSession::activity(const Layer& layer) const {
  if (loading_.is_running() && !host_.playing) return Activity{"Loading", loading_.share()};
  if (finer_.is_running() || is_about_to_refine())
    return Activity{"Loading a finer view", finer_.is_running() ? finer_.share() : 0};
  if (detail_.is_running()) return Activity{"Loading the box in finer detail", detail_.share()};
  for (const auto& section : sections_) {
    if (section.is_running()) return Activity{"Loading finer slices", section.share()};
  }
  if (level_.is_running()) return Activity{"Finding the level", 0};
  if (labels_.is_running() && !host_.playing) return Activity{"Extracting the labels", labels_.share()};
  if (means_.is_running() && !host_.playing) return Activity{"Measuring", 0};
  if (surface_set_.is_running())
    return Activity{layer.finish != Finish{} ? "Finishing the mesh" : "Measuring", surface_set_.share()};
  return std::nullopt;
}

void LayerSession::cancel(Layer& layer) {
  if (loading_.is_running() && volume_) layer.input = volume_->input;
  if (loading_.is_running() && !volume_) start(layer.input, nullptr, "Loading was cancelled.");
  loading_.forget();
  level_.forget();
  may_refine_ = false;
  finer_.cancel();
  detail_.cancel();
  for (auto& section : sections_) section.cancel();
  surface_set_.cancel();
  labels_.cancel();
  means_.cancel();
}

}  // namespace inkvis
