// TIFF stacks: plain pages, or hyperstacks as OME, ImageJ and tifffile describe them.
#include "volume/formats.hpp"
#include "volume/formats/text_header.hpp"
#include "volume/placement.hpp"
#include "volume/tiff/hyperstack.hpp"

namespace inkvis::io {
namespace {

using tiff::Hyperstack;
using tiff::Page;
using tiff::Plane;
using FilePointer = std::shared_ptr<const tiff::File>;

/// Beyond this, "channels" in a file without slices are taken for mislabelled slices.
constexpr uint64_t kMostChannels = 4;

/// For large stacks, ImageJ and tifffile write one directory and then all the planes back to back.
std::function<Plane(uint64_t)> planes_of(const FilePointer& file, uint64_t count) {
  const Page first = file->pages[0];
  if (file->pages.size() >= count) return [file](uint64_t index) { return Plane{file, file->pages[index]}; };
  if (file->pages.size() > 1 || first.plain_start == 0) {
    fail_truncated({count, " pages are expected, and it has ", file->pages.size()});
  }
  open_file(file->path)->require(sum({first.plain_start, product({count, first.shape.bytes()})}));
  return [file, first](uint64_t index) {
    Plane plane{file, first};
    plane.page.plain_start += index * first.shape.bytes();
    return plane;
  };
}

void calibrate_imagej(const Fields& fields, const tiff::File& file, Source& source) {
  const auto number = [&](std::string_view name, std::string_view fallback) {
    return real_of(fields.find({name}).value_or(fallback), name);
  };
  Geometry& geometry = source.info.geometry;
  const std::string_view unit = fields.find({"unit"}).value_or("");
  geometry.unit = unit_named(unit);
  // Without a unit or a spacing, the resolution is only a printer's. Steps of 0 are completed later, with a note.
  const bool calibrated = !unit.empty() || fields.find({"spacing"});
  const Double3 steps{calibrated && file.x_resolution > 0 ? 1 / file.x_resolution : 0,
                      calibrated && file.y_resolution > 0
                          ? unit_ratio(fields.find({"yunit"}).value_or(unit), unit) / file.y_resolution
                          : 0,
                      std::abs(number("spacing", "0")) * unit_ratio(fields.find({"zunit"}).value_or(unit), unit)};
  scale_axes(geometry, steps);
  geometry.origin = Double3{} - Double3{number("xorigin", "0"), number("yorigin", "0"), number("zorigin", "0")} * steps;

  // Function 0 is the straight line c0 + c1 x, which is also how ImageJ stores signed 16-bit images.
  if (const auto function = fields.find({"cf"}); function == "0") {
    source.info.rescale = {number("c1", "1"), number("c0", "0")};
    source.info.value_unit = printable(fields.find({"vunit"}).value_or(""));
  } else if (function) {
    source.note({"ImageJ's calibration curve is not applied, so stored values are shown."});
  }
}

std::optional<Hyperstack> read_imagej(const FilePointer& file, Source& source) {
  if (!file->description.starts_with("ImageJ=") && !file->description.starts_with("SCIFIO=")) return std::nullopt;
  Fields fields;
  for (const std::string_view line : split(file->description, "\r\n")) {
    if (const size_t equals = line.find('='); equals != std::string_view::npos) {
      fields.set(line.substr(0, equals), line.substr(equals + 1));
    }
  }
  const auto count = [&](std::string_view name) {
    return std::max<uint64_t>(count_of(fields.find({name}).value_or("1"), name), 1);
  };
  Hyperstack stack{count("slices"), count("channels"), count("frames")};
  if (file->pages[0].shape.samples > 1 && stack.channels == file->pages[0].shape.samples) stack.channels = 1;
  stack.interval = to_real(fields.find({"finterval"}).value_or("")).value_or(0);
  if (const uint64_t images = fields.find({"images"}) ? count("images") : file->pages.size(); images > stack.planes()) {
    stack = {.slices = images};
  }
  stack.plane = planes_of(file, stack.planes());
  source.info.format = "ImageJ TIFF";
  calibrate_imagej(fields, *file, source);
  return stack;
}

/// tifffile records the array's shape, and perhaps its axes: {"shape": [5, 2, 64, 64], "axes": "ZCYX"}.
std::optional<Hyperstack> read_shaped(const FilePointer& file, Source& source) {
  const auto between = [text = std::string_view(file->description)](std::string_view opening, char closing) {
    const size_t start = text.find(opening);
    const std::string_view rest = start == std::string_view::npos ? "" : text.substr(start + opening.size());
    return rest.substr(0, rest.find(closing));
  };
  std::vector<uint64_t> sizes;
  for (const std::string_view word : split(between("{\"shape\": [", ']'), ", "))
    sizes.push_back(count_of(word, "the shape"));
  const size_t page_axes = file->pages[0].shape.samples > 1 || (!sizes.empty() && sizes.back() == 1) ? 3 : 2;
  if (sizes.size() <= page_axes || sizes.size() > page_axes + 3) return std::nullopt;
  sizes.resize(sizes.size() - page_axes);

  std::string letters(between("\"axes\": \"", '"').substr(0, sizes.size()));
  const auto is_named = [&](char c) {
    return contains("ZCT", {&c, 1}) && std::count(letters.begin(), letters.end(), c) == 1;
  };
  if (letters.size() != sizes.size() || !std::all_of(letters.begin(), letters.end(), is_named)) {
    letters = sizes.size() == 1                                  ? "Z"
              : sizes.size() == 3                                ? "TZC"
              : sizes[1] <= kMostChannels && sizes[0] > sizes[1] ? "ZC"
                                                                 : "TZ";
    if (sizes.size() > 1) source.note({"The file does not name its axes, so they are read as ", letters, "YX."});
  }
  Hyperstack stack{.order = {letters.rbegin(), letters.rend()}};
  for (size_t i = 0; i < sizes.size(); ++i) {
    (letters[i] == 'Z' ? stack.slices : letters[i] == 'C' ? stack.channels : stack.steps) = sizes[i];
  }
  if (stack.planes() < file->pages.size()) return std::nullopt;
  stack.plane = planes_of(file, stack.planes());
  return stack;
}

Hyperstack read_plain(const FilePointer& file, Source& source) {
  // Previews are not always marked as such, so the kind of page that holds the most data is the stack.
  std::map<std::tuple<uint32_t, uint32_t, uint64_t>, double> totals;
  Page typical = file->pages[0];
  double most = 0;
  for (const Page& page : file->pages) {
    if (page.is_thumbnail) continue;
    double& total = totals[{page.shape.width, page.shape.height, page.shape.bytes()}];
    total += static_cast<double>(page.shape.bytes());
    if (total > most) typical = page;
    most = std::max(most, total);
  }
  std::vector<Page> pages = file->pages;
  std::erase_if(pages, [&](const Page& page) {
    return page.shape != typical.shape || page.is_thumbnail != typical.is_thumbnail;
  });
  if (pages.size() < file->pages.size()) {
    source.note(
        {"Left out ", file->pages.size() - pages.size(), " pages that are thumbnails or differ in size or type."});
  }
  return {.slices = pages.size(), .plane = [file, pages](uint64_t index) { return Plane{file, pages[index]}; }};
}

/// Stacks are often saved with their slices labelled as frames or channels.
void find_slices(Hyperstack& stack, Source& source) {
  const char letter = stack.slices > 1 ? 'Z' : stack.steps > 1 ? 'T' : stack.channels > kMostChannels ? 'C' : 'Z';
  if (letter == 'Z') return;
  source.note({"The file has no slices, so its ", letter == 'T' ? "frames" : "channels", " are stacked instead."});
  std::swap(stack.slices, letter == 'T' ? stack.steps : stack.channels);
  for (char& c : stack.order) c = c == letter ? 'Z' : c == 'Z' ? letter : c;
}

void attach_planes(const Hyperstack& stack, const Request& request, Source& source) {
  set_steps(source, stack.steps, request.options.time, 0, stack.interval);
  const tiff::PageShape shape = stack.plane(stack.index_of(0, 0, request.options.time)).page.shape;
  source.info.extent = checked_extent(shape.width, shape.height, stack.slices);
  source.type = shape.type;
  const bool paged_channels = shape.samples == 1;
  source.components = checked_components(paged_channels ? stack.channels : shape.samples);
  source.lanes = shape.lanes();
  source.planar = paged_channels || shape.separate;
  if (!paged_channels && stack.channels > 1)
    source.note({"Of its ", stack.channels, " colour images, only the first is read."});

  std::vector<std::shared_ptr<const std::vector<Plane>>> channels;
  for (int channel = 0; channel < (paged_channels ? source.components : 1); ++channel) {
    std::vector<Plane> planes;
    for (uint64_t slice = 0; slice < stack.slices; ++slice) {
      planes.push_back(stack.plane(stack.index_of(slice, channel, request.options.time)));
      if (planes.back().page.shape != shape) fail_damaged({"its pages differ in size or type"});
    }
    channels.push_back(std::make_shared<const std::vector<Plane>>(std::move(planes)));
  }
  source.open = [channels, paged_channels](int plane) {
    return tiff::read_planes(channels[paged_channels ? plane : 0], paged_channels ? 0 : plane);
  };
}

}  // namespace

Source open_tiff(const Request& request) {
  const auto file = std::make_shared<const tiff::File>(request);
  Source source;
  auto stack = tiff::read_ome(file, request, source);
  if (!stack) stack = read_imagej(file, source);
  if (!stack) {
    source.has_spacing = false;
    stack = read_shaped(file, source);
  }
  if (!stack) stack = read_plain(file, source);
  find_slices(*stack, source);
  attach_planes(*stack, request, source);
  return source;
}

}  // namespace inkvis::io
