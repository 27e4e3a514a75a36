#include "cli/remedies.hpp"

#include "inkvis/core/error.hpp"

namespace inkvis {
namespace {

const char* remedy_for(const Shortage& shortage) {
  switch (shortage.kind) {
    case Shortage::Kind::memory: return "; try --crop or --bin";
    case Shortage::Kind::budget: return "; raise --memory-limit, or try --crop or --bin";
    case Shortage::Kind::mesh: return "; try another level, --crop or --bin";
    case Shortage::Kind::other: break;
  }
  return "";
}

}  // namespace

std::string with_flags_to_try(const std::exception& error) {
  const std::string cause = error.what();
  if (const auto* large = dynamic_cast<const TooLarge*>(&error)) return cause + remedy_for(large->shortage());
  if (dynamic_cast<const DeviceError*>(&error) != nullptr) return cause + "; start again, or use --backend cpu";
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return "out of host memory; try --crop, --bin or --memory-limit";
  return cause;
}

}  // namespace inkvis
