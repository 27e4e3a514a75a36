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

Variable variable_of(const std::string& name, const hdf::Object& data, Stored type, const std::string& path) {
  Variable variable{name,
                    type,
                    data.shape(),
                    data.dimension_labels(),
                    std::bind_front(&hdf::Object::numbers, data),
                    std::bind_front(&hdf::Object::text, data),
                    std::bind_front(&hdf::Object::holds_reals, data),
                    [data, path] {
                      data.require_own_values();
                      return hdf::chunks_of(data, path);
                    },
                    data.dimension_scales()};
  if (variable.dimensions.empty()) variable.dimensions = tagged_axes(data);
  const size_t rank = variable.shape.size();
  if (variable.scales.size() != rank) variable.scales.clear();
  if (variable.dimensions.size() != rank) variable.dimensions.assign(variable.scales.size(), "");
  for (size_t i = 0; i < variable.scales.size(); ++i) {
    if (variable.dimensions[i].empty()) variable.dimensions[i] = variable.scales[i];
  }
  return variable;
}

}  // namespace

RowSource open_hdf5(const Request& request) {
  const hdf::Object file = hdf::Object::open_file(request.path);
  if (const auto root = file.child("VTKHDF")) return open_vtk_hdf(request, *root);
  if (const auto images = file.child("DataSet"); images && images->child("ResolutionLevel 0"))
    return open_imaris(request, file);

  bool is_netcdf = !file.text("_NCProperties").empty();
  auto [data_sets, dead_links] = file.data_sets();
  // A data set may have further paths, through groups that have been listed by another.
  const std::string wanted = request.options.array.substr(request.options.array.starts_with('/') ? 1 : 0);
  if (std::ranges::count(data_sets, wanted, &std::pair<std::string, hdf::Object>::first) == 0) {
    if (const auto data = wanted.empty() ? std::nullopt : file.within(wanted)) data_sets.emplace_back(wanted, *data);
  }
  std::vector<Variable> variables;
  for (const auto& [name, data] : data_sets) {
    is_netcdf = is_netcdf || !data.numbers("_Netcdf4Dimid").empty();
    // NetCDF has such a data set for each dimension without coordinates.
    if (const std::optional<Stored> type = data.type();
        type && !data.text("NAME").starts_with("This is a netCDF dimension but not"))
      variables.push_back(variable_of(name, data, *type, request.path));
  }
  const std::string dead = dead_links.empty() ? "" : quote(dead_links[0]);
  if (variables.empty() && !dead.empty())
    fail("its link {} leads nowhere, or outside its folder; put the file that it names beside this one", dead);
  RowSource source = open_variables(request, variables, is_netcdf);
  if (!dead.empty()) source.note("The link {} leads nowhere, or outside the file's folder, and is left out.", dead);
  source.info.format = is_netcdf ? "NetCDF-4" : "HDF5";
  return source;
}

}  // namespace inkvis::io
