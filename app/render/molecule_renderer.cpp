#include "render/molecule_renderer.hpp"

#include <numbers>

#include "session/requests.hpp"

namespace inkvis {
namespace {

struct BallsAndSticks {
  /// Steps round a ball or a stick.
  int sides;
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices, colours;

  /// `ring(i)` gives the middle and the radius of each circle about `axis`, and how far its normals lean along that.
  template <class Ring>
  void add_turned_shape(Float3 axis, int rings, int element, Ring ring) {
    const Float3 u = normalized(cross(axis, std::abs(axis.x) < 0.7F ? Float3{1, 0, 0} : Float3{0, 1, 0})),
                 v = cross(axis, u);
    const auto first = static_cast<uint32_t>(vertices.size());
    for (int i = 0; i < rings; ++i) {
      const auto [middle, radius, lean] = ring(i);
      for (int k = 0; k < sides; ++k) {
        const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(k) / static_cast<float>(sides);
        const Float3 normal = (u * std::cos(angle) + v * std::sin(angle)) * std::cos(lean) + axis * std::sin(lean);
        vertices.push_back({middle + normal * radius, pack_direction(normal)});
        if (i + 1 == rings) continue;
        const uint32_t here = first + i * sides + k, next = first + i * sides + (k + 1) % sides;
        indices.insert(indices.end(), {here, next, next + sides, here, next + sides, here + sides});
      }
    }
    colours.resize(vertices.size(), Colour{element_colour(element), 1}.to_bytes());
  }

  void add_ball(Float3 middle, float radius, int element) {
    const int steps = sides / 2;
    add_turned_shape({0, 0, 1}, steps + 1, element, [&](int i) {
      return std::tuple(middle, radius,
                        std::numbers::pi_v<float> * (static_cast<float>(i) / static_cast<float>(steps) - 0.5F));
    });
  }

  void add_stick(Float3 from, Float3 to, float radius, int element) {
    add_turned_shape(normalized(to - from), 2, element,
                     [&](int i) { return std::tuple(i == 0 ? from : to, radius, 0.0F); });
  }
};

}  // namespace

std::vector<std::shared_ptr<const Molecule>> shown_molecules(const Scene& scene, const Contents& contents) {
  std::vector<std::shared_ptr<const Molecule>> molecules;
  for (const size_t i : drawn_layers(scene, contents)) {
    if (const auto& molecule = contents[i].volume->info.molecule; molecule && scene.layers[i].look.atoms)
      molecules.push_back(molecule);
  }
  return molecules;
}

void MoleculeRenderer::build() {
  // The mesh is in the first molecule's ångströms, from its first atom.
  const double unit = molecules_[0]->angstrom;
  geometry_ = {molecules_[0]->atoms[0].position, {{{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}}}};
  size_t atoms = 0;
  for (const auto& molecule : molecules_) atoms += molecule->atoms.size();
  BallsAndSticks mesh{atoms <= 200 ? 48 : atoms <= 2000 ? 20 : 8};
  for (const auto& molecule : molecules_) {
    const auto angstrom = static_cast<float>(molecule->angstrom / unit);
    const auto place_of = [&](const Atom& atom) { return ((atom.position - geometry_.origin) / unit).as<float>(); };
    for (const Atom& atom : molecule->atoms)
      mesh.add_ball(place_of(atom), angstrom * static_cast<float>(0.14 + 0.2 * covalent_radius(atom.element)),
                    atom.element);
    for (const auto& ends : molecule->bonds()) {
      const Float3 middle = (place_of(molecule->atoms[ends[0]]) + place_of(molecule->atoms[ends[1]])) / 2;
      for (const size_t end : ends)
        mesh.add_stick(place_of(molecule->atoms[end]), middle, 0.1F * angstrom, molecule->atoms[end].element);
    }
  }
  size_ = {mesh.vertices.size(), mesh.indices.size() / 3};
  vertices_ = device_.upload(mesh.vertices);
  indices_ = device_.upload(mesh.indices);
  colours_ = device_.upload(mesh.colours);
}

BlendedFilm MoleculeRenderer::draw(const std::vector<std::shared_ptr<const Molecule>>& molecules, const View& view,
                                   const FrameOptions& options) {
  if (molecules != std::exchange(molecules_, molecules) || size_.vertices == 0) try {
      build();
    } catch (const TooLarge&) {
      size_ = {};
      throw;
    }
  RasterRequest request{options.width, options.height, options.view().camera, clip_plane(view)};
  request.surfaces = {
      {.mesh = {vertices_.as<Vertex>(), indices_.as<uint32_t>(), size_}, .values = colours_.as<float>()}};
  request.colouring = Colouring::by_vertex;
  request.wants_normals_and_ids = view.silhouettes;
  request.is_layer = true;
  const Film film = rasteriser_.draw(geometry_, request).film;
  return {film, silhouettes_on(film, options)};
}

}  // namespace inkvis
