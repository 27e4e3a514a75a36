#include "session/session.hpp"

#include "base/text.hpp"
#include "scene/scene_file.hpp"
#include "session/defaults.hpp"
#include "session/time_survey.hpp"

namespace inkvis {

Session::Session(Device& device, std::function<void()> wake, Explain explain)
    : device_(device), wake_(std::move(wake)), explain_(explain) {}

template <class Key, class Value>
std::optional<Session::Failure> Session::poll(Async<Key, Value>& work, const Scene& about, Controls controls) const
    try {
  work.poll();
  return std::nullopt;
} catch (const DeviceError&) {
  throw;
} catch (const NeedsRawLayout& error) {
  return Failure{explain_(error, Controls::raw_form), Failure::Remedy::raw_layout, about};
} catch (const std::exception& error) {
  return Failure{explain_(error, controls), Failure::Remedy::none, about};
}

void Session::want_volume(Async<Input, SharedVolume>& work, const Input& input, int least_bin) {
  work.want(input, [&device = device_, input, earlier = opened_of(*volume_), least_bin](Progress& progress) {
    return load_to_show(*device.sibling(), open_input(input, progress, earlier), progress, least_bin);
  });
}

void Session::open(const std::string& path) {
  Scene wanted = scene_of({path});
  // How the user likes to work carries over; what belongs to the old data does not.
  wanted.first().look.mode = scene.first().look.mode;
  wanted.view.strategy = scene.view.strategy;
  wanted.view.slices = scene.view.slices;
  wanted.view.background = scene.view.background;
  try {
    if (is_scene_file(path)) wanted = read_scene(path);
  } catch (const Error& error) {
    failure = {error.what()};
    return;
  }
  open(wanted, path);
}

void Session::open(const Scene& wanted, const std::string& opened_as) {
  const std::string& file = wanted.first().input.file;
  if (std::error_code error; is_scene_file(opened_as) && !is_builtin(file) && !std::filesystem::exists(file, error)) {
    failure = {"The scene's volume is no longer at " + file + ".", Failure::Remedy::locate_volume, wanted};
    return;
  }
  opened_as_ = opened_as.empty() ? file : opened_as;
  playing = false;
  loading_.forget();
  opening_.forget();
  opening_.want(wanted, [&parent = device_, wanted, explain = explain_](Progress& progress) {
    const std::unique_ptr<Device> device = parent.sibling();
    FirstLook look{load_to_show(*device, open_input(wanted.first().input, progress), progress), wanted};
    try {
      const auto label_of = [](const Setting& setting) { return "the " + lowered(setting.label); };
      if (is_at_rest(*look.volume))
        look.note = resolve_over_time(look.scene, *device, *look.volume, progress, label_of);
    } catch (const DeviceError&) {
      throw;
    } catch (const Error& error) {
      // A later step that cannot be read is no reason not to show this one.
      if (progress.cancelled()) throw;
      look.note = explain(error, Controls::panels);
    }
    return look;
  });
}

void Session::update(bool dragging) {
  update_opening();
  if (const auto problem = poll(export_, scene)) failure = problem;
  if (export_.result()) messages.insert(messages.end(), export_.result()->begin(), export_.result()->end());
  if (!export_.is_running()) export_.forget();
  if (!volume_) return;
  update_volume(dragging);
  update_playback();
  if (is_current()) resolve_defaults(scene, device_, *volume_);
  update_level();
  update_overview();
  update_detail(dragging);
  update_surface_set(dragging);
  if (!dragging && !opening_.is_running() && !loading_.is_running()) history_.record(scene);
}

void Session::update_opening() {
  if (const auto problem = poll(opening_, opening_.wanted().value_or(scene), Controls::none)) failure = problem;
  if (!opening_.result()) return;
  const FirstLook look = *opening_.result();
  opening_.forget();
  level_.forget();
  scene = look.scene;
  if (!look.note.empty()) messages.push_back(look.note);
  scene_file = is_scene_file(opened_as_) ? opened_as_ : "";
  resolve_defaults(scene, device_, *look.volume);
  history_ = History(scene);
  opened.push_back(opened_as_);
  may_refine_ = volume_ && look.volume->overview_bin > 1;
  show(look.volume);
}

void Session::update_volume(bool dragging) {
  const auto collect = [&] {
    const auto problem = poll(loading_, scene);
    if (problem) {
      failure = problem;
      playing = false;
      scene.first().input = volume_->input;
    }
    if (loading_.result()) accept(*loading_.result());
    if (!loading_.is_running()) loading_.forget();
  };
  collect();
  // A scrubbed step finishes before the next starts, or none would ever be seen.
  if (opening_.is_running() || (dragging && loading_.is_running())) return;
  if (is_current()) return loading_.forget();
  if (next_step_.wanted() != scene.first().input) return want_volume(loading_, scene.first().input);
  loading_.take_over(next_step_);
  collect();
}

void Session::accept(const SharedVolume& loaded) {
  // Different values, or a different grid, make the old choices meaningless. An undo brings its own.
  if (scene.first().input == loaded->input && scene != history_.current()) forget_choices(scene, *volume_, *loaded);
  may_refine_ = loaded->overview_bin > 1;
  show(loaded);
}

void Session::show(SharedVolume volume) {
  replaced_ = std::exchange(volume_, std::move(volume));
  finer_.forget();
  detail_.forget();
  surface_set_.forget();
  quick_set_.reset();
  finishing_problem_.clear();
}

void Session::update_playback() {
  next_step_.clear_stopped();
  if (!playing) return next_step_.forget();
  if (!is_current()) return;
  Input next = volume_->input;
  next.load.time = (next.load.time + 1) % static_cast<int>(volume_->info.times.size());
  // Once a step has had to be binned, the later ones are too, or the picture would flicker between the two.
  want_volume(next_step_, next, volume_->overview_bin);
  const auto now = std::chrono::steady_clock::now();
  if (!next_step_.has_ended() || now - last_step_ < std::chrono::duration<double>(1 / steps_per_second)) return;
  last_step_ = now;
  scene.first().input = next;
  update_volume(false);
}

void Session::set_level(size_t surface, Level level) {
  level_.forget();
  Level& present = scene.first().surfaces[surface].level;
  if (Progress progress; level.kind != Level::Kind::percent) {
    present = Level::of(volume_->value_of(level, device_, progress));
    return;
  }
  level_.want({surface, present}, [&device = device_, volume = volume_, level](Progress& progress) {
    return volume->value_of(level, *device.sibling(), progress);
  });
}

void Session::update_level() {
  if (const auto problem = poll(level_, scene)) failure = problem;
  if (!level_.result()) return;
  std::vector<Surface>& surfaces = scene.first().surfaces;
  if (const LevelEdit edit = *level_.wanted();
      edit.surface < surfaces.size() && surfaces[edit.surface].level == edit.before)
    surfaces[edit.surface].level = Level::of(*level_.result());
  level_.forget();
}

void Session::update_overview() {
  // If this fails, the overview stays, and says what it is.
  poll(finer_, scene);
  if (finer_.result()) show(*finer_.result());
  if (!is_about_to_refine() || opening_.is_running() || loading_.is_running()) return;
  if (surface_set_.is_running()) surface_set_.forget();
  // Jobs that were cancelled hold memory until they stop.
  if (!opening_.clear_stopped() || !loading_.clear_stopped() || !next_step_.clear_stopped() ||
      !surface_set_.clear_stopped())
    return;
  may_refine_ = false;
  const int bin = bin_to_refine_to(device_, *volume_);
  if (bin >= volume_->overview_bin) return;
  finer_.want(volume_->input, [&device = device_, same = opened_of(*volume_), bin](Progress& progress) {
    return load_overview(*device.sibling(), same, bin, progress);
  });
}

std::optional<Input> Session::detail_input() const {
  const std::optional<Box>& box = scene.first().box;
  if (volume_->overview_bin == 1 || !box || !volume_->source->is_stored()) return std::nullopt;
  Input input = volume_->input;
  const Box outer = input.load.crop.value_or(Box{{}, {kMaxAxis, kMaxAxis, kMaxAxis}});
  const int bin = input.load.bin;
  input.load.crop =
      Box{outer.low + box->low * bin, outer.low + box->high * bin + Int3{1, 1, 1} * (bin - 1)}.within(outer);
  return input;
}

void Session::update_detail(bool dragging) {
  if (const auto problem = poll(detail_, scene)) failure = problem;
  if (const std::optional<Input> input = detail_input(); input && !dragging) want_volume(detail_, *input);
}

std::pair<Scene, SharedVolume> Session::shown() const {
  Scene drawn = scene;
  drawn.first().input = volume_->input;
  resolve_defaults(drawn, device_, *volume_);
  if (const SharedSurfaceSet set = shown_surface_set()) drawn.first().set_extraction(set->extraction);
  if (!detail_.result() || detail_.wanted() != detail_input()) return {drawn, volume_};
  drawn.first().input = *detail_.wanted();
  drawn.first().box.reset();
  return {drawn, *detail_.result()};
}

void Session::update_surface_set(bool dragging) {
  // Nobody asked for this work, so a level that is too much for it must not interrupt.
  const bool was_running = surface_set_.is_running();
  if (const auto problem = poll(surface_set_, scene)) finishing_problem_ = problem->message;
  const Layer& layer = scene.first();
  if (was_running && !surface_set_.is_running()) quick_set_ = surface_set_.result().value_or(nullptr);
  const bool is_wanted = !playing && is_current() && (wants_measurements || layer.is_drawn_finished());
  if (!is_wanted || !layer.is_drawn_finished() || volume_->overview_bin > 1 ||
      (was_running && finishing_time_.milliseconds() > following_milliseconds))
    quick_set_.reset();
  // Work that follows a drag ends before the next starts, or none would ever be seen.
  if (quick_set_ && surface_set_.is_running()) return;
  const std::pair key(layer.input, layer.extraction());
  if (surface_set_.wanted() != key || (!is_wanted && !surface_set_.result())) {
    surface_set_.forget();
    finishing_problem_.clear();
  }
  // A finer view comes first, since both would want the same memory.
  if (!is_wanted || (dragging && !quick_set_) || is_about_to_refine() || finer_.is_running()) return;
  if (surface_set_.wanted() != key) finishing_time_ = {};
  surface_set_.want(key, [&device = device_, volume = volume_, extraction = key.second,
                          options = export_options(scene, device_, Measuring::with_vertices)](Progress& progress) {
    return std::make_shared<const SurfaceSet>(make_surfaces(*device.sibling(), volume, extraction, options, progress));
  });
}

SharedSurfaceSet Session::surface_set() const {
  const SharedSurfaceSet last = surface_set_.result().value_or(nullptr);
  return last && is_of(*last, scene.first()) ? last : nullptr;
}

SharedSurfaceSet Session::shown_surface_set() const {
  if (SharedSurfaceSet current = surface_set()) return current;
  const Layer& layer = scene.first();
  const bool fits = quick_set_ && quick_set_->input == layer.input && quick_set_->parts.size() == layer.surfaces.size();
  return fits ? quick_set_ : nullptr;
}

void Session::export_surfaces(const std::string& path, Measuring measuring, Writer write) {
  if (is_exporting()) {
    failure = {"Another export is still running; wait for it, or cancel it."};
    return;
  }
  export_.forget();
  export_.want(
      path, [&parent = device_, path, ready = surface_set(), layer = scene.first(), volume = volume_,
             options = export_options(scene, device_, measuring, path), write = std::move(write)](Progress& progress) {
        const auto make = [&] {
          const std::unique_ptr<Device> device = parent.sibling();
          if (volume->input == layer.input)
            return make_surfaces(*device, volume, layer.extraction(), options, progress);
          return make_surfaces(*device, open_input(layer.input, progress, opened_of(*volume)), layer.extraction(),
                               options, progress);
        };
        std::vector<std::string> said = ready ? write(*ready, layer, progress) : write(make(), layer, progress);
        said.push_back("Saved " + path);
        return said;
      });
}

std::optional<Session::Activity> Session::activity() const {
  if (export_.is_running()) return Activity{"Exporting", export_.share()};
  if (opening_.is_running()) return Activity{"Loading", opening_.share()};
  if (loading_.is_running() && !playing) return Activity{"Loading", loading_.share()};
  if (finer_.is_running() || is_about_to_refine())
    return Activity{"Loading a finer view", finer_.is_running() ? finer_.share() : 0};
  if (detail_.is_running()) return Activity{"Loading the box at full resolution", detail_.share()};
  if (level_.is_running()) return Activity{"Finding the level", 0};
  if (surface_set_.is_running())
    return Activity{scene.first().finish != Finish{} ? "Finishing the mesh" : "Measuring", surface_set_.share()};
  return std::nullopt;
}

void Session::cancel() {
  if (is_exporting()) return export_.forget();
  if (loading_.is_running()) scene.first().input = volume_->input;
  opening_.forget();
  loading_.forget();
  level_.forget();
  may_refine_ = false;
  finer_.cancel();
  detail_.cancel();
  surface_set_.cancel();
}

}  // namespace inkvis
