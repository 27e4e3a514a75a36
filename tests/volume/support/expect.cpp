#include "volume/support/expect.hpp"

namespace inkvis::test {

void expect_values(const Values& found, const Values& expected, int line, const char* file) {
  if (found == expected) return;
  ADD_FAILURE_AT(file, line) << "found " << text_of(found).substr(0, 200) << "\nexpected "
                             << text_of(expected).substr(0, 200);
}

void expect_within(const std::string& text, const std::string& part, int line, const char* file) {
  if (text.find(part) == std::string::npos) ADD_FAILURE_AT(file, line) << "'" << part << "' is not in: " << text;
}

void expect_advice(const std::vector<Advice>& found, const Advice& expected, int line, const char* file) {
  if (std::ranges::find(found, expected) == found.end())
    ADD_FAILURE_AT(file, line) << "none of the " << found.size() << " pieces of advice is the one expected";
}

}  // namespace inkvis::test
