// Each format is a header and flat arrays, so all are streamed from the mesh with no copy of it.
#include "mesh/writers.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "mesh/flat_arrays.hpp"
#include "mesh/glb.hpp"

namespace inkvis {
namespace {

char* put_position(char* out, Double3 position, bool doubles) {
  return doubles ? put(out, position) : put(out, position.as<float>());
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

void write_vtp(const WorldMesh& mesh, Encoder& encoder) {
  const auto [vertices, triangles] = mesh.size();
  const bool doubles = mesh.needs_doubles();
  std::vector<FlatArray> arrays;
  uint64_t offset = 0;
  const auto declare = [&](std::string_view type, std::string_view name, int components, FlatArray array) {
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
  for (const FlatArray& array : arrays) {
    const uint64_t bytes = array.bytes();
    encoder.file.write(&bytes, sizeof bytes);
    encoder.items(array.count, array.bytes_each, array.encode);
  }
  encoder.file.write("\n</AppendedData>\n</VTKFile>\n");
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
