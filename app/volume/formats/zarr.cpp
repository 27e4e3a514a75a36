// Zarr stores: an array, a group of arrays, or OME-Zarr's images, which are series where there are several.
#include "base/file_names.hpp"
#include "volume/chunks/variables.hpp"
#include "volume/formats.hpp"
#include "volume/io/encodings.hpp"
#include "volume/io/paths.hpp"
#include "volume/zarr/arrays.hpp"
#include "volume/zarr/ome_image.hpp"

namespace inkvis::io {
namespace {

using zarr::Hierarchy, zarr::Node, zarr::member, zarr::ome_of, zarr::text_in;

std::vector<double> attribute_numbers(const Node& array, std::string_view key) {
  const Json& value = member(array.attributes, std::string(key));
  std::vector<double> numbers;
  for (const Json& entry : value) {
    if (entry.is_number() || is_one_of(text_in(entry), {"NaN", "Infinity", "-Infinity"}))
      numbers.push_back(zarr::number_in(entry));
  }
  if (key != "_FillValue" || !numbers.empty()) return numbers;
  // In version 3, xarray gives a float's as base64.
  const std::string coded = text_in(value);
  if (const std::string bytes = from_base64(in_memory(std::as_bytes(std::span(coded))))->read_text(0, 9);
      bytes.size() == 8)
    return {value_at<double>(bytes.data())};
  // In version 2, it takes the array's own. Others leave that at 0 and mean nothing by it, but they pack no values.
  const Json& fill = member(array.metadata, "fill_value");
  if (array.version == 3 || !array.attributes.contains("_ARRAY_DIMENSIONS") || fill.is_null() || fill.is_boolean() ||
      (fill == 0 && !array.attributes.contains("scale_factor")))
    return {};
  return {zarr::number_in(fill)};
}

Variable variable_of(const Hierarchy& hierarchy, const Node& array, Stored type) {
  Variable variable{array.folder.empty() ? "values" : array.name(),
                    type,
                    zarr::shape_of(array),
                    {},
                    [&array](const char* key) { return attribute_numbers(array, key); },
                    [&array](const char* key) { return text_in(member(array.attributes, key)); },
                    [&array](const char* key) {
                      const Json& value = member(array.attributes, key);
                      return std::any_of(value.begin(), value.end(), std::mem_fn(&Json::is_number_float));
                    },
                    [&hierarchy, &array] { return zarr::open_array(hierarchy.store(), array); }};
  const Json& names =
      array.version == 2 ? member(array.attributes, "_ARRAY_DIMENSIONS") : member(array.metadata, "dimension_names");
  if (names.size() != variable.shape.size()) return variable;
  for (const Json& name : names) variable.dimensions.push_back(text_in(name));
  return variable;
}

class StoreOpener {
 public:
  StoreOpener(const Hierarchy& hierarchy, const Request& request)
      : hierarchy_(hierarchy), request_(request), root_(hierarchy.root(request.progress)) {}

  RowSource open() {
    const Json& ome = ome_of(root_);
    if (root_.is_array) return open_arrays({&root_});
    if (ome.contains("multiscales")) return zarr::open_ome_image(hierarchy_, root_, request_);
    if (ome.contains("plate")) return open_plate(member(ome, "plate"));
    for (const Json& image : member(member(ome, "well"), "images")) add_series(text_in(member(image, "path")));
    for (const Json& path : member(ome, "labels")) add_series(text_in(path));
    if (ome.contains("bioformats2raw.layout")) add_numbered_images();
    if (!series_.empty()) return open_series(request_.options.series);

    std::vector<const Node*> nodes = hierarchy_.descendants(root_, request_.progress);
    for (const Node* node : nodes) {
      if (ome_of(*node).contains("multiscales") && !contains(node->folder, "/labels/")) add_series(node->name());
    }
    if (!series_.empty()) return open_series(request_.options.series);
    if (nodes.empty() && hierarchy_.store()->fetchers() > 0) nodes = named_with_coordinates();
    return open_arrays(nodes);
  }

 private:
  void add_series(const std::string& path, std::string description = {}) {
    series_.push_back({printable(path_within(path)), std::move(description)});
    paths_.push_back(path);
  }

  void add_numbered_images() {
    if (const Node* list = hierarchy_.find_unlisted(root_, "OME", request_.progress)) {
      for (const Json& path : member(ome_of(*list), "series")) add_series(text_in(path));
    }
    if (!series_.empty()) return;
    while (series_.size() < kMaxComponents &&
           hierarchy_.find_unlisted(root_, std::to_string(series_.size()), request_.progress) != nullptr)
      add_series(std::to_string(series_.size()));
  }

  /// A well's id gives its first field. Only the chosen well is read, and so only its further fields are listed.
  RowSource open_plate(const Json& plate) {
    std::string wanted = request_.options.series;
    for (const Json& entry : member(plate, "wells")) {
      const std::string well = path_within(text_in(member(entry, "path")));
      std::string name = well;
      std::erase(name, '/');
      if (wanted.empty() || lowered(wanted) == lowered(name)) wanted = printable(well);
      add_series(well, "well " + printable(name));
      if (wanted != printable(well) && !wanted.starts_with(well + "/")) continue;
      const Json& fields = member(member(ome_of(hierarchy_.needed(root_, well, request_.progress)), "well"), "images");
      for (int number = 0; const Json& field : fields) {
        const std::string path = well + "/" + path_within(text_in(member(field, "path")));
        if (number++ > 0) {
          add_series(path, fmt::format("well {}, field {}", printable(name), number));
          continue;
        }
        paths_.back() = path;
        if (wanted == path) wanted = printable(well);
      }
    }
    if (series_.empty()) fail("the plate lists no wells; export it again");
    return open_series(wanted);
  }

  RowSource open_series(const std::string& wanted) {
    const int chosen = choose_series(series_, wanted, 0);
    RowSource source =
        zarr::open_ome_image(hierarchy_, hierarchy_.needed(root_, paths_[chosen], request_.progress), request_);
    series_[chosen].extent = source.info.extent;
    if (request_.options.series.empty() && series_.size() > 1) {
      source.note_with(Advice::offer(LoadOption::series, "picks another"), "Showing {}, the first of {} images.",
                       series_[0].id, series_.size());
    }
    source.info.series = std::move(series_);
    source.info.chosen_series = chosen;
    return source;
  }

  /// For a group that cannot be listed.
  std::vector<const Node*> named_with_coordinates() const {
    const std::string& wanted = request_.options.array;
    const Node* array = wanted.empty() ? nullptr : hierarchy_.find(root_, wanted, request_.progress);
    if (array == nullptr || !array->is_array)
      fail_with(Advice::give(LoadOption::array, "with an array's path"),
                "a server cannot list the arrays in this group");
    std::vector<const Node*> nodes{array};
    const std::string group = contains(array->name(), "/") ? folder_of(array->name()) + "/" : "";
    for (const std::string& dimension : variable_of(hierarchy_, *array, {}).dimensions) {
      if (const Node* coordinate = hierarchy_.find_unlisted(root_, group + dimension, request_.progress))
        nodes.push_back(coordinate);
    }
    return nodes;
  }

  RowSource open_arrays(const std::vector<const Node*>& nodes) const {
    std::vector<Variable> variables;
    for (const Node* node : nodes) {
      if (const auto type = node->is_array ? zarr::type_of(*node) : std::nullopt)
        variables.push_back(variable_of(hierarchy_, *node, *type));
    }
    RowSource source = open_variables(request_, variables, false);
    source.info.format = fmt::format("Zarr {}", root_.version);
    return source;
  }

  const Hierarchy& hierarchy_;
  const Request& request_;
  const Node& root_;
  std::vector<SeriesInfo> series_;
  /// Of their images.
  std::vector<std::string> paths_;
};

}  // namespace

bool is_zarr_store(const std::string& path) {
  return is_url(path) || exists(path + "/zarr.json") || exists(path + "/.zarray") || exists(path + "/.zgroup");
}

RowSource open_zarr(const Request& request) {
  if (!is_zarr_store(request.path))
    fail("it is no folder with a zarr.json, .zarray or .zgroup; name the store's folder");
  const auto hierarchy = request.parsed_once([&] { return std::make_unique<Hierarchy>(open_store(request.path)); });
  return StoreOpener(**hierarchy, request).open();
}

}  // namespace inkvis::io
