// The strategies that race against the two ink ones. Give these makers to a SurfaceExtractor or a RayRenderer.
#pragma once

#include <vector>

#include "inkvis/rays/lister.hpp"
#include "inkvis/surface/extractor.hpp"

namespace inkvis::lab {

/// All that a GPU or the CPU has, with the two of the product.
std::vector<StrategyInfo> strategies(bool on_gpu);

std::unique_ptr<surface::Selector> make_selector(Device& device, std::string_view strategy);
std::unique_ptr<rays::Lister> make_ray_lister(Device& device, std::string_view strategy);

// The same for each kind of device.
std::unique_ptr<surface::Selector> make_cuda_selector(Device& device, std::string_view strategy);
std::unique_ptr<surface::Selector> make_cpu_selector(Device& device, std::string_view strategy);
std::unique_ptr<rays::Lister> make_cuda_ray_lister(Device& device, std::string_view strategy);
std::unique_ptr<rays::Lister> make_cpu_ray_lister(Device& device, std::string_view strategy);

/// Grows `scratch` to `bytes`, or throws TooLarge, naming the strategy, if the device cannot give that much.
void reserve_scratch(Device& device, Buffer& scratch, std::string_view strategy, uint64_t bytes);

}  // namespace inkvis::lab
