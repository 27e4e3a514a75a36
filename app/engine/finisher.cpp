#include "engine/finisher.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace inkvis {

void Finisher::note(const std::string& sentence) {
  if (std::ranges::find(notes_, sentence) == notes_.end()) notes_.push_back(sentence);
}

void Finisher::where_it_fits(const std::function<void(Device&)>& work) {
  if (host_) return work(*host_);
  try {
    return work(device_);
  } catch (const TooLarge&) {
    if (!device_.on_gpu() && device_.budget().limit() == kNoLimit) throw;
  }
  for (Mesh& mesh : meshes_) mesh = {mesh.geometry, mesh.box, std::move(mesh).into_host(device_)};
  host_ = make_cpu_device();
  note(device_.on_gpu() ? "The mesh was finished on the CPU, since the work did not fit in the GPU's memory."
                        : "The mesh was finished outside the memory limit, since the work did not fit within it.");
  work(*host_);
}

void Finisher::keep_pieces(const PieceFilter& filter, size_t first_surface) {
  for (size_t i = 0; i < meshes_.size(); ++i) {
    const bool had_any = meshes_[i].span().size.triangles != 0;
    where_it_fits([&](Device& device) {
      meshes_[i] = inkvis::keep_pieces(device, std::move(meshes_[i]), filter.of_surface(first_surface + i));
    });
    if (had_any && meshes_[i].span().size.triangles == 0)
      note(fmt::format("The choice of pieces leaves nothing of surface {}; loosen it.", first_surface + i + 1));
  }
}

std::vector<std::vector<Double3>> Finisher::seeds() {
  std::vector<std::vector<Double3>> all(meshes_.size());
  for (size_t i = 0; i < meshes_.size(); ++i) {
    where_it_fits([&](Device& device) {
      meshes_[i].move_to(device);
      for (const Float3 index : PieceLabels(device).first_positions(meshes_[i].span()))
        all[i].push_back(meshes_[i].geometry.to_world(index.as<double>()));
    });
  }
  return all;
}

void Finisher::smooth(int passes, Progress& progress) {
  for (Mesh& mesh : meshes_)
    where_it_fits([&](Device& device) { mesh = inkvis::smooth(device, std::move(mesh), passes, progress); });
}

std::vector<double> Finisher::simplify(const Finish& finish, Progress& progress) {
  const SimplifyGoal goal{static_cast<uint64_t>(finish.triangles), finish.tolerance};
  const auto triangles = [&] {
    uint64_t sum = 0;
    for (const Mesh& mesh : meshes_) sum += mesh.span().size.triangles;
    return sum;
  };
  std::vector<double> deviations(meshes_.size());
  if (triangles() <= goal.triangles) return deviations;
  std::vector<Simplified> results;
  where_it_fits([&](Device& device) { results = inkvis::simplify(device, meshes_, goal, progress); });
  for (size_t i = 0; i < meshes_.size(); ++i) {
    meshes_[i] = std::move(results[i].mesh);
    deviations[i] = results[i].deviation;
  }
  if (goal.triangles == 0 || triangles() <= goal.triangles) return deviations;
  note(fmt::format("Simplifying stopped at {} triangles, since fewer would {}", grouped(triangles()),
                   goal.tolerance > 0
                       ? "stray beyond the tolerance; raise that to get fewer."
                       : "lose a piece or a handle, or fold the surface; to get fewer, drop small pieces "
                         "or denoise the volume."));
  return deviations;
}

}  // namespace inkvis
