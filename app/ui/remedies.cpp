#include "ui/remedies.hpp"

#include "inkvis/core/error.hpp"

namespace inkvis::ui {
namespace {

const char* remedy_for(const Shortage& shortage) {
  switch (shortage.kind) {
    case Shortage::Kind::memory: return "; close other programs, or raise Bin under Data";
    case Shortage::Kind::budget: return "; raise Bin under Data, or start inkvis with a higher --memory-limit";
    case Shortage::Kind::mesh: return "; try another level, or a smaller box under Crop and clip";
    case Shortage::Kind::other: break;
  }
  return "";
}

}  // namespace

std::string with_controls_to_try(const std::exception& error) {
  std::string cause = error.what();
  if (const auto* large = dynamic_cast<const TooLarge*>(&error)) return cause + remedy_for(large->shortage());
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return "out of host memory; close other programs, or ask for less";
  return cause;
}

}  // namespace inkvis::ui
