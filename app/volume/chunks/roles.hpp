// Tells which dimensions of an array are x, y, z, time and components.
#pragma once

#include "volume/chunks/chunked_grid.hpp"

namespace inkvis::io {

/// What a dimension is known to be.
enum class Meaning { x, y, z, time, component, unknown };

/// By its name alone, in any letter case.
Meaning meaning_of(std::string_view name);

/// Dimensions of unknown meaning take the roles that are left, as in (time, component, z, y, x). A short last one holds
/// components, as does the first of four if the options ask for one. Nothing if there are too many.
std::optional<Roles> assign_roles(const Index& shape, std::vector<Meaning> meanings, const LoadOptions& options);

/// Such as "(time, z, y, x)".
std::string describe(Roles roles, size_t dimensions);

}  // namespace inkvis::io
