// VTK's XML formats for images and rectilinear grids (.vti, .vtr), their parallel forms, and ParaView's .pvd.
#include <limits>

#include "volume/collections.hpp"
#include "volume/formats.hpp"
#include "volume/formats/vtk_document.hpp"
#include "volume/formats/vtk_grid.hpp"
#include "volume/io/paths.hpp"
#include "volume/mosaic.hpp"
#include "volume/packed.hpp"
#include "volume/placement.hpp"
#include "volume/resampling/other_grids.hpp"

namespace inkvis::io {
namespace {

/// Whether the element belongs to `step`, in a file that holds several.
bool is_at_step(const XmlElement& array, int step) {
  const auto steps = words_of(array.get("TimeStep"));
  return steps.empty() || std::any_of(steps.begin(), steps.end(), [&](auto word) { return to_integer(word) == step; });
}

struct Arrays {
  std::vector<ArrayInfo> infos;
  std::vector<const XmlElement*> elements;
  std::string active;
};

Arrays arrays_in(const XmlElement& piece, int step) {
  Arrays arrays;
  for (const bool on_cells : {false, true}) {
    for (const XmlElement* data : piece.all(on_cells ? "CellData" : "PointData")) {
      if (arrays.active.empty()) arrays.active = data->get("Scalars");
      for (const XmlElement& array : data->children) {
        const auto type = stored_named(array.get("type"));
        if (!type || !is_at_step(array, step)) continue;
        const int components = checked_components(count_of(array.get("NumberOfComponents", "1"), "NumberOfComponents"));
        arrays.infos.push_back({printable(array.get("Name")), std::string(name_of(*type)), components, on_cells});
        arrays.elements.push_back(&array);
      }
    }
  }
  return arrays;
}

/// Gathers the pieces of one array, from one file or many.
class Grid {
 public:
  Grid(const Request& request, const XmlElement& grid, bool rectilinear)
      : request_(request), grid_(grid), whole_(extent_in(grid, "WholeExtent")), rectilinear_(rectilinear) {
    const auto times = words_of(grid.get("TimeValues"));
    set_steps(source_, std::max<size_t>(times.size(), 1), request.options.time);
    for (size_t i = 0; i < times.size(); ++i) source_.info.times[i] = real_of(times[i], "TimeValues");
  }

  void add_pieces(const VtkDocument& document, const std::string& file) {
    const XmlElement& own = document.root.needed(rectilinear_ ? "RectilinearGrid" : "ImageData");
    if (!rectilinear_ && pieces_.empty()) place_image(own);
    source_.info.files.push_back(document.path);
    for (const XmlElement* piece : own.all("Piece")) {
      if (!is_empty_piece(*piece)) add_piece(document, *piece, file);
    }
  }

  RowSource finish() {
    if (pieces_.empty()) fail("it holds no samples; export it again");
    for (int axis = 0; axis < 3 && rectilinear_; ++axis) set_positions(source_.info.geometry, axis, coordinates_[axis]);
    source_.info.extent = use_array(source_, source_.info.array, whole_.points);
    attach_pieces(source_, std::move(pieces_));
    blanking_->apply(source_);
    return std::move(source_);
  }

 private:
  /// What a parallel file leaves out, as VTK's own writer does the Direction, comes from its first piece.
  void place_image(const XmlElement& piece) {
    const auto get = [&](std::string_view name, std::string_view fallback) {
      return grid_.get(name, piece.get(name, fallback));
    };
    source_.has_spacing = !get("Spacing", "").empty();
    source_.info.geometry = image_geometry(
        whole_, vector_at(reals_of(get("Origin", "0 0 0"), 3, "Origin").data()),
        vector_at(reals_of(get("Spacing", "1 1 1"), 3, "Spacing").data()),
        reals_of(get("Direction", "").empty() ? "1 0 0 0 1 0 0 0 1" : get("Direction", ""), 9, "Direction"));
  }

  RowSource open_array(const VtkDocument& document, const Arrays& arrays, size_t index, Extent points) const {
    const ArrayInfo& array = arrays.infos[index];
    RowSource source;
    source.type = *stored_named(array.type);
    Packed packed{.axes = grid_axes(array.on_cells ? cells_of(points) : points, array.components)};
    const VtkValues values = values_of(document, *arrays.elements[index], source.type, packed.values());
    packed.bytes = values.bytes;
    packed.big_endian = values.big_endian;
    attach_packed(source, packed, request_.for_file(document.path));
    source.most_readers = std::min(source.most_readers, values.most_readers);
    return source;
  }

  void add_piece(const VtkDocument& document, const XmlElement& element, const std::string& file) {
    const VtkExtent extent = extent_in(element, "Extent");
    const auto low = extent.low - whole_.low;
    for (int axis = 0; axis < 3; ++axis) {
      if (low[axis] < 0 || low[axis] + extent.points[axis] > whole_.points[axis]) {
        fail_damaged("a piece's Extent reaches outside the WholeExtent");
      }
    }
    const Arrays arrays = arrays_in(element, request_.options.time);
    if (source_.info.arrays.empty()) {
      source_.info.arrays = arrays.infos;
      std::erase_if(source_.info.arrays, [](const ArrayInfo& array) { return array.name == "vtkGhostType"; });
      source_.info.array = choose_vtk_array(source_.info.arrays, request_.options.array, arrays.active);
      blanking_.emplace(whole_.points, source_.info.arrays[source_.info.array], request_);
    }
    const ArrayInfo& chosen = source_.info.arrays[source_.info.array];
    const auto found = std::find_if(arrays.infos.begin(), arrays.infos.end(), [&](const ArrayInfo& array) {
      return array.name == chosen.name && array.on_cells == chosen.on_cells;
    });
    if (found == arrays.infos.end()) fail_damaged("a piece lacks the array {}", quote(chosen.name));

    PlacedSource piece{low.as<int32_t>(), open_array(document, arrays, found - arrays.infos.begin(), extent.points),
                       file};
    for (size_t i = 0; i < arrays.infos.size(); ++i) {
      if (blanking_->wants(arrays.infos[i]))
        blanking_->add(arrays.infos[i], open_array(document, arrays, i, extent.points), piece.low);
    }
    if (rectilinear_) read_coordinates(document, element.needed("Coordinates"), piece.low, extent.points);
    pieces_.push_back(std::move(piece));
  }

  void read_coordinates(const VtkDocument& document, const XmlElement& element, Int3 low, Extent points) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto type = element.children.size() == 3 ? stored_named(element.children[axis].get("type")) : std::nullopt;
      if (!type) fail_damaged("its Coordinates are not three arrays of numbers");
      const VtkValues values = values_of(document, element.children[axis], *type, points[axis]);
      std::vector<std::byte> bytes(points[axis] * size_of(*type));
      values.bytes()->read(0, bytes);
      if (values.big_endian) swap_bytes(bytes, size_of(*type));
      coordinates_[axis].resize(whole_.points[axis], std::numeric_limits<double>::quiet_NaN());
      to_doubles(*type, bytes.data(), 1, std::span(coordinates_[axis]).subspan(low[axis], points[axis]));
    }
  }

  const Request& request_;
  const XmlElement& grid_;
  VtkExtent whole_;
  bool rectilinear_;
  RowSource source_;
  std::array<std::vector<double>, 3> coordinates_;
  std::vector<PlacedSource> pieces_;
  std::optional<Blanking> blanking_;
};

RowSource open_grid(const Request& request, const VtkDocument& document) {
  const std::string_view type = document.root.get("type");
  if (!is_one_of(type, {"ImageData", "RectilinearGrid", "PImageData", "PRectilinearGrid"}))
    return open_other_grid(request, type);
  const XmlElement& element = document.root.needed(type);
  Grid grid(request, element, type.ends_with("RectilinearGrid"));
  if (type.starts_with('P')) {
    for (const XmlElement* piece : element.all("Piece")) {
      if (is_empty_piece(*piece)) continue;
      const std::string path = referred_file(request.path, piece->get("Source"));
      with_file_name(path, [&] { grid.add_pieces(VtkDocument(request.for_file(path)), path); });
    }
  } else {
    grid.add_pieces(document, "");
  }
  RowSource source = grid.finish();
  source.info.format = fmt::format("VTK XML {}", type);
  return source;
}

/// The parts of a collection, which may be unrelated grids, are its series.
struct Collection {
  std::vector<SeriesInfo> parts;
  int part;
  /// Of that part.
  std::multimap<double, std::string> steps;
  /// The files of all parts, by their time.
  std::map<double, std::vector<std::string>> pieces;
};

Collection collection_in(const Request& request, const VtkDocument& document) {
  const auto data_sets = document.root.needed("Collection").all("DataSet");
  if (data_sets.empty()) fail("the collection lists no files; export it again");
  std::vector<SeriesInfo> parts;
  const auto part_id = [](const XmlElement* data_set) { return printable(data_set->get("part", "0")); };
  for (const XmlElement* data_set : data_sets) {
    const auto is_listed = [id = part_id(data_set)](const SeriesInfo& part) { return part.id == id; };
    if (std::none_of(parts.begin(), parts.end(), is_listed)) {
      parts.push_back({part_id(data_set), printable(data_set->get("name", data_set->get("group")))});
    }
  }
  const int part = choose_series(parts, request.options.series, 0);

  std::multimap<double, std::string> steps;
  std::map<double, std::vector<std::string>> pieces;
  std::map<std::string, int> counts;
  for (const XmlElement* data_set : data_sets) {
    const int before = counts[part_id(data_set)]++;
    const std::string_view given = data_set->get("timestep");
    const double time = given.empty() ? before : real_of(given, "a timestep");
    if (!std::isfinite(time)) fail_damaged("a timestep is {:g}", time);
    if (part_id(data_set) == parts[part].id) steps.emplace(time, data_set->get("file"));
    pieces[time].emplace_back(data_set->get("file"));
  }
  return {parts, part, steps, pieces};
}

/// Resampling joins the parts, as it does the blocks of one file.
RowSource open_joined_parts(const Request& request, const Collection& collection) {
  check_step(collection.pieces.size(), request.options.time);
  std::vector<std::string> paths = std::next(collection.pieces.begin(), request.options.time)->second;
  for (std::string& path : paths) path = referred_file(request.path, path);
  RowSource source = open_other_grid(request.for_file(request.path), "vtkMultiBlockDataSet", paths);
  source.info.format = "ParaView collection of " + source.info.format;
  source.info.times.clear();
  for (const auto& [time, names] : collection.pieces) source.info.times.push_back(time);
  return source;
}

RowSource open_collection(const Request& request, const Collection& collection) {
  if (request.options.resample && request.options.series.empty() && collection.parts.size() > 1)
    return open_joined_parts(request, collection);
  std::vector<SeriesInfo> parts = collection.parts;
  const int part = collection.part;
  Request of_part = request;
  of_part.options.series.clear();
  RowSource source = open_listed_step(of_part, collection.steps);
  source.info.format = "ParaView collection of " + source.info.format;
  if (parts.size() > 1 || !request.options.series.empty()) {
    parts[part].extent = source.info.extent;
    source.note_with(Advice::offer(LoadOption::series, "picks another"), "Showing part {} of {} parts.", parts[part].id,
                     parts.size());
    source.info.series = parts;
    source.info.chosen_series = part;
  }
  return source;
}

}  // namespace

RowSource open_vtk_xml(const Request& request) {
  std::optional<VtkDocument> document;
  const auto collection = request.parsed_once([&]() -> std::optional<Collection> {
    if (document.emplace(request).root.get("type") != "Collection") return std::nullopt;
    return collection_in(request, *document);
  });
  if (*collection) return open_collection(request, **collection);
  return open_grid(request, document ? *document : document.emplace(request));
}

}  // namespace inkvis::io
