// The groups and arrays of a Zarr store, version 2 or 3, and their metadata.
#pragma once

#include <map>
#include <mutex>

#include "base/json.hpp"
#include "volume/chunks/chunked_array.hpp"
#include "volume/chunks/store.hpp"

namespace inkvis::io::zarr {

struct Node {
  /// In the store: "" or a path that ends in a slash.
  std::string folder;
  int version;
  bool is_array;
  Json metadata, attributes;

  /// Its path, for users.
  std::string name() const { return folder.substr(0, folder.size() - 1); }
};

/// The member of an object, or null if there is none or it is no object.
const Json& member(const Json& object, const std::string& key);
/// Report anything else. A number may also be one of the words that Zarr has for those that are not finite.
Index sizes_in(const Json& list, std::string_view what);
double number_in(const Json& value);
/// Empty if it is no text.
std::string text_in(const Json& value);

/// It reads each node once. Any thread may use it.
class Hierarchy {
 public:
  explicit Hierarchy(SharedStore store) : store_(std::move(store)) {}

  const SharedStore& store() const { return store_; }
  /// Reports a place that holds no Zarr metadata.
  const Node& root(const Progress& progress) const;
  /// `path` may be from metadata. Null if there is none.
  const Node* find(const Node& group, std::string_view path, const Progress& progress) const;
  /// The same for one that nothing says is there, so that a server's refusal also gives null.
  const Node* find_unlisted(const Node& group, std::string_view path, const Progress& progress) const;
  /// Reports its absence.
  const Node& needed(const Node& group, std::string_view path, const Progress& progress) const;
  /// All that lie below a group, but not within an OME-Zarr image. On a server, only those that consolidated metadata
  /// lists can be found.
  std::vector<const Node*> descendants(const Node& group, const Progress& progress) const;

 private:
  std::optional<Json> document(const std::string& key, const Progress& progress) const;
  /// Of either version if that is 0.
  std::optional<Node> read(const std::string& folder, int version, const Progress& progress) const;
  const Node* at(const std::string& folder, int version, const Progress& progress) const;

  SharedStore store_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::optional<Node>> nodes_;
};

/// The attributes that OME-Zarr defines, wherever its version has them.
const Json& ome_of(const Node& node);

}  // namespace inkvis::io::zarr
