// The strategies that race against the two ink ones. Give these makers to a SurfaceExtractor or a RayRenderer.
#pragma once

#include <vector>

#include "inkvis/lab/array.hpp"
#include "inkvis/rays/lister.hpp"
#include "inkvis/surface/extractor.hpp"

namespace inkvis::lab {

/// All that a GPU or the CPU has, with the two of the product.
std::vector<StrategyInfo> strategies(bool on_gpu);
/// Those that have a form of their own for a plain array.
std::vector<StrategyInfo> array_strategies(bool on_gpu);

std::unique_ptr<surface::Selector> make_selector(Device& device, std::string_view strategy);
std::unique_ptr<rays::Lister> make_ray_lister(Device& device, std::string_view strategy);
/// For one of `array_strategies`.
std::unique_ptr<ArraySelector> make_array_selector(Device& device, std::string_view strategy);

// The same for each kind of device.
bool has_cuda_array_form(std::string_view strategy);
std::unique_ptr<surface::Selector> make_cuda_selector(Device& device, std::string_view strategy);
std::unique_ptr<surface::Selector> make_cpu_selector(Device& device, std::string_view strategy);
std::unique_ptr<rays::Lister> make_cuda_ray_lister(Device& device, std::string_view strategy);
std::unique_ptr<rays::Lister> make_cpu_ray_lister(Device& device, std::string_view strategy);
std::unique_ptr<ArraySelector> make_cuda_array_selector(Device& device, std::string_view strategy);
std::unique_ptr<ArraySelector> make_cpu_array_selector(Device& device, std::string_view strategy);

/// Grows `scratch` to `bytes`, or throws TooLarge, naming the strategy, if the device cannot give that much.
void reserve_scratch(Device& device, Buffer& scratch, std::string_view strategy, uint64_t bytes);

}  // namespace inkvis::lab
