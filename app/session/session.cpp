#include "session/session.hpp"

#include <algorithm>
#include <set>
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "scene/layers.hpp"
#include "scene/scene_file.hpp"
#include "session/channels.hpp"
#include "session/defaults.hpp"
#include "session/layer_opener.hpp"
#include "session/time_survey.hpp"

namespace inkvis {
namespace {

/// And not one of the slices of a folder, or a part of a set that each of its files opens.
bool is_tiff_stack(const std::string& path) try {
  Progress progress;
  if (!is_one_of(lower_extension(path), {".tif", ".tiff"})) return false;
  const VolumeInfo header = read_header(open_input({path}, progress), progress);
  return header.extent.z > 1 && !header.spans_files;
} catch (const Error&) {
  return false;
}

}  // namespace

Session::Session(Device& device, std::function<void()> wake, Explain explain)
    : explain_(explain),
      host_{device, std::move(wake), [this](const std::exception& error, size_t layer) { report(error, layer); },
            [explain](const std::exception& error) { return explain(error, Controls::panels); }, playing} {}

Session::Failure Session::failure_for(const std::exception& error, const Scene& about, size_t layer,
                                      Controls controls) const {
  if (dynamic_cast<const NeedsRawLayout*>(&error) != nullptr)
    return {explain_(error, Controls::raw_form), Failure::Remedy::raw_layout, about, layer};
  if (dynamic_cast<const NeedsResampling*>(&error) != nullptr)
    return {error.what() + std::string("."), Failure::Remedy::resampling, about, layer};
  return {explain_(error, controls), Failure::Remedy::none, about, layer};
}

void Session::report(const std::exception& error, size_t layer) {
  // A step that one layer cannot read is shown by none, unless it was the way back from another such step.
  const SharedVolume& held = of_layer(layer).volume();
  if (const int step = scene.layers[layer].input.load.time; held && held->input.load.time != step) {
    const int last = static_cast<int>(held->info.times.size()) - 1;
    if (!failure || step != std::min(step_gone_back_to_, last)) {
      step_gone_back_to_ = held->input.load.time;
      set_time(scene, contents(), step_gone_back_to_);
    }
  }
  failure = failure_for(error, scene, layer, Controls::panels);
  playing = false;
}

template <class Key, class Value>
std::optional<Session::Failure> Session::poll(Async<Key, Value>& work, const Scene& about, Controls controls) const
    try {
  work.poll();
  return std::nullopt;
} catch (const DeviceError&) {
  throw;
} catch (const std::exception& error) {
  return failure_for(error, about, 0, controls);
}

Session::LoadedLayers Session::load_layers(Device& device, const Scene& wanted, const Contents& held, Explain explain,
                                           Progress& progress) {
  LayerOpener opener(wanted, held, progress);
  LoadedLayers look{.notes = opener.notes(false), .problems = std::vector<std::string>(opener.scene.layers.size())};
  // Gives the words for what `work` threw, if that need not end the whole load.
  std::exception_ptr first_failure;
  const auto problem_of = [&](Controls controls, const std::function<void()>& work) -> std::string {
    try {
      return work(), "";
    } catch (const DeviceError&) {
      throw;
    } catch (const Error& error) {
      if (progress.cancelled()) throw;
      if (controls == Controls::none && !first_failure) first_failure = std::current_exception();
      return explain(error, controls);
    }
  };
  for (size_t i = held.size(); i < look.problems.size(); ++i) {
    look.problems[i] = problem_of(Controls::none, [&] { opener.load(device, i); });
    const SharedVolume& volume = opener.contents()[i].volume;
    if (!volume || volume->labels || !is_at_rest(*volume)) continue;
    // A later step that cannot be read is no reason not to show this one.
    Scene own = opener.scene.only(i);
    std::string note;
    const auto label_of = [](const Setting& setting) { return "the " + lowered(setting.label); };
    const std::string problem =
        problem_of(Controls::panels, [&] { note = resolve_over_time(own, device, *volume, progress, label_of); });
    opener.scene.layers[i] = own.first();
    if (!note.empty() || !problem.empty()) look.notes.push_back(note + problem);
  }
  if (first_failure && (!held.empty() || std::ranges::count(look.problems, "") == 0))
    std::rethrow_exception(first_failure);
  look.scene = opener.scene;
  look.contents = opener.contents();
  return look;
}

std::optional<Scene> Session::scene_for(const std::string& path) try {
  if (is_scene_file(path)) return read_scene(path);
  Scene wanted = first_scene_of({path});
  wanted.first().wishes.follows_header = true;
  return wanted;
} catch (const Error& error) {
  failure = {error.what()};
  return std::nullopt;
}

void Session::open(const std::string& path) {
  std::optional<Scene> wanted = scene_for(path);
  if (!wanted) return;
  if (!is_scene_file(path)) {
    // How the user likes to work carries over; what belongs to the old data does not.
    if (layer().look.blend != Blend::add) wanted->first().look.mode = layer().look.mode;
    wanted->view.strategy = scene.view.strategy;
    wanted->view.slices = scene.view.slices;
    wanted->view.slice = {.layout = scene.view.slice.layout, .sampling = scene.view.slice.sampling};
    wanted->view.style = scene.view.style;
    wanted->view.silhouettes = scene.view.silhouettes;
    wanted->view.background = scene.view.background;
  }
  open(*wanted, path);
}

void Session::open(const Scene& wanted, const std::string& opened_as) {
  const std::string& file = wanted.first().input.file;
  const auto is_missing = [](const Layer& one) { return !missing_file_of(one).empty(); };
  if (is_scene_file(opened_as) && std::ranges::all_of(wanted.layers, is_missing)) {
    const std::string missing = missing_file_of(wanted.first());
    failure = {
        (missing == file ? "The scene's volume" : "The scene's table of names") + (" is no longer at " + missing) + ".",
        Failure::Remedy::locate_volume, wanted};
    return;
  }
  opened_as_ = opened_as.empty() ? file : opened_as;
  playing = false;
  for (const auto& [id, own] : layers_) own->stop_loading();
  adding_.forget();
  opening_.forget();
  opening_.want(wanted, [&device = host_.device, wanted, explain = explain_](Progress& progress) {
    return load_layers(*device.sibling(), wanted, {}, explain, progress);
  });
}

void Session::add(const std::string& path) {
  if (!volume() && !opening_.is_running()) return open(path);
  std::optional<Scene> wanted = scene_for(path);
  if (!wanted) return;
  hold_references(*wanted, true);
  add(*wanted);
}

void Session::add(const Scene& wanted) {
  if (opening_.is_running()) {
    // They join the scene that is on its way.
    Scene both = opening_.wanted().value_or(wanted);
    for (const Layer& one : wanted.layers) both.layers.emplace_back(one).wishes.stands_out = true;
    return open(both, std::string(opened_as_));
  }
  Scene added = adding_.is_running() ? adding_.wanted().value_or(wanted) : Scene{{}, {}};
  for (Layer one : wanted.layers) {
    if (const int step = time_of(scene, contents()); step > 0 && one.input.load.time == 0) one.wishes.time = step;
    one.wishes.stands_out = true;
    added.layers.push_back(std::move(one));
  }
  Scene all = scene;
  all.layers.insert(all.layers.end(), added.layers.begin(), added.layers.end());
  layers_before_adding_ = scene.layers.size();
  adding_.forget();
  adding_.want(added, [&device = host_.device, all, held = contents(), explain = explain_](Progress& progress) {
    return load_layers(*device.sibling(), all, held, explain, progress);
  });
}

void Session::drop(std::vector<std::string> paths) {
  const bool is_table = is_one_of(lower_extension(paths[0]), {".csv", ".tsv", ".ctbl", ".txt", ".lut", ".label"});
  if (const std::optional<size_t> labels = main_labels_of(scene); labels && is_table && paths.size() == 1) {
    (layer().has_labels() ? layer() : scene.layers[*labels]).input.label_names = paths[0];
    return;
  }
  const std::set<std::string> volume_endings{".nii",  ".gz",   ".nrrd", ".nhdr", ".mha", ".mhd",  ".mrc", ".map",
                                             ".ccp4", ".cube", ".vti",  ".vtk",  ".npy", ".zarr", ".h5",  ".hdf5",
                                             ".ims",  ".nc",   ".mgz",  ".mgh",  ".vtu", ".vts"};
  const auto is_whole = [&](const std::string& path) {
    return volume_endings.contains(lower_extension(path)) || (paths.size() <= kMaxLayers && is_tiff_stack(path));
  };
  if (paths.size() > 1 && !std::ranges::all_of(paths, is_whole))
    paths = {std::filesystem::path(paths[0]).parent_path()};
  const bool replaces = is_scene_file(paths[0]) || (scene.layers.size() == 1 && is_builtin(layer().input.file));
  replaces ? open(paths[0]) : add(paths[0]);
  for (const std::string& path : std::span(paths).subspan(1)) add(path);
}

bool Session::can_split_channels() const {
  const VolumeInfo& info = volume()->info;
  const size_t count = channels_offered(info).size();
  const bool is_whole = info.steps_may_be_channels || (info.are_channels && layer().look.blend != Blend::add);
  return is_whole && !layer().has_labels() && of_layer(current()).is_current(layer()) && count > 1 &&
         scene.layers.size() + count - 1 <= kMaxLayers;
}

void Session::split_channels() {
  playing = false;
  split_into_channels(scene, current(), volume()->info, next_id_);
}

void Session::take_layers(const LoadedLayers& look, size_t first) {
  for (size_t i = first; i < look.scene.layers.size(); ++i) {
    Layer& added = scene.layers.emplace_back(look.scene.layers[i]);
    added.id = next_id_++;
    std::unique_ptr<LayerSession>& own = layers_[added.id];
    if (!own) own = std::make_unique<LayerSession>(host_);
    own->start(added.input, look.contents[i].volume, look.problems[i]);
    if (!look.problems[i].empty() && !failure)
      failure = {look.problems[i] + "\n\nThe other layers are shown, and this one stays in the scene."};
  }
  messages.insert(messages.end(), look.notes.begin(), look.notes.end());
  link_layers(scene, contents());
  resolve_defaults(scene, host_.device, contents());
}

void Session::update_opening() {
  if (const auto problem = poll(opening_, opening_.wanted().value_or(scene), Controls::none)) failure = problem;
  if (!opening_.result()) return;
  const LoadedLayers look = *opening_.result();
  opening_.forget();
  if (volume()) previous = {scene, scene_file};
  if (history_.has_edits()) messages.emplace_back("File > Reopen the previous scene brings back your work.");
  scene = {{}, look.scene.view};
  selected_ = next_id_ = 0;
  take_layers(look, 0);
  scene_file = is_scene_file(opened_as_) ? opened_as_ : "";
  history_ = History(scene);
  time_keeper_ = {};
  time_keeper_.update(scene, contents());
  opened.push_back(opened_as_);
}

void Session::update_adding() {
  if (const auto problem = poll(adding_, adding_.wanted().value_or(scene), Controls::none)) {
    failure = problem;
    failure->adds = true;
  }
  if (!adding_.result()) return;
  const LoadedLayers look = *adding_.result();
  adding_.forget();
  const size_t first = scene.layers.size();
  if (first + look.scene.layers.size() - layers_before_adding_ > kMaxLayers) return;
  take_layers(look, layers_before_adding_);
  select(first);
}

void Session::match_layers() {
  for (const Layer& one : scene.layers) {
    if (!layers_.contains(one.id)) layers_[one.id] = std::make_unique<LayerSession>(host_);
  }
  std::erase_if(layers_, [&](const auto& entry) {
    return std::ranges::count(scene.layers, entry.first, &Layer::id) == 0 && entry.second->retire();
  });
}

void Session::update(bool dragging) {
  update_opening();
  update_adding();
  if (const auto problem = poll(export_, scene, Controls::panels)) failure = problem;
  if (export_.result()) messages.insert(messages.end(), export_.result()->begin(), export_.result()->end());
  if (!export_.is_running()) export_.forget();
  for (; !texts_.empty() && texts_.front().ready(); texts_.pop_front()) {
    try {
      messages.push_back("Saved " + texts_.front().take());
    } catch (const std::exception& error) {
      failure = {error.what()};
    }
  }
  if (layers_.empty()) return;

  match_layers();
  LayerSession::Turn turn{dragging, opening_.is_running(), !opening_.clear_stopped(), false, following_milliseconds};
  update_volumes(turn);
  if (time_keeper_.update(scene, contents())) update_volumes(turn);
  if (refitter_.update(scene, contents())) update_volumes(turn);
  update_playback(turn);
  Contents current_ones = contents();
  bool is_loading = opening_.is_running() || refitter_.is_running();
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (!of_layer(i).is_current(scene.layers[i])) current_ones[i] = {};
    is_loading = is_loading || of_layer(i).is_loading();
  }
  if (std::ranges::any_of(current_ones, [](const LayerContents& own) { return own.volume != nullptr; }))
    resolve_defaults(scene, host_.device, current_ones);
  current_ones.clear();
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const std::optional<size_t> values = mean_source_of(scene, i);
    turn.wants_measurements = wants_measurements && i == current();
    layers_.at(scene.layers[i].id)->update_results(scene, i, turn, values ? of_layer(*values).volume() : nullptr);
  }
  if (!dragging && !is_loading) history_.record(scene);
}

void Session::update_volumes(const LayerSession::Turn& turn) {
  // An undo brings its own choices.
  const bool is_edit = history_.is_edited(scene);
  link_layers(scene, contents());
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    // One that another colours waits for that, and then shares its samples.
    const std::optional<size_t> source = colour_source_of(scene, i);
    if (source && !colour_source_of(scene, *source) && !of_layer(*source).is_current(scene.layers[*source]) &&
        of_layer(*source).problem().empty()) {
      layers_.at(scene.layers[*source].id)->update_volume(scene, *source, turn, volumes(), is_edit);
      if (of_layer(*source).is_loading()) continue;
    }
    layers_.at(scene.layers[i].id)->update_volume(scene, i, turn, volumes(), is_edit);
  }
  // A new volume may bring another frame, which belongs to the same step of the history.
  link_layers(scene, contents());
}

void Session::update_playback(const LayerSession::Turn& turn) {
  if (!playing || !volume()) return;
  Scene next = scene;
  set_time(next, contents(), (time_of(scene, contents()) + 1) % contents().steps());
  bool is_ready = true;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (of_layer(i).volume() && !of_layer(i).is_current(scene.layers[i])) return;
    is_ready = layers_.at(scene.layers[i].id)->fetch_ahead(next.layers[i].input, volumes()) &&
               !of_layer(i).is_making_labels() && is_ready;
  }
  const auto now = std::chrono::steady_clock::now();
  if (!is_ready || now - last_step_ < std::chrono::duration<double>(1 / steps_per_second)) return;
  last_step_ = now;
  scene = next;
  LayerSession::Turn at_once = turn;
  at_once.dragging = false;
  update_volumes(at_once);
}

size_t Session::current() const {
  std::optional<size_t> first;
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (!of_layer(i).volume()) continue;
    if (scene.layers[i].id == selected_) return i;
    if (!first) first = i;
  }
  return first.value_or(0);
}

const LayerSession& Session::of_layer(size_t layer) const {
  const auto found = layers_.find(scene.layers[layer].id);
  return found != layers_.end() ? *found->second : nothing_;
}

std::vector<SharedVolume> Session::volumes() const {
  std::vector<SharedVolume> all(scene.layers.size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = of_layer(i).volume();
  return all;
}

Contents Session::contents() const {
  Contents all;
  for (SharedVolume& volume : volumes()) all.push_back({std::move(volume)});
  return all;
}

std::pair<Scene, Contents> Session::shown_layers() const {
  Scene drawn = scene;
  resolve_defaults(drawn, host_.device, contents());
  Contents all;
  for (size_t i = 0; i < drawn.layers.size(); ++i) all.push_back(of_layer(i).shown(drawn.layers[i]));
  return {drawn, all};
}

std::pair<Scene, SharedVolume> Session::shown() const {
  const auto [drawn, all] = shown_layers();
  return {drawn.only(current()), all[current()].volume};
}

void Session::start_export(const std::string& path, std::function<std::vector<std::string>(Device&, Progress&)> work) {
  if (export_.is_running()) {
    failure = {"Another export is still running; wait for it, or cancel it."};
    return;
  }
  export_.forget();
  export_.want(path, [&device = host_.device, path, work = std::move(work)](Progress& progress) {
    std::vector<std::string> said = work(*device.sibling(), progress);
    said.push_back("Saved " + path);
    return said;
  });
}

void Session::write_text(const std::string& path, std::string text) {
  texts_.emplace_back([path, text = std::move(text)](Progress&) { return write_text_file(path, text), path; },
                      host_.wake);
}

void Session::export_surfaces(const std::string& path, Measuring measuring, Writer write) {
  start_export(path, [ready = surface_set(), own = layer(), volume = volume(), write = std::move(write),
                      options = export_options(scene.only(current()), host_.device, measuring, path)](
                         Device& device, Progress& progress) {
    if (ready) return write(*ready, own, progress);
    if (volume->input == own.input)
      return write(make_surfaces(device, volume, own.extraction(), options, progress), own, progress);
    return write(
        make_surfaces(device, open_input(own.input, progress, opened_of(*volume)), own.extraction(), options, progress),
        own, progress);
  });
}

void Session::export_labels(const std::string& path, bool with_means, LabelWriter write) {
  const std::optional<size_t> source = with_means ? mean_source_of(scene, current()) : std::nullopt;
  // As in the window's table, a layer that could not be loaded gives no means.
  const std::optional<Layer> values =
      source && of_layer(*source).problem().empty() ? std::optional(scene.layers[*source]) : std::nullopt;
  start_export(path, [last = of_layer(current()).label_set(), own = layer(), values,
                      at_hand = Opened{.at_hand = volumes()},
                      write = std::move(write)](Device& device, Progress& progress) {
    if (last && !values && last->input == own.input && last->extraction == own.label_extraction() && !last->overview)
      return write(device, *last, own.look, "", progress);
    const Opened map = open_input(own.input, progress, at_hand);
    const LabelSet set = values ? make_labels_with_means(device, map, own.label_extraction(),
                                                         open_input(values->input, progress, at_hand), progress)
                                      .set
                                : make_labels(device, map, own.label_extraction(), nullptr, progress);
    return write(device, set, own.look, values ? name_of(*values) : "", progress);
  });
}

std::optional<Session::Activity> Session::activity() const {
  if (export_.is_running()) return Activity{"Exporting", export_.share()};
  if (opening_.is_running()) return Activity{"Loading", opening_.share()};
  if (adding_.is_running()) return Activity{"Loading", adding_.share()};
  if (refitter_.is_running()) return Activity{"Loading", 0};
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    if (std::optional<Activity> work = of_layer(i).activity(scene.layers[i])) return work;
  }
  return std::nullopt;
}

void Session::cancel() {
  if (export_.is_running()) return export_.forget();
  opening_.forget();
  adding_.forget();
  for (Layer& one : scene.layers) {
    if (const auto found = layers_.find(one.id); found != layers_.end()) found->second->cancel(one);
  }
}

}  // namespace inkvis
