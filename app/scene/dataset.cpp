#include "scene/dataset.hpp"

#include <algorithm>

#include "scene/levels.hpp"
#include "scene/spelling.hpp"
#include "volume/load.hpp"

namespace inkvis {
namespace {

/// `load` replaces the source's own options.
Volume load_resident(Backend& backend, const Source& source, const LoadOptions& load, Progress& progress,
                     uint64_t room = UINT64_MAX) {
  const auto require_room = [&](const VolumeInfo& info) {
    if (const uint64_t needed = working_bytes(info, source); needed > room)
      throw TooLarge("it needs " + describe_bytes(needed) + " of memory; try --crop or --bin");
  };
  if (is_builtin(source.file)) {
    const Builtin builtin({source.file, load});
    require_room(builtin.info);
    return {builtin.info,
            generate_field(backend, builtin.field.field, builtin.info.extent, builtin.info.type, builtin.periods)};
  }
  VolumeReader reader(source.file, load, progress);
  require_room(reader.info());
  Volume volume = reader.read_all();
  volume.samples = backend.adopt(std::move(volume.samples));
  return volume;
}

Volume load_derived(Backend& backend, const Source& source, Progress& progress, uint64_t room) {
  const VolumeInfo info = describe_source(source, progress);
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
    return load_resident(backend, source, load, progress, room);
  };
  Volume u = component(0);
  const Volume v = component(1);
  const Volume w = component(2);
  u.samples = derive(backend, source.derive, {u.view(), v.view(), w.view()}, u.info.geometry);
  u.info.type = SampleType::float32;
  u.info.rescale = {};
  u.info.padding.reset();
  u.info.value_unit.clear();
  return u;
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
  const Statistics statistics = measure_values(backend, colour.volume.view());
  colour.bulk = bulk_of(statistics);
  colour.is_uniform = statistics.minimum == statistics.maximum;
  return colour;
}

}  // namespace

bool Dataset::is_ct() const {
  // Air at -1000 beside something denser than water gives it away where the file does not say.
  return info.value_unit == "HU" || (info.geometry.space != Space::none && bulk.low > -3100 && bulk.low < -900 &&
                                     bulk.high > 200 && statistics.mean < -100 && statistics.maximum < 33000);
}

bool Dataset::is_signed() const {
  return !is_ct() && bulk.is_about_zero() && std::abs(statistics.mean) < statistics.deviation / 4;
}

std::string Dataset::name() const {
  const std::filesystem::path path(source.file);
  return (path.has_filename() ? path : path.parent_path()).filename().string();
}

TooLarge naming(const Source& source, const TooLarge& error) {
  const std::string message = error.what();
  return TooLarge{message.find(source.file) != std::string::npos ? message : source.file + ": " + message,
                  error.shortage()};
}

void describe_blurred(VolumeInfo& info) {
  info.type = blurred_type(info.type, info.rescale);
  info.rescale = {};
}

void apply_space(VolumeInfo& info, Space space) {
  if (space != Space::none && info.geometry.space == Space::none) {
    info.notes.emplace_back(
        "The file names no anatomical space, so its positions are taken to be in the one asked for.");
  }
  info.geometry = info.geometry.in_space(space);
  if (info.geometry.space == Space::las) {
    info.notes.emplace_back(
        "The file's LAS space is left-handed, so 3D views and meshes are the body's mirror image; "
        "--space lps or --space ras turns them round.");
  }
}

VolumeInfo describe_source(const Source& source, Progress& progress) {
  VolumeInfo info =
      is_builtin(source.file) ? Builtin(source).info : VolumeReader(source.file, source.load, progress).info();
  apply_space(info, source.space);
  return info;
}

uint64_t working_bytes(const VolumeInfo& info, const Source& source) {
  const uint64_t samples = sample_count(info.extent);
  const uint64_t stored = size_of(info.type);
  const uint64_t derived = source.derive != Derived::none ? 2 * stored + sizeof(float) : 0;
  const uint64_t blurred = source.denoise > 0 ? 2 * size_of(blurred_type(info.type, info.rescale)) : 0;
  const uint64_t coloured = source.colour_by.empty() ? 0 : sizeof(double);
  return samples * (stored + derived + blurred + coloured) + samples / 3;
}

Double3 denoising_sigmas(const Source& source, const VolumeInfo& info) {
  const Double3 spacing = info.geometry.spacing();
  const double sigma = source.denoise * std::min({spacing.x, spacing.y, spacing.z});
  return {sigma / spacing.x, sigma / spacing.y, sigma / spacing.z};
}

std::shared_ptr<Dataset> load_dataset(Backend& backend, const Source& source, Progress& progress, uint64_t room) try {
  auto dataset = std::make_shared<Dataset>();
  static_cast<Volume&>(*dataset) = source.derive != Derived::none
                                       ? load_derived(backend, source, progress, room)
                                       : load_resident(backend, source, source.load, progress, room);
  dataset->source = source;
  VolumeInfo& info = dataset->info;
  if (!source.colour_by.empty()) dataset->colour = load_colour_array(backend, source, info, progress);
  apply_space(info, source.space);
  if (source.denoise > 0) {
    dataset->samples = blur(backend, dataset->view(), denoising_sigmas(source, info));
    describe_blurred(info);
  }
  if (info.hidden_cells) dataset->hidden_words = backend.upload(info.hidden_cells->words());
  if (!Box::whole(info.extent).has_cells())
    info.notes.emplace_back("An axis has only one sample, so there are no cells and no surface.");
  progress.report(1);
  dataset->index.emplace(backend, dataset->view());
  survey_values(backend, *dataset, VolumeParts(dataset->view()));
  return dataset;
} catch (const TooLarge& error) {
  throw naming(source, error);
}

}  // namespace inkvis
