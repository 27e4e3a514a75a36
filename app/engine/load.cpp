#include "engine/load.hpp"

#include <algorithm>

#include "engine/builtin.hpp"
#include "engine/level_suggestions.hpp"
#include "engine/plan.hpp"
#include "engine/prepare.hpp"
#include "volume/file_source.hpp"
#include "volume/io/numbers.hpp"

namespace inkvis {
namespace {

/// Loads one region of an input, whose header it reads at once.
class Loader {
 public:
  Loader(Device& device, const Opened& opened, int bin, Progress& progress)
      : device_(device),
        opened_(opened),
        input_(opened.input),
        bin_(bin),
        progress_(progress),
        region_(region_of(input_.load)) {
    region_.bin *= bin;
    reader_ = opened.source->open(region_, progress);
  }

  /// As it is stored.
  VolumeInfo info() const { return reader_->info(); }

  std::shared_ptr<Volume> load() {
    const std::shared_ptr<Volume> volume = input_.derive != Derived::none ? read_derived() : read(*reader_);
    volume->input = input_;
    volume->source = opened_.source;
    volume->overview_bin = bin_;
    VolumeInfo& loaded = volume->info;
    if (!input_.colour_by.empty()) volume->colour = read_colour_array(loaded);
    apply_space(loaded, input_.space);
    if (input_.denoise > 0) {
      Buffer blurred = blur(device_, volume->view(), denoising_sigmas(input_, loaded));
      describe_blurred(loaded);
      volume->samples = own(std::move(blurred), loaded);
    }
    progress_.report(1);
    return volume;
  }

 private:
  Array own(Buffer samples, const VolumeInfo& described) const {
    return Array::owning(std::move(samples), described.type, described.extent, device_.info().ordinal);
  }

  std::shared_ptr<Volume> read(RegionReader& reader) const {
    std::optional<Buffer> samples = reader.generate(device_);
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
    const SharedVolume volume = read(region);
    const Statistics statistics = measure_values(device_, volume->view());
    return {volume, volume->info.geometry.to_index(main.geometry.to_world({})).as<float>(), bulk_of(statistics),
            statistics.minimum == statistics.maximum};
  }

  Device& device_;
  const Opened& opened_;
  const Input& input_;
  int bin_;
  Progress& progress_;
  Region region_;
  std::unique_ptr<RegionReader> reader_;
};

/// `whole` has read the header of the volume as it is.
SharedVolume load_binned(Device& device, const Opened& opened, Loader& whole, int bin, Progress& progress) {
  const std::shared_ptr<Volume> volume = bin == 1 ? whole.load() : Loader(device, opened, bin, progress).load();
  if (bin > 1) {
    apply_space(volume->unbinned.emplace(whole.info()), opened.input.space);
    volume->info.notes = volume->unbinned->notes;
    volume->info.notes.emplace_back(
        fmt::format("The volume does not fit in memory, so this is an overview binned by {}. Measurements and exports "
                    "use every sample.",
                    bin));
  }
  volume->index(device);
  volume->survey(device, progress);
  return volume;
}

int bin_within(uint64_t room, const Volume& volume) {
  const Plan plan = plan_volume(volume.full_info(), volume.input, Purpose::show, room);
  return plan.kind == Plan::Kind::no_room ? kMaxAxis : plan.bin;
}

}  // namespace

Opened open_input(const Input& input, Progress& progress, const Opened& earlier) {
  const bool is_same = earlier.source && earlier.source->is_stored() && input.file == earlier.input.file &&
                       with_region(input.load, {}) == with_region(earlier.input.load, {});
  if (is_same) return {input, earlier.source};
  if (!is_builtin(input.file)) return {input, open_file_source(input.file, input.load, progress)};
  return {input, naming_file_of(input, [&] { return open_builtin(input.file, input.load); })};
}

SharedVolume load_volume(Device& device, const Opened& opened, Progress& progress) {
  return naming_file_of(opened.input, [&] { return Loader(device, opened, 1, progress).load(); });
}

SharedVolume load_if_it_fits(Device& device, const Opened& opened, Progress& progress) {
  return naming_file_of(opened.input, [&]() -> SharedVolume {
    Loader whole(device, opened, 1, progress);
    const Plan plan = plan_volume(whole.info(), opened.input, Purpose::compute, room_for_volume(device));
    try {
      return plan.kind == Plan::Kind::whole ? whole.load() : nullptr;
    } catch (const TooLarge& error) {
      // Others may have taken the memory since.
      if (error.shortage().kind == Shortage::Kind::other) throw;
      return nullptr;
    }
  });
}

SharedVolume load_to_show(Device& device, const Opened& opened, Progress& progress, int least_bin) {
  return naming_file_of(opened.input, [&] {
    Loader whole(device, opened, 1, progress);
    const auto load_as_planned = [&](int least) {
      const uint64_t room = room_for_volume(device);
      const Plan plan = plan_volume(whole.info(), opened.input, Purpose::show, room, least);
      const bool is_limited = room < device.free_bytes() && device.budget().limit() != kNoLimit;
      if (plan.kind == Plan::Kind::no_room)
        throw TooLarge("there is no memory to show it in",
                       {is_limited ? Shortage::Kind::budget : Shortage::Kind::memory, 0, room});
      return load_binned(device, opened, whole, plan.bin, progress);
    };
    try {
      return load_as_planned(least_bin);
    } catch (const TooLarge& error) {
      // Others may have taken the memory since.
      if (error.shortage().kind == Shortage::Kind::other) throw;
      return load_as_planned(std::max(least_bin, 2));
    }
  });
}

SharedVolume load_overview(Device& device, const Opened& opened, int bin, Progress& progress) {
  return naming_file_of(opened.input, [&] {
    Loader whole(device, opened, 1, progress);
    return load_binned(device, opened, whole, bin, progress);
  });
}

int bin_for_next_step(const Device& device, const Volume& volume) {
  return bin_within(room_for_volume(device), volume);
}

int bin_to_refine_to(const Device& device, const Volume& overview) {
  return bin_within(room_to_replace(device, working_bytes(overview.info, overview.input)), overview);
}

}  // namespace inkvis
