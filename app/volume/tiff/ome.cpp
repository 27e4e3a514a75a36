// OME-TIFF: XML, in the first page's description or in another file, says which page of which file holds each plane.
#include <map>
#include <pugixml.hpp>
#include <set>

#include <fmt/format.h>
#include <algorithm>
#include "volume/io/compression.hpp"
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

void place(pugi::xml_node pixels, bool is_slice, RowSource& source) {
  Geometry& geometry = source.info.geometry;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = fmt::format("PhysicalSize{}", std::string(1, "XYZ"[axis]));
    const double size = real_of(pixels.attribute(name.c_str()).as_string("0"), name);
    const std::string_view unit = pixels.attribute((name + "Unit").c_str()).as_string("µm");
    if (geometry.unit.empty() && size != 0) geometry.unit = unit_named(unit);
    geometry.axes.column[axis][axis] = size != 0 ? size * unit_ratio(unit, source) : 0;
  }
  // A folder of single planes is sorted and spaced by where the stage was.
  const pugi::xml_node plane = child(pixels, "Plane");
  if (!is_slice || plane.attribute("PositionZ").empty()) return;
  geometry.origin.z = real_of(plane.attribute("PositionZ").value(), "PositionZ") *
                      unit_ratio(unit_named(plane.attribute("PositionZUnit").value()), source);
}

/// A colour is red, green, blue and alpha from the highest byte of a signed number.
std::vector<Channel> channels_of(pugi::xml_node pixels) {
  std::vector<Channel> channels;
  for (const pugi::xml_node node : children(pixels, "Channel")) {
    Channel& channel = channels.emplace_back(
        Channel{printable(trimmed(node.attribute("Name").as_string(node.attribute("Fluor").value())))});
    if (const std::optional<int64_t> colour = to_integer(node.attribute("Color").value()))
      channel.colour = Vec3<int64_t>{*colour >> 24 & 255, *colour >> 16 & 255, *colour >> 8 & 255}.as<float>() / 255;
  }
  return channels;
}

std::string companion_text(const std::string& path) {
  const BytesPointer bytes = open_contents(path);
  return bytes->read_text(0, checked_piece(bytes->measure()));
}

/// The XML, and the TIFF files that it speaks of.
class FileSet {
 public:
  FileSet(const FilePointer& opened, const Request& request) : request_(request), opened_(opened) {
    parse(opened ? opened->description : companion_text(request.path));
    own_uuid_ = root_.attribute("UUID").value();
    if (const pugi::xml_node stub = child(root_, "BinaryOnly")) {
      const std::string path = referred_file(request.path, stub.attribute("MetadataFile").value());
      names_.insert(file_name(path));
      with_file_name(path, [&] {
        parse(contains(extension_of(path), ".ome") || extension_of(path) == ".xml"
                  ? companion_text(path)
                  : File(request.for_file(path)).description);
      });
    }
    for (const pugi::xml_node image : images()) {
      for (const pugi::xml_node data : children(child(image, "Pixels"), "TiffData")) names_.insert(file_of(data));
    }
  }

  std::vector<pugi::xml_node> images() const { return children(root_, "Image"); }
  bool spans_files() const { return names_.size() > 1 || !opened_; }

  /// Of the file that a TiffData element is in; empty for the one that was opened, which may have been renamed since.
  std::string name_in(pugi::xml_node data) const {
    const pugi::xml_node uuid = child(data, "UUID");
    std::string name = file_of(data);
    if (!opened_) return name;
    if (!spans_files() || name == file_name(request_.path)) return "";
    return !own_uuid_.empty() && trimmed(uuid.child_value()) == own_uuid_ ? "" : name;
  }

  FilePointer open(const std::string& name) {
    if (name.empty() && !opened_) fail_damaged("its OME-XML does not say which file a plane is in");
    if (name.empty()) return opened_;
    FilePointer& file = others_[name];
    if (!file) {
      const Request other =
          request_.for_file(name.starts_with(kUuidStart) ? path_with(name) : referred_file(request_.path, name));
      with_file_name(other.path, [&] { file = std::make_shared<const File>(other); });
    }
    return file;
  }

 private:
  static constexpr std::string_view kUuidStart = "urn:uuid:";

  /// Its name, which is optional, or else its UUID.
  static std::string file_of(pugi::xml_node data) {
    const pugi::xml_node uuid = child(data, "UUID");
    return uuid.attribute("FileName").as_string(std::string(trimmed(uuid.child_value())).c_str());
  }

  std::string path_with(const std::string& uuid) {
    if (paths_.empty()) {
      for (const std::string& path : files_beside(request_.path)) {
        if (!is_one_of(extension_of(path), {".tif", ".tiff", ".btf", ".tf8"})) continue;
        pugi::xml_document other;
        with_file_name(path, [&] { other.load_string(File(request_.for_file(path)).description.c_str()); });
        paths_[child(other, "OME").attribute("UUID").value()] = path;
      }
    }
    if (!paths_.contains(uuid)) fail("no file beside it has the UUID {}; copy the whole set of files", quote(uuid));
    return paths_[uuid];
  }

  void parse(const std::string& text) {
    if (!document_.load_string(text.c_str())) fail_damaged("its OME-XML is not well formed");
    root_ = child(document_, "OME");
  }

  const Request& request_;
  FilePointer opened_;
  pugi::xml_document document_;
  pugi::xml_node root_;
  std::string own_uuid_;
  std::set<std::string> names_;
  /// By UUID; filled when a file is first wanted that has no name.
  std::map<std::string, std::string> paths_;
  std::map<std::string, FilePointer> others_;
};

/// Consecutive planes on consecutive pages.
struct Run {
  std::string file_name;
  uint64_t page = 0, count = 0;
};

/// `files` must outlive the result.
std::function<Plane(uint64_t)> locate_planes(pugi::xml_node pixels, const Hyperstack& stack, FileSet& files) {
  std::map<uint64_t, Run> runs;
  for (const pugi::xml_node data : children(pixels, "TiffData")) {
    const uint64_t slice = count_in(data, "FirstZ", "0"), channel = count_in(data, "FirstC", "0"),
                   step = count_in(data, "FirstT", "0");
    if (slice >= stack.slices || channel >= stack.channels || step >= stack.steps) continue;
    const uint64_t count = count_in(data, "PlaneCount", data.attribute("IFD").empty() ? "0" : "1");
    runs[stack.index_of(slice, channel, step)] = {files.name_in(data), count_in(data, "IFD", "0"),
                                                  count > 0 ? count : stack.planes()};
  }
  if (runs.empty()) runs[0].count = stack.planes();
  return [runs = std::move(runs), &files](uint64_t index) {
    const auto run = std::make_reverse_iterator(runs.upper_bound(index));
    if (run == runs.rend() || index - run->first >= run->second.count) {
      fail_damaged("its OME-XML does not say where plane {} is", index);
    }
    const FilePointer file = files.open(run->second.file_name);
    const uint64_t page = run->second.page + (index - run->first);
    if (page >= file->pages.size()) fail_truncated("page {} is expected, and it has {}", page, file->pages.size());
    return Plane{file, file->pages[page]};
  };
}

/// If no series is asked for: of the images in the file that was opened, the first that has slices.
pugi::xml_node choose_image(const FileSet& files, const Request& request, RowSource& source) {
  const std::vector<pugi::xml_node> images = files.images();
  std::vector<SeriesInfo> series;
  std::vector<std::pair<bool, bool>> merits;
  for (const pugi::xml_node image : images) {
    const pugi::xml_node pixels = child(image, "Pixels");
    series.push_back({fmt::format("{}", series.size()), printable(image.attribute("Name").value()), extent_of(pixels)});
    const auto is_own = [&](pugi::xml_node data) { return files.name_in(data).empty(); };
    merits.emplace_back(std::ranges::any_of(children(pixels, "TiffData"), is_own), series.back().extent.z > 1);
  }
  const int chosen = choose_series(series, request.options.series,
                                   static_cast<int>(std::ranges::max_element(merits) - merits.begin()));
  if (series.size() > 1 || !request.options.series.empty()) {
    source.info.series = series;
    source.info.chosen_series = chosen;
    source.note_with(Advice::offer(LoadOption::series, "picks another"), "Showing image {} of {} images.", chosen,
                     series.size());
  }
  return images[chosen];
}

}  // namespace

bool attach_ome(const FilePointer& file, const Request& request, RowSource& source) {
  if (file && (!trimmed(file->description).starts_with('<') || !contains(file->description, "OME"))) return false;
  FileSet files(file, request);
  if (files.images().empty()) return false;
  const pugi::xml_node pixels = child(choose_image(files, request, source), "Pixels");
  const std::string order = pixels.attribute("DimensionOrder").as_string("XYZCT");
  if (!is_one_of(order, {"XYZCT", "XYZTC", "XYCZT", "XYCTZ", "XYTZC", "XYTCZ"})) {
    fail_damaged("its DimensionOrder is {}", quote(order));
  }
  Hyperstack stack{count_in(pixels, "SizeZ", "1"), std::max<uint64_t>(count_in(pixels, "SizeC", "1"), 1),
                   count_in(pixels, "SizeT", "1"), order.substr(2),
                   to_real(pixels.attribute("TimeIncrement").value()).value_or(0)};
  stack.planes();
  // SizeC counts each of a colour page's samples.
  const PageShape first = locate_planes(pixels, stack, files)(0).page.shape;
  stack.channels = std::max<uint64_t>(stack.channels / first.samples, 1);
  stack.plane = locate_planes(pixels, stack, files);
  source.info.format = "OME-TIFF";
  if (stack.interval > 0) source.info.time_unit = printable(pixels.attribute("TimeIncrementUnit").as_string("s"));
  source.info.spans_files = files.spans_files();
  if (first.samples == 1) source.info.channels = channels_of(pixels);
  place(pixels, request.may_be_slice && stack.slices == 1, source);
  attach_hyperstack(std::move(stack), request, source);
  return true;
}

}  // namespace inkvis::io::tiff
