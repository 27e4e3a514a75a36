// Imaris 5.5 and later: a data set for each resolution level, time point and channel, padded to whole chunks.
#include <chrono>

#include "volume/chunks/chunked_grid.hpp"
#include "volume/formats.hpp"
#include "volume/hdf/chunks.hpp"
#include "volume/placement.hpp"

namespace inkvis::io {
namespace {

using hdf::Object;

Object group_in(const Object& parent, const std::string& name) {
  const std::optional<Object> child = parent.child(name);
  if (!child) fail_damaged("{} has no {}", quote(parent.name()), quote(name));
  return *child;
}

/// Of the children called "NAME 0", "NAME 1" and so on.
size_t count_numbered(const Object& parent, std::string_view name) {
  size_t count = 0;
  while (parent.child(fmt::format("{} {}", name, count))) ++count;
  return count;
}

Extent extent_of_channel(const Object& channel) {
  const Index padded = group_in(channel, "Data").shape();
  if (padded.size() != 3) fail_damaged("the Data of {} is no volume", quote(channel.name()));
  Vec3<uint64_t> sizes;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = std::string("ImageSize") + "XYZ"[axis];
    sizes[axis] = count_of(channel.text(key.c_str()), key);
    if (sizes[axis] > padded[2 - axis]) fail_damaged("its {} is larger than its Data", key);
  }
  return checked_extent(sizes.x, sizes.y, sizes.z);
}

/// The channels of one time point, as (channel, z, y, x).
ChunkedArray joined_channels(const Object& point, const std::string& path) {
  const Extent extent = extent_of_channel(group_in(point, "Channel 0"));
  std::vector<ChunkedArray> channels;
  for (size_t i = 0, count = count_numbered(point, "Channel"); i < count; ++i) {
    const Object channel = group_in(point, fmt::format("Channel {}", i)), data = group_in(channel, "Data");
    if (!data.type()) fail_damaged("the Data of its channel {} is not numbers", i);
    data.require_own_values();
    const ChunkedArray &own = channels.emplace_back(hdf::chunks_of(data, path)), &first = channels[0];
    if (extent_of_channel(channel) != extent ||
        std::tie(own.chunk, own.type, own.big_endian) != std::tie(first.chunk, first.type, first.big_endian))
      fail("its channels differ in size, type or chunks; save it again from Imaris");
  }
  ChunkedArray all = channels[0];
  const auto sizes = extent.as<uint64_t>();
  all.shape = {channels.size(), sizes.z, sizes.y, sizes.x};
  all.chunk.insert(all.chunk.begin(), 1);
  all.load = [channels](const Index& place, ChunkDecoder& decoder, const Progress& progress) {
    return channels[place[0]].load({place.begin() + 1, place.end()}, decoder, progress);
  };
  return all;
}

/// From "2020-05-27 10:03:27.500".
std::optional<double> seconds_of(const std::string& stamp) {
  std::vector<double> parts;
  for (const std::string_view word : words_of(stamp, "- :")) parts.push_back(to_real(word).value_or(NAN));
  if (parts.size() != 6 || !std::ranges::all_of(parts, [](double part) { return part >= 0 && part < 10000; }))
    return std::nullopt;
  const auto date =
      std::chrono::year(static_cast<int>(parts[0])) / static_cast<int>(parts[1]) / static_cast<int>(parts[2]);
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return ((days * 24 + parts[3]) * 60 + parts[4]) * 60 + parts[5];
}

void read_times(const Object& info, VolumeInfo& volume) {
  std::vector<double>& times = volume.times;
  const std::optional<Object> stamps = info.child("TimeInfo");
  std::vector<double> seconds;
  for (size_t i = 0; stamps && i < times.size(); ++i) {
    const std::optional<double> time = seconds_of(stamps->text(fmt::format("TimePoint{}", i + 1).c_str()));
    if (!time || (i > 0 && *time <= seconds.back())) return;
    seconds.push_back(*time);
  }
  for (size_t i = 0; i < seconds.size(); ++i) times[i] = std::round((seconds[i] - seconds[0]) * 1000) / 1000;
  if (!seconds.empty()) volume.time_unit = "s";
}

Channel channel_in(const std::optional<Object>& info) {
  if (!info) return {};
  const std::string name = printable(info->text("Name")), colour = info->text("Color");
  Channel channel{name == "(name not specified)" ? "" : name};
  if (words_of(colour).size() == 3)
    channel.colour =
        greater(lesser(vector_at(reals_of(colour, 3, "Color").data()), Double3{1, 1, 1}), Double3{}).as<float>();
  return channel;
}

}  // namespace

RowSource open_imaris(const Request& request, const Object& file) {
  const Object levels = group_in(file, "DataSet"), info = group_in(file, "DataSetInfo"),
               image = group_in(info, "Image");
  const auto level = [&](size_t number) { return group_in(levels, fmt::format("ResolutionLevel {}", number)); };
  // These are the outer faces of the voxels, at every level.
  Double3 low, sides;
  for (int axis = 0; axis < 3; ++axis) {
    const auto bound = [&](const std::string& key) { return real_of(image.text(key.c_str()), key); };
    low[axis] = bound(fmt::format("ExtMin{}", axis));
    sides[axis] = bound(fmt::format("ExtMax{}", axis)) - low[axis];
  }
  RowSource source;
  const size_t chosen =
      choose_resolution(source, count_numbered(levels, "ResolutionLevel"), request.options, [&](size_t number) {
        const Extent extent = extent_of_channel(group_in(group_in(level(number), "TimePoint 0"), "Channel 0"));
        const Double3 step = sides / extent.as<double>();
        return Resolution{extent, step, step / 2};
      });
  set_steps(source, count_numbered(level(chosen), "TimePoint"), request.options.time);
  read_times(info, source.info);
  const Object point = group_in(level(chosen), fmt::format("TimePoint {}", request.options.time));
  attach_chunks(source, joined_channels(point, request.path), {.space = {3, 2, 1}, .component = 0}, 0,
                request.progress);
  for (int i = 0; i < source.components; ++i)
    source.info.channels.push_back(channel_in(info.child(fmt::format("Channel {}", i))));

  Geometry& geometry = source.info.geometry;
  const Double3 spacing = sides / source.info.extent.as<double>();
  scale_axes(geometry, spacing);
  geometry.origin = low + spacing / 2;
  geometry.unit = unit_named(image.text("Unit").empty() ? "um" : image.text("Unit"));
  source.info.format = "Imaris";
  return source;
}

}  // namespace inkvis::io
