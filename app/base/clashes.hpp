// Keeps a job's outputs from replacing its inputs, or each other.
#pragma once

#include <string>
#include <vector>

namespace inkvis {

/// Call these before writing anything. They see through links, pass over empty names, and throw UsageError.
void refuse_shared_outputs(const std::vector<std::string>& outputs);
void refuse_replacing_inputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

}  // namespace inkvis
