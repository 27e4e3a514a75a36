// OME-TIFF: XML in the first page's description says which page, of which file, holds each plane.
#include <map>
#include <pugixml.hpp>

#include "volume/io/paths.hpp"
#include "volume/placement.hpp"
#include "volume/tiff/hyperstack.hpp"

namespace inkvis::io::tiff {
namespace {

/// Whatever their namespace prefix.
std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node node : parent.children()) {
    const std::string_view full = node.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(node);
  }
  return found;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  const auto found = children(parent, name);
  return found.empty() ? pugi::xml_node() : found[0];
}

uint64_t count_in(pugi::xml_node node, const char* attribute, const char* fallback) {
  return count_of(node.attribute(attribute).as_string(fallback), attribute);
}

Extent extent_of(pugi::xml_node pixels) {
  return checked_extent(count_in(pixels, "SizeX", "1"), count_in(pixels, "SizeY", "1"), count_in(pixels, "SizeZ", "1"));
}

void place(pugi::xml_node pixels, Geometry& geometry) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = join({"PhysicalSize", std::string(1, "XYZ"[axis])});
    const double size = real_of(pixels.attribute(name.c_str()).as_string("0"), name);
    const std::string unit = unit_named(pixels.attribute((name + "Unit").c_str()).as_string("µm"));
    if (geometry.unit.empty() && size != 0) geometry.unit = unit;
    geometry.axes.column[axis][axis] = size * unit_ratio(unit, geometry.unit);
  }
}

/// Consecutive planes on consecutive pages.
struct Run {
  /// Empty for the file that was opened.
  std::string file_name;
  uint64_t page = 0, count = 0;
};

/// By their first plane.
std::map<uint64_t, Run> runs_of(pugi::xml_node pixels, const Hyperstack& stack, std::string_view own_uuid) {
  std::map<uint64_t, Run> runs;
  for (const pugi::xml_node data : children(pixels, "TiffData")) {
    const uint64_t slice = count_in(data, "FirstZ", "0"), channel = count_in(data, "FirstC", "0"),
                   step = count_in(data, "FirstT", "0");
    if (slice >= stack.slices || channel >= stack.channels || step >= stack.steps) continue;
    const pugi::xml_node uuid = child(data, "UUID");
    const bool own = !own_uuid.empty() && trimmed(uuid.child_value()) == own_uuid;
    const uint64_t count = count_in(data, "PlaneCount", data.attribute("IFD").empty() ? "0" : "1");
    runs[stack.index_of(slice, channel, step)] = {own ? "" : uuid.attribute("FileName").value(),
                                                  count_in(data, "IFD", "0"), count > 0 ? count : stack.planes()};
  }
  if (runs.empty()) runs[0].count = stack.planes();
  return runs;
}

}  // namespace

std::optional<Hyperstack> read_ome(const std::shared_ptr<const File>& file, const Request& request, Source& source) {
  if (!trimmed(file->description).starts_with('<') || !contains(file->description, "OME")) return std::nullopt;
  pugi::xml_document document;
  if (!document.load_string(file->description.c_str())) fail_damaged({"its OME-XML is not well formed"});
  const pugi::xml_node root = child(document, "OME");
  const auto images = children(root, "Image");
  if (images.empty()) {
    if (!root.empty()) source.note({"Its OME metadata is in another file, so the pages are taken as slices."});
    return std::nullopt;
  }
  std::vector<SeriesInfo> series;
  series.reserve(images.size());
  for (const pugi::xml_node image : images) {
    series.push_back(
        {join({series.size()}), printable(image.attribute("Name").value()), extent_of(child(image, "Pixels"))});
  }
  const int chosen = choose_series(series, request.options.series, 0);
  if (series.size() > 1 || !request.options.series.empty()) {
    source.info.series = series;
    source.info.chosen_series = chosen;
    source.note({"Showing image ", chosen, " of ", series.size(), " images; --series picks another."});
  }

  const pugi::xml_node pixels = child(images[chosen], "Pixels");
  const std::string order = pixels.attribute("DimensionOrder").as_string("XYZCT");
  if (!is_one_of(order, {"XYZCT", "XYZTC", "XYCZT", "XYCTZ", "XYTZC", "XYTCZ"})) {
    fail_damaged({"its DimensionOrder is ", quote(order)});
  }
  Hyperstack stack{count_in(pixels, "SizeZ", "1"),
                   std::max<uint64_t>(count_in(pixels, "SizeC", "1") / file->pages[0].shape.samples, 1),
                   count_in(pixels, "SizeT", "1"), order.substr(2),
                   to_real(pixels.attribute("TimeIncrement").value()).value_or(0)};
  stack.planes();
  source.info.format = "OME-TIFF";
  place(pixels, source.info.geometry);

  const auto runs = runs_of(pixels, stack, root.attribute("UUID").value());
  // A set of one file may have been renamed since.
  source.spans_files = std::any_of(runs.begin(), runs.end(), [&](const auto& run) {
    return run.second.file_name != runs.begin()->second.file_name;
  });
  stack.plane = [runs, request, spans = source.spans_files,
                 files = std::map<std::string, std::shared_ptr<const File>>{{"", file}}](uint64_t index) mutable {
    const auto run = std::make_reverse_iterator(runs.upper_bound(index));
    if (run == runs.rend() || index - run->first >= run->second.count) {
      fail_damaged({"its OME-XML does not say where plane ", index, " is"});
    }
    auto& holder = files[spans ? run->second.file_name : ""];
    if (!holder) {
      const Request other = request.for_file(referred_file(request.path, run->second.file_name));
      naming_file(other.path, [&] { holder = std::make_shared<const File>(other); });
    }
    const uint64_t page = run->second.page + (index - run->first);
    if (page >= holder->pages.size())
      fail_truncated({"page ", page, " is expected, and it has ", holder->pages.size()});
    return Plane{holder, holder->pages[page]};
  };
  return stack;
}

}  // namespace inkvis::io::tiff
