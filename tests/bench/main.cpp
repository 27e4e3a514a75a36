// Usage: inkvis_bench [SECTION...] [FILE[=LEVEL]...] [--json RESULTS.json]. With no section, all are run.
#include <algorithm>
#include <filesystem>

#include "bench/resample.hpp"
#include "bench/sections.hpp"
#include "inkvis/analysis/builtin.hpp"
#include "scene/levels.hpp"
#include "scene/spelling.hpp"

namespace inkvis::bench {

Subject gyroid(Backend& backend, Extent extent, int periods, SampleType type) {
  Progress progress;
  const Source source{"builtin:gyroid:" + spell(extent) + ":" + spell(periods), {.type = std::string(name_of(type))}};
  const std::string size = extent == cube(extent.x) ? spell(extent.x) + "^3" : spell(extent);
  return {size + " p=" + spell(periods) + " " + source.load.type, load_dataset(backend, source, progress),
          is_integer(type) ? (full_scale(type) + 1) / 2 : 0.5};
}

Subject from_file(Backend& backend, const GivenFile& file, int side) {
  Progress progress;
  SharedDataset dataset = load_dataset(backend, {file.path}, progress);
  if (side > 0) {
    auto larger = std::make_shared<Dataset>();
    const double factor = side / std::cbrt(static_cast<double>(sample_count(dataset->info.extent)));
    larger->info = dataset->info;
    larger->info.geometry.tables = {};
    larger->info.extent = (dataset->info.extent.as<double>() * factor + Double3{0.5, 0.5, 0.5}).as<int>();
    larger->samples = resample(backend, dataset->view(), larger->info.extent);
    larger->index.emplace(backend, larger->view());
    larger->source = dataset->source;
    larger->statistics = dataset->statistics;
    larger->bulk = dataset->bulk;
    larger->levels = dataset->levels;
    dataset = larger;
  }
  return {dataset->name() + " " + spell(dataset->info.extent), dataset,
          file.level.value_or(level_value(backend, *dataset, Level{}))};
}

namespace {

struct Section {
  std::string_view name;
  void (*run)(const Context&);
};

constexpr Section kSections[] = {{"suite", run_suite},   {"sizes", run_sizes},        {"files", run_files},
                                 {"cpu", run_cpu},       {"frames", run_frames},      {"rays", run_rays},
                                 {"meshes", run_meshes}, {"streaming", run_streaming}};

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
    } else if (word.starts_with('-')) {
      throw Error(
          "usage: inkvis_bench [suite|sizes|files|cpu|frames|rays|meshes|streaming]... [FILE[=LEVEL]]... [--json "
          "RESULTS.json]");
    } else {
      const size_t equals = std::filesystem::exists(word) ? std::string::npos : word.rfind('=');
      context.files.push_back({word.substr(0, equals)});
      if (equals != std::string::npos) context.files.back().level = parse<double>(word.substr(equals + 1));
    }
  }
  if (sections.empty()) sections.assign(std::begin(kSections), std::end(kSections));
  for (const Section& section : sections) section.run(context);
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
