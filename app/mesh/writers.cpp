// Each format is a header and flat arrays, so all are streamed from the mesh with no copy of it.
#include "mesh/writers.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/file_names.hpp"
#include "base/output_file.hpp"
#include "mesh/flat_arrays.hpp"
#include "mesh/glb.hpp"

namespace inkvis {
namespace {

char* put_position(char* out, Double3 position, bool doubles) {
  return doubles ? put(out, position) : put(out, position.as<float>());
}

void write_ply(const WorldMesh& mesh, Encoder& encoder) {
  const bool doubles = mesh.needs_doubles();
  const bool coloured = !mesh.colours().empty(), has_parts = !mesh.parts().empty();
  std::string comment = mesh.space_tag().empty() ? "inkvis" : mesh.space_tag();
  for (size_t i = 0; i < mesh.parts().size(); ++i) {
    // Some readers look for the header's end anywhere in a line.
    std::string name = mesh.parts()[i].name;
    for (size_t at = 0; (at = name.find("end_header")) != std::string::npos;) name[at + 3] = '-';
    comment += fmt::format("\ncomment part {} label {} {}", i, mesh.parts()[i].label, name);
  }
  encoder.file.write(fmt::format(
      "ply\nformat binary_little_endian 1.0\ncomment {0}\nelement vertex {1}\nproperty {2} x\nproperty {2} y\nproperty "
      "{2} z\n"
      "property float nx\nproperty float ny\nproperty float nz\n{3}element face {4}\nproperty list uchar int "
      "vertex_indices\n{5}end_header\n",
      comment, mesh.size().vertices, doubles ? "double" : "float",
      coloured ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "", mesh.size().triangles,
      has_parts ? "property int part\n" : ""));
  encoder.vertices(39, [&](uint64_t i, char* out) {
    out = put(put_position(out, mesh.position(i), doubles), mesh.normal(i));
    return coloured ? put(out, mesh.colours()[i]) : out;
  });
  encoder.triangles(17, [&](uint64_t i, char* out) {
    out = put(out, uint8_t{3}, mesh.written_triangle(i));
    return has_parts ? put(out, mesh.part_of(i)) : out;
  });
}

void write_stl(const WorldMesh& mesh, Encoder& encoder) {
  if (mesh.needs_doubles()) encoder.notes.emplace_back(kMergeWarning);
  if (mesh.parts().size() > 1)
    encoder.notes.emplace_back("An STL file has no parts or names; put {label} or {name} in its name for a file each.");
  const auto count = static_cast<uint32_t>(mesh.size().triangles);
  encoder.file.write(fmt::format("{:<80}", title_of(mesh)));
  encoder.file.write(&count, sizeof count);
  encoder.triangles(50, [&](uint64_t i, char* out) {
    const auto corners = mesh.triangle(i);
    const Double3 a = mesh.position(corners[0]), b = mesh.position(corners[1]), c = mesh.position(corners[2]);
    return put(out, normalized(cross(b - a, c - a)).as<float>(), a.as<float>(), b.as<float>(), c.as<float>(),
               uint16_t{0});
  });
}

void write_obj(const WorldMesh& mesh, Encoder& encoder) {
  const bool doubles = mesh.needs_doubles();
  const auto three = [](char* out, auto v) { return fmt::format_to(out, FMT_COMPILE(" {} {} {}"), v.x, v.y, v.z); };
  encoder.is_text = true;
  encoder.file.write("# " + title_of(mesh) + "\n");
  encoder.vertices(200, [&](uint64_t i, char* out) {
    out = doubles ? three(put(out, 'v'), mesh.position(i)) : three(put(out, 'v'), mesh.position(i).as<float>());
    if (!mesh.colours().empty()) {
      const auto [r, g, b] = mesh.colours()[i];
      out = three(out, Vec3<uint8_t>{r, g, b}.as<float>() / 255);
    }
    return put(three(put(out, '\n', 'v', 'n'), mesh.normal(i)), '\n');
  });
  const auto write_faces = [&](uint64_t first, uint64_t count) {
    encoder.items(&MeshSize::triangles, first, count, 80, [&](uint64_t i, char* out) {
      const auto [a, b, c] = mesh.written_triangle(i);
      return fmt::format_to(out, FMT_COMPILE("f {0}//{0} {1}//{1} {2}//{2}\n"), a + 1, b + 1, c + 1);
    });
  };
  if (mesh.parts().empty()) write_faces(0, mesh.size().triangles);
  std::vector<std::string> names, ids;
  for (const MeshPart& part : mesh.parts()) {
    // A space would start a second group, a hash a comment, and a backslash would join the next line.
    std::ranges::replace_if(
        names.emplace_back(part.name), [](char c) { return c == ' ' || c == '#' || c == '\\'; }, '_');
    ids.push_back(fmt::format("{}", part.label));
  }
  // Readers join objects of one name.
  names = made_distinct(std::move(names), ids);
  for (size_t i = 0; i < names.size(); ++i) {
    encoder.file.write(fmt::format("o {0}\ng {0}\n", names[i]));
    write_faces(mesh.parts()[i].start.triangles, mesh.parts()[i].size.triangles);
  }
}

/// A string array in text is its character codes, with a zero after each string.
std::string vtk_strings(std::string_view name, const std::vector<std::string>& strings) {
  std::string codes;
  for (const std::string& text : strings) {
    for (const char letter : text) codes += fmt::format("{} ", int{static_cast<signed char>(letter)});
    codes += &text == &strings.back() ? "0" : "0 ";
  }
  return fmt::format(R"(<Array type="String" Name="{}" NumberOfTuples="{}" format="ascii">{}</Array>)", name,
                     strings.size(), codes);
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
  const std::span<const MeshPart> parts = mesh.parts();
  std::string fields;
  if (const std::string tag = mesh.space_tag(); !tag.empty()) {
    xml += fmt::format("<!-- {} -->\n", tag);
    fields = vtk_strings("SPACE", {std::string(name_of(mesh.geometry().space))});
  }
  std::vector<std::string> names(parts.size());
  std::ranges::transform(parts, names.begin(), &MeshPart::name);
  if (!names.empty()) fields += vtk_strings("PartNames", names);
  if (!fields.empty()) xml += "<FieldData>" + fields + "</FieldData>\n";
  const bool coloured = !mesh.colours().empty();
  xml += fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfPolys=\"{}\">\n<PointData Normals=\"Normals\"{}>\n",
                     vertices, triangles, coloured ? " Scalars=\"Colors\"" : "");
  xml += declare("Float32", "Normals", 3, normals_of(mesh));
  if (coloured)
    xml += declare("UInt8", "Colors", 3,
                   for_vertices(mesh, 3, [&](uint64_t i, char* out) { return put(out, mesh.colours()[i]); }));
  xml += "</PointData>\n";
  if (!parts.empty()) {
    xml += "<CellData>\n" + declare("Int32", "Part", 1, for_triangles(mesh, 4, [&](uint64_t i, char* out) {
                                      return put(out, mesh.part_of(i));
                                    }));
    const bool is_signed = std::ranges::any_of(parts, [](const MeshPart& part) { return part.label < 0; });
    xml += declare(is_signed ? "Int64" : "UInt64", "Label", 1, for_triangles(mesh, 8, [&](uint64_t i, char* out) {
                     return put(out, static_cast<uint64_t>(parts[mesh.part_of(i)].label));
                   }));
    xml += "</CellData>\n";
  }
  xml += "<Points>\n";
  xml += declare(doubles ? "Float64" : "Float32", "Points", 3,
                 for_vertices(mesh, doubles ? 24U : 12U,
                              [&](uint64_t i, char* out) { return put_position(out, mesh.position(i), doubles); }));
  xml += "</Points>\n<Polys>\n";
  xml += declare("Int32", "connectivity", 1, triangles_of(mesh));
  xml += declare("Int64", "offsets", 1, for_triangles(mesh, 8, [&](uint64_t i, char* out) {
                   return put(out, 3 * (mesh.place_of_triangle(i) + 1));
                 }));
  encoder.file.write(xml + "</Polys>\n</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_");
  for (const FlatArray& array : arrays) {
    const uint64_t bytes = array.bytes();
    encoder.file.write(&bytes, sizeof bytes);
    array.write(encoder);
  }
  encoder.file.write("\n</AppendedData>\n</VTKFile>\n");
}

class OwnFile final : public MeshFile {
 public:
  explicit OwnFile(const std::filesystem::path& path) : file_(path) {}

  void write(std::string_view bytes) override { file_.write(bytes); }
  void commit() override { file_.commit(); }

 private:
  OutputFile file_;
};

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
  OwnFile file(path);
  return write_mesh(mesh, path, file, progress);
}

std::vector<std::string> write_mesh(const WorldMesh& mesh, const std::filesystem::path& path, MeshFile& file,
                                    Progress& progress) {
  const auto* format = std::ranges::find(kFormats, lower_extension(path), &Format::extension);
  if (format == std::end(kFormats))
    throw Error(path.string() + ": not a mesh format; end the name in .ply, .stl, .obj, .vtp or .glb");
  Encoder encoder(mesh, file, progress);
  try {
    format->write(mesh, encoder);
  } catch (const TooLarge& error) {
    throw TooLarge(path.string() + ": " + error.what());
  }
  file.commit();
  return encoder.notes;
}

}  // namespace inkvis
