// What looking through a folder found, so that each time step can be opened without looking again.
#pragma once

#include "volume/row_source.hpp"

namespace inkvis::io {

struct Scan {
  /// Any thread may call it. The request may differ from the one that was scanned in its Region only.
  std::function<RowSource(const Request&)> open;
  std::vector<std::string> files;
  /// For every step.
  std::vector<Note> notes;

  RowSource open_with_notes(const Request& request) const {
    RowSource source = open(request);
    source.info.notes.insert(source.info.notes.end(), notes.begin(), notes.end());
    return source;
  }
};

}  // namespace inkvis::io
