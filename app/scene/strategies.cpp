#include "scene/strategies.hpp"

#include <algorithm>

#if INKVIS_WITH_LAB
#include "inkvis/lab/rivals.hpp"
#endif

namespace inkvis {
namespace {

std::vector<StrategyInfo> strategies_of([[maybe_unused]] bool on_gpu) {
#if INKVIS_WITH_LAB
  return lab::strategies(on_gpu);
#else
  return {std::begin(kInkStrategies), std::end(kInkStrategies)};
#endif
}

std::optional<StrategyInfo> find_strategy(bool on_gpu, std::string_view name) {
  const std::vector<StrategyInfo> all = strategies_of(on_gpu);
  const auto found = std::ranges::find(all, name, &StrategyInfo::name);
  return found != all.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace

std::vector<StrategyInfo> strategies_on(const Device& device) { return strategies_of(device.on_gpu()); }

StrategyInfo strategy_on(const Device& device, std::string_view wanted) {
  if (const auto own = find_strategy(device.on_gpu(), wanted)) return *own;
  const StrategyInfo other = find_strategy(!device.on_gpu(), wanted).value_or(kInkStrategies[0]);
  if (const auto textbook = find_strategy(device.on_gpu(), other.textbook)) return *textbook;
  const std::string_view nearest = !other.in_kernel                   ? "scan"
                                   : other.ordering == Ordering::kept ? kOrderedStrategy
                                                                      : kDefaultStrategy;
  return find_strategy(device.on_gpu(), nearest).value();
}

#if INKVIS_WITH_LAB
std::vector<std::string> strategy_names() {
  std::vector<std::string> names;
  for (const bool on_gpu : {true, false}) {
    for (const StrategyInfo& strategy : strategies_of(on_gpu)) {
      if (std::ranges::find(names, strategy.name) == names.end()) names.emplace_back(strategy.name);
    }
  }
  return names;
}

surface::MakeSelector rival_selectors() { return lab::make_selector; }
rays::MakeLister rival_listers() { return lab::make_ray_lister; }
#else
std::vector<std::string> strategy_names() { return {}; }
surface::MakeSelector rival_selectors() { return nullptr; }
rays::MakeLister rival_listers() { return nullptr; }
#endif

}  // namespace inkvis
