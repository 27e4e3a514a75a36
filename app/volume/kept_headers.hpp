// What a source keeps from one region to the next, so that it need not be made again.
#pragma once

#include <any>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "volume/io/paths.hpp"
#include "volume/load_options.hpp"

namespace inkvis::io {

/// What has been parsed of files that hold or list many time steps. Any thread may use it.
class KeptHeaders {
 public:
  /// Calls `parse` only if the file is new or has changed. Each path must always be asked for with the same type.
  template <class Parse>
  auto get(const std::string& path, Parse parse) {
    using Header = const decltype(parse());
    const FileVersion version = version_of(path);
    std::unique_lock lock(mutex_);
    if (const auto found = headers_.find(path); found != headers_.end() && found->second.first == version)
      return std::static_pointer_cast<Header>(found->second.second);
    lock.unlock();
    auto header = std::make_shared<Header>(parse());
    lock.lock();
    headers_[path] = {version, header};
    return header;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::pair<FileVersion, std::shared_ptr<const void>>> headers_;
};

/// The last result of a pass over a file's samples. Any thread may use it.
class KeptResult {
 public:
  /// Calls `make` unless the last call was for the same files and options, and none of those files has changed.
  template <class Make>
  auto get(const std::vector<std::string>& paths, const LoadOptions& options, Make make) {
    using Result = std::shared_ptr<const decltype(make())>;
    Key key{paths, {}, options};
    key.options.bin = 1;
    for (const std::string& path : paths) key.versions.push_back(version_of(path));
    std::unique_lock lock(mutex_);
    if (const auto* same = std::any_cast<Result>(&result_); same != nullptr && key_ == key) return *same;
    result_.reset();
    lock.unlock();
    Result result = std::make_shared<decltype(make())>(make());
    lock.lock();
    key_ = key;
    result_ = result;
    return result;
  }

 private:
  struct Key {
    std::vector<std::string> paths;
    std::vector<FileVersion> versions;
    LoadOptions options;

    bool operator==(const Key&) const = default;
  };

  std::mutex mutex_;
  Key key_;
  std::any result_;
};

}  // namespace inkvis::io
