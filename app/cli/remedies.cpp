#include "cli/remedies.hpp"

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {
namespace {

std::string remedy_for(const Shortage& shortage, bool has_limit) {
  using Kind = Shortage::Kind;
  if (shortage.kind == Kind::other) return "";
  std::string remedy = "; ";
  if (has_limit) {
    const bool knows_how_far = shortage.kind == Kind::budget && shortage.needed > shortage.available;
    remedy += "raise --memory-limit" +
              (knows_how_far ? " by " + describe_bytes(shortage.needed - shortage.available) : "") + ", or ";
  }
  return remedy + (shortage.kind == Kind::mesh ? "try another level, --crop or --bin" : "try --crop or --bin");
}

}  // namespace

std::string with_flags_to_try(const std::exception& error, bool has_memory_limit) {
  std::string cause = error.what();
  if (const auto* large = dynamic_cast<const TooLarge*>(&error))
    return cause + remedy_for(large->shortage(), has_memory_limit);
  if (dynamic_cast<const DeviceError*>(&error) != nullptr) return cause + "; start again, or use --backend cpu";
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return "out of host memory; try --crop, --bin or --memory-limit";
  return cause;
}

}  // namespace inkvis
