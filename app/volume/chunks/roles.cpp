#include "volume/chunks/roles.hpp"

namespace inkvis::io {
namespace {

/// A last dimension that is no longer than this holds components, if there are three others.
constexpr uint64_t kLongestVector = 4;

int& role_for(Roles& roles, Meaning meaning) {
  if (meaning == Meaning::time) return roles.time;
  return meaning == Meaning::component ? roles.component : roles.space[static_cast<int>(meaning)];
}

}  // namespace

Meaning meaning_of(std::string_view name) {
  const std::string key = lowered(trimmed(name));
  if (is_one_of(key, {"x", "lon", "longitude"})) return Meaning::x;
  if (is_one_of(key, {"y", "lat", "latitude"})) return Meaning::y;
  if (is_one_of(key, {"z", "depth", "height", "altitude", "lev", "level"})) return Meaning::z;
  if (is_one_of(key, {"t", "time", "times"})) return Meaning::time;
  return is_one_of(key, {"c", "channel", "channels", "component", "band"}) ? Meaning::component : Meaning::unknown;
}

std::optional<Roles> assign_roles(const Index& shape, std::vector<Meaning> meanings, const LoadOptions& options) {
  meanings.resize(shape.size(), Meaning::unknown);
  Roles roles;
  std::vector<int> left;
  for (int i = 0; i < std::ssize(shape); ++i) {
    if (meanings[i] != Meaning::unknown && std::ranges::count(meanings, meanings[i]) == 1) {
      role_for(roles, meanings[i]) = i;
    } else {
      left.push_back(i);
    }
  }
  const auto give = [&](int& role) {
    if (role >= 0 || left.empty()) return;
    role = left.back();
    left.pop_back();
  };
  const int vacant = (roles.space.x < 0 ? 1 : 0) + (roles.space.y < 0 ? 1 : 0) + (roles.space.z < 0 ? 1 : 0);
  if (std::ssize(left) > vacant && left.back() + 1 == std::ssize(shape) &&
      (vacant == 0 || shape.back() <= kLongestVector))
    give(roles.component);
  for (int axis = 0; axis < 3; ++axis) give(roles.space[axis]);
  std::erase_if(left, [&](int i) { return shape[i] == 1; });
  if (left.size() > 1 || roles.time >= 0 || options.needs_components()) give(roles.component);
  give(roles.time);
  return left.empty() ? std::optional(roles) : std::nullopt;
}

std::string describe(Roles roles, size_t dimensions) {
  std::vector<std::string> names(dimensions, "1");
  for (const auto& [role, name] : {std::pair(roles.space.x, "x"),
                                   {roles.space.y, "y"},
                                   {roles.space.z, "z"},
                                   {roles.time, "time"},
                                   {roles.component, "component"}}) {
    if (role >= 0) names[role] = name;
  }
  return "(" + join(names, ", ") + ")";
}

}  // namespace inkvis::io
