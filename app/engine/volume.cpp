#include "engine/volume.hpp"

#include <filesystem>

#include "inkvis/analysis/pack.hpp"
#include "volume/row_source.hpp"

namespace inkvis {

std::string Volume::name() const {
  const std::filesystem::path path(input.file);
  return (path.has_filename() ? path : path.parent_path()).filename().string();
}

const BrickIndex& Volume::index(Device& device) const {
  return index_.get([&] { return BrickIndex(device, view()); });
}

std::shared_ptr<Volume> volume_of(Device& device, const Array& array, VolumeInfo info) {
  const auto volume = std::make_shared<Volume>();
  info.extent = io::checked_extent(array.extent.x, array.extent.y, array.extent.z);
  info.type = array.type;
  volume->samples = packed_on(device, array);
  if (info.hidden_cells) volume->hidden_words = device.upload(info.hidden_cells->words());
  if (!Box::whole(info.extent).has_cells())
    info.notes.emplace_back("An axis has only one sample, so there are no cells and no surface.");
  volume->info = std::move(info);
  return volume;
}

}  // namespace inkvis
