// Takes the meshes of one volume through the steps that finish them, on the device for as long as they fit there.
#pragma once

#include "engine/mesh.hpp"

namespace inkvis {

class Finisher {
 public:
  /// What the user should know is added to `notes`.
  Finisher(Device& device, std::vector<Mesh> meshes, std::vector<std::string>& notes)
      : device_(device), meshes_(std::move(meshes)), notes_(notes) {}

  /// The first mesh is of that surface.
  void keep_pieces(const PieceFilter& filter, size_t first_surface);
  /// For each mesh, a world position on each piece, in the order of their first vertices.
  std::vector<std::vector<Double3>> seeds();
  void smooth(int passes, Progress& progress);
  /// Returns each mesh's deviation.
  std::vector<double> simplify(const Finish& finish, Progress& progress);

  /// If `work` throws TooLarge on the device, the meshes go to the host, where it and all later work runs.
  void where_it_fits(const std::function<void(Device&)>& work);

  std::span<Mesh> meshes() { return meshes_; }

 private:
  void note(const std::string& sentence);

  Device& device_;
  /// It has no memory limit but the system's.
  std::unique_ptr<Device> host_;
  std::vector<Mesh> meshes_;
  std::vector<std::string>& notes_;
};

}  // namespace inkvis
