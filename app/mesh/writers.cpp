// Each format is a header and flat arrays, so all are streamed from the mesh with no copy of it.
#include "mesh/writers.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

namespace inkvis {
namespace {

constexpr const char* kMergeWarning =
    "The mesh lies so far from the origin that this format's float32 may merge vertices; .ply, .obj and .vtp keep them "
    "apart.";

char* put_position(char* out, Double3 position, bool doubles) {
  return doubles ? put(out, position) : put(out, position.as<float>());
}

std::string title_of(const WorldMesh& mesh) {
  return mesh.space_tag().empty() ? "inkvis" : "inkvis " + mesh.space_tag();
}

void write_ply(const WorldMesh& mesh, Encoder& encoder) {
  const bool doubles = mesh.needs_doubles();
  const bool coloured = !mesh.colours().empty();
  encoder.file.write(fmt::format(
      "ply\nformat binary_little_endian 1.0\ncomment {0}\nelement vertex {1}\nproperty {2} x\nproperty {2} y\nproperty "
      "{2} z\n"
      "property float nx\nproperty float ny\nproperty float nz\n{3}element face {4}\nproperty list uchar int "
      "vertex_indices\nend_header\n",
      mesh.space_tag().empty() ? "inkvis" : mesh.space_tag(), mesh.size().vertices, doubles ? "double" : "float",
      coloured ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "", mesh.size().triangles));
  encoder.items(mesh.size().vertices, 39, [&](uint64_t i, char* out) {
    out = put(put_position(out, mesh.position(i), doubles), mesh.normal(i));
    return coloured ? put(out, mesh.colours()[i]) : out;
  });
  encoder.items(mesh.size().triangles, 13,
                [&](uint64_t i, char* out) { return put(out, uint8_t{3}, mesh.triangle(i)); });
}

void write_stl(const WorldMesh& mesh, Encoder& encoder) {
  if (mesh.needs_doubles()) encoder.notes.emplace_back(kMergeWarning);
  const auto count = static_cast<uint32_t>(mesh.size().triangles);
  encoder.file.write(fmt::format("{:<80}", title_of(mesh)));
  encoder.file.write(&count, sizeof count);
  encoder.items(count, 50, [&](uint64_t i, char* out) {
    const auto corners = mesh.triangle(i);
    const Double3 a = mesh.position(corners[0]), b = mesh.position(corners[1]), c = mesh.position(corners[2]);
    return put(out, normalized(cross(b - a, c - a)).as<float>(), a.as<float>(), b.as<float>(), c.as<float>(),
               uint16_t{0});
  });
}

void write_obj(const WorldMesh& mesh, Encoder& encoder) {
  const bool doubles = mesh.needs_doubles();
  const auto three = [](char* out, auto v) { return fmt::format_to(out, FMT_COMPILE(" {} {} {}"), v.x, v.y, v.z); };
  encoder.file.write("# " + title_of(mesh) + "\n");
  encoder.items(mesh.size().vertices, 200, [&](uint64_t i, char* out) {
    out = doubles ? three(put(out, 'v'), mesh.position(i)) : three(put(out, 'v'), mesh.position(i).as<float>());
    if (!mesh.colours().empty()) {
      const auto [r, g, b] = mesh.colours()[i];
      out = three(out, Vec3<uint8_t>{r, g, b}.as<float>() / 255);
    }
    return put(three(put(out, '\n', 'v', 'n'), mesh.normal(i)), '\n');
  });
  encoder.items(mesh.size().triangles, 80, [&](uint64_t i, char* out) {
    const auto [a, b, c] = mesh.triangle(i);
    return fmt::format_to(out, FMT_COMPILE("f {0}//{0} {1}//{1} {2}//{2}\n"), a + 1, b + 1, c + 1);
  });
}

/// One flat array of a format that lists its arrays first.
struct Array {
  uint64_t count;
  size_t bytes_each;
  std::function<char*(uint64_t, char*)> encode;

  uint64_t bytes() const { return count * bytes_each; }
};

Array normals_of(const WorldMesh& mesh) {
  return {mesh.size().vertices, 12, [&](uint64_t i, char* out) { return put(out, mesh.normal(i)); }};
}

Array triangles_of(const WorldMesh& mesh) {
  return {mesh.size().triangles, 12, [&](uint64_t i, char* out) { return put(out, mesh.triangle(i)); }};
}

void write_vtp(const WorldMesh& mesh, Encoder& encoder) {
  const auto [vertices, triangles] = mesh.size();
  const bool doubles = mesh.needs_doubles();
  std::vector<Array> arrays;
  uint64_t offset = 0;
  const auto declare = [&](std::string_view type, std::string_view name, int components, Array array) {
    const uint64_t start = std::exchange(offset, offset + sizeof(uint64_t) + array.bytes());
    arrays.push_back(std::move(array));
    return fmt::format(R"(<DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" offset="{}"/>)"
                       "\n",
                       type, name, components, start);
  };
  std::string xml =
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"PolyData\" version=\"1.0\" byte_order=\"LittleEndian\" "
      "header_type=\"UInt64\">\n<PolyData>\n";
  if (const std::string tag = mesh.space_tag(); !tag.empty()) {
    // A string array in text is its character codes, ending in zero.
    xml += fmt::format(
        "<!-- {} -->\n<FieldData><Array type=\"String\" Name=\"SPACE\" NumberOfTuples=\"1\" format=\"ascii\">{} {} {} "
        "0</Array></FieldData>\n",
        tag, int{tag[6]}, int{tag[7]}, int{tag[8]});
  }
  const bool coloured = !mesh.colours().empty();
  xml += fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfPolys=\"{}\">\n<PointData Normals=\"Normals\"{}>\n",
                     vertices, triangles, coloured ? " Scalars=\"Colors\"" : "");
  xml += declare("Float32", "Normals", 3, normals_of(mesh));
  if (coloured)
    xml += declare("UInt8", "Colors", 3,
                   {vertices, 3, [&](uint64_t i, char* out) { return put(out, mesh.colours()[i]); }});
  xml += "</PointData>\n<Points>\n";
  xml += declare(doubles ? "Float64" : "Float32", "Points", 3,
                 {vertices, doubles ? 24U : 12U,
                  [&](uint64_t i, char* out) { return put_position(out, mesh.position(i), doubles); }});
  xml += "</Points>\n<Polys>\n";
  xml += declare("Int32", "connectivity", 1, triangles_of(mesh));
  xml += declare("Int64", "offsets", 1, {triangles, 8, [](uint64_t i, char* out) { return put(out, 3 * (i + 1)); }});
  encoder.file.write(xml + "</Polys>\n</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_");
  for (const Array& array : arrays) {
    const uint64_t bytes = array.bytes();
    encoder.file.write(&bytes, sizeof bytes);
    encoder.items(array.count, array.bytes_each, array.encode);
  }
  encoder.file.write("\n</AppendedData>\n</VTKFile>\n");
}

/// glTF wants linear colours.
uint16_t linear_from_srgb(uint8_t byte) {
  const double value = byte / 255.0;
  return static_cast<uint16_t>(
      std::lround(65535 * (value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4))));
}

/// glTF is in metres, with y up and the front facing +z. The stored positions stay the file's, and the node converts.
std::string node_transform(const Geometry& geometry, Double3 origin) {
  const double scale = geometry.unit == "mm" ? 0.001 : geometry.unit == "cm" ? 0.01 : 1;
  // Left, posterior and superior become +x, -z and +y. Columns are where the file's own axes go.
  Matrix3<double> upright;
  if (geometry.space != Space::none) {
    const Double3 signs = signs_to_lps(geometry.space);
    upright = {{{signs.x, 0, 0}, {0, 0, -signs.y}, {0, 1, 0}}};
  }
  const Double3 shift = upright * origin * scale + Double3{};
  std::string fields = fmt::format(R"("translation":[{},{},{}])", shift.x, shift.y, shift.z);
  // LAS is RAS mirrored in x, and a node is scaled before it is turned.
  const double mirror = geometry.space == Space::las ? -1 : 1;
  if (scale != 1 || mirror != 1) fields += fmt::format(R"(,"scale":[{},{},{}])", mirror * scale, scale, scale);
  const double half = std::sqrt(0.5);
  if (geometry.space == Space::lps) return fields + fmt::format(R"(,"rotation":[{},0,0,{}])", -half, half);
  return geometry.space == Space::none ? fields : fields + fmt::format(R"(,"rotation":[0,{0},{0},0])", half);
}

void write_glb(const WorldMesh& mesh, Encoder& encoder) {
  const auto [vertices, triangles] = mesh.size();
  // A far mesh keeps its precision by carrying its offset in the node.
  const Double3 origin = mesh.needs_doubles() ? (mesh.bounds().low + mesh.bounds().high) / 2 : Double3{};
  if (mesh.needs_doubles(origin)) encoder.notes.emplace_back(kMergeWarning);
  std::vector<Array> arrays;
  std::string views, accessors;
  uint64_t bytes = 0;
  const auto declare = [&](std::string_view fields, uint64_t count, Array array) {
    const char* comma = arrays.empty() ? "" : ",";
    views += fmt::format(R"({}{{"buffer":0,"byteOffset":{},"byteLength":{}}})", comma, bytes, array.bytes());
    accessors += fmt::format(R"({}{{"bufferView":{},"count":{},{}}})", comma, arrays.size(), count, fields);
    bytes += array.bytes();
    arrays.push_back(std::move(array));
  };
  std::string json = fmt::format(R"({{"asset":{{"version":"2.0","generator":"{}"}},"scene":0,)", title_of(mesh));
  if (triangles == 0) {
    json += R"("scenes":[{}]})";
  } else {
    const Double3 low = (mesh.bounds().low - origin).as<float>().as<double>();
    const Double3 high = (mesh.bounds().high - origin).as<float>().as<double>();
    declare(R"("componentType":5125,"type":"SCALAR")", 3 * triangles, triangles_of(mesh));
    declare(fmt::format(R"("componentType":5126,"type":"VEC3","min":[{},{},{}],"max":[{},{},{}])", low.x, low.y, low.z,
                        high.x, high.y, high.z),
            vertices,
            {vertices, 12, [&](uint64_t i, char* out) { return put(out, (mesh.position(i) - origin).as<float>()); }});
    declare(R"("componentType":5126,"type":"VEC3")", vertices, normals_of(mesh));
    if (!mesh.colours().empty()) {
      declare(R"("componentType":5123,"normalized":true,"type":"VEC4")", vertices,
              {vertices, 8, [&](uint64_t i, char* out) {
                 for (const uint8_t channel : mesh.colours()[i]) out = put(out, linear_from_srgb(channel));
                 return put(out, uint16_t{65535});
               }});
    }
    json += fmt::format(
        R"("scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0,{}}}],)"
        R"("materials":[{{"doubleSided":true,"pbrMetallicRoughness":{{"metallicFactor":0,"roughnessFactor":0.6}}}}],)"
        R"("meshes":[{{"primitives":[{{"indices":0,"material":0,"attributes":{{"POSITION":1,"NORMAL":2{}}}}}]}}],)"
        R"("accessors":[{}],"bufferViews":[{}],"buffers":[{{"byteLength":{}}}]}})",
        node_transform(mesh.geometry(), origin), mesh.colours().empty() ? "" : R"(,"COLOR_0":3)", accessors, views,
        bytes);
  }
  json.resize(divide_up<size_t>(json.size(), 4) * 4, ' ');
  const uint64_t total = 20 + json.size() + (bytes != 0 ? 8 + bytes : 0);
  if (total > UINT32_MAX) {
    throw TooLarge("a GLB file ends at 4 GiB, and this mesh needs " + describe_bytes(total) +
                   "; write .ply or .vtp, or use --triangles");
  }
  const auto words = [&](std::initializer_list<uint32_t> values) {
    encoder.file.write(values.begin(), 4 * values.size());
  };
  constexpr uint32_t kMagic = 0x46546c67, kJsonChunk = 0x4e4f534a, kBinaryChunk = 0x004e4942;
  words({kMagic, 2, static_cast<uint32_t>(total), static_cast<uint32_t>(json.size()), kJsonChunk});
  encoder.file.write(json);
  if (bytes != 0) words({static_cast<uint32_t>(bytes), kBinaryChunk});
  for (const Array& array : arrays) encoder.items(array.count, array.bytes_each, array.encode);
}

struct Format {
  std::string_view extension;
  void (*write)(const WorldMesh&, Encoder&);
};

constexpr Format kFormats[] = {
    {".ply", write_ply}, {".stl", write_stl}, {".obj", write_obj}, {".vtp", write_vtp}, {".glb", write_glb}};

}  // namespace

std::vector<std::string> mesh_extensions() {
  std::vector<std::string> extensions;
  for (const Format& format : kFormats) extensions.emplace_back(format.extension);
  return extensions;
}

std::vector<std::string> write_mesh(const WorldMesh& mesh, const std::filesystem::path& path, Progress& progress) {
  const auto* format = std::ranges::find(kFormats, lower_extension(path), &Format::extension);
  if (format == std::end(kFormats))
    throw Error(path.string() + ": not a mesh format; end the name in .ply, .stl, .obj, .vtp or .glb");
  OutputFile file(path);
  Encoder encoder{file, progress, {}};
  try {
    format->write(mesh, encoder);
  } catch (const TooLarge& error) {
    throw TooLarge(path.string() + ": " + error.what());
  }
  file.commit();
  return encoder.notes;
}

}  // namespace inkvis
