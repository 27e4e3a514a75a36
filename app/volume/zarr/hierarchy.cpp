#include "volume/zarr/hierarchy.hpp"

#include <sstream>

#include "volume/row_source.hpp"

namespace inkvis::io::zarr {
namespace {

constexpr uint64_t kLongestMetadata = uint64_t{16} << 20;
constexpr int kDeepestJson = 64;
constexpr size_t kMostNodes = 10'000, kMostDimensions = 32;

/// Python writes NaN and Infinity without quotes, which is not JSON.
std::string with_words_quoted(std::string_view text) {
  std::string json;
  for (bool in_string = false; !text.empty();) {
    size_t taken = in_string && text[0] == '\\' ? 2 : 1;
    in_string = in_string != (text[0] == '"');
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!in_string && text.starts_with(word)) taken = word.size();
    }
    const char* mark = !in_string && taken > 1 ? "\"" : "";
    json.append(mark).append(text.substr(0, taken)).append(mark);
    text.remove_prefix(std::min(taken, text.size()));
  }
  return json;
}

}  // namespace

const Json& member(const Json& object, const std::string& key) {
  static const Json kNone;
  const auto found = object.find(key);
  return found != object.end() ? *found : kNone;
}

Index sizes_in(const Json& list, std::string_view what) {
  if (!list.is_array() || list.size() > kMostDimensions ||
      !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number_unsigned)))
    fail_damaged("its {} is not a list of sizes", what);
  return list.get<Index>();
}

double number_in(const Json& value) {
  const std::string word = text_in(value);
  if (word == "NaN") return NAN;
  if (word == "Infinity" || word == "-Infinity") return word[0] == '-' ? -HUGE_VAL : HUGE_VAL;
  if (!value.is_number()) fail_damaged("its metadata has {} in place of a number", quote(json_line(value)));
  return value.get<double>();
}

std::string text_in(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

const Json& ome_of(const Node& node) {
  return node.attributes.contains("ome") ? member(node.attributes, "ome") : node.attributes;
}

std::optional<Json> Hierarchy::document(const std::string& key, const Progress& progress) const {
  std::optional<Json> json;
  with_file_name(key, [&] {
    Buffer buffer;
    const auto bytes = store_->get(key, {StoredPart::Kind::whole, kLongestMetadata}, buffer, progress);
    if (!bytes) return;
    std::istringstream in(with_words_quoted({reinterpret_cast<const char*>(bytes->data()), bytes->size()}));
    try {
      json = parse_json(in, [](int depth, Json::parse_event_t, Json&) {
        if (depth > kDeepestJson) fail_damaged("its JSON is nested over {} deep", kDeepestJson);
        return true;
      });
    } catch (const Json::exception&) {
      fail_damaged("its JSON is broken or cut short");
    }
  });
  return json;
}

std::optional<Node> Hierarchy::read(const std::string& folder, int version, const Progress& progress) const {
  // Some servers refuse what they do not have, so a refusal counts only if nothing is found.
  std::exception_ptr refusal;
  for (const std::string_view name : {"zarr.json", ".zarray", ".zgroup"}) {
    const int own = name == "zarr.json" ? 3 : 2;
    std::optional<Json> metadata;
    try {
      if (version == 0 || version == own) metadata = document(folder + std::string(name), progress);
    } catch (const Forbidden&) {
      refusal = std::current_exception();
    }
    if (!metadata) continue;
    if (member(*metadata, "zarr_format") != own)
      fail("{}{} is not of Zarr version {}; write the store as Zarr 2 or 3", printable(folder), name, own);
    const bool is_array = name == ".zarray" || member(*metadata, "node_type") == "array";
    Json attributes =
        own == 3 ? member(*metadata, "attributes") : document(folder + ".zattrs", progress).value_or(Json());
    return Node{folder, own, is_array, std::move(*metadata), std::move(attributes)};
  }
  if (refusal) std::rethrow_exception(refusal);
  return std::nullopt;
}

const Node* Hierarchy::at(const std::string& folder, int version, const Progress& progress) const {
  std::unique_lock lock(mutex_);
  auto found = nodes_.find(folder);
  if (found == nodes_.end()) {
    lock.unlock();
    std::optional<Node> node = read(folder, version, progress);
    lock.lock();
    found = nodes_.emplace(folder, std::move(node)).first;
  }
  const std::optional<Node>& node = found->second;
  return node ? &*node : nullptr;
}

const Node& Hierarchy::root(const Progress& progress) const {
  const Node* node = at("", 0, progress);
  if (node == nullptr)
    fail(
        "it has no zarr.json, .zarray or .zgroup; only Zarr stores open from a URL, so check it, or download the file");
  return *node;
}

const Node* Hierarchy::find(const Node& group, std::string_view path, const Progress& progress) const {
  const std::string within = path_within(path);
  return at(group.folder + within + (within.empty() ? "" : "/"), group.version, progress);
}

const Node* Hierarchy::find_unlisted(const Node& group, std::string_view path, const Progress& progress) const try {
  return find(group, path, progress);
} catch (const Forbidden&) {
  return nullptr;
}

const Node& Hierarchy::needed(const Node& group, std::string_view path, const Progress& progress) const {
  const Node* node = find(group, path, progress);
  if (node == nullptr)
    fail("it lacks {}, which its metadata lists; copy the whole store", quote(group.folder + std::string(path)));
  return *node;
}

std::vector<const Node*> Hierarchy::descendants(const Node& group, const Progress& progress) const {
  std::vector<std::string> paths = store_->folders_in(group.folder);
  if (store_->fetchers() > 0) {
    const Json consolidated = group.version == 3 ? member(group.metadata, "consolidated_metadata")
                                                 : document(group.folder + ".zmetadata", progress).value_or(Json());
    for (const auto& entry : member(consolidated, "metadata").items()) {
      const std::string& key = entry.key();
      if (group.version == 3) paths.push_back(key);
      if (key.ends_with("/.zarray") || key.ends_with("/.zgroup")) paths.push_back(key.substr(0, key.rfind('/')));
    }
  }
  std::vector<const Node*> found;
  for (size_t i = 0; i < paths.size(); ++i) {
    if (paths.size() > kMostNodes) fail("it has over {} groups and arrays; open one of them", grouped(kMostNodes));
    const Node* node = find(group, paths[i], progress);
    if (node == nullptr) continue;
    found.push_back(node);
    if (node->is_array || ome_of(*node).contains("multiscales")) continue;
    for (const std::string& name : store_->folders_in(node->folder)) paths.push_back(paths[i] + "/" + name);
  }
  return found;
}

}  // namespace inkvis::io::zarr
