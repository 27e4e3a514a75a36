#include "mesh/glb.hpp"

#include <fmt/format.h>
#include <deque>
#include "base/json.hpp"
#include "mesh/flat_arrays.hpp"

namespace inkvis {
namespace {

constexpr int kUnsignedShort = 5123, kUnsignedInt = 5125, kFloat = 5126;

/// glTF wants linear colours.
uint16_t linear_from_srgb(uint8_t byte) {
  const double value = byte / 255.0;
  return static_cast<uint16_t>(
      std::lround(65535 * (value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4))));
}

/// Whole numbers are written without a point.
Json numbers(std::initializer_list<double> values) {
  Json list;
  for (const double value : values) {
    const bool is_whole = value == std::trunc(value) && std::abs(value) < 0x1p53;
    list.push_back(is_whole ? Json(static_cast<int64_t>(value)) : Json(value));
  }
  return list;
}

Json numbers(Double3 v) { return numbers({v.x, v.y, v.z}); }

/// glTF is in metres, with y up and the front facing +z. The stored positions stay the file's, and the node converts.
Json node_of(const Geometry& geometry, Double3 origin, size_t mesh) {
  const double scale = geometry.unit == "mm" ? 0.001 : geometry.unit == "cm" ? 0.01 : 1;
  // Left, posterior and superior become +x, -z and +y. Columns are where the file's own axes go.
  Matrix3<double> upright;
  if (geometry.space != Space::none) {
    const Double3 signs = signs_to_lps(geometry.space);
    upright = {{{signs.x, 0, 0}, {0, 0, -signs.y}, {0, 1, 0}}};
  }
  Json node{{"mesh", mesh}, {"translation", numbers(upright * origin * scale)}};
  // LAS is RAS mirrored in x, and a node is scaled before it is turned.
  const double mirror = geometry.space == Space::las ? -1 : 1;
  if (scale != 1 || mirror != 1) node["scale"] = numbers({mirror * scale, scale, scale});
  const double half = std::sqrt(0.5);
  if (geometry.space != Space::none)
    node["rotation"] = geometry.space == Space::lps ? numbers({-half, 0, 0, half}) : numbers({0, half, half, 0});
  return node;
}

/// The file's one buffer, and what the JSON says of each array in it.
struct Contents {
  std::vector<FlatArray> arrays;
  Json views, accessors;
  uint64_t bytes = 0;

  /// Returns the accessor's number.
  size_t add(uint64_t count, const Json& fields, FlatArray array) {
    views.push_back({{"buffer", 0}, {"byteOffset", bytes}, {"byteLength", array.bytes()}});
    accessors.emplace_back(Json{{"bufferView", arrays.size()}, {"count", count}}).update(fields);
    bytes += array.bytes();
    arrays.push_back(std::move(array));
    return arrays.size() - 1;
  }
};

/// `mesh` must outlive the contents.
Json add_primitive(const WorldMesh& mesh, Double3 origin, Contents& contents) {
  const auto [vertices, triangles] = mesh.size();
  const auto stored = [&](Double3 corner) { return numbers((corner - origin).as<float>().as<double>()); };
  Json primitive{{"indices", contents.add(3 * triangles, {{"componentType", kUnsignedInt}, {"type", "SCALAR"}},
                                          triangles_of(mesh))},
                 {"material", 0}};
  Json& attributes = primitive["attributes"];
  attributes["POSITION"] = contents.add(vertices,
                                        {{"componentType", kFloat},
                                         {"type", "VEC3"},
                                         {"min", stored(mesh.bounds().low)},
                                         {"max", stored(mesh.bounds().high)}},
                                        for_vertices(mesh, 12, [&mesh, origin](uint64_t i, char* out) {
                                          return put(out, (mesh.position(i) - origin).as<float>());
                                        }));
  attributes["NORMAL"] = contents.add(vertices, {{"componentType", kFloat}, {"type", "VEC3"}}, normals_of(mesh));
  if (mesh.colours().empty()) return primitive;
  const auto put_colour = [&mesh](uint64_t i, char* out) {
    for (const uint8_t channel : mesh.colours()[i]) out = put(out, linear_from_srgb(channel));
    return put(out, uint16_t{65535});
  };
  attributes["COLOR_0"] =
      contents.add(vertices, {{"componentType", kUnsignedShort}, {"normalized", true}, {"type", "VEC4"}},
                   for_vertices(mesh, 8, put_colour));
  return primitive;
}

}  // namespace

void write_glb(const WorldMesh& mesh, Encoder& encoder) {
  // A far mesh keeps its precision by carrying its offset in the node.
  const Double3 origin = mesh.needs_doubles() ? (mesh.bounds().low + mesh.bounds().high) / 2 : Double3{};
  if (mesh.needs_doubles(origin)) encoder.notes.emplace_back(kMergeWarning);
  Contents contents;
  std::deque<WorldMesh> parts;
  Json document{{"asset", {{"version", "2.0"}, {"generator", title_of(mesh)}}},
                {"scene", 0},
                {"scenes", Json::array({Json::object()})}};
  if (mesh.size().triangles != 0) {
    document["materials"][0] = {{"doubleSided", true},
                                {"pbrMetallicRoughness", {{"metallicFactor", 0}, {"roughnessFactor", 0.6}}}};
    for (size_t i = 0; i < std::max<size_t>(mesh.parts().size(), 1); ++i) {
      document["scenes"][0]["nodes"].push_back(i);
      const WorldMesh& own = mesh.parts().empty() ? mesh : parts.emplace_back(mesh.only(mesh.parts()[i]));
      document["nodes"][i] = node_of(mesh.geometry(), origin, i);
      document["meshes"][i]["primitives"][0] = add_primitive(own, origin, contents);
      if (mesh.parts().empty()) continue;
      document["nodes"][i]["name"] = document["meshes"][i]["name"] = mesh.parts()[i].name;
      // As text, since JavaScript would round a large one.
      document["nodes"][i]["extras"]["label"] = fmt::format("{}", mesh.parts()[i].label);
    }
    document["accessors"] = contents.accessors;
    document["bufferViews"] = contents.views;
    document["buffers"][0]["byteLength"] = contents.bytes;
  }
  std::string json = json_line(document);
  const uint64_t bytes = contents.bytes;
  json.resize(divide_up<size_t>(json.size(), 4) * 4, ' ');
  const uint64_t total = 20 + json.size() + (bytes != 0 ? 8 + bytes : 0);
  if (total > UINT32_MAX) {
    throw TooLarge("a GLB file ends at 4 GiB, and this mesh needs " + describe_bytes(total) +
                   "; write .ply or .vtp, or simplify it");
  }
  const auto words = [&](std::initializer_list<uint32_t> values) {
    encoder.file.write(values.begin(), 4 * values.size());
  };
  constexpr uint32_t kMagic = 0x46546c67, kJsonChunk = 0x4e4f534a, kBinaryChunk = 0x004e4942;
  words({kMagic, 2, static_cast<uint32_t>(total), static_cast<uint32_t>(json.size()), kJsonChunk});
  encoder.file.write(json);
  if (bytes != 0) words({static_cast<uint32_t>(bytes), kBinaryChunk});
  for (const FlatArray& array : contents.arrays) array.write(encoder);
}

}  // namespace inkvis
