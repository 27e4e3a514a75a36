#include "base/json.hpp"

namespace inkvis {

Json parse_json(std::istream& in, const Json::parser_callback_t& on_entry) { return Json::parse(in, on_entry); }

std::string json_line(const Json& json) { return json.dump(); }

std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace inkvis
