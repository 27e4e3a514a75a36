#include "inkvis/film/grid_space.hpp"
#include "render/gl/passes.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

enum Attribute : GLuint { position, normal, value, blocked };
enum Binding : GLuint { vertices, values, light };

void set_light(const gl::Program& program, const RasterRequest& request, LightBaker::Parts held) {
  const Lighting& lighting = request.lighting;
  for (const auto& [name, own] : {std::pair("key", lighting.key), {"fill", lighting.fill}, {"above", lighting.above}})
    glUniform4f(program[name], own.towards.x, own.towards.y, own.towards.z, own.strength);
  glUniform1f(program["ambient"], lighting.ambient);
  glUniform1f(program["headlight"], lighting.headlight);
  glUniform1f(program["gloss"], request.material.gloss);
  glUniform1f(program["shininess"], request.material.shininess);
  gl::set(program["inner_tint"], request.material.inner_tint);
  for (const auto& [name, share] : {std::pair("open_daylight", 0.0F), {"blocked_daylight", 1.0F}}) {
    const float sky = held.occlusion ? Daylight::sky_left(share) : 1;
    gl::set(program[name], Float3{sky, sky, held.shadows ? Daylight::sun_left(share) : 1});
  }
}

}  // namespace

MeshPass::MeshPass(MeshStore& store, const SharedBuffers& buffers) : store_(store), buffers_(buffers) {
  glVertexArrayAttribFormat(layout_, position, 3, GL_FLOAT, GL_FALSE, offsetof(Vertex, position));
  glVertexArrayAttribFormat(layout_, normal, 2, GL_SHORT, GL_TRUE, offsetof(Vertex, normal));
  glVertexArrayAttribFormat(layout_, value, 1, GL_FLOAT, GL_FALSE, 0);
  glVertexArrayAttribFormat(layout_, blocked, 4, GL_UNSIGNED_INT_2_10_10_10_REV, GL_TRUE, 0);
  glVertexArrayAttribBinding(layout_, blocked, light);
  glVertexArrayAttribBinding(layout_, position, vertices);
  glVertexArrayAttribBinding(layout_, normal, vertices);
  glVertexArrayAttribBinding(layout_, value, values);
  glEnableVertexArrayAttrib(layout_, position);
  glEnableVertexArrayAttrib(layout_, normal);
  glTextureStorage1D(colour_map_, 1, GL_RGB8, kColourMapSteps);
  glTextureParameteri(colour_map_, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTextureParameteri(colour_map_, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
}

void MeshPass::set_geometry(const gl::Program& program, const Geometry& geometry, const Projection& view) {
  const GridSpace space(geometry);
  Matrix3<double> to_view;
  std::array<float, 16> matrix{};
  for (int column = 0; column < 4; ++column) {
    if (column < 3) to_view.column[column] = view.rotation() * space.to_world.column[column] / view.camera.far;
    const Float3 entries = (column < 3 ? to_view.column[column] : view.from_world(space.origin)).as<float>();
    for (int row = 0; row < 3; ++row) matrix[4 * column + row] = entries[row];
  }
  matrix[15] = 1;
  const Matrix3<float> normals = to_view.inverse_transposed().as<float>();
  glUniformMatrix4fv(program["grid_to_view"], 1, GL_FALSE, matrix.data());
  glUniformMatrix3fv(program["normal_to_view"], 1, GL_FALSE, &normals.column[0].x);
  glUniformMatrix4fv(program["projection"], 1, GL_FALSE, view.projection().data());
  const RayCamera& camera = view.camera;
  const double across = camera.orthographic ? 0 : length(camera.right);
  const double up = camera.orthographic ? 0 : length(camera.up);
  const auto corner = [&](int axis, double spread) {
    return static_cast<float>((camera.part_size[axis] - camera.part_centre[axis]) * spread);
  };
  glUniform4f(program["pixel_to_eye"], static_cast<float>(-2 * camera.part_size[0] * across / view.width),
              static_cast<float>(-2 * camera.part_size[1] * up / view.height), corner(0, across), corner(1, up));
  glFrontFace(geometry.mirrors() ? GL_CW : GL_CCW);

  const auto size = [&](int axis) { return static_cast<int>(geometry.tables[axis].size()); };
  gl::set(program["table_starts"], Int3{0, size(0), size(0) + size(1)});
  gl::set(program["table_sizes"], Int3{size(0), size(1), size(2)});
  if (space.tables.empty()) return;
  glNamedBufferData(table_buffer_, static_cast<GLsizeiptr>(space.tables.size() * sizeof(float)), space.tables.data(),
                    GL_STREAM_DRAW);
  glTextureBuffer(table_texture_, GL_R32F, table_buffer_);
  glBindTextureUnit(0, table_texture_);
}

void MeshPass::set_colours(const gl::Program& program, const Shot& shot) {
  const Layer& layer = shot.scene.first();
  std::vector<GLint> starts;
  std::vector<float> colours;
  for (const MeshStore::Stored& surface : store_.surfaces()) {
    const Float3 colour = layer.colour_of(starts.size());
    colours.insert(colours.end(), {colour.x, colour.y, colour.z, layer.opacity_of(starts.size())});
    starts.push_back(static_cast<GLint>(surface.start.vertices));
  }
  const auto count = static_cast<GLsizei>(starts.size());
  glUniform1i(program["surface_count"], count);
  glUniform1iv(program["surface_starts"], count, starts.data());
  glUniform4fv(program["surface_colours"], count, colours.data());

  if (shot.colour_map() != colour_map_name_) {
    colour_map_name_ = shot.colour_map();
    glTextureSubImage1D(colour_map_, 0, 0, kColourMapSteps, GL_RGB, GL_FLOAT,
                        tabulate_colour_map(shot.colour_map()).data());
  }
  glBindTextureUnit(1, colour_map_);
  const std::optional<Shot::ValueMap> map = shot.value_map();
  if (map) glUniform2f(program["map_scale_and_offset"], map->scale, map->offset);
  glVertexArrayVertexBuffer(layout_, values, map ? buffers_.id(MeshStore::values) : 0, 0, sizeof(float));
  (map ? glEnableVertexArrayAttrib : glDisableVertexArrayAttrib)(layout_, value);
}

const gl::Program& MeshPass::prepare(const Shot& shot, bool sorted) {
  const Scene& scene = shot.scene;
  const Volume& volume = shot.volume;
  const Projection& view = shot.view;
  const LightBaker::Parts held = sorted ? LightBaker::Parts{} : store_.light_for(shot);
  const bool is_baked = (held.occlusion || held.shadows) && buffers_.size(MeshStore::light) > 0;
  const bool by_order = scene.first().look.show_order && !sorted;  // Sorting has lost that order.
  std::string defines = "#define MAX_SURFACES " + std::to_string(kMaxSurfaces) + "\n";
  for (const auto& [name, wanted] : {std::pair("UNEVEN", !volume.info.geometry.is_even()),
                                     {"CLIPPED", scene.view.clip},
                                     {"CAPPED", scene.first().cap},
                                     {"SORTED", sorted},
                                     {"BAKED", is_baked},
                                     {"BY_ORDER", by_order},
                                     {"BY_VALUE", shot.value_map() && !by_order}}) {
    if (wanted) defines.append("#define ").append(name).append("\n");
  }
  const gl::Program& program = programs_.try_emplace(defines, "mesh.vert", "mesh.frag", defines).first->second;
  program.use();
  set_geometry(program, volume.info.geometry, view);
  set_colours(program, shot);
  set_light(program, shot.triangles(), held);
  glVertexArrayVertexBuffer(layout_, light, is_baked ? buffers_.id(MeshStore::light) : 0, 0, sizeof(uint32_t));
  (is_baked ? glEnableVertexArrayAttrib : glDisableVertexArrayAttrib)(layout_, blocked);

  const Box box = shown_box(scene.first(), volume);
  gl::set(program["box_low"], box.low.as<float>());
  gl::set(program["box_high"], box.high.as<float>());
  if (const std::optional<ClipPlane> plane = clip_plane(scene.view)) {
    const Double3 kept = -(view.rotation() * plane->normal);
    const Float3 normal = kept.as<float>();
    glUniform4f(program["clip_plane"], normal.x, normal.y, normal.z,
                static_cast<float>(-dot(kept, view.from_world(plane->point))));
    glEnable(GL_CLIP_DISTANCE0);
  }
  glVertexArrayVertexBuffer(layout_, vertices, buffers_.id(MeshStore::vertices), 0, sizeof(Vertex));
  glBindVertexArray(layout_);
  return program;
}

uint64_t MeshPass::draw_some(const Shot& shot, uint64_t triangles) {
  const MeshStore::Stored& largest = *std::ranges::max_element(
      store_.surfaces(), {}, [](const auto& surface) { return surface.report.size.triangles; });
  triangles = std::min(triangles, largest.report.size.triangles);
  prepare(shot, false);
  glVertexArrayElementBuffer(layout_, buffers_.id(MeshStore::indices));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer.
  const auto* offset = reinterpret_cast<const void*>(3 * largest.start.triangles * sizeof(uint32_t));
  glDrawElementsBaseVertex(GL_TRIANGLES, static_cast<GLsizei>(3 * triangles), GL_UNSIGNED_INT, offset,
                           static_cast<GLint>(largest.start.vertices));
  glDisable(GL_CLIP_DISTANCE0);
  return triangles;
}

void MeshPass::draw_opaque(const Shot& shot) {
  const Scene& scene = shot.scene;
  const gl::Program& program = prepare(shot, false);
  glVertexArrayElementBuffer(layout_, buffers_.id(MeshStore::indices));
  glBindBuffer(GL_DRAW_INDIRECT_BUFFER, buffers_.id(MeshStore::commands));
  glDisable(GL_BLEND);
  for (size_t i = 0; i < store_.surfaces().size(); ++i) {
    const uint64_t triangles = store_.surfaces()[i].report.size.triangles;
    if (scene.first().opacity_of(i) < 1 || triangles == 0) continue;
    glUniform1i(program["surface"], static_cast<GLint>(i));
    if (scene.first().look.show_order)
      glUniform2f(program["map_scale_and_offset"], 1 / static_cast<float>(triangles), 0);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer.
    glDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT, reinterpret_cast<const void*>(i * sizeof(DrawCommand)));
  }
  glEnable(GL_BLEND);
  glDisable(GL_CLIP_DISTANCE0);
}

void MeshPass::draw_translucent(const Shot& shot) {
  const Scene& scene = shot.scene;
  std::vector<size_t> which;
  uint64_t triangles = 0;
  for (size_t i = 0; i < store_.surfaces().size(); ++i) {
    if (scene.first().opacity_of(i) == 0 || scene.first().opacity_of(i) == 1) continue;
    which.push_back(i);
    triangles += store_.surfaces()[i].report.size.triangles;
  }
  if (triangles == 0) return;
  store_.sort(which, shot.volume.info.geometry, shot.view.camera.forward);
  prepare(shot, true);
  glVertexArrayElementBuffer(layout_, buffers_.id(MeshStore::sorted_indices));
  glDepthMask(GL_FALSE);
  // One call's count is a signed 32-bit number.
  constexpr uint64_t kMostIndices = 3 << 28;
  for (uint64_t first = 0; first < 3 * triangles; first += kMostIndices) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer.
    const auto* offset = reinterpret_cast<const void*>(first * sizeof(uint32_t));
    glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(std::min(3 * triangles - first, kMostIndices)), GL_UNSIGNED_INT,
                   offset);
  }
  glDepthMask(GL_TRUE);
  glDisable(GL_CLIP_DISTANCE0);
}

}  // namespace inkvis
