// JSON as inkvis writes it.
#pragma once

#include <nlohmann/json.hpp>

#include "inkvis/core/vec.hpp"

namespace inkvis {

using Json = nlohmann::ordered_json;

template <class T>
void to_json(Json& json, const Vec3<T>& v) {
  json = {v.x, v.y, v.z};
}

/// Bytes that are not UTF-8, as old headers and file names may hold, become replacement characters.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace inkvis
