// What a format's reader hands over: a description of the samples, and a way to read rows of them.
// Options that are the same for every format (component, crop, bin, spacing) are applied afterwards.
#pragma once

#include <functional>
#include <memory>

#include "volume/io/bytes.hpp"
#include "volume/io/numbers.hpp"
#include "volume/io/stored_type.hpp"
#include "volume/kept_headers.hpp"
#include "volume/load_options.hpp"
#include "volume/volume_info.hpp"

namespace inkvis {
class Progress;
}

namespace inkvis::io {

class ChunkedGrid;

inline constexpr uint64_t kMaxSteps = 1 << 20;
inline constexpr uint64_t kMaxComponents = 1 << 16;
/// Of a row, and of a picture or block that can only be decoded whole.
inline constexpr uint64_t kMaxPieceBytes = uint64_t{4} << 30;
/// Of a step between samples, in the file's unit, and of the longest step over the shortest.
inline constexpr double kMinSpacing = 1e-30, kMaxSpacing = 1e30, kMaxSpacingRatio = 1e9;
/// Of the origin's distance from zero, in steps. Beyond it, float64 no longer tells places within a cell apart.
inline constexpr double kMaxOriginSteps = 1e13;

struct Request {
  std::string path;
  LoadOptions options;
  /// Outlives the source.
  Progress& progress;
  /// Whether a list of steps named it, so that it cannot be one itself.
  bool is_listed = false;
  /// Whether it is one of a set of numbered files, and so may be a single slice of the stack that it describes.
  bool may_be_slice = false;
  /// Set for the file that a source was opened on.
  KeptHeaders* kept = nullptr;
  /// Set for that file, and those that it refers to.
  KeptResult* last = nullptr;

  /// What `parse` makes of this file, as a shared pointer. It is made only once for each source.
  template <class Parse>
  auto parsed_once(Parse parse) const {
    return kept != nullptr ? kept->get(path, parse) : std::make_shared<const decltype(parse())>(parse());
  }

  /// The same for slow work on those files' samples. Only the last is kept, for the next request with these options.
  template <class Make>
  auto made_once(const std::vector<std::string>& paths, Make make) const {
    return last != nullptr ? last->get(paths, options, make) : std::make_shared<const decltype(make())>(make());
  }

  /// For a file that this one refers to, at its first step.
  Request for_file(std::string other) const;
  /// Throws Cancelled if the user has stopped the load.
  void check_cancelled() const;
};

/// Consecutive whole rows of one slice.
struct Rows {
  int z = 0, y = 0, count = 0;
};

/// For one thread, which asks for rows in the order that they are stored.
class RowReader {
 public:
  virtual ~RowReader() = default;
  /// Said before the first read: no sample outside `box` will be used, so a reader may leave those unwritten.
  virtual void narrow_to(Box /*box*/) {}
  /// Writes `rows.count * RowSource::row_bytes()` bytes, in this computer's byte order.
  virtual void read(Rows rows, std::byte* out) = 0;
  /// Called after the last rows, to check what follows them.
  virtual void finish() {}
};

struct RowSource {
  /// Describes the whole grid. `type` is filled in later, and so are `arrays` if there is one nameless array.
  VolumeInfo info;
  Stored type = Stored::uint8;
  /// False adds the note that a spacing of 1 is assumed.
  bool has_spacing = true;
  /// Which of x, y and z the format calls each grid axis.
  Int3 axis_order{0, 1, 2};
  /// One per slice where they differ, instead of `info.rescale`.
  std::vector<Rescale> slice_rescales;
  /// What the file marks as no data, each with the grid's extent. Null where it marks none.
  std::shared_ptr<const BitGrid> hidden_samples, hidden_cells;
  /// Where `hidden_samples` covers only the crop: its first sample.
  Int3 hidden_low;

  int components = 1;
  /// Whether the components make a vector, which has a magnitude, or are separate channels.
  bool is_vector = false;
  /// Set where they are channels although the file has named arrays.
  bool has_channels = false;
  /// Each sample of a row has `lanes` values. Component c is lane `first_lane + c * lane_step`; but if `planar`, it
  /// is lane `first_lane` of the rows that `open(c)` gives.
  int lanes = 1, first_lane = 0, lane_step = 1;
  bool planar = false;

  /// May be called from several threads at once.
  std::function<std::unique_ptr<RowReader>(int plane)> open;
  /// The most readers worth running at once: 1 where each would have to decode from the start.
  size_t most_readers = SIZE_MAX;
  /// Set where the samples lie in chunks, which are quicker to read by tiles than by rows.
  std::shared_ptr<const ChunkedGrid> chunks;

  size_t row_bytes() const { return size_of(type) * lanes * info.extent.x; }

  template <class... Parts>
  void note(fmt::format_string<Parts...> sentence, Parts&&... parts) {
    info.notes.emplace_back(fmt::format(sentence, std::forward<Parts>(parts)...));
  }
  /// For an assumption that a load option can change.
  template <class... Parts>
  void note_with(const Advice& advice, fmt::format_string<Parts...> sentence, Parts&&... parts) {
    info.notes.emplace_back(fmt::format(sentence, std::forward<Parts>(parts)...), advice);
  }
};

/// Checks the sizes against the limits.
Extent checked_extent(uint64_t x, uint64_t y, uint64_t z);
int checked_components(uint64_t count);
/// Checks the size of something that is decoded whole against the limit.
size_t checked_piece(uint64_t bytes);

/// Gives the source `count` steps at times start, start + interval, ..., and checks that `step` is among them.
void set_steps(RowSource& source, uint64_t count, int step, double start = 0, double interval = 1);
/// Reports a step that is not below `count`.
void check_step(size_t count, int step);

/// The index of the array named `wanted`; or, without a name, of the one named `active`, or else of the first
/// point array, or else 0.
int choose_array(const std::vector<ArrayInfo>& arrays, const std::string& wanted, std::string_view active = {});
/// The index of the series whose id is `wanted`, or `fallback` without one.
int choose_series(const std::vector<SeriesInfo>& series, const std::string& wanted, int fallback);

/// Lists a multiscale store's `count` levels in the source, and returns the one that is asked for. `describe` gives
/// a level's step and origin in any units.
size_t choose_resolution(RowSource& source, size_t count, const LoadOptions& options,
                         const std::function<Resolution(size_t)>& describe);
/// Reports a level that is not below `count`.
void check_resolution(size_t count, const LoadOptions& options);

/// "64x64x32"
std::string describe(Extent extent);

/// Runs `work`, putting the name of `path` in front of the message of any Error.
void with_file_name(const std::string& path, const std::function<void()>& work);

}  // namespace inkvis::io
