#include "scene/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "inkvis/analysis/builtin.hpp"
#include "scene/spelling.hpp"
#include "volume/load.hpp"

namespace inkvis {
namespace {

constexpr std::string_view kBuiltinPrefix = "builtin:";

/// builtin:NAME[:SIZE[:PERIODS]]
struct Builtin {
  FieldInfo field;
  double periods = 1;
  VolumeInfo info;

  explicit Builtin(const Source& source) try {
    const auto parts = split(std::string_view(source.file).substr(kBuiltinPrefix.size()), ':');
    const auto found = std::ranges::find(builtin_fields(), parts[0], &FieldInfo::name);
    if (found == builtin_fields().end() || parts.size() > 3) {
      std::vector<std::string> names;
      for (const FieldInfo& known : builtin_fields()) names.emplace_back(known.name);
      throw Error("there is no such field; write builtin:NAME[:SIZE] with one of " + join(names, ", "));
    }
    field = *found;
    const std::string size(parts.size() > 1 ? parts[1] : "256");
    info.extent = parse<Extent>(size.find('x') != std::string::npos ? size : size + "x" + size + "x" + size);
    if (std::max({info.extent.x, info.extent.y, info.extent.z}) > kMaxAxis || sample_count(info.extent) > 1ULL << 40) {
      throw Error("that size is beyond the limit; choose a smaller one");
    }
    if (parts.size() > 2) periods = parse<double>(parts[2]);

    const LoadOptions& load = source.load;
    const auto type = sample_type_named(load.type.empty() ? "float32" : load.type);
    if (!type) throw Error("built-in fields have 8, 16 or 32-bit integers, float32 or float64; change --type");
    if (load.crop || load.bin != 1) throw Error("a built-in field is not loaded, so use --box or another size");
    if (load.time != 0 || load.component.value_or(0) != 0 || !(load.array.empty() || load.array == field.name)) {
      throw Error("a built-in field has one array, component and time step; leave those options out");
    }
    info.format = "built-in field";
    info.type = *type;
    info.arrays = {{std::string(field.name), std::string(name_of(*type))}};
    for (int axis = 0; load.spacing && axis < 3; ++axis) info.geometry.axes.column[axis][axis] = (*load.spacing)[axis];
  } catch (const Error& error) {
    throw Error(source.file + ": " + error.what());
  }
};

/// `load` replaces the source's own options.
Volume load_resident(Backend& backend, const Source& source, const LoadOptions& load, Progress& progress) {
  if (is_builtin(source.file)) {
    const Builtin builtin({source.file, load});
    return {builtin.info,
            generate_field(backend, builtin.field.field, builtin.info.extent, builtin.info.type, builtin.periods)};
  }
  Volume volume = load_volume(source.file, load, progress);
  volume.samples = backend.adopt(std::move(volume.samples));
  return volume;
}

void replace_samples(Volume& volume, Buffer samples) {
  volume.samples = std::move(samples);
  volume.info.type = SampleType::float32;
  volume.info.rescale = {};
}

Volume load_derived(Backend& backend, const Source& source, Progress& progress) {
  const VolumeInfo info = describe_source(source);
  LoadOptions load = source.load;
  load.magnitude = false;
  if (info.arrays[info.array].components != 3) {
    const auto vectors = std::ranges::find(info.arrays, 3, &ArrayInfo::components);
    if (!load.array.empty() || vectors == info.arrays.end()) {
      throw Error(source.file + ": --derive needs an array of three components; `inkvis info` lists the arrays");
    }
    load.array = vectors->name;
  }
  const auto component = [&](int number) {
    load.component = number;
    return load_resident(backend, source, load, progress);
  };
  Volume u = component(0);
  const Volume v = component(1);
  const Volume w = component(2);
  replace_samples(u, derive(backend, source.derive, {u.view(), v.view(), w.view()}, u.info.geometry));
  u.info.value_unit.clear();
  return u;
}

Range bulk_of(const Statistics& statistics) {
  const std::vector<uint64_t>& counts = statistics.histogram.counts;
  const uint64_t rare = statistics.finite / 5000;
  size_t first = 0;
  size_t end = counts.size();
  for (uint64_t sum = 0; first + 1 < end && (sum += counts[first]) <= rare;) ++first;
  for (uint64_t sum = 0; first + 1 < end && (sum += counts[end - 1]) <= rare;) --end;
  const Range bulk{std::max(statistics.minimum, statistics.histogram.value_at(static_cast<double>(first))),
                   std::min(statistics.maximum, statistics.histogram.value_at(static_cast<double>(end)))};
  if (bulk.low < bulk.high) return bulk;
  return {statistics.minimum,
          std::max(statistics.maximum, statistics.minimum + std::max(1.0, std::abs(statistics.minimum)))};
}

ColourArray load_colour_array(Backend& backend, const Source& source, const VolumeInfo& main, Progress& progress) {
  LoadOptions load = source.load;
  load.array = source.colour_by;
  load.component.reset();
  const size_t colon = load.array.rfind(':');
  const bool named_so = std::ranges::find(main.arrays, load.array, &ArrayInfo::name) != main.arrays.end();
  if (!named_so && colon != std::string::npos) {
    load.component = parse<int>(load.array.substr(colon + 1));
    load.array.resize(colon);
  }
  ColourArray colour{load_resident(backend, source, load, progress)};
  colour.shift = colour.volume.info.geometry.to_index(main.geometry.to_world({})).as<float>();
  colour.bulk = bulk_of(measure_values(backend, colour.volume.view()));
  return colour;
}

double share_from(const Statistics& statistics, double value) {
  const Histogram& histogram = statistics.histogram;
  const double bin =
      std::clamp<double>(std::round((value - histogram.low) / histogram.bin_width), 0, histogram.counts.size());
  const uint64_t count = std::reduce(histogram.counts.begin() + static_cast<int>(bin), histogram.counts.end());
  return static_cast<double>(count) / static_cast<double>(std::max<uint64_t>(statistics.finite, 1));
}

double choose_first_level(Backend& backend, const Dataset& dataset) {
  constexpr double kBone = 300;
  constexpr double kTooLittle = 0.0005;
  const Statistics& statistics = dataset.statistics;
  if (is_builtin(dataset.source.file))
    return Builtin(dataset.source).field.level * full_scale(Builtin(dataset.source).info.type);
  if (dataset.is_ct() && share_from(statistics, kBone) > kTooLittle) return kBone;
  if (dataset.is_signed()) return std::min(statistics.mean + 2 * statistics.deviation, dataset.bulk.at(0.75));
  // Where a few extreme values take Otsu's split for themselves, a high percentile shows more.
  const double otsu = otsu_level(statistics.histogram);
  if (share_from(statistics, otsu) > kTooLittle) return otsu;
  const double percentile = value_at_share(backend, dataset.view(), statistics, 0.97);
  return percentile > statistics.minimum ? percentile : otsu;
}

std::shared_ptr<Dataset> load(Backend& backend, const Source& source, Progress& progress) try {
  auto dataset = std::make_shared<Dataset>();
  static_cast<Volume&>(*dataset) = source.derive != Derived::none
                                       ? load_derived(backend, source, progress)
                                       : load_resident(backend, source, source.load, progress);
  dataset->source = source;
  VolumeInfo& info = dataset->info;
  if (source.denoise > 0) {
    const Double3 spacing = info.geometry.spacing();
    const double sigma = source.denoise * std::min({spacing.x, spacing.y, spacing.z});
    replace_samples(*dataset,
                    blur(backend, dataset->view(), {sigma / spacing.x, sigma / spacing.y, sigma / spacing.z}));
  }
  if (!source.colour_by.empty()) dataset->colour = load_colour_array(backend, source, info, progress);
  apply_space(info, source.space);
  if (!Box::whole(info.extent).has_cells())
    info.notes.emplace_back("An axis has only one sample, so there are no cells and no surface.");
  progress.report(1);
  dataset->index.emplace(backend, dataset->view());
  dataset->statistics = measure_values(backend, dataset->view());
  dataset->bulk = bulk_of(dataset->statistics);
  dataset->first_level = choose_first_level(backend, *dataset);
  return dataset;
} catch (const TooLarge& error) {
  if (std::string_view(error.what()).find(source.file) != std::string_view::npos) throw;
  throw TooLarge(source.file + ": " + error.what());
}

}  // namespace

bool Dataset::is_ct() const {
  // Air at -1000 beside something denser than water gives it away where the file does not say.
  return info.value_unit == "HU" || (info.geometry.space != Space::none && bulk.low > -3100 && bulk.low < -900 &&
                                     bulk.high > 200 && statistics.mean < -100 && statistics.maximum < 33000);
}

bool Dataset::is_signed() const {
  return !is_ct() && -bulk.low > bulk.high / 2 && bulk.high > -bulk.low / 2 &&
         std::abs(statistics.mean) < statistics.deviation / 4;
}

std::string Dataset::name() const {
  const std::filesystem::path path(source.file);
  return (path.has_filename() ? path : path.parent_path()).filename().string();
}

bool is_builtin(std::string_view file) { return file.starts_with(kBuiltinPrefix); }

void apply_space(VolumeInfo& info, Space space) {
  if (space != Space::none && info.geometry.space == Space::none) {
    info.notes.emplace_back(
        "The file names no anatomical space, so its positions are taken to be in the one asked for.");
  }
  info.geometry = info.geometry.in_space(space);
}

VolumeInfo describe_source(const Source& source) {
  VolumeInfo info = is_builtin(source.file) ? Builtin(source).info : describe_volume(source.file, source.load);
  apply_space(info, source.space);
  return info;
}

SharedDataset load_dataset(Backend& backend, const Source& source, Progress& progress) {
  return load(backend, source, progress);
}

uint64_t working_bytes(const VolumeInfo& info, const Source& source) {
  const uint64_t samples = sample_count(info.extent);
  const uint64_t stored = size_of(info.type);
  const uint64_t derived = source.derive != Derived::none ? 2 * stored + sizeof(float) : 0;
  const uint64_t blurred = source.denoise > 0 ? 2 * sizeof(float) : 0;
  const uint64_t coloured = source.colour_by.empty() ? 0 : sizeof(double);
  return samples * (stored + derived + blurred + coloured) + samples / 3;
}

SharedDataset load_dataset_or_overview(Backend& backend, const Source& source, uint64_t memory_limit,
                                       Progress& progress) {
  // A third is left for meshes, pictures, and the next volume's arrival.
  const uint64_t room = std::min({memory_limit, backend.available_bytes(), available_host_bytes()}) / 3 * 2;
  const VolumeInfo info = describe_source(source);
  if (is_builtin(source.file) || working_bytes(info, source) <= room) return load(backend, source, progress);

  const double excess =
      static_cast<double>(working_bytes(info, source)) / static_cast<double>(std::max<uint64_t>(room, 1));
  Source binned = source;
  int bin = std::max(2, static_cast<int>(std::cbrt(excess)));
  // Averaging may widen the samples, so each size is asked for rather than worked out.
  for (; binned.load.bin = source.load.bin * bin, working_bytes(describe_source(binned), source) > room; ++bin) {
    if (bin > std::max({info.extent.x, info.extent.y, info.extent.z}))
      throw TooLarge(source.file + ": there is no memory to show it in");
  }
  const std::shared_ptr<Dataset> dataset = load(backend, binned, progress);
  dataset->source = source;
  dataset->overview_bin = bin;
  dataset->info.notes.push_back(fmt::format(
      "The volume needs {}, so this is an overview binned by {}. Measurements and exports use every sample.",
      describe_bytes(working_bytes(info, source)), bin));
  return dataset;
}

}  // namespace inkvis
