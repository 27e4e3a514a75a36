#include "engine/load.hpp"

#include <algorithm>

#include <fmt/format.h>
#include "engine/builtin.hpp"
#include "engine/label_reader.hpp"
#include "engine/level_suggestions.hpp"
#include "engine/plan.hpp"
#include "engine/prepare.hpp"
#include "volume/file_source.hpp"
#include "volume/io/numbers.hpp"

namespace inkvis {
namespace {

/// Gives a volume whose unplaced descriptions are set the place and the colour source that `opened` asks for.
void place_volume(Device& device, Volume& volume, const Opened& opened, Purpose purpose, Progress& progress) {
  const Input& input = volume.input = opened.input;
  apply_placement(volume.info = volume.unplaced, input);
  volume.unbinned = volume.unplaced_unbinned;
  if (volume.unbinned) apply_placement(*volume.unbinned, input);
  if (volume.colour && volume.colour->foreign) volume.colour.reset();
  if (input.colour_source.empty() || volume.labels) return;

  Input wanted = input.colour_source[0];
  const Geometry& geometry = volume.info.geometry;
  wanted.frame = {geometry.space, geometry.unit};
  try {
    const Opened source = open_input(wanted, progress, opened);
    const SharedVolume other =
        purpose == Purpose::show ? load_to_show(device, source, progress) : load_volume(device, source, progress);
    const Statistics& statistics = other->statistics(device);
    ColourArray& colour =
        volume.colour.emplace(ColourArray{other, {}, bulk_of(statistics), statistics.minimum == statistics.maximum});
    colour.foreign = std::make_shared<const ResidentForeignValues>(device, geometry, other->view(),
                                                                   other->info.geometry, colour.centre());
    if (other->overview) volume.info.notes.emplace_back("Its colours come from an overview of the other layer.");
  } catch (const Error& error) {
    // That layer tells why itself, and this one can be shown without it.
    if (purpose != Purpose::show || progress.cancelled() || dynamic_cast<const DeviceError*>(&error) != nullptr) throw;
    volume.info.notes.emplace_back("The layer that colours it could not be loaded.");
  }
}

/// Null unless one at hand has the samples, with a coarseness from `least` to `most`.
SharedVolume placed_anew(Device& device, const Opened& opened, Purpose purpose, Progress& progress, int least = 1,
                         int most = 1) {
  for (const SharedVolume& held : opened.at_hand) {
    if (!has_same_samples(held->input, opened.input) || held->overview.coarseness < least ||
        held->overview.coarseness > most)
      continue;
    const auto volume = std::make_shared<Volume>(*held);
    place_volume(device, *volume, opened, purpose, progress);
    return volume;
  }
  return nullptr;
}

/// Loads one region of an input, whose header it reads at once.
class Loader {
 public:
  Loader(Device& device, const Opened& opened, const Overview& overview, Progress& progress)
      : device_(device),
        opened_(opened),
        input_(opened.input),
        overview_(overview),
        progress_(progress),
        region_(overview.region(region_of(input_.load))),
        reader_(opened.source->open(region_, progress)) {}

  /// As it is stored.
  VolumeInfo info() const { return reader_->info(); }

  /// `unbinned` is what an overview stands in for.
  std::shared_ptr<Volume> load(Purpose purpose, const std::optional<VolumeInfo>& unbinned = std::nullopt) {
    const std::shared_ptr<Volume> volume =
        input_.load.as_labels
            ? LabelReader(*opened_.source, input_, region_, true, room_for_chunks(device_, info(), input_), progress_)
                  .load(device_)
        : input_.derive != Derived::none ? read_derived()
                                         : read(*reader_);
    volume->source = opened_.source;
    volume->overview = overview_;
    VolumeInfo& loaded = volume->info;
    if (!input_.colour_by.empty() && input_.colour_source.empty() && !volume->labels)
      volume->colour = read_colour_array(loaded);
    if (input_.denoise > 0) {
      // An overview is blurred over the same lengths as the volume.
      const Double3 sigmas =
          unbinned ? denoising_sigmas(input_, *unbinned) / overview_.step : denoising_sigmas(input_, loaded);
      Buffer blurred = blur(device_, volume->view(), sigmas);
      describe_blurred(loaded);
      volume->samples = own(std::move(blurred), loaded);
    }
    if (unbinned) {
      loaded.notes = unbinned->notes;
      if (overview_.resolution) {
        volume->overview.offset =
            unbinned->geometry.to_index(loaded.geometry.to_world({})) - (overview_.step - Double3{1, 1, 1}) / 2;
      }
      // Both turn about the same point.
      loaded.middle = unbinned->geometry.to_world(middle_of(*unbinned));
      loaded.notes.emplace_back(
          fmt::format("The volume {}, so this is an overview {}. {} use every sample.",
                      overview_.resolution ? "is too large to show at once" : "does not fit in memory",
                      overview_.description(), volume->labels ? "Only exports" : "Measurements and exports"));
    }
    volume->unplaced = loaded;
    volume->unplaced_unbinned = unbinned;
    place_volume(device_, *volume, opened_, purpose, progress_);
    progress_.report(1);
    return volume;
  }

 private:
  Array own(Buffer samples, const VolumeInfo& described) const {
    return Array::owning(std::move(samples), described.type, described.extent, device_.info().ordinal);
  }

  std::shared_ptr<Volume> read(RegionReader& reader) const {
    if (const std::optional<Array> held = reader.held_on(device_)) return volume_of(device_, *held, reader.info());
    std::optional<Buffer> samples = reader.generate(device_);
    if (reader.is_chunked()) reader.allow_cache(room_for_chunks(device_, reader.info(), input_));
    if (!samples) samples = device_.adopt(reader.read_all().samples);
    const VolumeInfo described = reader.info();
    return volume_of(device_, own(std::move(*samples), described), described);
  }

  std::shared_ptr<Volume> read(const Region& region) const { return read(*opened_.source->open(region, progress_)); }

  std::shared_ptr<Volume> read_derived() const {
    const VolumeInfo stored = info();
    Region region = region_;
    region.magnitude = false;
    if (stored.arrays[stored.array].components != 3) {
      const auto vectors = std::ranges::find(stored.arrays, 3, &ArrayInfo::components);
      if (!region.array.empty() || vectors == stored.arrays.end())
        throw Error("a derived field needs an array of three components; `inkvis info` lists the arrays");
      region.array = vectors->name;
    }
    const auto component = [&](int number) {
      region.component = number;
      return read(region);
    };
    const std::shared_ptr<Volume> u = component(0), v = component(1), w = component(2);
    Buffer derived = derive(device_, input_.derive, {u->view(), v->view(), w->view()}, u->info.geometry);
    u->info.type = SampleType::float32;
    u->info.rescale = {};
    u->info.padding.reset();
    u->info.value_unit.clear();
    u->samples = own(std::move(derived), u->info);
    return u;
  }

  SharedVolume read_to_colour_by(const Region& region, const VolumeInfo& main) const try {
    return read(region);
  } catch (const NeedsOptions& error) {
    // Its advice would be for the array that is shown.
    if (error.advice().empty() || error.advice()[0].options != std::vector{LoadOption::array}) throw;
    std::vector<std::string> names(main.arrays.size());
    std::ranges::transform(main.arrays, names.begin(), [](const ArrayInfo& array) { return quote(array.name); });
    throw Error(
        fmt::format("it has no array {} to colour by, and no layer of values has that name; add that file as a layer, "
                    "or colour by one of {}",
                    quote(region.array), listed(names)));
  }

  ColourArray read_colour_array(const VolumeInfo& main) const {
    Region region = region_;
    region.array = input_.colour_by;
    region.component.reset();
    const size_t colon = region.array.rfind(':');
    const bool named_so = std::ranges::find(main.arrays, region.array, &ArrayInfo::name) != main.arrays.end();
    if (const auto number = io::to_integer(region.array.substr(colon + 1));
        number && !named_so && colon != std::string::npos) {
      region.component = static_cast<int>(std::clamp<int64_t>(*number, -1, INT32_MAX));
      region.array.resize(colon);
    }
    const SharedVolume volume = read_to_colour_by(region, main);
    if (const VolumeInfo& own = volume->info;
        own.arrays[own.array].extent &&
        (own.extent != main.extent ||
         own.geometry.to_world(main.extent.as<double>()) != main.geometry.to_world(main.extent.as<double>())))
      throw Error(
          fmt::format("the array {} has another grid; add it as a layer, and colour by that", quote(region.array)));
    const Statistics statistics = measure_values(device_, volume->view());
    return {volume, volume->info.geometry.to_index(main.geometry.to_world({})).as<float>(), bulk_of(statistics),
            statistics.minimum == statistics.maximum};
  }

  Device& device_;
  const Opened& opened_;
  const Input& input_;
  Overview overview_;
  Progress& progress_;
  Region region_;
  std::unique_ptr<RegionReader> reader_;
};

SharedVolume made_ready(Device& device, SharedVolume volume, Progress& progress) {
  volume->index(device);
  volume->survey(device, progress);
  return volume;
}

/// `whole` has read the header of the volume as it is.
SharedVolume load_coarsely(Device& device, const Opened& opened, Loader& whole, int coarseness, Progress& progress) {
  if (coarseness == 1) return made_ready(device, whole.load(Purpose::show), progress);
  const VolumeInfo full = whole.info();
  Loader overview(device, opened, Overview::of(full, opened.input.load, coarseness), progress);
  return made_ready(device, overview.load(Purpose::show, full), progress);
}

int coarseness_within(uint64_t room, const Volume& volume, bool is_quick) {
  const VolumeInfo& full = volume.full_info();
  const Plan plan =
      plan_volume(full, volume.input, Purpose::show, room, is_quick ? quick_coarseness(full, volume.input) : 1);
  return plan.kind == Plan::Kind::no_room ? kMaxAxis : plan.coarseness;
}

}  // namespace

Opened open_input(const Input& input, Progress& progress, const Opened& earlier) {
  const bool is_same = earlier.source && earlier.source->is_stored() && input.file == earlier.input.file &&
                       with_region(input.load, {}) == with_region(earlier.input.load, {});
  Opened opened{input, is_same ? earlier.source : nullptr, of_use_to(input, earlier.at_hand)};
  for (const SharedVolume& held : opened.at_hand) {
    if (!opened.source && has_same_samples(held->input, input)) opened.source = held->source;
  }
  if (opened.source) return opened;
  opened.source = is_builtin(input.file) ? naming_file_of(input, [&] { return open_builtin(input.file, input.load); })
                                         : open_file_source(input.file, input.load, progress);
  return opened;
}

std::vector<SharedVolume> of_use_to(const Input& input, const std::vector<SharedVolume>& volumes) {
  std::vector<SharedVolume> useful;
  for (const SharedVolume& volume : volumes) {
    for (const SharedVolume& held :
         {volume, volume && volume->colour && volume->colour->foreign ? volume->colour->volume : nullptr}) {
      const auto has_samples_of = [&](const Input& wanted) { return has_same_samples(held->input, wanted); };
      if (held && (has_samples_of(input) || std::ranges::any_of(input.colour_source, has_samples_of)))
        useful.push_back(held);
    }
  }
  return useful;
}

VolumeInfo read_header(const Opened& opened, Progress& progress) {
  return naming_file_of(opened.input,
                        [&] { return opened.source->open(region_of(opened.input.load), progress)->info(); });
}

SharedVolume load_volume(Device& device, const Opened& opened, Progress& progress) {
  return naming_file_of(opened.input, [&]() -> SharedVolume {
    if (SharedVolume volume = placed_anew(device, opened, Purpose::compute, progress)) return volume;
    return Loader(device, opened, {}, progress).load(Purpose::compute);
  });
}

SharedVolume load_if_it_fits(Device& device, const Opened& opened, Progress& progress) {
  return naming_file_of(opened.input, [&]() -> SharedVolume {
    if (SharedVolume volume = placed_anew(device, opened, Purpose::compute, progress)) return volume;
    Loader whole(device, opened, {}, progress);
    const Plan plan = plan_volume(whole.info(), opened.input, Purpose::compute, room_for_volume(device));
    try {
      return plan.kind == Plan::Kind::whole ? whole.load(Purpose::compute) : nullptr;
    } catch (const TooLarge& error) {
      // Others may have taken the memory since.
      if (error.shortage().kind == Shortage::Kind::other) throw;
      return nullptr;
    }
  });
}

SharedVolume load_to_show(Device& device, const Opened& opened, Progress& progress, int least) {
  return naming_file_of(opened.input, [&] {
    if (SharedVolume volume = placed_anew(device, opened, Purpose::show, progress, least, kMaxAxis))
      return made_ready(device, std::move(volume), progress);
    Loader whole(device, opened, {}, progress);
    const auto load_as_planned = [&](int finest) {
      const uint64_t room = room_for_volume(device);
      const Plan plan = plan_volume(whole.info(), opened.input, Purpose::show, room,
                                    std::max(finest, quick_coarseness(whole.info(), opened.input)));
      const bool is_limited = room < device.free_bytes() && device.budget().limit() != kNoLimit;
      if (plan.kind == Plan::Kind::no_room)
        throw TooLarge("there is no memory to show it in",
                       {is_limited ? Shortage::Kind::budget : Shortage::Kind::memory, 0, room});
      return load_coarsely(device, opened, whole, plan.coarseness, progress);
    };
    try {
      return load_as_planned(least);
    } catch (const TooLarge& error) {
      // Others may have taken the memory since.
      if (error.shortage().kind == Shortage::Kind::other) throw;
      return load_as_planned(std::max(least, 2));
    }
  });
}

SharedVolume load_overview(Device& device, const Opened& opened, int coarseness, Progress& progress) {
  return naming_file_of(opened.input, [&] {
    if (SharedVolume volume = placed_anew(device, opened, Purpose::show, progress, coarseness, coarseness))
      return made_ready(device, std::move(volume), progress);
    Loader whole(device, opened, {}, progress);
    return load_coarsely(device, opened, whole, coarseness, progress);
  });
}

int coarseness_of_next_step(const Device& device, const Volume& volume) {
  return coarseness_within(room_for_volume(device), volume, true);
}

int coarseness_to_refine_to(const Device& device, const Volume& overview) {
  return coarseness_within(room_to_replace(device, working_bytes(overview.info, overview.input)), overview,
                           overview.info.is_remote);
}

}  // namespace inkvis
