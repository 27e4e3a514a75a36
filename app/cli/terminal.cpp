#include "cli/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <cstring>

#include "base/clashes.hpp"
#include "base/output_file.hpp"
#include "cli/remedies.hpp"
#include "engine/load.hpp"
#include "scene/label_looks.hpp"
#include "scene/layers.hpp"
#include "scene/value_text.hpp"
#include "session/requests.hpp"

namespace inkvis {

namespace {

bool is_silent = false;

}  // namespace

void keep_silent(bool silent) { is_silent = silent; }

void print(std::string_view text) {
  if (is_silent) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(std::string("cannot write the results: ") + std::strerror(errno));
  }
}

void note(std::string_view text) {
  if (!is_silent) std::fprintf(stderr, "inkvis: %s\n", printable(text, "\n").c_str());
}

void note_all(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) note(line);
}

void note_fallbacks(const Invocation& invocation, const Device& device, const std::string& reason) {
  if (!reason.empty()) note("using the CPU back end: " + reason);
  const std::string& wanted = invocation.scene.view.strategy;
  if (const std::string used(strategy_on(device, wanted).name); used != wanted) {
    note("the " + device.info().backend + " back end has no strategy '" + wanted + "', so it uses '" + used + "'");
  }
}

TerminalProgress::TerminalProgress(std::string label) {
  if (is_silent || isatty(STDERR_FILENO) == 0) return;
  painter_ = std::jthread([this, label = std::move(label)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    bool painted = false;
    while (!timer.wait_for(lock, stop, std::chrono::milliseconds(300), [&] { return stop.stop_requested(); })) {
      std::fprintf(stderr, "\r%s %3.0f%% (Ctrl-C stops)", label.c_str(), 100 * share());
      painted = true;
    }
    if (painted) std::fputs("\r\033[K", stderr);
  });
}

void check_extension(const std::string& path, const std::vector<std::string>& extensions) {
  if (std::ranges::find(extensions, lower_extension(path)) == extensions.end())
    throw UsageError(path + ": the name must end in " + join(extensions, ", "));
}

void check_output(const std::string& path, const std::vector<std::string>& extensions) {
  if (path.empty()) return;
  check_extension(path, extensions);
  const OutputFile trial(path);
}

void check_clashes(std::vector<std::string> outputs, const Invocation& invocation,
                   const std::vector<std::string>& volume_files) {
  refuse_replacing_inputs(outputs, {invocation.scene_file});
  outputs.push_back(invocation.save_scene);
  refuse_shared_outputs(outputs);
  refuse_replacing_inputs(outputs, volume_files);
}

SharedVolume load_with_notes(Device& device, const Input& input) {
  SharedVolume volume = [&] {
    TerminalProgress progress("Loading");
    return load_to_show(device, open_input(input, progress), progress);
  }();
  note_all(with_flags_to_try(volume->info.notes));
  return volume;
}

Contents load_layers_with_notes(Device& device, Scene& scene) {
  std::optional<TerminalProgress> progress("Loading");
  LayerOpener opener(scene, {}, *progress);
  scene = opener.scene;
  opener.load_visible(device);
  progress.reset();
  for (size_t i = 0; i < scene.layers.size(); ++i) {
    const SharedVolume& volume = opener.contents()[i].volume;
    if (!volume) continue;
    // The channels of one file have the same notes.
    if (i == 0 || scene.layers[i].input.file != scene.layers[i - 1].input.file) note_volume(scene, i, volume->info);
    if (volume->labels) note_all(unknown_labels(*volume->labels, scene.layers[i].look));
  }
  note_all(opener.notes());
  return opener.contents();
}

void note_volume(const Scene& scene, size_t layer, const VolumeInfo& info) {
  const Layer& own = scene.layers[layer];
  std::vector<std::string> notes = with_flags_to_try(info.notes);
  if (info.is_segmentation && !own.has_labels())
    notes.emplace_back("the file says that it is a segmentation; add --labels all for a surface of each label");
  for (const std::string& one : notes) note(scene.layers.size() > 1 ? name_of(own) + ": " + one : one);
}

std::vector<std::string> files_named_in(const Scene& scene) {
  std::vector<std::string> files;
  for (const Layer& layer : scene.layers) files.insert(files.end(), {layer.input.file, layer.input.label_names});
  return files;
}

}  // namespace inkvis
