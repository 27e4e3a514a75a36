// docs/reference.md, made from what the command line and the scene file accept.
#pragma once

#include <string>
#include <vector>

namespace inkvis {

/// A flag that is not a setting of the scene.
struct OtherFlag {
  /// Such as "--size WxH".
  std::string usage;
  std::string help;
  /// Empty for the window.
  std::string subcommand;
};

std::string reference_page(const std::vector<OtherFlag>& flags);

}  // namespace inkvis
