#include "scene/session.hpp"

#include "scene/overview.hpp"
#include "scene/requests.hpp"
#include "scene/scene_file.hpp"
#include "scene/time_survey.hpp"
#include "volume/load_options.hpp"

namespace inkvis {

Session::Session(Backend& backend, uint64_t memory_limit, std::function<void()> wake)
    : backend_(backend), memory_limit_(memory_limit), wake_(std::move(wake)) {}

template <class Result>
void Session::start(Task<Result>& task, Scene wanted, std::function<Result(Backend&, Progress&)> work) {
  retire(task);
  task.scene = std::move(wanted);
  task.job = std::make_unique<Job<Result>>(
      [&backend = backend_, work = std::move(work)](Progress& progress) { return work(*backend.sibling(), progress); },
      wake_);
}

template <class Result>
void Session::retire(Task<Result>& task) {
  if (!task.job) return;
  task.job->cancel();
  retired_.emplace_back([job = std::shared_ptr(std::move(task.job))] { return job->ready(); });
}

template <class Result>
void Session::forget(Task<Result>& task) {
  retire(task);
  task.scene = {};
}

template <class Result>
std::optional<Result> Session::collect(Task<Result>& task) {
  const auto job = std::move(task.job);
  try {
    return job->take();
  } catch (const DeviceError&) {
    throw;
  } catch (const NeedsRawLayout& error) {
    failure = {error.what(), Failure::Remedy::raw_layout, task.scene};
  } catch (const std::bad_alloc&) {
    failure = {task.scene.source.file + ": out of host memory; close other programs, or crop or bin the volume"};
  } catch (const std::exception& error) {
    if (!job->cancelled()) failure = {error.what(), Failure::Remedy::none, task.scene};
  }
  return std::nullopt;
}

void Session::open(const std::string& path) {
  Scene wanted;
  wanted.source.file = path;
  // How the user likes to work carries over; what belongs to the old data does not.
  wanted.shape.strategy = scene.shape.strategy;
  wanted.look.mode = scene.look.mode;
  wanted.look.slices = scene.look.slices;
  wanted.look.background = scene.look.background;
  try {
    if (is_scene_file(path)) wanted = read_scene(path);
  } catch (const Error& error) {
    failure = {error.what()};
    return;
  }
  open(wanted, path);
}

void Session::open(const Scene& wanted, const std::string& opened_as) {
  const std::string& file = wanted.source.file;
  if (std::error_code error; is_scene_file(opened_as) && !is_builtin(file) && !std::filesystem::exists(file, error)) {
    failure = {"The scene's volume is no longer at " + file + ".", Failure::Remedy::locate_volume, wanted};
    return;
  }
  opening_ = opened_as.empty() ? file : opened_as;
  playing = false;
  start_opening(wanted);
}

void Session::start_opening(const Scene& wanted) {
  survey_ = std::make_shared<Survey>(wanted);
  start<SharedDataset>(
      loading_, wanted, [survey = survey_, limit = memory_limit_](Backend& backend, Progress& progress) {
        SharedDataset dataset = load_dataset_or_overview(backend, survey->scene.source, limit, progress);
        try {
          if (is_at_rest(*dataset)) survey->note = settle_over_time(survey->scene, backend, *dataset, limit, progress);
        } catch (const DeviceError&) {
          throw;
        } catch (const Error& error) {
          // A later step that cannot be read is no reason not to show this one.
          if (progress.cancelled()) throw;
          survey->note = error.what();
        }
        return dataset;
      });
}

void Session::start_loading(Task<SharedDataset>& task, const Scene& wanted, int least_bin) {
  start<SharedDataset>(
      task, wanted, [source = wanted.source, limit = memory_limit_, least_bin](Backend& backend, Progress& progress) {
        return load_dataset_or_overview(backend, source, limit, progress, least_bin);
      });
}

void Session::update(bool dragging) {
  retired_.remove_if([](const auto& stopped) { return stopped(); });
  update_dataset(dragging);
  if (exporting_.done()) {
    for (const std::string& message : collect(exporting_).value_or(std::vector<std::string>{}))
      messages.push_back(message);
  }
  if (!dataset_) return;
  if (scene.source == dataset_->source) settle(scene, backend_, *dataset_);
  update_playback();
  update_overview();
  update_detail(dragging);
  update_product(dragging);
  if (!dragging && !loading_.job) history_.record(scene);
}

void Session::show(SharedDataset dataset) {
  replaced_ = std::exchange(dataset_, std::move(dataset));
  detail_.reset();
  product_.reset();
  forget(refining_);
  forget(detailing_);
  forget(making_);
}

void Session::update_overview() {
  if (refining_.done()) {
    if (const SharedDataset finer = collect(refining_).value_or(nullptr)) show(finer);
  }
  if (!may_refine_ || playing || loading_.job || !retired_.empty() || !replaced_.expired()) return;
  may_refine_ = false;
  start<SharedDataset>(refining_, {dataset_->source},
                       [source = dataset_->source, bin = dataset_->overview_bin, limit = memory_limit_](
                           Backend& backend, Progress& progress) {
                         const bool finer = overview_bin_for(backend, source, limit, progress) < bin;
                         return finer ? load_dataset_or_overview(backend, source, limit, progress) : nullptr;
                       });
}

void Session::update_dataset(bool dragging) {
  if (loading_.done()) {
    const std::optional<SharedDataset> loaded = collect(loading_);
    const std::string opened_as = std::exchange(opening_, "");
    if (!loaded) {
      playing = false;
      if (dataset_) scene.source = dataset_->source;
      return;
    }
    if (!opened_as.empty()) {
      scene = survey_->scene;
      if (!survey_->note.empty()) messages.push_back(survey_->note);
      scene_file = is_scene_file(opened_as) ? opened_as : "";
      settle(scene, backend_, **loaded);
      history_ = History(scene);
      opened.push_back(opened_as);
    } else if (scene.source == (*loaded)->source) {
      // Different values, or a different grid, make the old choices meaningless. An undo brings its own.
      const Source& old = dataset_->source;
      const LoadOptions& load = scene.source.load;
      // Another time step is of the same grid, even if it arrives binned or lacks a slice.
      const bool new_size = load.time == old.load.time && (*loaded)->full_info().extent != dataset_->full_info().extent;
      const bool new_grid = new_size || load.series != old.load.series || load.spacing != old.load.spacing ||
                            scene.source.space != old.space;
      const bool new_values = load.array != old.load.array || load.component != old.load.component ||
                              load.series != old.load.series || scene.source.derive != old.derive;
      if (scene != history_.current())
        forget_choices(scene, new_grid, new_values, scene.source.colour_by != old.colour_by);
    }
    // The volume before it may have left too little room, and is about to go.
    may_refine_ = dataset_ && (*loaded)->overview_bin > 1;
    show(*loaded);
  }
  if (!dataset_ || !opening_.empty() || scene.source == dataset_->source) return;
  // A scrubbed step finishes before the next starts, or none would ever be seen.
  if (loading_.job && (dragging || loading_.scene.source == scene.source)) return;
  if (ahead_.job && ahead_.scene.source == scene.source) {
    retire(loading_);
    std::swap(loading_, ahead_);
    return update_dataset(dragging);
  }
  start_loading(loading_, scene);
}

void Session::update_playback() {
  if (!playing) return retire(ahead_);
  if (scene.source != dataset_->source) return;
  Scene next = scene;
  next.source.load.time = (scene.source.load.time + 1) % static_cast<int>(dataset_->info.times.size());
  // Once a step has had to be binned, the later ones are too, or the picture would flicker between the two.
  if (!ahead_.job || ahead_.scene.source != next.source) start_loading(ahead_, next, dataset_->overview_bin);
  const auto now = std::chrono::steady_clock::now();
  if (!ahead_.done() || now - last_step_ < std::chrono::duration<double>(1 / steps_per_second)) return;
  last_step_ = now;
  scene.source = next.source;
  update_dataset(false);
}

std::optional<Source> Session::detail_source() const {
  if (dataset_->overview_bin == 1 || !scene.shape.box) return std::nullopt;
  Source source = dataset_->source;
  const Box outer = source.load.crop.value_or(Box{{}, {kMaxAxis, kMaxAxis, kMaxAxis}});
  const int bin = source.load.bin;
  source.load.crop =
      Box{outer.low + scene.shape.box->low * bin, outer.low + scene.shape.box->high * bin + Int3{1, 1, 1} * (bin - 1)}
          .within(outer);
  return source;
}

void Session::update_detail(bool dragging) {
  if (detailing_.done()) detail_ = collect(detailing_).value_or(nullptr);
  const std::optional<Source> source = detail_source();
  if (!source || dragging || detailing_.scene.source == *source) return;
  detail_.reset();
  start_loading(detailing_, {*source});
}

std::pair<Scene, SharedDataset> Session::shown() const {
  Scene drawn = scene;
  drawn.source = dataset_->source;
  settle(drawn, backend_, *dataset_);
  if (!detail_ || detail_->source != detail_source()) return {drawn, dataset_};
  drawn.source = detail_->source;
  drawn.shape.box.reset();
  return {drawn, detail_};
}

void Session::update_product(bool dragging) {
  if (making_.done()) {
    // Nobody asked for this work, so a level that is too much for it must not interrupt.
    const std::optional<Failure> earlier = std::exchange(failure, std::nullopt);
    product_ = collect(making_).value_or(nullptr);
    product_problem_ = failure ? failure->message : "";
    failure = earlier;
  }
  const bool wanted =
      !playing && scene.source == dataset_->source && (wants_measurements || scene.shape.finish != Finish{});
  if (!wanted || !making_.scene.has_surfaces_of(scene)) {
    forget(making_);
    product_problem_.clear();
  }
  if (!wanted || dragging || product() || making_.scene.has_surfaces_of(scene)) return;
  product_.reset();
  start<SharedProduct>(
      making_, scene,
      [wanted = scene, dataset = dataset_, limit = memory_limit_](Backend& backend, Progress& progress) {
        return std::make_shared<const Product>(
            make_product(backend, wanted, dataset, {.memory_limit = limit}, progress));
      });
}

SharedProduct Session::product() const { return product_ && product_->is_of(scene) ? product_ : nullptr; }

void Session::export_product(const std::string& path, Measuring measuring, Writer write) {
  if (exporting_.job) {
    failure = {"Another export is still running; wait for it, or cancel it."};
    return;
  }
  const SharedProduct ready = product() && product_->scene.look == scene.look ? product_ : nullptr;
  const ProductOptions options{measuring, memory_limit_, path};
  start<std::vector<std::string>>(
      exporting_, scene,
      [=, wanted = scene, dataset = dataset_, write = std::move(write)](Backend& backend, Progress& progress) {
        std::vector<std::string> said =
            ready ? write(*ready, progress)
                  : write(make_product(backend, wanted, dataset, options, progress), progress);
        said.push_back("Saved " + path);
        return said;
      });
}

std::optional<Session::Activity> Session::activity() const {
  if (exporting_.job) return Activity{"Exporting", exporting_.job->share()};
  if (loading_.job && !playing) return Activity{"Loading", loading_.job->share()};
  if (refining_.job) return Activity{"Loading a finer view", refining_.job->share()};
  if (detailing_.job) return Activity{"Loading the box at full resolution", detailing_.job->share()};
  if (making_.job)
    return Activity{scene.shape.finish != Finish{} ? "Finishing the mesh" : "Measuring", making_.job->share()};
  return std::nullopt;
}

void Session::cancel() {
  if (exporting_.job) return retire(exporting_);
  if (loading_.job && dataset_) scene.source = dataset_->source;
  opening_.clear();
  retire(loading_);
  retire(refining_);
  retire(detailing_);
  retire(making_);
}

}  // namespace inkvis
