#include "session/surface_report.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "scene/settings.hpp"

namespace inkvis {
namespace {

std::string method_of(const SurfaceSet& set) {
  const Input& input = set.input;
  const Extraction& extraction = set.extraction;
  std::string method = "marching cubes with linear interpolation";
  if (input.derive != Derived::none) method += "; derived field " + setting_named("derive").get(scene_of(input));
  method += sampling_clauses(input, set.info);
  if (input.denoise > 0) method += fmt::format("; Gaussian denoising with sigma {} voxels", input.denoise);
  method += extraction.cap ? "; capped" : "; not capped";
  if (extraction.pieces != PieceFilter{}) method += "; some pieces dropped";
  if (extraction.pieces.cavities == Cavities::fill) method += "; cavities filled";
  if (extraction.finish.smooth > 0)
    method += fmt::format("; {} smoothing passes that keep volume", extraction.finish.smooth);
  if (extraction.finish.simplifies()) method += "; simplified";
  return method;
}

/// In the file's own sample indices.
Box region_of(const SurfaceSet& set) {
  const LoadOptions& load = set.input.load;
  const Int3 start = load.crop ? load.crop->low : Int3{};
  return {start + set.mesh.box.low * load.bin, start + set.mesh.box.high * load.bin + Int3{1, 1, 1} * (load.bin - 1)};
}

const char* side_of(const Isosurface& surface) { return surface.inside == Inside::above ? "above" : "below"; }

Json volume_of(const Piece& piece) { return piece.open_edges == 0 ? Json(piece.volume) : Json(); }

/// Each is null if `sums` is.
void add_measurements(Json& json, const SurfaceSet& set, const Measurements::Sums* sums) {
  const Measurements::Sums measured = sums != nullptr ? *sums : Measurements::Sums{};
  const auto add = [&](const char* key, const Json& value) { json[key] = sums != nullptr ? value : Json(); };
  const bool has_fraction = measured.enclosed() && set.region_volume() > 0;
  add("area", measured.area);
  add("area_without_caps", measured.area_without_caps());
  add("volume", volume_of(measured));
  add("volume_fraction", has_fraction ? Json(measured.volume / set.region_volume()) : Json());
  add("components", measured.pieces);
  add("open_edges", measured.open_edges);
  add("non_manifold_edges", measured.non_manifold_edges);
}

}  // namespace

std::string sampling_clauses(const Input& input, const VolumeInfo& info) {
  std::string method;
  if (info.resolution > 0) method += fmt::format("; resolution level {}", info.resolution);
  if (info.is_resampled) method += fmt::format("; resampled to {}", input.load.resample.value_or(0));
  if (input.load.bin > 1) method += fmt::format("; binned by {}", input.load.bin);
  return method;
}

std::string surface_json(const SurfaceSet& set, bool with_table) {
  const StageTimes& times = set.report.milliseconds;
  const Geometry& geometry = set.info.geometry;
  Json json{{"file", set.input.file},
            {"level", set.extraction.surfaces[0].level.amount},
            {"vertices", set.size().vertices},
            {"triangles", set.size().triangles},
            {"active_cells", set.report.active_cells},
            {"backend", set.backend},
            {"strategy", set.strategy},
            {"streamed", set.streamed},
            {"milliseconds",
             {{"classify", times.classify}, {"select", times.select}, {"emit", times.emit}, {"total", times.total()}}}};
  const Measurements measured = set.measurements.value_or(Measurements{});
  add_measurements(json, set, set.measurements ? &measured.total : nullptr);
  const Bounds bounds = set.world().bounds();
  json["bounds"] = set.size().vertices != 0 ? Json{{"low", bounds.low}, {"high", bounds.high}} : Json();
  json["unit"] = geometry.unit;
  json["voxel_size"] = geometry.spacing();
  json["region"] = {{"low", region_of(set).low}, {"high", region_of(set).high}, {"volume", set.region_volume()}};
  json["method"] = method_of(set);
  json["deviation"] = set.deviations.empty() ? Json() : Json(std::ranges::max(set.deviations));
  for (size_t i = 0; i < set.parts.size(); ++i) {
    const Isosurface& surface = set.extraction.surfaces[i];
    Json entry{{"level", surface.level.amount},
               {"inside", side_of(surface)},
               {"vertices", set.parts[i].vertices},
               {"triangles", set.parts[i].triangles},
               {"deviation", set.deviations.empty() ? Json() : Json(set.deviations[i])}};
    add_measurements(entry, set, set.measurements ? &measured.surfaces[i] : nullptr);
    json["surfaces"].push_back(entry);
  }
  if (with_table) json["pieces"] = Json::array();
  for (size_t i = 0; with_table && i < measured.pieces.size(); ++i) {
    const auto& [surface, piece, seed] = measured.pieces[i];
    json["pieces"].push_back({{"surface", surface},
                              {"triangles", piece.triangles},
                              {"area_without_caps", piece.area_without_caps()},
                              {"volume", volume_of(piece)},
                              {"centre", piece.centre},
                              {"open_edges", piece.open_edges}});
  }
  return json_text(json);
}

std::string pieces_csv(const SurfaceSet& set) {
  const Double3 voxel = set.info.geometry.spacing();
  const std::string made =
      fmt::format("{},{},{},{},{},{},{}", csv_field(to_text(region_of(set))), voxel.x, voxel.y, voxel.z,
                  csv_field(set.info.geometry.unit), csv_field(method_of(set)), csv_field(set.input.file));
  std::string csv =
      "piece,triangles,area_without_caps,volume,volume_fraction,centre_x,centre_y,centre_z,open_edges,level,inside,"
      "region,voxel_x,voxel_y,voxel_z,unit,method,file\n";
  size_t number = 0;
  for (const auto& [surface, piece, seed] : set.measurements.value().pieces) {
    const Isosurface& shape = set.extraction.surfaces[surface];
    const std::string volumes =
        piece.open_edges == 0 ? fmt::format("{:.9g},{:.9g}", piece.volume, piece.volume / set.region_volume()) : ",";
    csv += fmt::format("{},{},{:.9g},{},{:.9g},{:.9g},{:.9g},{},{},{},{}\n", ++number, piece.triangles,
                       piece.area_without_caps(), volumes, piece.centre.x, piece.centre.y, piece.centre.z,
                       piece.open_edges, shape.level.amount, side_of(shape), made);
  }
  return csv;
}

void write_pieces(const SurfaceSet& set, const std::filesystem::path& path) {
  write_text_file(path, lower_extension(path) == ".json" ? surface_json(set, true) : pieces_csv(set));
}

std::vector<std::pair<std::string, std::string>> surface_summary(const SurfaceSet& set) {
  const std::string& unit = set.info.geometry.unit;
  const auto with_unit = [&](std::string number, const char* power) {
    return unit.empty() ? number : number.append(" " + unit + power);
  };
  std::vector<std::pair<std::string, std::string>> rows{{"Triangles", grouped(set.size().triangles)},
                                                        {"Vertices", grouped(set.size().vertices)}};
  if (!set.deviations.empty())
    rows.emplace_back("Deviation", with_unit(fmt::format("{:.3g}", std::ranges::max(set.deviations)), ""));
  if (!set.measurements || set.size().vertices == 0) return rows;
  const Measurements& measured = *set.measurements;
  const Bounds bounds = set.world().bounds();
  const Double3 size = bounds.high - bounds.low;
  rows.emplace_back("Size", with_unit(fmt::format("{:.4g} × {:.4g} × {:.4g}", size.x, size.y, size.z), ""));
  const auto add_sums = [&](const Measurements::Sums& sums, const std::string& indent) {
    rows.emplace_back(indent + "Area", with_unit(amount_text(sums.area), "²"));
    if (sums.cap_area > 0)
      rows.emplace_back(indent + "Without caps", with_unit(amount_text(sums.area_without_caps()), "²"));
    const char* why_open =
        set.extraction.cap && set.info.hidden_cells ? "open at hidden cells" : "open; cap it to measure";
    rows.emplace_back(indent + "Volume", sums.enclosed() ? with_unit(amount_text(sums.volume), "³") : why_open);
    if (sums.enclosed())
      rows.emplace_back(indent + (indent.empty() ? "Volume fraction" : "Fraction"),
                        fmt::format("{:.4g} %", 100 * sums.volume / set.region_volume()));
    rows.emplace_back(indent + "Pieces", grouped(sums.pieces));
  };
  add_sums(measured.total, "");
  rows.emplace_back("Open edges", grouped(measured.total.open_edges));
  rows.emplace_back("Non-manifold", grouped(measured.total.non_manifold_edges));
  for (size_t i = 0; i < measured.surfaces.size() && measured.surfaces.size() > 1; ++i) {
    const Isosurface& surface = set.extraction.surfaces[i];
    rows.emplace_back(fmt::format("Surface {}", i + 1),
                      fmt::format("{} {:.6g}", side_of(surface), surface.level.amount));
    add_sums(measured.surfaces[i], "  ");
  }
  return rows;
}

}  // namespace inkvis
