// ParaView's .series file: {"file-series-version": "1.0", "files": [{"name": "flow_0.vti", "time": 0.25}, ...]}
#include <nlohmann/json.hpp>

#include "volume/collections.hpp"
#include "volume/formats.hpp"
#include "volume/io/compression.hpp"

namespace inkvis::io {
namespace {

std::multimap<double, std::string> listed_steps(const Request& request) {
  constexpr size_t kMostBytes = size_t{64} << 20;
  const BytesPointer bytes = open_contents(request.path);
  const uint64_t size = bytes->measure();
  if (size > kMostBytes) fail("the list is over the limit of {}; split it", describe_bytes(kMostBytes));
  std::multimap<double, std::string> steps;
  try {
    const auto json = nlohmann::json::parse(bytes->read_text(0, size));
    for (const nlohmann::json& entry : json.at("files"))
      steps.emplace(entry.value("time", static_cast<double>(steps.size())), entry.at("name").get<std::string>());
  } catch (const nlohmann::json::parse_error& error) {
    fail("its JSON is broken or truncated at byte {}; correct it, or export it again", error.byte);
  } catch (const nlohmann::json::exception&) {
    fail("{}", R"(it needs "files": a list in which each entry has a "name", and a number as its "time"; correct it)");
  }
  return steps;
}

}  // namespace

RowSource open_file_series(const Request& request) {
  RowSource source = open_listed_step(request, *request.parsed_once([&] { return listed_steps(request); }));
  source.info.format = "ParaView series of " + source.info.format;
  return source;
}

}  // namespace inkvis::io
