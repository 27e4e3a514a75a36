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
#include "scene/value_text.hpp"
#include "session/requests.hpp"

namespace inkvis {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(std::string("cannot write the results: ") + std::strerror(errno));
  }
}

void note(std::string_view text) { std::fprintf(stderr, "inkvis: %s\n", printable(text, "\n").c_str()); }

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
  if (isatty(STDERR_FILENO) == 0) return;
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

void check_output(const std::string& path, const std::vector<std::string>& extensions) {
  if (path.empty()) return;
  if (std::ranges::find(extensions, lower_extension(path)) == extensions.end()) {
    throw UsageError(path + ": the name must end in " + join(extensions, ", "));
  }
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

}  // namespace inkvis
