// DICOM images: one file, or a folder as it comes off a disc.
#include <algorithm>
#include "inkvis/core/progress.hpp"
#include "volume/dicom/character_sets.hpp"
#include "volume/dicom/segments.hpp"
#include "volume/dicom/stacks.hpp"
#include "volume/formats.hpp"
#include "volume/io/numbered.hpp"
#include "volume/io/parallel.hpp"
#include "volume/io/paths.hpp"
#include "volume/picture_rows.hpp"

namespace inkvis::io {
namespace {

using dicom::Frame;
using dicom::Image;
using dicom::Stack;
using dicom::Tag;

/// What became of one file.
struct Entry {
  std::string path;
  std::shared_ptr<const Image> image;
  std::string series_uid;
  /// Of a whole object that has no pixels, such as raw data or a report.
  std::string pixelless_class;
  /// Why it is no image. Empty for a file that is not meant to be one.
  std::string problem;
  /// False for a file that is too short to tell.
  bool is_dicom = false;
};

Entry read_entry(const std::string& path) {
  Entry entry{.path = path, .is_dicom = true};
  dicom::File file{.path = path};
  try {
    dicom::parse(file);
    if (!file.has_pixels()) {
      entry.pixelless_class = file.text(Tag::class_uid);
      fail("it holds no pixels, so it is truncated or is not an image; open an image series");
    }
    entry.image = std::make_shared<const Image>(file);
  } catch (const Error& error) {
    entry.problem = error.what();
  }
  entry.series_uid = file.text(Tag::series_uid);
  return entry;
}

bool is_index(const std::string& path) { return lowered(file_name(path)).starts_with("dicomdir"); }

Entry examine(const std::string& path) {
  constexpr uint64_t kPreambleSize = 132;
  try {
    const Format* format = is_index(path) ? nullptr : identify(path, {});
    if (format != nullptr && format->open == open_dicom) return read_entry(path);
    open_file(path)->require(kPreambleSize);
    return {};
  } catch (const Error& error) {
    return {.path = path, .problem = error.what()};
  }
}

std::vector<Entry> read_entries(const std::vector<std::string>& paths, const Request& request) {
  std::vector<Entry> entries(paths.size());
  run_tasks(paths.size(), usable_cores(), [&](size_t i, size_t /*worker*/) {
    request.progress.report(static_cast<double>(i) / static_cast<double>(paths.size()));
    entries[i] = examine(paths[i]);
  });
  return entries;
}

/// Whether a file that could not be read may be a slice of the same series as `file`.
bool may_belong(const Entry& entry, const dicom::File& file) {
  if (!entry.pixelless_class.empty() && entry.pixelless_class != file.text(Tag::class_uid)) return false;
  if (!entry.series_uid.empty()) return entry.series_uid == file.text(Tag::series_uid);
  return folder_of(entry.path) == folder_of(file.path) &&
         (entry.is_dicom || name_pattern(entry.path) == name_pattern(file.path));
}

class FrameRows final : public PictureRows {
 public:
  FrameRows(std::shared_ptr<const std::vector<Frame>> frames, size_t row_bytes, int height)
      : PictureRows(row_bytes, height), frames_(std::move(frames)) {}

 private:
  void decode(int z, std::span<std::byte> picture) override {
    const Frame& frame = (*frames_)[z];
    if (frame.is_empty) return std::fill(picture.begin(), picture.end(), std::byte{});
    with_file_name(frame.file().path, [&] {
      if (frame.image.get() != opened_) bytes_ = frame.file().open();
      opened_ = frame.image.get();
      frame.image->decode(*bytes_, frame.index, picture);
    });
  }

  std::shared_ptr<const std::vector<Frame>> frames_;
  const Image* opened_ = nullptr;
  BytesPointer bytes_;
};

/// A stack's id is its series number, with .2, .3 and so on for further stacks of that number.
std::vector<SeriesInfo> describe_stacks(const std::vector<Stack>& stacks) {
  std::vector<SeriesInfo> series;
  std::map<std::string, int> uses;
  for (const Stack& stack : stacks) {
    const dicom::File& file = stack.first().file();
    const std::string number = fmt::format("{}", to_integer(file.text(Tag::series_number)).value_or(0));
    const int use = ++uses[number];
    series.push_back({use == 1 ? number : fmt::format("{}.{}", number, use),
                      printable(trimmed(fmt::format("{} {}", file.text(Tag::modality),
                                                    dicom::shown_text(file, file.text(Tag::series_description))))),
                      stack.extent()});
  }
  return series;
}

/// Of the stacks that `wanted` accepts, the one with the most slices, and then the most samples. -1 if none.
int largest(const std::vector<Stack>& stacks, const std::function<bool(const Stack&)>& wanted) {
  const auto size = [&](int i) { return std::pair(stacks[i].extent().z, sample_count(stacks[i].extent())); };
  int best = -1;
  for (int i = 0; i < std::ssize(stacks); ++i) {
    if (wanted(stacks[i]) && (best < 0 || size(i) > size(best))) best = i;
  }
  return best;
}

std::string value_unit_of(const dicom::File& file) {
  if (file.text(Tag::dose_units) == "GY") return "Gy";
  for (const Tag tag : {Tag::pet_units, Tag::rescale_type}) {
    if (!file.text(tag).empty() && file.text(tag) != "US") return printable(file.text(tag));
  }
  return file.text(Tag::modality) == "CT" && file.text(Tag::rescale_type).empty() ? "HU" : "";
}

Rescale rescale_of(const Frame& frame) {
  return {frame.number(Tag::dose_scaling, frame.number(Tag::rescale_slope, 1)),
          frame.number(Tag::rescale_intercept, 0)};
}

/// In rescaled units, and half a stored step wider on each side, so that it outlasts rounding.
std::optional<Interval> padding_of(const Frame& frame) {
  const double value = frame.number(Tag::padding_value, -1);
  // A segmentation declares its background as padding, and that is as much data as its labels.
  if (value < 0 || frame.file().float_pixels || frame.file().text(Tag::modality) == "SEG") return std::nullopt;
  const bool is_signed = frame.number(Tag::pixel_representation, 0) == 1;
  const auto stored = [&](double word) { return is_signed && word >= 0x8000 ? word - 0x10000 : word; };
  const auto [low, high] = std::minmax({stored(value), stored(frame.number(Tag::padding_limit, value))});
  const auto [first, last] =
      std::minmax({rescale_of(frame).to_value(low - 0.5), rescale_of(frame).to_value(high + 0.5)});
  return Interval{first, last};
}

/// Covers each slice's own, which differ where their rescales do. Padding lies outside the range of real values.
std::optional<Interval> common_padding(const std::vector<Frame>& frames) {
  Interval common = Interval::empty();
  for (const Frame& frame : frames) {
    const std::optional<Interval> own = padding_of(frame);
    if (!own) return std::nullopt;
    common = {std::min(common.low, own->low), std::max(common.high, own->high)};
  }
  return common.low < common.high ? std::optional(common) : std::nullopt;
}

void attach_stack(const Stack& stack, const Request& request, RowSource& source) {
  const Image& image = *stack.first().image;
  const dicom::File& file = image.file();
  // Newer scanners leave the word on enhanced files, whose frames are ordinary slices.
  if (contains(file.text(Tag::image_type), "MOSAIC") && file.per_frame.empty()) {
    fail("it is a Siemens mosaic, whose slices are tiled in one picture; convert it to NIfTI with dcm2niix");
  }
  if (stack.steps.is_ambiguous) {
    fail(
        "some of its images are missing, and the others do not say which time step they are of; export the whole "
        "series again, or put one step's files in a folder of their own");
  }
  if (!file.text(Tag::modality_lut).empty())
    source.note("The modality lookup table is not applied, so stored values are shown.");
  const size_t steps = stack.steps.frames.size();
  set_steps(source, steps, request.options.time);
  if (steps > 1) source.note("Each position has {} images, which are shown as time steps.", steps);
  const auto frames = std::make_shared<const std::vector<Frame>>(stack.steps.frames[request.options.time]);
  source.info.format = "DICOM";
  source.info.extent = checked_extent(image.shape().columns, image.shape().rows, frames->size());
  source.info.value_unit = value_unit_of(file);
  source.info.padding = common_padding(*frames);
  dicom::describe_segments(file, source.info);
  source.type = image.type();
  source.components = source.lanes = static_cast<int>(image.shape().samples);
  dicom::place(stack, request.options.time, source);

  for (const Frame& frame : *frames) source.slice_rescales.push_back(rescale_of(frame));
  source.open = [frames, row_bytes = source.row_bytes(), height = source.info.extent.y](int) {
    return std::make_unique<FrameRows>(frames, row_bytes, height);
  };
}

/// If no series is asked for, takes the stack that holds the file `named`, or else the largest.
Scan scan_entries(const std::vector<Entry>& entries, const Request& request, const std::string& named = {}) {
  std::vector<std::shared_ptr<const Image>> images;
  for (const Entry& entry : entries) {
    if (entry.image) images.push_back(entry.image);
  }
  const auto report_problems = [&](auto matters) {
    for (const Entry& entry : entries) {
      if (!entry.problem.empty() && matters(entry)) with_file_name(entry.path, [&] { fail("{}", entry.problem); });
    }
  };
  if (images.empty()) {
    report_problems([](const Entry& entry) { return entry.is_dicom; });
    fail("it holds no DICOM images; open a folder of images");
  }

  std::vector<Stack> stacks = dicom::stacks_of(images, request.options.image);
  const std::vector<SeriesInfo> series = describe_stacks(stacks);
  Scan scan;
  for (const auto& image : images) scan.files.push_back(image->file().path);
  const std::string& wanted = request.options.series;
  int chosen = largest(stacks, [&](const Stack& stack) {
    if (!wanted.empty()) return stack.first().file().text(Tag::series_uid) == wanted;
    return !named.empty() && std::ranges::any_of(stack.steps.frames, [&](const std::vector<Frame>& step) {
      return std::ranges::any_of(step, [&](const Frame& frame) { return file_name(frame.file().path) == named; });
    });
  });
  if (chosen < 0 && wanted.empty() && request.options.as_labels)
    chosen = largest(stacks, [](const Stack& stack) { return stack.first().file().text(Tag::modality) == "SEG"; });
  if (chosen < 0) chosen = choose_series(series, wanted, largest(stacks, [](const Stack&) { return true; }));
  report_problems([&](const Entry& entry) { return may_belong(entry, stacks[chosen].first().file()); });
  if (const auto merged =
          request.options.as_labels ? dicom::merged_segments(stacks, stacks[chosen], request) : std::nullopt) {
    scan.open = [source = *merged, series, chosen](const Request& /*step*/) {
      RowSource copy = source;
      copy.info.series = series;
      copy.info.chosen_series = chosen;
      return copy;
    };
    return scan;
  }
  if (stacks.size() > 1 && wanted.empty()) {
    scan.notes.emplace_back(fmt::format("Showing series {}, one of {}.", series[chosen].id, stacks.size()),
                            Advice::offer(LoadOption::series, "picks another"));
  }
  if (!named.empty()) scan.notes.emplace_back("The other slices of its series were read from the same folder.");
  scan.open = [stack = std::make_shared<const Stack>(std::move(stacks[chosen])), series, chosen,
               spans_files = !named.empty()](const Request& step) {
    RowSource source;
    source.info.series = series;
    source.info.chosen_series = chosen;
    source.info.spans_files = spans_files;
    attach_stack(*stack, step, source);
    return source;
  };
  return scan;
}

}  // namespace

std::optional<Scan> scan_dicom_folder(const Request& request) {
  const auto entries = read_entries(files_in(request.path, true), request);
  const auto is_dicom = [](const Entry& entry) { return entry.is_dicom; };
  if (std::none_of(entries.begin(), entries.end(), is_dicom)) return std::nullopt;
  return scan_entries(entries, request);
}

Scan scan_dicom(const Request& request) {
  if (is_index(request.path))
    return scan_entries(read_entries(files_in(folder_of(request.path), true), request), request);
  const Entry given = read_entry(request.path);
  if (!given.image || given.image->frames() > 1) return scan_entries({given}, request);

  // One slice is no volume, so bring in the rest of its series.
  auto entries = read_entries(files_in(folder_of(request.path), false), request);
  std::erase_if(entries, [&](const Entry& entry) {
    return entry.path.empty() ||
           (entry.image ? entry.series_uid != given.series_uid : !may_belong(entry, given.image->file()));
  });
  if (given.series_uid.empty() || entries.size() < 2) return scan_entries({given}, request);
  return scan_entries(entries, request, file_name(request.path));
}

RowSource open_dicom(const Request& request) {
  Scan scan = scan_dicom(request);
  RowSource source = scan.open_with_notes(request);
  source.info.files = std::move(scan.files);
  return source;
}

}  // namespace inkvis::io
