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

// The library's parser and writer take seconds to compile, so code that has a Json uses these three.

Json parse_json(std::istream& in, const Json::parser_callback_t& on_entry = nullptr);
/// Without white space. Throws Json::type_error for bytes that are not UTF-8.
std::string json_line(const Json& json);
/// Indented. Bytes that are not UTF-8, as old headers and file names may hold, become replacement characters.
std::string json_text(const Json& json);

}  // namespace inkvis
