#include "engine/volume.hpp"

#include <filesystem>

#include "inkvis/analysis/pack.hpp"
#include "inkvis/mesh/attributes.hpp"
#include "volume/row_source.hpp"

namespace inkvis {

void ColourArray::sample(Device& device, const MeshSpan& mesh, float* values) const {
  if (foreign) return sample_at_vertices(device, mesh, foreign->view(), values);
  sample_at_vertices(device, mesh, volume->view(), shift, centre(), values);
}

std::string short_name(const std::string& file) {
  const std::filesystem::path path(file);
  return (path.has_filename() ? path : path.parent_path()).filename().string();
}

std::string Volume::name() const { return short_name(input.file); }

std::vector<VolumeView> Volume::planes() const {
  std::vector<VolumeView> all{view()};
  for (const Array& plane : further_planes) all.push_back({plane.data, info.type, info.extent, {}});
  return all;
}

const BrickIndex& Volume::index(Device& device) const {
  return index_->get([&] { return BrickIndex(device, view()); });
}

std::shared_ptr<Volume> volume_of(Device& device, const Array& array, VolumeInfo info) {
  const auto volume = std::make_shared<Volume>();
  info.extent = io::checked_extent(array.extent.x, array.extent.y, array.extent.z);
  info.type = array.type;
  volume->samples = packed_on(device, array);
  if (info.hidden_cells)
    volume->hidden_words = std::make_shared<const Buffer>(device.upload(info.hidden_cells->words()));
  if (!Box::whole(info.extent).has_cells() && !info.is_segmentation)
    info.notes.emplace_back("An axis has only one sample, so there are no cells and no surface, and slices are empty.");
  volume->info = std::move(info);
  return volume;
}

}  // namespace inkvis
