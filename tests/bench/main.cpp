// Usage: inkvis_bench [SECTION...] [FILE[=LEVEL]...] [--json RESULTS.json] [--peer COMMAND].
// With no section, all are run.
#include <algorithm>
#include <filesystem>

#include "bench/resample.hpp"
#include "bench/sections.hpp"
#include "engine/volume.hpp"
#include "inkvis/analysis/builtin.hpp"
#include "scene/value_text.hpp"

namespace inkvis::bench {

Subject gyroid(Device& device, Extent extent, int periods, SampleType type) {
  Progress progress;
  const Input source{"builtin:gyroid:" + to_text(extent) + ":" + to_text(periods),
                     {.type = std::string(name_of(type))}};
  const std::string size = extent == cube(extent.x) ? to_text(extent.x) + "^3" : to_text(extent);
  return {size + " p=" + to_text(periods) + " " + source.load.type,
          load_to_show(device, open_input(source, progress), progress),
          is_integer(type) ? (full_scale(type) + 1) / 2 : 0.5};
}

Subject from_file(Device& device, const GivenFile& file, int side) {
  Progress progress;
  SharedVolume volume = load_to_show(device, open_input({file.path}, progress), progress);
  const double level = file.level.value_or(volume->survey().first_level);
  if (side > 0) {
    const double factor = side / std::cbrt(static_cast<double>(sample_count(volume->info.extent)));
    const Extent extent = (volume->info.extent.as<double>() * factor + Double3{0.5, 0.5, 0.5}).as<int>();
    VolumeInfo info = volume->info;
    info.geometry.tables = {};
    const auto larger = volume_of(
        device, Array::owning(resample(device, volume->view(), extent), info.type, extent, device.info().ordinal),
        info);
    larger->input = volume->input;
    larger->index(device);
    larger->survey(device, progress);
    volume = larger;
  }
  return {volume->name() + " " + to_text(volume->info.extent), volume, level};
}

namespace {

struct Section {
  std::string_view name;
  void (*run)(const Context&);
};

constexpr Section kSections[] = {{"suite", run_suite},
                                 {"sizes", run_sizes},
                                 {"files", run_files},
                                 {"cpu", run_cpu},
                                 {"frames", run_frames},
                                 {"cpu-frames", run_cpu_frames},
                                 {"host-copy", run_host_copy_frames},
                                 {"rays", run_rays},
                                 {"meshes", run_meshes},
                                 {"finishing", run_finishing},
                                 {"streaming", run_streaming},
                                 {"labels", run_labels},
                                 {"cpu-labels", run_cpu_labels},
                                 {"layers", run_layers}};

void run(const std::vector<std::string>& arguments) {
  Report report;
  Context context{report};
  std::vector<Section> sections;
  std::string json;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (const auto* section = std::ranges::find(kSections, word, &Section::name); section != std::end(kSections)) {
      sections.push_back(*section);
    } else if (word == "--json" && i + 1 < arguments.size()) {
      json = arguments[++i];
    } else if (word == "--peer" && i + 1 < arguments.size()) {
      context.peer = arguments[++i];
    } else if (word.starts_with('-')) {
      throw Error(
          "usage: inkvis_bench [suite|sizes|files|cpu|frames|cpu-frames|host-copy|rays|meshes|finishing|streaming|"
          "labels|cpu-labels|layers]... "
          "[FILE[=LEVEL]]... [--json RESULTS.json] [--peer COMMAND]");
    } else {
      const size_t equals = std::filesystem::exists(word) ? std::string::npos : word.rfind('=');
      context.files.push_back({word.substr(0, equals)});
      if (equals != std::string::npos) context.files.back().level = parse<double>(word.substr(equals + 1));
    }
  }
  if (sections.empty()) sections.assign(std::begin(kSections), std::end(kSections));
  for (const Section& section : sections) section.run(context);
  report.list_targets();
  if (!json.empty()) report.write_json(json);
}

}  // namespace
}  // namespace inkvis::bench

int main(int argc, char** argv) try {
  inkvis::bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "inkvis_bench: %s\n", error.what());
  return 1;
}
