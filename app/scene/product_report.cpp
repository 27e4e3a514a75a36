#include "scene/product_report.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "scene/settings.hpp"

namespace inkvis {
namespace {

std::string method_of(const Product& product) {
  const Scene& scene = product.scene;
  std::string method = "marching cubes with linear interpolation";
  if (scene.source.derive != Derived::none) method += "; derived field " + find_setting("derive")->get(scene);
  if (scene.source.load.bin > 1) method += fmt::format("; binned by {}", scene.source.load.bin);
  if (scene.source.denoise > 0)
    method += fmt::format("; Gaussian denoising with sigma {} voxels", scene.source.denoise);
  method += scene.shape.cap ? "; capped" : "; not capped";
  if (scene.shape.pieces != PieceFilter{}) method += "; some pieces dropped";
  if (scene.shape.finish.smooth > 0) method += fmt::format("; {} Taubin passes", scene.shape.finish.smooth);
  if (scene.shape.finish.triangles > 0) method += "; simplified";
  return method;
}

/// In the file's own sample indices.
Box region_of(const Product& product) {
  const LoadOptions& load = product.scene.source.load;
  const Int3 start = load.crop ? load.crop->low : Int3{};
  return {start + product.box.low * load.bin, start + product.box.high * load.bin + Int3{1, 1, 1} * (load.bin - 1)};
}

const char* side_of(const SurfaceShape& surface) { return surface.inside == Inside::above ? "above" : "below"; }

Json volume_of(const Piece& piece) { return piece.open_edges == 0 ? Json(piece.volume) : Json(); }

/// Each is null if `sums` is.
void add_measurements(Json& json, const Product& product, const Measurements::Sums* sums) {
  const Measurements::Sums measured = sums != nullptr ? *sums : Measurements::Sums{};
  const auto set = [&](const char* key, const Json& value) { json[key] = sums != nullptr ? value : Json(); };
  const bool has_fraction = measured.enclosed() && product.region_volume() > 0;
  set("area", measured.area);
  set("area_without_caps", measured.area - measured.cap_area);
  set("volume", volume_of(measured));
  set("volume_fraction", has_fraction ? Json(measured.volume / product.region_volume()) : Json());
  set("components", measured.pieces);
  set("open_edges", measured.open_edges);
  set("non_manifold_edges", measured.non_manifold_edges);
}

}  // namespace

std::string product_json(const Product& product, bool with_table) {
  const StageTimes& times = product.report.milliseconds;
  const Geometry& geometry = product.info.geometry;
  Json json{{"file", product.scene.source.file},
            {"level", product.scene.shape.surfaces[0].level.amount},
            {"vertices", product.mesh.size.vertices},
            {"triangles", product.mesh.size.triangles},
            {"active_cells", product.report.active_cells},
            {"backend", product.backend},
            {"strategy", product.strategy},
            {"streamed", product.streamed},
            {"milliseconds",
             {{"classify", times.classify}, {"select", times.select}, {"emit", times.emit}, {"total", times.total()}}}};
  const Measurements measured = product.measurements.value_or(Measurements{});
  add_measurements(json, product, product.measurements ? &measured.total : nullptr);
  const Bounds bounds = product.world().bounds();
  json["bounds"] = product.mesh.size.vertices != 0 ? Json{{"low", bounds.low}, {"high", bounds.high}} : Json();
  json["unit"] = geometry.unit;
  json["voxel_size"] = geometry.spacing();
  json["region"] = {
      {"low", region_of(product).low}, {"high", region_of(product).high}, {"volume", product.region_volume()}};
  json["method"] = method_of(product);
  for (size_t i = 0; i < product.parts.size(); ++i) {
    const SurfaceShape& surface = product.scene.shape.surfaces[i];
    Json entry{{"level", surface.level.amount},
               {"inside", side_of(surface)},
               {"vertices", product.parts[i].vertices},
               {"triangles", product.parts[i].triangles}};
    add_measurements(entry, product, product.measurements ? &measured.surfaces[i] : nullptr);
    json["surfaces"].push_back(entry);
  }
  if (with_table) json["pieces"] = Json::array();
  for (size_t i = 0; with_table && i < measured.pieces.size(); ++i) {
    const auto& [surface, piece] = measured.pieces[i];
    json["pieces"].push_back({{"surface", surface},
                              {"triangles", piece.triangles},
                              {"area_without_caps", piece.area - piece.cap_area},
                              {"volume", volume_of(piece)},
                              {"centre", piece.centre},
                              {"open_edges", piece.open_edges}});
  }
  return json_text(json);
}

std::string pieces_csv(const Product& product) {
  const Double3 voxel = product.info.geometry.spacing();
  const std::string made = fmt::format("{},{},{},{},{},{},{}", csv_field(spell(region_of(product))), voxel.x, voxel.y,
                                       voxel.z, csv_field(product.info.geometry.unit), csv_field(method_of(product)),
                                       csv_field(product.scene.source.file));
  std::string csv =
      "piece,triangles,area_without_caps,volume,volume_fraction,centre_x,centre_y,centre_z,open_edges,level,inside,"
      "region,voxel_x,voxel_y,voxel_z,unit,method,file\n";
  size_t number = 0;
  for (const auto& [surface, piece] : product.measurements.value().pieces) {
    const SurfaceShape& shape = product.scene.shape.surfaces[surface];
    const std::string volumes = piece.open_edges == 0
                                    ? fmt::format("{:.9g},{:.9g}", piece.volume, piece.volume / product.region_volume())
                                    : ",";
    csv += fmt::format("{},{},{:.9g},{},{:.9g},{:.9g},{:.9g},{},{},{},{}\n", ++number, piece.triangles,
                       piece.area - piece.cap_area, volumes, piece.centre.x, piece.centre.y, piece.centre.z,
                       piece.open_edges, shape.level.amount, side_of(shape), made);
  }
  return csv;
}

void write_pieces(const Product& product, const std::filesystem::path& path) {
  write_text_file(path, lower_extension(path) == ".json" ? product_json(product, true) : pieces_csv(product));
}

std::vector<std::pair<std::string, std::string>> product_summary(const Product& product) {
  const std::string& unit = product.info.geometry.unit;
  const auto with_unit = [&](std::string number, const char* power) {
    return unit.empty() ? number : number.append(" " + unit + power);
  };
  const auto amount = [](double value) {
    return value >= 1e4 && value < 1e15 ? grouped(std::llround(value)) : fmt::format("{:.5g}", value);
  };
  std::vector<std::pair<std::string, std::string>> rows{{"Triangles", grouped(product.mesh.size.triangles)},
                                                        {"Vertices", grouped(product.mesh.size.vertices)}};
  if (!product.measurements || product.mesh.size.vertices == 0) return rows;
  const Measurements& measured = *product.measurements;
  const Bounds bounds = product.world().bounds();
  const Double3 size = bounds.high - bounds.low;
  rows.emplace_back("Size", with_unit(fmt::format("{:.4g} × {:.4g} × {:.4g}", size.x, size.y, size.z), ""));
  const auto add_sums = [&](const Measurements::Sums& sums, const std::string& indent) {
    rows.emplace_back(indent + "Area", with_unit(amount(sums.area), "²"));
    if (sums.cap_area > 0)
      rows.emplace_back(indent + "Without caps", with_unit(amount(sums.area - sums.cap_area), "²"));
    const char* why_open =
        product.scene.shape.cap && product.info.hidden_cells ? "open at hidden cells" : "open; cap it to measure";
    rows.emplace_back(indent + "Volume", sums.enclosed() ? with_unit(amount(sums.volume), "³") : why_open);
    if (sums.enclosed())
      rows.emplace_back(indent + (indent.empty() ? "Volume fraction" : "Fraction"),
                        fmt::format("{:.4g} %", 100 * sums.volume / product.region_volume()));
    rows.emplace_back(indent + "Pieces", grouped(sums.pieces));
  };
  add_sums(measured.total, "");
  rows.emplace_back("Open edges", grouped(measured.total.open_edges));
  rows.emplace_back("Non-manifold", grouped(measured.total.non_manifold_edges));
  for (size_t i = 0; i < measured.surfaces.size() && measured.surfaces.size() > 1; ++i) {
    const SurfaceShape& surface = product.scene.shape.surfaces[i];
    rows.emplace_back(fmt::format("Surface {}", i + 1),
                      fmt::format("{} {:.6g}", side_of(surface), surface.level.amount));
    add_sums(measured.surfaces[i], "  ");
  }
  return rows;
}

}  // namespace inkvis
