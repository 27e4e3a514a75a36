// Any HDF5 file: VTKHDF and Imaris by their structure, and otherwise plain data sets, as NetCDF-4 has them too.
#include <sstream>

#include "base/json.hpp"
#include "volume/chunks/variables.hpp"
#include "volume/formats.hpp"
#include "volume/hdf/chunks.hpp"

namespace inkvis::io {
namespace {

/// ilastik names the axes in JSON.
std::vector<std::string> tagged_axes(const hdf::Object& data) try {
  std::istringstream in(data.text("axistags"));
  std::vector<std::string> names;
  if (in.view().empty()) return names;
  for (const Json tags = parse_json(in); const Json& axis : tags.at("axes")) names.push_back(axis.at("key"));
  return names;
} catch (const Json::exception&) {
  return {};
}

}  // namespace

RowSource open_hdf5(const Request& request) {
  const hdf::Object file = hdf::Object::open_file(request.path);
  if (const auto root = file.child("VTKHDF")) return open_vtk_hdf(request, *root);
  if (const auto images = file.child("DataSet"); images && images->child("ResolutionLevel 0"))
    return open_imaris(request, file);

  bool is_netcdf = !file.text("_NCProperties").empty();
  std::vector<Variable> variables;
  for (const auto& [name, data] : file.data_sets()) {
    const std::optional<Stored> type = data.type();
    is_netcdf = is_netcdf || !data.numbers("_Netcdf4Dimid").empty();
    // NetCDF has such a data set for each dimension without coordinates.
    if (!type || data.text("NAME").starts_with("This is a netCDF dimension but not")) continue;
    Variable& variable = variables.emplace_back(
        Variable{name, *type, data.shape(), data.dimension_names(), std::bind_front(&hdf::Object::numbers, data),
                 std::bind_front(&hdf::Object::text, data), [own = data, &request] {
                   own.require_own_values(request.path);
                   return hdf::chunks_of(own, request.path);
                 }});
    if (variable.dimensions.empty()) variable.dimensions = tagged_axes(data);
    if (variable.dimensions.size() != variable.shape.size()) variable.dimensions.clear();
  }
  RowSource source = open_variables(request, variables, is_netcdf);
  source.info.format = is_netcdf ? "NetCDF-4" : "HDF5";
  return source;
}

}  // namespace inkvis::io
