// A file, a folder, a built-in field or an array that has been opened once, and the regions that can be read from it.
#pragma once

#include "inkvis/core/array.hpp"
#include "inkvis/core/progress.hpp"
#include "volume/load_options.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {

class Device;

/// One region, to be read some layers at a time, by one thread at a time. Errors name the file.
class RegionReader {
 public:
  virtual ~RegionReader() = default;

  /// With notes on what has been read so far.
  virtual VolumeInfo info() const = 0;
  /// To host memory. While the layers asked for rise, no part of a file is decoded twice.
  virtual void read(int first, int count, std::byte* out) = 0;
  /// Whether the samples lie in chunks. Only then does it hold a cache of any size, which `allow_cache` limits.
  virtual bool is_chunked() const { return false; }
  virtual void allow_cache(uint64_t /*bytes*/) {}
  /// The first layer from `layer` on where another reader could take over without decoding the same chunks.
  virtual int next_seam(int layer) const { return layer; }
  /// All the samples in the device's memory, if they can be made right there.
  virtual std::optional<Buffer> generate(Device& /*device*/) { return std::nullopt; }
  /// The same if they lie in memory already. They are shared where the device can use them as they are.
  virtual std::optional<Array> held_on(Device& /*device*/) { return std::nullopt; }

  /// Throws TooLarge before reading anything if the host has no room.
  HostVolume read_all();
};

/// Any number of threads may use one at once.
class ArraySource {
 public:
  virtual ~ArraySource() = default;

  /// Reads as little as the format allows. The source and `progress` must outlive the reader.
  virtual std::unique_ptr<RegionReader> open(const Region& region, Progress& progress) const = 0;
  /// Whether the samples lie in storage. Only then can a region be cropped, and is reading again cheaper than holding.
  virtual bool is_stored() const = 0;
  /// Those that were found on opening it. A region's info lists any others.
  virtual std::vector<std::string> files() const { return {}; }
};

using SharedSource = std::shared_ptr<const ArraySource>;

}  // namespace inkvis
