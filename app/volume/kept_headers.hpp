// What a source has parsed of files that hold or list many time steps, so that each step need not parse it again.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "volume/io/paths.hpp"

namespace inkvis::io {

/// Any thread may use it.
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

}  // namespace inkvis::io
